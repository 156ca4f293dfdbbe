"""The counts and the distance of one pair or set of terms."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from nwdindex.analysis.chance import Chance, direction_column
from nwdindex.analysis.questions import Question, Questions
from nwdindex.analysis.result import Result
from nwdindex.analysis.saturation import notes_on
from nwdindex.analysis.scope import Ints, Operand, Scope
from nwdindex.distance.bootstrap import Interval, bootstrap
from nwdindex.distance.chance import LESS, MORE, directions, expected_together
from nwdindex.distance.measures import MEASURES, Measure, title_of
from nwdindex.distance.nwd import NEVER_TOGETHER, UNKNOWN_TERM, nwd_of_set, status
from nwdindex.errors import UsageError
from nwdindex.output.formats import aligned_lines, as_probability, for_people

_REASONS = {UNKNOWN_TERM: " (a term does not occur)", NEVER_TOGETHER: " (never together)"}
_FEW_DOCUMENTS = 10


@dataclass(frozen=True, kw_only=True)
class Counts(Result):
    """Each term's count, and the number of units that hold them all."""

    terms: list[str]
    tokens: list[list[str]]
    """Each term as it was counted."""
    f: list[int]
    joint: int
    occurrences: list[int | None] | None = None
    """Each term's hits, which `Index.counts` gives. What has no place in the text has None."""

    @property
    def unknown(self) -> list[str]:
        """The terms that no unit holds."""
        return [term for term, f in zip(self.terms, self.f, strict=True) if not f]

    def _questions(self) -> Questions:
        return {
            "f": [Question([term], "unit") for term in self.terms],
            "occurrences": [Question([term], "hit") for term in self.terms],
            "joint": Question(self.terms, "unit"),
        }

    def table(self) -> Iterable[str]:
        """A row for each term, rather than one long row."""
        spelt = list(map(_counted_as, self.terms, self.tokens))
        columns: list[tuple[str, Sequence[object], object]] = [
            ("term", list(map(self.labelled, self.terms)), "(together)"),
            ("f", self.f, self.joint),
            *([("occurrences", self.occurrences, None)] if self.occurrences else []),
            ("counted as" if any(spelt) else "", spelt, ""),
        ]
        cells = [[*own, together] if len(own) > 1 else own for _, own, together in columns]
        return aligned_lines([name for name, _, _ in columns], cells)

    def header(self) -> list[str]:
        size = len(self.terms)
        names = ["x", "y"][:size] if size <= 2 else [f"x{place + 1}" for place in range(size)]
        hits = [f"occurrences_{name}" for name in names] if self.occurrences else []
        return [*names, *(f"f{name}" for name in names), "joint", "n", *hits, *self._scores()]

    def rows(self) -> Iterable[Sequence[Any]]:
        more = *(self.occurrences or ()), *self._scores().values()
        return [[*self.terms, *self.f, self.joint, self.n, *more]]

    def _scores(self) -> dict[str, Any]:
        return {}

    def _content(self) -> dict[str, Any]:
        counts = {"terms": self.terms, "tokens": self.tokens, "f": self.f, "joint": self.joint}
        return counts | ({"occurrences": self.occurrences} if self.occurrences else {})


@dataclass(frozen=True, kw_only=True)
class Distance(Counts):
    """Counts with their NWD. `value` and `interval` are those of the chosen measure."""

    nwd: float
    status: str
    measure: str
    value: float
    interval: Interval | None = None
    expected: float
    """The joint count that chance would give, among units of like length."""
    chance: float
    """The NWD that the terms would have with that joint count."""

    def _chance(self) -> dict[str, Any]:
        level = {"expected": self.expected, "chance": self.chance}
        return level | direction_column(self.measure, self.joint, self.expected)

    @property
    def values(self) -> list[float]:
        return [self.value]

    def footer(self) -> list[str]:
        return [*self._verdict(), *_chance_lines(self, "meets" in self._chance())]

    def _verdict(self) -> list[str]:
        line, interval = _statement(self.measure, self.value), self.interval
        if self.method_unit:
            return [f"NWD = {for_people(self.nwd)}{_REASONS.get(self.status, '')}", line]
        if not interval or not interval.documents:
            return [line + _REASONS.get(self.status, "")]
        ends = " to ".join(_score(self.measure, end) for end in (interval.low, interval.high))
        rough = f"a rough interval: the terms meet in under {_FEW_DOCUMENTS} documents"
        lines = [f"{line}, {100 * interval.level:g}% interval {ends}"]
        return lines + [rough] * (interval.documents < _FEW_DOCUMENTS)

    def _scores(self) -> dict[str, Any]:
        scores = {"nwd": self.nwd, self.measure: self.value}
        if self.interval:
            scores.update(low=self.interval.low, high=self.interval.high)
        return {**scores, "status": self.status, **self._chance()}

    def _content(self) -> dict[str, Any]:
        content = {**super()._content(), "nwd": self.nwd, "status": self.status}
        content.update({"measure": self.measure, self.measure: self.value, **self._chance()})
        if self.interval:
            content["interval"] = self.interval._asdict()
        return content


