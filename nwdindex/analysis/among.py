"""The terms that a listing ranks in place of all words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from nwdindex.analysis.scope import Ints, Operand, Scope, listed
from nwdindex.errors import UsageError
from nwdindex.query.expression import Expression, has_bracket
from nwdindex.search.program import Query
from nwdindex.search.searcher import Searcher
from nwdindex.search.unit import DOCUMENT, Unit

Among = str | Expression | Iterable[Operand] | None
"""The name of a set of tags or concepts, a list of terms, or a `Pattern` of one bracket."""

_AT_ONCE = 1 << 12


def settled(searcher: Searcher, among: str | Expression | Iterable[Operand]) -> str | list[Operand]:
    """The name of a set, or else a list."""
    if isinstance(among, Expression) or (isinstance(among, str) and has_bracket(among)):
        from nwdindex.query.patterns import Pattern
        from nwdindex.search.layers.matched import fitting_words

        bracket = Pattern(among) if isinstance(among, str) else among
        if isinstance(bracket, Pattern):
            return list(fitting_words(searcher, bracket))
        raise UsageError(f"a list of terms is needed here: write [{str(among)!r}]")
    return among if isinstance(among, str) else listed(among)


def candidates(searcher: Searcher, among: Among) -> Sequence[Operand] | None:
    if among is None:
        return None
    if isinstance(chosen := settled(searcher, among), str):
        return searcher.members(chosen).terms
    return list(_distinct(searcher, chosen).values())


def _distinct(searcher: Searcher, terms: Iterable[Operand]) -> dict[Query, Operand]:
    """Of terms that are counted alike, such as Horse and horse, the first stays."""
    operands, distinct = listed(terms), dict[Query, Operand]()
    for query, operand in zip(searcher._queries(operands), operands, strict=True):
        distinct.setdefault(query, operand)
    return distinct


@dataclass(frozen=True)
class Roster:
    """The `candidates` with their f, in a form that needs no object for each member of a set."""

    names: list[str]
    labels: list[str | None] | None
    """None unless the set or the list has any."""
    queries: list[Query]
    f: Ints

    @classmethod
    def of(cls, scope: Scope, among: str | Iterable[Operand]) -> "Roster":
        searcher = scope.searcher
        if isinstance(among, str):
            members = searcher.members(among)
            names, labels, queries = members.names, members.labels, members.queries
        else:
            distinct = _distinct(searcher, among)
            names, queries = list(map(str, distinct.values())), list(distinct)
            labels = list(map(searcher.labels(distinct.values()).get, names))
        f = searcher._frequencies(queries, scope.unit)
        if len(f):
            scope.check(names[f.argmax()], int(f.max()))
        return cls(names, labels if any(labels) else None, queries, f)

    def take(self, places: Ints) -> "Roster":
        chosen = places.tolist()
        return Roster(
            [self.names[place] for place in chosen],
            None if self.labels is None else [self.labels[place] for place in chosen],
            [self.queries[place] for place in chosen],
            self.f[places],
        )

    @property
    def labelled(self) -> dict[str, str]:
        """As `Result.member_labels` has them."""
        pairs = zip(self.names, self.labels or (), strict=False)
        return {name: label for name, label in pairs if label}


def occurrences_of(searcher: Searcher, operands: Sequence[Operand], unit: Unit = DOCUMENT) -> Ints:
    if any(isinstance(one, Expression) and not one.is_plain for one in operands):
        return np.array([searcher.occurrences(one, unit) for one in operands], np.int64)
    batches = [operands[at : at + _AT_ONCE] for at in range(0, len(operands), _AT_ONCE)]
    counts = (np.bincount(searcher.hits(own, unit).operands, minlength=len(own)) for own in batches)
    return np.concatenate([np.empty(0, np.int64), *counts])
