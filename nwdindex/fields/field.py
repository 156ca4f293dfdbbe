"""A field of a whole index, as shelves of consecutive documents that are read one at a time."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from nwdindex.errors import InputError
from nwdindex.fields.types import Misfit, Survey
from nwdindex.kernels.arrays import Flags, I32s, I64s

if TYPE_CHECKING:
    from nwdindex.kernels.strings import Strings

MOST_KEPT_DOCUMENTS = 1 << 24
"""In a larger index, what each document has is read again whenever it is needed."""


class Shelf(Protocol):
    """The distinct values of some documents in the order of their bytes, and who has which.

    A value goes by its place in that order, its code. A list is a value, and so is each item.
    """

    @property
    def documents(self) -> int: ...

    @property
    def survey(self) -> Survey: ...

    def find(self, values: Sequence[bytes]) -> I64s:
        """The code of each, or -1."""

    def items(self) -> I64s:
        """The codes of all but the lists."""

    def values(self, codes: I64s) -> "Strings":
        """The codes ascend."""

    def holders(self, codes: I64s) -> Flags:
        """The documents that have any of these, as their value or as an item of it."""

    def memberships(self) -> tuple[I64s, I32s]:
        """A document and a code for each item of each document. The documents ascend."""


class Held(NamedTuple):
    """What the chosen documents of one shelf have."""

    values: "Strings"
    share: slice
    """The numbers of all the shelf's documents."""
    is_held: Flags
    """For each code, whether it is that of one of the `values`."""
    memberships: Callable[[], tuple[I64s, I32s]]


class Placement(NamedTuple):
    """A place for each value that some shelves hold."""

    shelves: list[tuple[slice, Callable[[], tuple[I64s, I32s]], I32s]]
    """Of each: its `share`, its `memberships`, and the place of each code."""

    def add(self, held: Held, places: I32s) -> None:
        by_code = np.zeros(len(held.is_held), np.int32)
        by_code[held.is_held] = places
        self.shelves.append((held.share, held.memberships, by_code))

    def renumbered(self, anew: I32s) -> "Placement":
        return Placement([(share, read, anew[old]) for share, read, old in self.shelves])

    def within(self, span: slice) -> tuple[I64s, I32s]:
        """A document and a place for each item in some whole shelves. Documents count from 0."""
        documents, places = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
        for share, memberships, by_code in self.shelves:
            if span.start <= share.start < span.stop:
                own, codes = memberships()
                documents.append(own + (share.start - span.start))
                places.append(by_code[codes])
        return np.concatenate(documents), np.concatenate(places)


def _chosen(shelf: Shelf, selected: Flags | None) -> tuple[I64s, I32s]:
    documents, codes = shelf.memberships()
    if selected is None:
        return documents, codes
    kept = selected[documents]
    return documents[kept], codes[kept]


@dataclass(frozen=True, eq=False)
class Field:
    name: str
    shelves: Sequence[Shelf]
    id_of: Callable[[int], str]
    """Names a document in a message."""
    members: Container[str] | None = None
    """Those of a set, whether they occur or not."""

    @property
    def is_set(self) -> bool:
        """Then its values are ids, and 007 is not 7."""
        return self.members is not None

    @cached_property
    def survey(self) -> Survey:
        return Survey.total(shelf.survey for shelf in self.shelves)

    @property
    def documents(self) -> int:
        return sum(shelf.documents for shelf in self.shelves)

    def placed(self) -> Iterator[tuple[Shelf, slice]]:
        """Each shelf with the numbers of its documents."""
        first = 0
        for shelf in self.shelves:
            yield shelf, slice(first, first + shelf.documents)
            first += shelf.documents

    def held(self, selected: Flags | None) -> Iterator[Held]:
        is_kept = self.documents <= MOST_KEPT_DOCUMENTS
        for shelf, share in self.placed():
            if selected is not None and not selected[share].any():
                continue
            read = partial(_chosen, shelf, None if selected is None else selected[share])
            memberships = cache(read) if is_kept else read
            if len(codes := memberships()[1]):
                is_held = np.zeros(int(codes.max()) + 1, np.bool_)
                is_held[codes] = True
                yield Held(shelf.values(np.flatnonzero(is_held)), share, is_held, memberships)

    def __contains__(self, value: str) -> bool:
        key = [value.encode(errors="replace")]
        return any(shelf.find(key)[0] >= 0 for shelf in self.shelves)

    def refusal(self, misfit: Misfit, selected: Flags | None) -> InputError:
        """The error that names a value and a document that has it."""
        key = [misfit.value.encode()]
        holder = 0
        for shelf, share in self.placed():
            codes = shelf.find(key)
            holders = shelf.holders(codes[codes >= 0])
            if (holders := holders if selected is None else holders & selected[share]).any():
                holder = share.start + int(holders.argmax())
                break
        return InputError(
            f"document {self.id_of(holder)!r:.60} has {self.name}={misfit.value!r:.60}, "
            f"which {misfit.problem}"
        )
