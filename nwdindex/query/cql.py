"""The Corpus Query Language, in the dialect of CWB's CQP.

pattern   = ["(?longest)"] choice ["within" unit] [";"]
choice    = series {"|" series}
series    = (atom [repetition])+
atom      = "[" [or] "]" | string | "(" choice ")" | "<s>" | "</s>" | "<p>" | "</p>"
or        = and {"|" and}
and       = not {"&" not}
not       = "!" not | "(" or ")" | layer ("=" | "!=") string
string    = '"' regular expression '"' ["%" flags]
"""

import functools
import itertools
import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

from nwdindex.errors import QueryError
from nwdindex.query import regular
from nwdindex.query.regexes import NO_CHARACTER, UNWRITABLE, Regex, parse_regex
from nwdindex.query.regular import Leaf, Tree
from nwdindex.query.syntax import RegularParser

WORD = "word"
"""The layer of a bare string."""
MAX_LENGTH = 100_000
MAX_TESTS = 500

_MOST_ALTERNATIVES = 64
_UNITS = {"s": "sentence", "p": "paragraph", "text": "document", "doc": "document"}
_SPACE = re.compile(r"\s*")
_STRING = re.compile(
    r"""(?: "((?:[^"\\]|\\.)*+)" | '((?:[^'\\]|\\.)*+)' | [“„]((?:[^“”\\]|\\.)*+)[“”] )
    (?: \s* %([A-Za-z]*) )?""",
    re.VERBOSE | re.DOTALL,
)
_NAME = re.compile(r"[^\W\d][\w.:-]*")
_GATE = re.compile(r"<(/?)(\w*)\s*>")
_WITHIN = re.compile(r"within\b\s*<?(\w*)\s*/?>?")
_LONGEST = re.compile(r"\(\?\s*longest\s*\)")


class Test(NamedTuple):
    layer: str
    text: str
    """As it was typed, with its quotation marks and flags."""
    regex: Regex

    def __hash__(self) -> int:
        return hash((self.layer, self.text))


class Formula(NamedTuple):
    sign: str
    """&, | or !"""
    parts: tuple["Formula | Test", ...]


Condition = Formula | Test
"""A bracket is a tuple of pairs: a layer, and the condition on its value. `[]` has none."""


class Gate(NamedTuple):
    """The item of `<s>` and its kin."""

    unit: str
    closes: bool


class Parsed(NamedTuple):
    tree: Tree
    longest: bool
    within: str
    tests: list[Test]


@functools.lru_cache(64)
def parse_pattern(text: str) -> Parsed:
    if len(text) > MAX_LENGTH:
        raise QueryError(f"a pattern may have at most {MAX_LENGTH:,} characters")
    return _Parser(unicodedata.normalize("NFC", text)).pattern()


