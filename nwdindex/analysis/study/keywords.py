"""The words that are commoner in some documents than in others."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from nwdindex.analysis.among import occurrences_of
from nwdindex.analysis.base import IndexBase, part_of, searcher_of
from nwdindex.analysis.ranking import smallest
from nwdindex.analysis.result import Table, selection_caption
from nwdindex.analysis.scope import Ints, Operand, Scope, check_at_least
from nwdindex.analysis.study.stopwords import flagged
from nwdindex.distance.collocation import log_ratio, signed_g2
from nwdindex.distance.nwd import Floats
from nwdindex.errors import InputError, UsageError, option
from nwdindex.kernels.arrays import Flags
from nwdindex.output.formats import Columns
from nwdindex.query.expression import Expression

Documents = str | Sequence[str] | Mapping[str, object] | Expression | IndexBase
"""Conditions such as "party=Whig", a `where` mapping, an expression that they hold, or an index."""

TITLES = {"g2": "G²", "log_ratio": "log ratio"}


@dataclass(frozen=True, kw_only=True, eq=False)
class Keywords(Table):
    """Words with their occurrences in the target and the reference, out of `candidates`."""

    key = "keywords"

    target_tokens: int
    reference_tokens: int
    compared: dict[str, dict[str, Any]]
    """The `fingerprint` and the `selection` of the target, and of the reference."""
    candidates: int
    measure: str
    terms: list[str]
    target: Ints
    reference: Ints
    g2: Floats
    log_ratio: Floats

    def named_columns(self) -> Columns:
        counts = {"term": self.terms, "target": self.target, "reference": self.reference}
        return {**counts, "g2": self.g2, "log_ratio": self.log_ratio}

    def _facts(self) -> dict[str, Any]:
        names = ("target_tokens", "reference_tokens", "compared", "candidates", "measure")
        return {name: getattr(self, name) for name in names}

    def sides(self) -> list[str]:
        """The target and the reference, for people."""
        tokens = self.target_tokens, self.reference_tokens
        return [
            f"{name}: {size:,} tokens in {_described(side, self.fingerprint)}"
            for (name, side), size in zip(self.compared.items(), tokens, strict=True)
        ]

    def footer(self) -> list[str]:
        listed = f"the first {len(self.terms):,} of {self.candidates:,}"
        return [*self.sides(), f"{listed}, by {TITLES[self.measure]}"]

    def plot(self, ax: Any = None) -> Any:
        """A bar for each of the first keywords, on matplotlib axes that it returns."""
        from nwdindex.plot.charts import bars

        target, reference = (
            "; ".join(side["selection"]["conditions"]) if side["selection"] else "a whole index"
            for side in self.compared.values()
        )
        caption = f"keywords of {target} against {reference}, {self.caption}"
        return bars(
            ax,
            [*map(self.labelled, self.terms)],
            getattr(self, self.measure),
            TITLES[self.measure],
            caption,
        )


def _described(side: Mapping[str, Any], own: str) -> str:
    parts = [selection_caption(side["selection"])] if side["selection"] else []
    if side["fingerprint"] != own or not parts:
        parts.append(f"index {side['fingerprint'][:12]}")
    return " of ".join(parts)


class _Counts(NamedTuple):
    target: Ints
    reference: Ints
    allowed: Flags
    names: Callable[[Ints], list[str]]


class Comparison:
    """Targets in one index against a reference, or else each against the rest of that index."""

    def __init__(
        self,
        scope: Scope,
        reference: Documents | None,
        measure: str,
        top: int | None,
        min_count: int | None,
        rarer: bool,
        stopped: set[str],
        among: Sequence[Operand] | None,
    ) -> None:
        check_at_least("top", top, 0)
        check_at_least("min_count", min_count, 1)
        self._measure = str(measure).lower().replace("-", "_")
        if self._measure not in TITLES:
            raise UsageError(f"{measure!r} is not a measure of keywords: choose g2 or log_ratio")
        self._scope, self._among = scope, among
        self._top, self._min_count, self._rarer = top, min_count or 1, rarer
        self._stopped = stopped
        self._reference = None if reference is None else self.chosen(reference, "reference")
        self._base = self._reference or scope.index
        self._counts_documents = not all(map(scope.searcher.has_hits, among or ()))
        self._is_foreign = self._base.fingerprint != scope.index.fingerprint
        if self._is_foreign:
            _check_alike(scope.index, self._base)
        self._base_counts = self._occurrences(self._base)
        self._base_size = self._size(self._base)

    def chosen(self, documents: Documents, role: str) -> IndexBase:
        index = self._scope.index
        part = documents_in(index, documents, role)
        is_given = role == "target" and part is documents
        if is_given and not np.isin(_numbers(part, index), _numbers(index, index)).all():
            raise UsageError("the target has documents that this sub-corpus lacks")
        if role == "target" and not self._reference and 0 < part.total() == index.total():
            raise InputError(
                f"the reference is empty, since {_described(_side(part), part.fingerprint)} "
                f"leaves no other document: narrow the target, or give {option('reference')}"
            )
        if not part.total():
            named = "; ".join(part.selection["conditions"]) if part.selection else str(part.path)
            raise InputError(f"the {role} is empty: no document fits {named}")
        return part

    def _occurrences(self, index: IndexBase) -> Ints:
        searcher = searcher_of(index)
        if self._among is None:
            return searcher.word_counts(searcher.vocabulary)
        if self._counts_documents:
            return searcher.frequencies(self._among)
        return occurrences_of(searcher, self._among)

    def _size(self, index: IndexBase) -> int:
        return index.total() if self._counts_documents else searcher_of(index).total_tokens()

    def _counts(self, target: IndexBase) -> _Counts:
        counts, others = self._occurrences(target), self._base_counts
        others = others if self._reference else others - counts
        if (among := self._among) is not None:
            allowed = np.ones(len(among), np.bool_)
            return _Counts(counts, others, allowed, lambda at: [str(among[i]) for i in at])
        words = self._scope.searcher.vocabulary
        if not self._is_foreign:
            return _Counts(counts, others, ~flagged(words, self._stopped), words.take)
        from nwdindex.kernels.strings import Strings

        theirs = searcher_of(self._base).vocabulary
        order, runs = Strings.concatenate([words.terms, theirs.terms]).sort()
        firsts = order[runs[:-1]]

        def names(places: Ints) -> list[str]:
            numbers = firsts[places]
            is_ours = numbers < len(words)
            found = np.empty(len(places), object)
            found[is_ours] = words.take(numbers[is_ours])
            found[~is_ours] = theirs.take(numbers[~is_ours] - len(words))
            return list(found)

        stopped = np.concatenate([flagged(own, self._stopped) for own in (words, theirs)])
        padded = np.pad(counts, (0, len(theirs))), np.pad(others, (len(words), 0))
        counts, others = (np.add.reduceat(side[order], runs[:-1]) for side in padded)
        return _Counts(counts, others, ~stopped[firsts], names)

    def keywords(self, target: IndexBase) -> Keywords:
        """There are none if the target leaves nothing to compare it with."""
        scope, reference, notes = self._scope, self._reference, []
        size, numbers = self._size(target), searcher_of(target).numbers()
        other_size = self._base_size - (0 if reference else size)
        if not reference:
            rest = np.setdiff1d(scope.searcher.numbers(), numbers, assume_unique=True)
            reference = part_of(scope.index, rest, ["the rest"])
        elif not self._is_foreign:
            shared = int(np.isin(numbers, searcher_of(reference).numbers(), kind="table").sum())
            if shared:
                notes.append(f"the target and the reference share {shared:,} of their documents")
        if self._counts_documents:
            notes.append(
                f"tags are no tokens, so documents are compared: {size:,} with {other_size:,}"
            )
        counts = self._counts(target)
        both = counts.target + counts.reference
        places = np.flatnonzero(counts.allowed & (both >= self._min_count) & bool(other_size))
        here, there = counts.target[places], counts.reference[places]

        def scores(measure: str, at: Ints | slice) -> Floats:
            if measure == "g2":
                return signed_g2(here[at], size, here[at] + there[at], size + other_size)
            return log_ratio(here[at], there[at], size, other_size)

        top = len(places) if self._top is None else self._top
        keys = scores(self._measure, slice(None))
        best = smallest(keys if self._rarer else -keys, top, both[places])
        terms = counts.names(places[best])
        return Keywords(
            target_tokens=searcher_of(target).total_tokens(),
            reference_tokens=searcher_of(reference).total_tokens(),
            compared={"target": _side(target), "reference": _side(reference)},
            candidates=len(places),
            measure=self._measure,
            terms=terms,
            target=here[best],
            reference=there[best],
            g2=scores("g2", best),
            log_ratio=scores("log_ratio", best),
            notes=notes,
            **scope.provenance(terms if self._among else ()),
        )


def documents_in(index: IndexBase, documents: Documents | None, role: str) -> IndexBase:
    """One side of a comparison, in any of the ways to give it."""
    from nwdindex.search.fields import parse_where

    if documents is None or isinstance(documents, IndexBase):
        return documents or index
    if isinstance(documents, Expression):
        return index.select(within=documents)
    if isinstance(documents, Mapping):
        return index.select(where=documents)
    if isinstance(documents, Sequence) and all(isinstance(one, str) for one in documents):
        conditions = [documents] if isinstance(documents, str) else documents
        return index.select(where=parse_where(conditions))
    raise UsageError(f"the {role} is a condition such as 'year=2020', not {documents!r:.60}")


def _side(index: IndexBase) -> dict[str, Any]:
    return {"fingerprint": index.fingerprint, "selection": index.selection}


def _numbers(part: IndexBase, whole: IndexBase) -> Ints:
    if part.fingerprint != whole.fingerprint:
        raise UsageError("the target is a part of another index: ask that index for its keywords")
    return searcher_of(part).numbers()


def _check_alike(one: IndexBase, other: IndexBase) -> None:
    ours, theirs = (searcher_of(index).normalizer for index in (one, other))
    for name in ("keep_case", "fold_accents", "stem"):
        if getattr(ours, name) != getattr(theirs, name):
            raise InputError(
                f"{one.path} and {other.path} differ in {option(name)}, "
                "so their words cannot be compared: build them alike"
            )
