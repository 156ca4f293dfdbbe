"""Expressions, which can stand wherever a term can. Combine them with `&`, `|` and `~`."""

import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral

from nwdindex.errors import LiteralTermWarning, QueryError, warn

MAX_DEPTH = 64

FOREIGN_OPERATOR = re.compile(r"^[-!~][^\W\d]|\|")
"""NOT and OR as other languages write them. Read as punctuation, they would count the opposite."""
_OPERATOR = re.compile(r"AND|OR|NOT|NEAR(?:/.*)?")
_QUERY_SYNTAX = re.compile(r" (?:AND|OR|NEAR(?:/\d+)?) |\bNOT |\w\*|\*\w|\w ?\|+ ?\w")
_depth = operator.attrgetter("depth")
_QUOTED = re.compile(r'"[^"]*"')
STAR_AFTER_WORD = re.compile(r"(?<=[^\s!-/:-@\[-`{-~])\*(?![\w*])")
"""In a quoted phrase of several words it makes a prefix. Any other star there is punctuation."""


def looks_like_query(text: str) -> bool:
    if text.isalnum() or (text.islower() and "*" not in text and "|" not in text):
        return False
    return bool(_QUERY_SYNTAX.search(text)) and not _QUOTED.fullmatch(text)


def literal(text: str) -> str:
    """A bare string as a term. One that may have been meant as an expression gets a warning."""
    if looks_like_query(text):
        warn(LiteralTermWarning(text))
    return text


class Expression:
    depth = 0

    def __and__(self, other: "Operand") -> "And":
        return And(self, other)

    def __rand__(self, other: str) -> "And":
        return And(other, self)

    def __or__(self, other: "Operand") -> "Or":
        return Or(self, other)

    def __ror__(self, other: str) -> "Or":
        return Or(other, self)

    def __invert__(self) -> "Not":
        return Not(self)

    def __bool__(self) -> bool:
        # `a and b` would quietly be `b`, and count the wrong thing.
        raise QueryError("combine expressions with &, | and ~, not with and, or and not")

    def near(self, other: "Operand", distance: int) -> "Near":
        return Near(self, other, distance)

    def _nest(self, inner: Iterable["Expression"], **fields: object) -> None:
        depth = 1 + max(map(_depth, inner))
        self.__dict__.update(fields, depth=depth)
        if depth > MAX_DEPTH:
            raise QueryError(f"an expression may be nested at most {MAX_DEPTH} deep")


Operand = str | Expression


def as_expression(operand: Operand) -> Expression:
    if isinstance(operand, Expression):
        return operand
    return Term(literal(operand) if isinstance(operand, str) else operand)


@dataclass(frozen=True)
class Term(Expression):
    """A word or a phrase."""

    text: str

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise QueryError(f"a term is a string or an expression, and {self.text!r:.60} is not")

    def __str__(self) -> str:
        is_operator = _OPERATOR.fullmatch(self.text) or FOREIGN_OPERATOR.search(self.text)
        if re.fullmatch(r'[^\s"“”„()*]+', self.text) and not is_operator:
            return self.text
        return f'"{_quotable(self.text)}"'


def _quotable(text: str) -> str:
    text = re.sub('["“”„]', ";", text)
    return STAR_AFTER_WORD.sub(r"\\*", text) if text.split()[1:] else text


@dataclass(frozen=True)
class Prefix(Expression):
    """Any token that starts with `text`."""

    text: str

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise QueryError(f"a prefix is a string, and {self.text!r:.60} is not")

    def __str__(self) -> str:
        return self.text + "*"


@dataclass(frozen=True)
class Tag(Expression):
    """A member of one of an index's sets: a tag, or a stored concept. Its id matches exactly."""

    set: str
    id: str

    def __post_init__(self) -> None:
        if isinstance(self.id, Integral):
            self.__dict__["id"] = str(self.id)
        if not (isinstance(self.set, str) and isinstance(self.id, str) and self.id):
            raise QueryError(f"a tag is the name of a set and an id, and {self!r:.80} is not")

    def __str__(self) -> str:
        return f"{self.set}:{self.id}"