class _Parser(RegularParser):
    def __init__(self, text: str) -> None:
        super().__init__(text, 0, len(text))
        self._tests: dict[Test, Test] = {}
        self.moved(0)

    def moved(self, to: int) -> None:
        self.at = (_SPACE.match(self.text, to) or self.fail("")).end()

    def pattern(self) -> Parsed:
        if found := UNWRITABLE.search(self.text):
            self.fail(NO_CHARACTER, found.start())
        longest = bool(self.read(_LONGEST))
        first, tree, unit = self.at, self.alternatives(), "document"
        if within := self.read(_WITHIN):
            unit = _UNITS.get(within[1]) or self.fail("within takes s or p", within.start(1))
        self.accept(";")
        if self.at < self.end:
            self._unexpected()
        self.checked(first, lambda: regular.checked(tree))
        if not regular.lengths(tree)[0]:
            self.fail("this would match where there is no token: make some part required", first)
        return Parsed(tree, longest, unit, list(self._tests))

    def _unexpected(self) -> None:
        sign = self.text[self.at : self.at + 1]
        if word := _NAME.match(self.text, self.at):
            name = word[0][:40]
            self.fail(f'a word stands in quotation marks: "{name}", or [lemma="{name}"]')
        problems = {
            "": "the pattern ends where a token is expected",
            ")": "a token is expected" if self._depth else "this ) has no (",
            "]": "this ] has no [",
            **dict.fromkeys("\"'“„", "this quotation mark is never closed"),
            **dict.fromkeys("?*+", f"this {sign} has no token to repeat"),
            "{": "a repetition follows a token, as in []{2}, []{0,3} or []{2,}",
            "<": "the boundaries are <s>, </s>, <p> and </p>",
        }
        self.fail(problems.get(sign, 'a token is expected, such as "word" or [layer="value"]'))

    def series(self, parts: list[Tree]) -> Tree:
        if not parts:
            self._unexpected()
        return regular.series(parts)

    def atom(self) -> Tree | None:
        at = self.at
        if self.accept("["):
            if self.accept("]"):
                return Leaf(())
            condition = self._any()
            if not self.accept("]"):
                self.fail("a ] is missing, or & or | between two conditions")
            brackets = self.checked(at, lambda: _by_layer(condition))
            return regular.choice([Leaf(tuple(bracket.items())) for bracket in brackets])
        if self.accept("("):
            return self.in_parentheses(self.alternatives)
        if gate := self.read(_GATE):
            if gate[2] not in ("s", "p"):
                self.fail("the boundaries are <s>, </s>, <p> and </p>", at)
            return Leaf(Gate(_UNITS[gate[2]], bool(gate[1])), is_gate=True)
        test = self._string(WORD)
        return test and Leaf(((WORD, test),))

    def _joined(self, sign: str, part: Callable[[], Condition]) -> Condition:
        parts = [part()]
        while self.accept(sign):
            parts.append(part())
        return Formula(sign, tuple(parts)) if parts[1:] else parts[0]

    def _any(self) -> Condition:
        return self._joined("|", lambda: self._joined("&", self._condition))

    def _condition(self) -> Condition:
        if self.accept("!"):
            return Formula("!", (self.nested(self._condition),))
        if self.accept("("):
            return self.in_parentheses(self._any)
        layer = self.read(_NAME) or self.fail('a layer is expected, as in [lemma="go"]')
        is_negated = self.accept("!=")
        if not is_negated and not self.accept("="):
            self.fail("= or != is expected")
        test = self._string(layer[0]) or self.fail(
            "this quotation mark is never closed"
            if self.text.startswith(("'", '"'), self.at)
            else 'a value stands in quotation marks, as in [lemma="go"]'
        )
        return Formula("!", (test,)) if is_negated else test

    def _string(self, layer: str) -> Test | None:
        if not (found := self.read(_STRING)):
            return None
        if found[4] is not None and (not found[4] or found[4].strip("cdl")):
            self.fail("the flags are %c for any case and %d for any accents", found.start(4))
        start, end = max(map(found.span, (1, 2, 3)))
        regex = parse_regex(self.text, start, end, found[4] or "")
        if regex.literals is None:
            self.checked(start, lambda: regular.checked(regex.tree))
        if len(self._tests) == MAX_TESTS:
            self.fail(f"a pattern may have {MAX_TESTS} strings: join words with |", found.start())
        test = Test(layer, found[0], regex)
        return self._tests.setdefault(test, test)


def tests_in(condition: Condition) -> Iterator[Test]:
    if isinstance(condition, Test):
        yield condition
    else:
        for part in condition.parts:
            yield from tests_in(part)


def _by_layer(condition: Condition, negated: bool = False) -> list[dict[str, Condition]]:
    """A condition as alternatives, in each of which the layers can be tested one by one."""
    layers = {test.layer for test in tests_in(condition)}
    if isinstance(condition, Test) or len(layers) == 1:
        return [{layers.pop(): Formula("!", (condition,)) if negated else condition}]
    parts = [_by_layer(part, negated ^ (condition.sign == "!")) for part in condition.parts]
    if (condition.sign == "&") == negated:
        return list(itertools.chain(*parts))
    if math.prod(map(len, parts)) > _MOST_ALTERNATIVES:
        raise QueryError("this bracket mixes its layers in too many ways")
    return [_all_of(chosen) for chosen in itertools.product(*parts)]


def _all_of(brackets: tuple[dict[str, Condition], ...]) -> dict[str, Condition]:
    layers: dict[str, list[Condition]] = {}
    for layer, condition in (item for bracket in brackets for item in bracket.items()):
        layers.setdefault(layer, []).append(condition)
    return {layer: Formula("&", tuple(own)) if own[1:] else own[0] for layer, own in layers.items()}
