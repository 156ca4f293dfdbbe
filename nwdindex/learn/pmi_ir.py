"""Turney's PMI-IR: choosing a synonym, and the semantic orientation of a term."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import Learned
from nwdindex.analysis.repairs import NoEvidenceError, Repairs
from nwdindex.analysis.scope import Operand, Scope, check_at_least, listed, read
from nwdindex.errors import InputError, UsageError, option
from nwdindex.kernels.arrays import Floats, I64s
from nwdindex.query.expression import And, Expression, Near, Or
from nwdindex.query.terms import read_together
from nwdindex.search.unit import Unit

SCORES = ("near", "and")
REACH = 10
_NO_HITS = 0.01


class Question(NamedTuple):
    problem: Operand
    choices: Sequence[Operand]
    answer: Operand | None = None


@dataclass(frozen=True)
class Answer:
    """A score is the share of a choice's units in which it is with the problem."""

    problem: str
    choice: str | None
    expected: str | None
    choices: list[str]
    f: list[int]
    joint: list[int]
    scores: list[float]


@dataclass(frozen=True, kw_only=True, eq=False)
class Answers(Learned):
    """For each synonym question, the choice that scores best."""

    answers: list[Answer]

    @property
    def accuracy(self) -> float | None:
        marks = [a.choice == a.expected for a in self.answers if a.expected is not None]
        return sum(marks) / len(marks) if marks else None

    def summary(self) -> str:
        if len(self.answers) == 1:
            return f"answer: {self.answers[0].choice or 'none, as no one choice scores best'}"
        answered = sum(answer.choice is not None for answer in self.answers)
        accuracy = "" if self.accuracy is None else f", accuracy {self.accuracy:.4f}"
        return f"{answered:,} of {len(self.answers):,} answered{accuracy}"

    def header(self) -> list[str]:
        return ["problem", "choice", "f", "joint", "score", "chosen"]

    def rows(self) -> Iterator[Sequence[Any]]:
        for a in self.answers:
            for row in zip(a.choices, a.f, a.joint, a.scores, strict=True):
                yield [a.problem, *row, row[0] == a.choice]

    def _content(self) -> dict[str, Any]:
        return {"answers": [vars(answer) for answer in self.answers], "accuracy": self.accuracy}


def choose(
    index: Index,
    questions: Iterable[Question | tuple[Operand, Sequence[Operand]]] | None = None,
    *,
    terms: Sequence[Operand] = (),
    score: str = "near",
    reach: int = REACH,
    unit: str | Unit = "document",
) -> Answers:
    """Answer multiple-choice synonym questions by PMI-IR: which choice is most with the problem?"""
    if len(terms) < 3 if questions is None else terms:
        raise UsageError(f"give a problem and at least two choices, or else {option('questions')}")
    questions = [(terms[0], terms[1:])] if questions is None else questions
    scope, method = Scope(index, unit), _name(score, reach)
    answers, apart = [], []
    unknown: list[str] = []
    for problem, options, expected in (Question(*question) for question in read(list(questions))):
        choices = listed(options)
        names = [str(choice) for choice in choices]
        if len(choices) < 2:
            raise InputError(f"the problem {str(problem)!r} needs at least two choices")
        if expected is not None and expected not in choices:
            raise InputError(f"the answer to {str(problem)!r} is not among its choices")
        own, *f = scope.frequencies([problem, *choices]).tolist()
        joint = scope.frequencies([_with(problem, c, score, reach) for c in choices]).tolist()
        scores = [j / x if x and own else math.nan for j, x in zip(joint, f, strict=True)]
        top = max((value for value in scores if value > 0), default=None)
        best = [name for name, value in zip(names, scores, strict=True) if value == top]
        choice = best[0] if len(best) == 1 else None
        known = None if expected is None else str(expected)
        answers.append(Answer(str(problem), choice, known, names, f, joint, scores))
        unknown += compress([str(problem), *names], [not count for count in (own, *f)])
        apart += [(str(problem), x) for x, value in zip(names, scores, strict=True) if value == 0]
    rule = "A choice that never meets the problem cannot win, and no answer counts as wrong."
    repairs = Repairs(rule, list(dict.fromkeys(unknown)), apart)
    return Answers(answers=answers, method=method, repairs=repairs, **scope.provenance())


@dataclass(frozen=True, kw_only=True, eq=False)
class Orientations(Learned):
    """Above 0, a term leans to the positive anchors. `positive` and `negative` are joint counts."""

    terms: list[str]
    f: I64s
    positive: I64s
    negative: I64s
    positive_f: int
    negative_f: int

    @property
    def values(self) -> Floats:
        odds = np.maximum(self.positive, _NO_HITS) / np.maximum(self.negative, _NO_HITS)
        bits = np.log2(odds * self.negative_f / self.positive_f)
        return np.where(self.positive + self.negative > 0, bits, np.nan)

    def summary(self) -> str:
        return f"{(self.values > 0).sum():,} lean positive and {(self.values < 0).sum():,} negative"

    def header(self) -> list[str]:
        return ["term", "f", "positive", "negative", "orientation"]

    def rows(self) -> Iterator[Sequence[Any]]:
        numbers = (self.f, self.positive, self.negative, self.values)
        return zip(self.terms, *(column.tolist() for column in numbers), strict=True)

    def _content(self) -> dict[str, Any]:
        anchors = {"positive_f": self.positive_f, "negative_f": self.negative_f}
        return {"orientations": self._records(), **anchors}


def orientation(
    index: Index,
    terms: Iterable[Operand],
    positive: Iterable[Operand],
    negative: Iterable[Operand],
    *,
    score: str = "near",
    reach: int = REACH,
    unit: str | Unit = "document",
) -> Orientations:
    """The semantic orientation of terms: above 0 they lean to the positive anchors.

    It is a term's PMI with any positive anchor less its PMI with any negative one, in bits.
    """
    scope, method = Scope(index, unit), _name(score, reach)
    terms, positive, negative = map(listed, read_together(terms, positive, negative))
    sides = {"positive": positive, "negative": negative}
    f = scope.frequencies(terms)
    unknown = list(compress(terms, f == 0))
    counts: dict[str, Any] = {}
    apart = []
    for side, anchors in sides.items():
        occurs = scope.frequencies(anchors) > 0
        if not occurs.any():
            raise NoEvidenceError(f"none of the {side} anchors occurs")
        unknown += compress(anchors, ~occurs)
        counts[f"{side}_f"] = index.count(Or(*anchors), unit=scope.unit)
        counts[side] = scope.frequencies([_with(t, Or(*anchors), score, reach) for t in terms])
        missed = compress(terms, (f > 0) & (counts[side] == 0))
        apart += [(str(term), f"the {side} anchors") for term in missed]
    rule = (
        f"A joint count of 0 is taken as {_NO_HITS}. A term with neither side has no orientation."
    )
    return Orientations(
        terms=[str(term) for term in terms],
        f=f,
        method=method,
        repairs=Repairs(rule, [str(term) for term in dict.fromkeys(unknown)], apart),
        **counts,
        **scope.provenance(),
    )


def _name(score: str, reach: int) -> str:
    if score not in SCORES:
        raise UsageError(f"{score!r} is not a score: choose {' or '.join(SCORES)}")
    check_at_least("reach", reach, 1)
    return f"NEAR/{reach}" if score == "near" else "AND"


def _with(x: Operand, y: Operand, score: str, reach: int) -> Expression:
    return Near(x, y, reach) if score == "near" else And(x, y)
