"""The one reader of terms: what was typed in a shell, a program, a file or a page, as operands."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from os import PathLike
from typing import Any

from nwdindex.errors import (
    InputError,
    NamesLeftOutWarning,
    QueryError,
    UsageError,
    option,
    warn,
    warnings_collected,
)
from nwdindex.lists.labelled import label_and_names
from nwdindex.query.expression import Concept, Expression, Operand, has_bracket
from nwdindex.query.parser import STRING, parse_query
from nwdindex.text.analyzer import has_token

_QUOTED = re.compile(r'["“„][^"“”„]*["“”]')
_ITEM = re.compile(rf"(?:{_QUOTED.pattern}|(?<=\d),(?=\d{{3}}\b)|[^,،，、\t])+")
_ITEM_OF_PATTERNS = re.compile(rf"(?:{STRING}|\{{[\d, ]*+\}}|[^,\t])+")
_LABEL = re.compile(r"""\s*+(\w[^"'“„\[(<:]*+):""")
_JOINING = re.compile(r"(?<=[\s)])(AND|OR|NOT|NEAR/\d+)(?=\s+[^\s|]|\()")
_OPERATORS = re.compile(r'^=|["“”„*&|]|(?<![^\s()])(AND|OR|NOT|NEAR(/\S*)?)(?![^\s()])')


@dataclass(frozen=True)
class TermReader:
    """Its fields are the options that say how terms are written."""

    query: bool = False
    """Whether a term is an expression, and not just a word or a phrase."""
    cql: bool = False
    """Whether a term is a token pattern."""

    def __post_init__(self) -> None:
        if self.query and self.cql:
            raise UsageError(f"choose either {option('query', True)} or {option('cql', True)}")

    @property
    def has_syntax(self) -> bool:
        """Whether quotation marks in a file are the terms' own."""
        return self.query or self.cql

    def read(self, typed: Any, source: object = None, beside: Any = ()) -> Any:
        """A term, or any nesting of lists, tuples and dicts of terms, in the same shape.

        What a colon means is decided for all the terms of a file or a call, so give them at once,
        or the others as `beside`. Anything but a string stays as it is. A bad term is blamed on
        the `source`.
        """
        texts = dict.fromkeys(_strings(typed))
        if self.cql:
            with _blaming(source):
                return _mapped(typed, {text: _pattern(text) for text in texts}.__getitem__)
        in_the_call = (*texts, *_strings(beside))
        holds_concepts = any(self._concept(text) for text in in_the_call if _may_have_names(text))
        if not (holds_concepts or self.query):
            return typed
        with _blaming(source), one_warning():
            terms = {text: self._term(text, holds_concepts) for text in texts}
        return _mapped(typed, terms.__getitem__)

    def file(self, path: str | PathLike[str], encoding: str | None = None) -> list[Operand]:
        """The terms of a file with one a line, or a column of them; a dictionary's categories."""
        from nwdindex.lists.dictionaries import read_dictionary
        from nwdindex.lists.files import read_terms

        if dictionary := read_dictionary(path, encoding):
            with one_warning():
                named = ((".".join(category), names) for category, names in dictionary.items())
                return [Concept(label, names, ignore_case=True) for label, names in named]
        terms: list[Operand] = self.read(
            read_terms(path, encoding, expressions=self.has_syntax), path
        )
        with _blaming(path):
            for term in terms:
                if isinstance(term, str) and ":" not in term and not has_token(term):
                    raise QueryError(f"the term {term!r} has no letter or digit to count")
        return terms

    def line(self, typed: str) -> list[tuple[str, Operand]]:
        """What a search box holds: each term as it was typed, and as it is read.

        Any may be an expression or a pattern. Several lines hold a term each, and one line has
        commas between its terms.
        """
        lines = [line.strip() for line in typed.splitlines() if line.strip()]
        items = lines if lines[1:] else [item[0].strip() for item in items_in("".join(lines))]
        return [
            (item, parse_query(term) if isinstance(term, str) and has_operators(term) else term)
            for item, term in zip(items, self.read(items), strict=True)
        ]

    def _concept(self, text: str) -> tuple[str, list[str]] | None:
        """The label and the names. What is quoted has no syntax."""
        found = None if _QUOTED.fullmatch(text) else label_and_names(text)
        return None if found and self.query and re.search('["“„]', found[0]) else found

    def _term(self, text: str, among_concepts: bool) -> Operand:
        if among_concepts and (concept := self._concept(text)):
            if self.query and _JOINING.search(re.sub(STRING, "", text)):
                raise QueryError(
                    f"{text!r:.60} is a concept, whose names are words and take no operator: "
                    "write (a OR b) for its names, or store it with `concepts`"
                )
            return Concept(*concept)
        if self.query:
            return parse_query(text)
        if among_concepts and "|" in text and not (_QUOTED.fullmatch(text) or has_bracket(text)):
            raise QueryError(f"{text!r:.60} has names but no label: write `label: name | name`")
        return text


def items_in(line: str) -> list[re.Match[str]]:
    """What stands between the commas, other than those in quotes, numbers and patterns."""
    items = (_ITEM_OF_PATTERNS if has_bracket(line) else _ITEM).finditer(line)
    return [item for item in items if item[0].strip()]


def has_operators(text: str) -> bool:
    return bool(_OPERATORS.search(text)) or has_bracket(text)


def _may_have_names(text: str) -> bool:
    return "|" in text or has_bracket(text)


def _pattern(text: str) -> Operand:
    """It may have a label before it, as a concept has."""
    from nwdindex.query.patterns import Pattern

    label = _LABEL.match(text)
    return Pattern(text[label.end() :].strip(), label[1].strip()) if label else Pattern(text)


def with_concepts(terms: list[Operand]) -> list[Operand]:
    """`TermReader().read`, which costs next to nothing when there is no concept."""
    for term in terms:
        if type(term) is str and "|" in term:
            return list(TermReader().read(terms))
    return terms


def read_together(*lists: Any) -> list[Any]:
    """The lists of terms that one call was given. Whatever is no list is left for its reader."""
    kept = str | Expression | None
    return list(TermReader().read([own if isinstance(own, kept) else list(own) for own in lists]))


@contextmanager
def one_warning() -> Iterator[None]:
    """For all the names that have no token, of however many concepts."""
    with warnings_collected() as left_out:
        yield
    if left_out:
        warn(NamesLeftOutWarning(sum(warning.args[0] for warning in left_out)))


@contextmanager
def _blaming(source: object) -> Iterator[None]:
    """A bad term that came from a file is bad data in that file, not bad usage."""
    try:
        yield
    except QueryError as error:
        if source is None:
            raise
        raise InputError(f"{'standard input' if source == '-' else source}: {error}") from None


def _strings(nested: Any) -> Iterator[str]:
    if isinstance(nested, str):
        yield nested
    elif isinstance(nested, list | tuple | dict):
        for item in nested.values() if isinstance(nested, dict) else nested:
            yield from _strings(item)


def _mapped(nested: Any, read: Callable[[str], Operand]) -> Any:
    if isinstance(nested, dict):
        return {key: _mapped(item, read) for key, item in nested.items()}
    if isinstance(nested, list | tuple):
        items = [_mapped(item, read) for item in nested]
        return items if isinstance(nested, list) else tuple(items)
    return read(nested) if isinstance(nested, str) else nested
