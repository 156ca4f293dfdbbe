"""The strings of a pattern: regular expressions that a token's whole value has to fit."""

import functools
import itertools
import math
import re
from collections.abc import Callable
from typing import NamedTuple

from nwdindex.errors import QueryError
from nwdindex.query import regular
from nwdindex.query.regular import Choice, Leaf, Repeat, Series, Tree
from nwdindex.query.syntax import RegularParser

ANY = ""
"""The item of a full stop. A character stands for itself, and anything longer is a class."""

UNWRITABLE = re.compile("[\0\ud800-\udfff]")
NO_CHARACTER = "no token has this character"

_MOST_LITERALS = 256
_SPECIAL = re.compile(r"[\\.\[(){|?*+^$]")
_CLASS = re.compile(
    r"\[\^?+\]?+(?:\[:\^?\w+:\]|\\.|[^\]\\])*+\] | \\[pP](?:\{[^}]*\}|\w) | \\[dDsSwW]",
    re.VERBOSE | re.DOTALL,
)
_CODE = re.compile(r"\\(?:x\{([0-9a-fA-F]{1,5})\}|x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4}))")


class Regex(NamedTuple):
    tree: Tree
    literals: tuple[str, ...] | None
    """All the values that fit, if they are few and no flag widens them."""
    ignores_case: bool
    ignores_accents: bool


def parse_regex(text: str, start: int, end: int, flags: str) -> Regex:
    """Of `text[start:end]`. The flags are c for case, d for accents and l for no operators."""
    if "l" in flags or not _SPECIAL.search(text, start, end):
        literal = text[start:end]
        if "l" in flags:
            literal = re.sub(r"""\\(["'\\])""", r"\1", literal)
        tree: Tree = Series(tuple(map(Leaf, literal)))
        literals: list[str] | None = [literal]
    else:
        parser = _Parser(text, start, end)
        flags += "c" * parser.accept("(?i)")
        tree = parser.alternatives()
        if parser.at < end:
            parser.fail(r"this ) has no (: write \) for the character")
        literals = _literals(tree)
    is_exact = literals is not None and "c" not in flags and "d" not in flags
    return Regex(tree, tuple(literals or ()) if is_exact else None, "c" in flags, "d" in flags)


@functools.lru_cache(256)
def members_of(character_class: str, ignores_case: bool) -> Callable[[str], list[str]]:
    """Finds the characters of a class among some. `re` lacks \\p{Lu} and [[:upper:]]."""
    import regex

    try:
        return regex.compile(character_class, regex.IGNORECASE * ignores_case).findall
    except (regex.error, ValueError, OverflowError) as error:
        raise QueryError(f"{getattr(error, 'msg', error)} in this class of characters") from None


class _Parser(RegularParser):
    def moved(self, to: int) -> None:
        self.at = to

    def series(self, parts: list[Tree]) -> Tree:
        return regular.series(parts)

    def repeated(self, atom: Tree) -> Tree:
        tree = super().repeated(atom)
        if tree is not atom:
            self.accept("?")  # lazy or greedy, the whole value has to fit
        return tree

    def atom(self) -> Tree | None:
        text, at = self.text, self.at
        if at == self.end or text[at] in "|)":
            return None
        if found := self.read(_CLASS):
            self.checked(at, functools.partial(members_of, found[0], False))
            return Leaf(found[0])
        if found := self.read(_CODE):
            sign = chr(int(found[found.lastindex or 0], 16))
            return self.fail(NO_CHARACTER, at) if UNWRITABLE.match(sign) else Leaf(sign)
        if self.accept("(?:") or self.accept("("):
            if text.startswith("(?", at) and self.at == at + 1:
                self.fail("of the groups that start with (?, only (?: is read", at)
            return self.in_parentheses(self.alternatives)
        self.at += 1
        return self._character(text[at], at)

    def _character(self, sign: str, at: int) -> Tree:
        if sign == "\\":
            sign, self.at = self.text[self.at], self.at + 1
            if sign.isascii() and sign.isalnum():
                self.fail(f"\\{sign} is not read: the escapes are \\d \\s \\w \\p and \\x", at)
        elif sign in "?*+":
            hint = "write .* for any characters, or \\*" if sign == "*" else f"write \\{sign}"
            self.fail(f"this {sign} has nothing to repeat: {hint} for the character", at)
        elif sign == "[":
            self.fail("this [ is never closed: write \\[ for the character", at)
        elif sign in "^$":
            beside = self.text[at - 1] if sign == "^" else self.text[self.at]
            if self._depth or (beside not in "|\"'“”„" and self.text[at - 4 : at] != "(?i)"):
                self.fail(f"a string always fits a whole value: write \\{sign} for the sign", at)
            if self.at == self.end and self.text[at - 1] in "\"'“”„":
                self.fail(f"write \\{sign} for the sign", at)
            return Series(())
        elif sign == ".":
            return Leaf(ANY)
        return Leaf(sign)


def _literals(tree: Tree) -> list[str] | None:
    if isinstance(tree, Leaf):
        return [tree.item] if len(tree.item) == 1 else None
    if isinstance(tree, Repeat):
        once = _literals(tree.part) if (tree.least, tree.most) == (0, 1) else None
        return once and ["", *once]
    parts = list(itertools.takewhile(bool, map(_literals, tree.parts)))
    options = [part for part in parts if part]
    if len(options) < len(tree.parts):
        return None
    if isinstance(tree, Choice):
        return list(itertools.chain(*options))
    if math.prod(map(len, options)) > _MOST_LITERALS:
        return None
    return list(map("".join, itertools.product(*options)))