@dataclass(frozen=True, kw_only=True)
class Measures(Counts):
    """Every measure of one pair."""

    scores: dict[str, float]
    status: str
    expected: float
    chance: float

    def _scores(self) -> dict[str, Any]:
        level = {"expected": self.expected, "chance": self.chance}
        meets = directions(self.joint, self.expected)
        return {**self.scores, "status": self.status, **level, "meets": meets}

    def footer(self) -> list[str]:
        lines = [_statement(name, value) for name, value in self.scores.items()]
        return lines + _chance_lines(self, with_side=True)

    def _content(self) -> dict[str, Any]:
        return {**super()._content(), **self._scores()}


def _score(measure: str, value: float) -> str:
    return for_people(as_probability(value) if measure == "fisher" else value)


def _statement(measure: str, value: float) -> str:
    score = _score(measure, value)
    return f"{title_of(measure)} {'' if score.startswith('<') else '= '}{score}"


def _chance_lines(found: Distance | Measures, with_side: bool) -> list[str]:
    if found.status == UNKNOWN_TERM:
        return []
    level = f"{for_people(found.chance)}, from a joint count of {for_people(found.expected)}"
    side = {MORE: ": they meet more than that", LESS: ": they meet less than that"}
    return [
        f"chance gives an NWD of {level}"
        + side.get(directions(found.joint, found.expected), "") * with_side
    ]


def _counted_as(term: str, tokens: list[str]) -> str:
    """The tokens, if they are more than the term in lower case."""
    text = " ".join(tokens)
    return "" if {text, "".join(tokens)} & {term, term.lower()} else text.replace("\ufffc", "(gap)")


def _counted(scope: Scope, operands: Sequence[Operand]) -> tuple[list[int], list[int], int]:
    if not operands:
        raise UsageError("name at least one term")
    f, distinct, joint = scope.searcher.counts(operands, scope.unit)
    scope.check(operands[f.index(max(f))], max(f))
    return f, distinct, joint


def _check_several(operands: Sequence[Operand]) -> None:
    if len(operands) < 2:
        raise UsageError("a distance needs two or more terms")


def bare_nwd(scope: Scope, operands: Sequence[Operand]) -> float:
    _check_several(operands)
    f, distinct, joint = _counted(scope, operands)
    return nwd_of_set([f[place] for place in distinct], joint, scope.n)


def counts(scope: Scope, operands: Sequence[Operand], occurrences: bool = False) -> Counts:
    searcher, (f, _, joint) = scope.searcher, _counted(scope, operands)
    hits = (searcher.occurrences(o, scope.unit) if searcher.has_hits(o) else None for o in operands)
    return Counts(
        terms=list(map(str, operands)),
        tokens=list(map(searcher.analyze, operands)),
        f=f,
        joint=joint,
        occurrences=list(hits) if occurrences else None,
        **scope.provenance(operands),
    )


def distance(scope: Scope, operands: Sequence[Operand], measure: Measure) -> Distance:
    _check_several(operands)
    if len(operands) > 2 and measure.name not in ("nwd", "relative"):
        raise UsageError(f"{measure.title} is a measure of two terms: only NWD takes a set")
    scope.check_measure(measure)
    found = counts(scope, operands)
    f, crossed = [found.f[place] for place in distinct_places(found)], crossed_places(found)
    margins = Chance(scope).of([operands[at] for at in crossed], [found.f[at] for at in crossed])
    nwd, expected = nwd_of_set(f, found.joint, scope.n), float(expected_together(*margins))
    fx, fy = found.f if len(operands) == 2 else (min(f), max(f))
    value = nwd if measure.name == "nwd" else float(measure(fx, fy, found.joint, scope.n, expected))
    return Distance(
        **vars(found),
        nwd=nwd,
        status=status(min(f), found.joint),
        measure=measure.name,
        value=value,
        expected=expected,
        chance=nwd_of_set(f, expected, scope.n),
    )


def measures(scope: Scope, x: Operand, y: Operand) -> Measures:
    found = distance(scope, [x, y], MEASURES["nwd"])
    given = *found.f, found.joint, scope.n, found.expected
    scores = {one.name: float(one(*given)) for one in filter(scope.allows, MEASURES.values())}
    kept = {own.name: getattr(found, own.name) for own in fields(Measures) if own.name != "scores"}
    return replace(Measures(**kept, scores=scores), notes=notes_on(scope, [x, y], found.f))


def _interval(
    scope: Scope, operands: Sequence[Operand], found: Distance, level: float, seed: int
) -> Interval:
    def by_document(*held: Operand) -> Ints:
        return scope.searcher.counts_by_document(*held, unit=scope.unit)

    f = [by_document(operands[place]) for place in distinct_places(found)]
    measure = MEASURES[found.measure]
    joint = by_document(*operands)
    drawing = {"expected": found.expected, "level": level}
    return bootstrap(by_document(), f, joint, measure, scope.n, seed=seed, **drawing)


def scored(
    scope: Scope, operands: Sequence[Operand], measure: Measure, level: float | None, seed: int
) -> Distance:
    """`distance`, with an interval if there is a `level`."""
    found = distance(scope, operands, measure)
    if level is None:
        return found
    return replace(found, interval=_interval(scope, operands, found, level, seed))


def distinct_places(found: Counts) -> list[int]:
    """The place of one term of each group that normalises alike."""
    return list({tuple(tokens): place for place, tokens in enumerate(found.tokens)}.values())


def crossed_places(found: Counts) -> list[int]:
    """Of the terms that chance takes to be independent: the distinct ones, or else a term twice."""
    distinct = distinct_places(found)
    return distinct if len(distinct) > 1 else distinct * 2
