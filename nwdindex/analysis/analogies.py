"""A is to B as C is to what? Completing that, testing on many, and ranking pairs against a pair."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from nwdindex.analysis.base import IndexBase
from nwdindex.analysis.result import Table
from nwdindex.analysis.scope import ALL, Operand, Scope, check_at_least, listed, read
from nwdindex.errors import InputError, QueryError, UsageError, option
from nwdindex.output.formats import Columns, for_people

if TYPE_CHECKING:
    from nwdindex.profiles.relations import Relations

Questions = Mapping[str, Iterable[Sequence[str]]] | Iterable[Sequence[str]]
"""Four words each, the last the answer. They may be listed by the names of their sections."""

VOCABULARY = 30_000
_PATTERNS_SHOWN = 3


@dataclass(frozen=True, kw_only=True, eq=False)
class _Patterned(Table):
    """A pattern is written with X and Y for a pair, and has the words that the text has between."""

    asked: list[str]
    unknown: list[str]
    asked_patterns: list[str]
    """The commonest that join A and B."""
    scores: list[float]
    patterns: list[list[str]]
    """For each row, those that join its pair, and first the ones most like A and B's."""

    def named_columns(self) -> Columns:
        return {"score": self.scores, "patterns": self.patterns}

    def footer(self) -> list[str]:
        joined = "; ".join(self.asked_patterns) or "never close together"
        return [f"{self.asked[0]} : {self.asked[1]} are {joined}"]

    def _facts(self) -> dict[str, Any]:
        return {"terms": self.asked, "patterns": self.asked_patterns, "unknown": self.unknown}


@dataclass(frozen=True, kw_only=True, eq=False)
class Analogy(_Patterned):
    """The words that are to C as B is to A, best first. There are none if a term is `unknown`."""

    key = "answers"

    terms: list[str]

    def named_columns(self) -> Columns:
        return {"term": self.terms, **super().named_columns()}


@dataclass(frozen=True, kw_only=True, eq=False)
class AnalogyChoices(_Patterned):
    """Pairs, the one related most as A and B are first. With an `unknown` term a score is `nan`."""

    key = "choices"

    x: list[str]
    y: list[str]

    def named_columns(self) -> Columns:
        return {"x": self.x, "y": self.y, **super().named_columns()}


@dataclass(frozen=True, kw_only=True, eq=False)
class AnalogyTest(Table):
    """A question is covered if all its words are among the `vocabulary` commonest."""

    key = "sections"

    vocabulary: int
    sections: list[str]
    section_questions: list[int]
    section_covered: list[int]
    section_correct: list[int]

    @property
    def questions(self) -> int:
        return sum(self.section_questions)

    @property
    def covered(self) -> int:
        return sum(self.section_covered)

    @property
    def correct(self) -> int:
        return sum(self.section_correct)

    @property
    def accuracy(self) -> float:
        """The share of the covered questions whose best answer is the right one."""
        return _share(self.correct, self.covered)

    def named_columns(self) -> Columns:
        return {
            "section": self.sections,
            "questions": self.section_questions,
            "covered": self.section_covered,
            "correct": self.section_correct,
            "accuracy": list(map(_share, self.section_correct, self.section_covered)),
        }

    def footer(self) -> list[str]:
        return [
            f"accuracy {for_people(self.accuracy)} on the {self.covered:,} of "
            f"{self.questions:,} questions within the {self.vocabulary:,} commonest words"
        ]

    def _facts(self) -> dict[str, Any]:
        return self._named("accuracy", "questions", "covered", "correct", "vocabulary")


