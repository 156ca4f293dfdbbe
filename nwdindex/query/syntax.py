"""What the parsers of patterns and of their strings share: a cursor, and the regular operators."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NoReturn, TypeVar

from nwdindex.errors import QueryError, syntax_error
from nwdindex.query import regular
from nwdindex.query.regular import Tree

T = TypeVar("T")

MAX_NESTING = 32
_REPETITION = re.compile(r"[?*+]|\{ *(?=,? *[0-9])([0-9]{0,9}) *(?:(,) *([0-9]{0,9}) *)?\}")
_BOUNDS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


class RegularParser(ABC):
    """Reads `text[at:end]`: alternatives of series of atoms, each of which may be repeated."""

    def __init__(self, text: str, at: int, end: int) -> None:
        self.text, self.at, self.end = text, at, end
        self._depth = 0

    @abstractmethod
    def atom(self) -> Tree | None:
        """None where the series ends."""

    @abstractmethod
    def series(self, parts: list[Tree]) -> Tree: ...

    @abstractmethod
    def moved(self, to: int) -> None:
        """Go on from there."""

    def fail(self, problem: str, at: int | None = None) -> NoReturn:
        raise syntax_error(self.text, self.at if at is None else at, problem) from None

    def accept(self, sign: str) -> bool:
        if found := self.text.startswith(sign, self.at, self.end):
            self.moved(self.at + len(sign))
        return found

    def read(self, lexeme: re.Pattern[str]) -> re.Match[str] | None:
        if found := lexeme.match(self.text, self.at, self.end):
            self.moved(found.end())
        return found

    def checked(self, at: int, make: Callable[[], T]) -> T:
        try:
            return make()
        except QueryError as error:
            self.fail(str(error), at)

    def nested(self, parse: Callable[[], T]) -> T:
        self._depth += 1
        if self._depth > MAX_NESTING:
            self.fail(f"parentheses may be nested at most {MAX_NESTING} deep")
        inner = parse()
        self._depth -= 1
        return inner

    def in_parentheses(self, parse: Callable[[], T]) -> T:
        """After a (."""
        inner = self.nested(parse)
        if not self.accept(")"):
            self.fail("a ) is missing")
        return inner

    def alternatives(self) -> Tree:
        found = [self._series()]
        while self.accept("|"):
            found.append(self._series())
        return regular.choice(found)

    def _series(self) -> Tree:
        parts = []
        while (atom := self.atom()) is not None:
            parts.append(self.repeated(atom))
        return self.series(parts)

    def repeated(self, atom: Tree) -> Tree:
        at = self.at
        if not (sign := self.read(_REPETITION)):
            return atom
        if sign[0] in _BOUNDS:
            least, most = _BOUNDS[sign[0]]
        else:
            least = int(sign[1] or 0)
            most = int(sign[3]) if sign[3] else None if sign[2] else least
        return self.checked(at, lambda: regular.repeated(atom, least, most))
