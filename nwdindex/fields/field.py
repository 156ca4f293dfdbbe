"""A field of a whole index, as shelves of consecutive documents that are read one at a time."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from nwdindex.errors import InputError
from nwdindex.fields.types import Misfit, Survey
from nwdindex.kernels.arrays import Flags, I32s, I64s

if TYPE_CHECKING:
    from nwdindex.kernels.strings import Strings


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
    documents: I64s
    places: I32s
    """For each of the `documents`, which may repeat, a place among the `values`."""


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
        for shelf, share in self.placed():
            if selected is not None and not selected[share].any():
                continue
            documents, codes = shelf.memberships()
            if selected is not None:
                kept = selected[share][documents]
                documents, codes = documents[kept], codes[kept]
            is_held = np.zeros(int(codes.max(initial=0)) + 1, np.bool_)
            is_held[codes] = True
            places = (np.cumsum(is_held, dtype=np.int32) - 1)[codes]
            yield Held(shelf.values(np.flatnonzero(is_held)), documents + share.start, places)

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