def analogy(
    index: IndexBase,
    *terms: Operand,
    choices: Iterable[Sequence[Operand]] | None = None,
    questions: Questions | None = None,
    top: int | None = None,
    all: bool = False,
    vocabulary: int = VOCABULARY,
) -> Analogy | AnalogyChoices | AnalogyTest:
    """Complete A : B :: C : ?, rank pairs against a pair, or take a test of analogies.

    Give three terms, or two and `choices`, or none and `questions`. The patterns are the words
    that the text has between a pair, which is written X and Y.
    """
    from nwdindex.profiles.relations import Relations

    scope, top, terms = Scope(index, "document"), ALL if all else top, read(terms)
    check_at_least("top", top, 0)
    check_at_least("vocabulary", vocabulary, 1)
    relations = Relations(scope.searcher, vocabulary)
    match len(terms), questions, choices:
        case 3, None, None:
            return _complete(scope, relations, terms, 10 if top is None else top)
        case 2, None, choices if choices is not None:
            return _rank(scope, relations, [terms, *choices], top)
        case 0, questions, None if questions is not None:
            return _test(scope, relations, questions)
    raise UsageError(
        f"give three terms, or two and {option('choices')}, or none and {option('questions')}"
    )


def _complete(scope: Scope, relations: "Relations", terms: Sequence[Operand], top: int) -> Analogy:
    a, b, c = terms
    unknown = _unknown(scope, terms)
    answers = {} if unknown else relations.complete(terms, top)
    asked, *others = relations.patterns([(a, b), *((c, word) for word in answers)])
    return Analogy(
        asked=list(map(str, terms)),
        unknown=unknown,
        asked_patterns=relations.shown(asked, asked, _PATTERNS_SHOWN),
        terms=list(answers),
        scores=list(answers.values()),
        patterns=[relations.shown(own, asked, _PATTERNS_SHOWN) for own in others],
        **scope.provenance(),
    )


def _rank(
    scope: Scope, relations: "Relations", given: list[Sequence[Operand]], top: int | None
) -> AnalogyChoices:
    pairs = [(x, y) for x, y in _of_size(2, given, "a choice is two terms")]
    asked, *others = patterns = relations.patterns(pairs)
    scores = relations.likeness(pairs, patterns)
    best = np.argsort(-scores, kind="stable")[:top].tolist()
    return AnalogyChoices(
        asked=list(map(str, pairs[0])),
        unknown=_unknown(scope, [term for pair in pairs for term in pair]),
        asked_patterns=relations.shown(asked, asked, _PATTERNS_SHOWN),
        x=[str(pairs[1 + place][0]) for place in best],
        y=[str(pairs[1 + place][1]) for place in best],
        scores=scores[best].tolist(),
        patterns=[relations.shown(others[place], asked, _PATTERNS_SHOWN) for place in best],
        **scope.provenance(),
    )


def _test(scope: Scope, relations: "Relations", questions: Questions) -> AnalogyTest:
    given = questions if isinstance(questions, Mapping) else {"": questions}
    sections = {name: _of_size(4, own, "a question is four words") for name, own in given.items()}
    if not any(sections.values()):
        raise InputError("there are no questions")
    rank_of = {word: -1 for own in sections.values() for question in own for word in question}
    for word in rank_of:
        with suppress(QueryError):  # a word with no token is merely not covered
            (rank_of[word],) = relations.ranks([word])
    covered, correct = [], []
    for own in sections.values():
        ranks = np.array([[rank_of[word] for word in one] for one in own], np.int64).reshape(-1, 4)
        ranks = ranks[(ranks >= 0).all(axis=1)]
        covered.append(len(ranks))
        correct.append(int((relations.best_answers(ranks[:, :3]) == ranks[:, 3]).sum()))
    return AnalogyTest(
        vocabulary=relations.vocabulary,
        sections=list(sections),
        section_questions=list(map(len, sections.values())),
        section_covered=covered,
        section_correct=correct,
        **scope.provenance(),
    )


def _of_size(size: int, groups: Iterable[Sequence[Operand]], rule: str) -> list[list[Operand]]:
    found = list(map(listed, groups))
    for group in found:
        if len(group) != size:
            raise UsageError(f"{rule}, and {group!r:.60} is not")
    return found


def _unknown(scope: Scope, terms: Sequence[Operand]) -> list[str]:
    f = scope.frequencies(list(terms))
    return list(dict.fromkeys(str(term) for term, own in zip(terms, f, strict=True) if not own))


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
