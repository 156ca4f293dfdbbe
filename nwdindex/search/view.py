"""An open index, or a sub-corpus of one: its documents, its vocabulary and its identity."""

import bisect
import copy
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nwdindex.errors import StorageError, UsageError
from nwdindex.kernels.arrays import Flags, I64s
from nwdindex.search.expression import Operand, Term, as_expression
from nwdindex.search.program import Query
from nwdindex.search.snapshot import Snapshot
from nwdindex.search.unit import Unit
from nwdindex.store.manifest import counts_titles

if TYPE_CHECKING:
    from nwdindex.corpus.model import Document
    from nwdindex.search.grid import Grids
    from nwdindex.search.stream import Block, Stream
    from nwdindex.search.vocabulary import Vocabulary


class View:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._open: Snapshot | None = Snapshot.open(Path(path))
        self.path = Path(path).absolute()
        self.fingerprint = self._open.manifest["fingerprint"]
        self.has_text = self._open.manifest["text"]
        self._selected: Flags | None = None
        self._memo: dict[str, tuple[object, Any]] = {}

    @property
    def _snapshot(self) -> Snapshot:
        if self._open is None:
            raise UsageError(f"{self.path} has been closed")
        return self._open

    def close(self) -> None:
        """Let go of the files. Running queries and sub-corpora keep them until they are done."""
        self._open, self._memo = None, {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, _memo={})
        return twin

    def __getstate__(self) -> dict[str, Any]:
        # The manifest goes along, so that the other process sees the same index even after `add`.
        return {**self.__dict__, "_open": self._snapshot.manifest, "_memo": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        if all((self.path / name).exists() for name in state["_open"]["segments"]):
            self._open = Snapshot(self.path, state["_open"])
            return
        self._open = Snapshot.open(self.path)
        if self._open.manifest["fingerprint"] != self.fingerprint:
            raise StorageError(
                f"{self.path} has been replaced by another index since it was opened"
            )

    def info(self) -> dict[str, Any]:
        """What the whole index holds, where that came from, and what its build left out."""
        manifest = copy.deepcopy(dict(self._snapshot.manifest))
        del manifest["pages"]
        files = {segment.file.path: segment.file.size for segment in self._snapshot.segments}
        return {**manifest, "segments": len(self._snapshot.segments), "bytes": sum(files.values())}

    def token_share(self, token: str) -> float:
        """The share of the whole index's tokens that are this one, from the dictionary alone."""
        entries = (segment.find(token.encode()) for segment in self._snapshot.segments)
        occurrences = sum(entry.occurrences for entry in entries if entry)
        return occurrences / max(1, self._snapshot.manifest["tokens"])

    def _narrowed(self, documents: Flags) -> Self:
        view = copy.copy(self)
        view._selected = documents if self._selected is None else documents & self._selected
        return view

    def _where(self, where: Mapping[str, object]) -> Self:
        from nwdindex.search import fields

        if not isinstance(where, Mapping):
            raise UsageError(f"where is a mapping such as {{'year': 2020}}, not {where!r:.60}")
        view = copy.copy(self)
        for name, condition in where.items():
            values, codes = self._snapshot.field(name)
            view = view._narrowed(fields.chosen(name, condition, values)[codes])
        return view

    def field_values(self, name: str) -> list[str]:
        """The distinct values that a kept field has here. Numbers come first, in their order."""
        from nwdindex.search import fields

        values, codes = self._snapshot.field(name)
        present = np.unique(codes if self._selected is None else codes[self._selected])
        return sorted((values[code] for code in present), key=fields.sort_key)

    def _remembered(self, purpose: str, key: object, make: Any) -> Any:
        """The last thing made for a purpose, if it was made for the same key."""
        last = self._memo.get(purpose)
        if last is None or last[0] != key:
            last = self._memo[purpose] = (key, make())
        return last[1]

    def _grids(self, unit: str | Unit) -> "Grids":
        snapshot, selected, unit = self._snapshot, self._selected, Unit.parse(unit)
        if selected is None:
            return snapshot.grids(unit)

        def restricted() -> "Grids":
            whole, shares = snapshot.grids(unit), np.split(selected, snapshot.first_documents[1:-1])
            return type(whole)(
                grid.restricted(own) for grid, own in zip(whole, shares, strict=True)
            )

        grids: Grids = self._remembered("grids", unit, restricted)
        return grids

    def _queries(self, operands: Iterable[Operand]) -> list[Query]:
        if isinstance(operands, str):
            raise UsageError(f"expected a list of terms, and got the one string {operands!r:.60}")
        return list(map(self._snapshot.translator.query, operands))

    def tokens(self, term: str | Term) -> list[str]:
        """A word's or a phrase's tokens as the dictionary has them, as do `Words.tokens`."""
        return self._snapshot.translator.tokens(term if isinstance(term, str) else term.text)

    def analyze(self, operand: Operand) -> list[str]:
        """A term's tokens as they are counted, or an expression's text in that form."""
        spell = self._snapshot.speller.as_counted
        if isinstance(operand, str | Term):
            return spell(self.tokens(operand))
        return [str(self._snapshot.translator.normalized(as_expression(operand), spell))]

    def suggest(self, term: Operand) -> list[str]:
        """Known terms that look like one with an unknown token."""
        from nwdindex.search.suggest import suggest

        if not isinstance(term, str | Term):
            return []
        found = suggest(self._snapshot.segments, self.tokens(term))
        return [" ".join(self._snapshot.speller.spell(tokens)) for tokens in found]

    @property
    def stream(self) -> "Stream":
        """The text of the whole index, by position."""
        return self._snapshot.stream

    def blocks(self) -> "Iterator[Block]":
        """The documents in turn, as the `vocabulary`'s numbers of their tokens."""
        return self.stream.blocks(self.vocabulary, self._selected)

    @property
    def vocabulary(self) -> "Vocabulary":
        """The tokens of the whole index."""
        return self._snapshot.vocabulary

    def _locate(self, number: int) -> tuple[int, int]:
        firsts = self._snapshot.first_documents
        if not 0 <= number < firsts[-1]:
            raise UsageError(
                f"there is no document number {number}: they run from 0 to {firsts[-1] - 1}"
            )
        segment = bisect.bisect_right(firsts, number) - 1
        return segment, int(number) - firsts[segment]

    def _numbers(self, documents: Iterable[int]) -> I64s:
        """Checked document numbers. A cast would turn flags or ids into other documents."""
        numbers = np.asarray(documents if isinstance(documents, np.ndarray) else list(documents))
        if numbers.size and (numbers.ndim != 1 or numbers.dtype.kind not in "iu"):
            raise UsageError(
                "documents go by their whole numbers, as `documents` gives them, and not by ids "
                "or flags (numpy.flatnonzero turns flags into numbers)"
            )
        for number in (numbers.min(), numbers.max()) if numbers.size else ():
            self._locate(number)
        return numbers.astype(np.int64)

    def stored(self, column: str, numbers: Iterable[int]) -> list[str]:
        """The values that some documents have in one of the segments' `columns`."""
        wanted = self._numbers(numbers)
        found: dict[int, bytes] = {}
        ascending = np.unique(wanted)
        snapshot = self._snapshot
        shares = np.split(ascending, np.searchsorted(ascending, snapshot.first_documents[1:-1]))
        for segment, first, share in zip(
            snapshot.segments, snapshot.first_documents, shares, strict=False
        ):
            if len(share) and column in segment.columns:
                found.update(
                    zip(share.tolist(), segment.column(column).take(share - first), strict=True)
                )
        return [found.get(number, b"").decode() for number in wanted.tolist()]

    def ids(self, numbers: Iterable[int]) -> list[str]:
        """The ids of the documents with these numbers."""
        return self.stored("id", numbers)

    def document(self, number: int) -> "Document":
        """A document by its number, which counts from 0 in the order of the build."""
        from nwdindex.corpus.model import Document
        from nwdindex.segment import columns

        label, title = (self.stored(name, [number])[0] for name in (columns.ID, columns.TITLE))
        segment, local = self._locate(number)
        counted = title.encode() if counts_titles(self._snapshot.manifest) else b""
        (text,) = self._snapshot.segments[segment].texts(np.array([local]), [counted])
        names = self._snapshot.manifest["fields"]
        fields = {name: self.stored(columns.field_column(name), [number])[0] for name in names}
        return Document(label, text.decode(), title or None, fields)