@dataclass(frozen=True, init=False)
class Concept(Expression):
    """Any of some names, under one label. A name in capitals alone matches only capitals."""

    label: str
    names: tuple[str, ...]
    ignore_case: bool

    def __init__(self, label: str, names: Iterable[str], *, ignore_case: bool = False) -> None:
        listed = (names,) if isinstance(names, str) else tuple(names)
        if not listed or not all(isinstance(text, str) for text in (label, *listed)):
            raise QueryError(f"a concept is a label and a list of names: see {label!r:.60}")
        self.__dict__.update(label=label, names=listed, ignore_case=ignore_case)

    def __str__(self) -> str:
        return self.label


@dataclass(frozen=True, init=False)
class Phrase(Expression):
    """Words, phrases and prefixes, one straight after the other."""

    parts: tuple[Term | Prefix, ...]

    def __init__(self, *parts: str | Term | Prefix) -> None:
        if not parts or not all(isinstance(part, str | Term | Prefix) for part in parts):
            raise QueryError("a phrase is made of words, phrases and prefixes")
        self.__dict__["parts"] = tuple(map(as_expression, parts))

    def __str__(self) -> str:
        texts = (_quotable(part.text) + "*" * isinstance(part, Prefix) for part in self.parts)
        return f'"{" ".join(texts)}"'


@dataclass(frozen=True, init=False)
class _Chain(Expression):
    operands: tuple[Expression, ...]

    def __init__(self, *operands: Operand) -> None:
        if not operands:
            raise QueryError(f"{type(self).__name__} needs an operand")
        flat: list[Expression] = []
        for operand in map(as_expression, operands):
            flat += operands_of(operand) if type(operand) is type(self) else [operand]
        self._nest(flat, operands=tuple(flat))

    def __str__(self) -> str:
        return f" {type(self).__name__.upper()} ".join(map(_nested, self.operands))


class And(_Chain):
    """The units that hold every operand."""


class Or(_Chain):
    """The units that hold any operand."""


@dataclass(frozen=True, init=False)
class Not(Expression):
    """The units that do not hold the operand."""

    operand: Expression

    def __init__(self, operand: Operand) -> None:
        inner = as_expression(operand)
        self._nest([inner], operand=inner)

    def __str__(self) -> str:
        return f"NOT {_nested(self.operand)}"


@dataclass(frozen=True, init=False)
class Near(Expression):
    """Two occurrences in either order, the later starting at most `distance` after the other."""

    left: Expression
    right: Expression
    distance: int

    def __init__(self, left: Operand, right: Operand, distance: int) -> None:
        if not hasattr(distance, "__index__") or distance < 1:
            raise QueryError("NEAR takes a distance of 1 or more, as in NEAR/5")
        sides = as_expression(left), as_expression(right)
        self._nest(sides, left=sides[0], right=sides[1], distance=int(distance))
        for side in sides:
            if side.depth and not is_plain(side):
                raise QueryError(
                    "each side of NEAR is a word, a phrase, a prefix, a concept or an OR of those"
                )

    def __str__(self) -> str:
        return f"{_nested(self.left)} NEAR/{self.distance} {_nested(self.right)}"


def with_concepts(lines: Sequence[str]) -> list[Operand]:
    """The lines of a file of terms, with a `Concept` for each `label: name | name`."""
    if not any("|" in line for line in lines):
        return list(lines)
    from nwdindex.lists.lexicons import labelled_names

    found = zip(lines, labelled_names(lines), strict=True)
    return [Concept(*concept) if concept else line for line, concept in found]


def operands_of(expression: Expression) -> tuple[Expression, ...]:
    if isinstance(expression, _Chain):
        return expression.operands
    if isinstance(expression, Near):
        return expression.left, expression.right
    if isinstance(expression, Phrase):
        return expression.parts
    return (expression.operand,) if isinstance(expression, Not) else ()


def alternatives(expression: Expression) -> tuple[Expression, ...]:
    return expression.operands if isinstance(expression, Or) else (expression,)


def is_plain(expression: Expression) -> bool:
    """Whether it matches at the same places whatever the unit."""
    return not any(isinstance(one, And | Near | Not) for one in alternatives(expression))


def _nested(expression: Expression) -> str:
    if isinstance(expression, Tag) and re.search(r'[\s"“”„()*|]', expression.id):
        return expression.set + ':"' + expression.id.replace('"', '""') + '"'
    return f"({expression})" if isinstance(expression, _Chain | Near) else str(expression)
