"""The one reader of terms: what was typed in a shell, a program, a file or a page, as operands."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from typing import Any

from nwdindex.errors import InputError, QueryError
from nwdindex.query.expression import Concept, Operand

_LABELLED = re.compile(r"([^\t|]+?)\s*:\s+([^\t]*[^\s|][^\t]*)")


@dataclass(frozen=True)
class TermReader:
    """Its fields are the options that say how terms are written."""

    query: bool = False
    """Whether a term is an expression, and not just a word or a phrase."""

    def read(self, typed: Any, source: object = None) -> Any:
        """A term, or any nesting of lists, tuples and dicts of terms, in the same shape.

        Give all the terms of a file or a call at once, since what a colon means is decided for
        them all. Anything but a string stays as it is. A bad term is blamed on the `source`.
        """
        texts = dict.fromkeys(_strings(typed))
        concepts = any("|" in text and _LABELLED.fullmatch(text) for text in texts)
        if not (concepts or self.query):
            return typed
        try:
            terms = {text: self._term(text, concepts) for text in texts}
        except QueryError as error:
            if source is None:
                raise
            raise InputError(f"{'standard input' if source == '-' else source}: {error}") from None
        return _mapped(typed, terms.__getitem__)

    def file(self, path: str | PathLike[str], encoding: str | None = None) -> list[Operand]:
        """The terms of a file that has one a line, or a column of them."""
        from nwdindex.lists.files import read_terms

        return list(self.read(read_terms(path, encoding, expressions=self.query), path))

    def _term(self, text: str, concepts: bool) -> Operand:
        from nwdindex.query.parser import parse_query

        if concepts and (labelled := _LABELLED.fullmatch(text)):
            return Concept(labelled[1], filter(None, map(str.strip, labelled[2].split("|"))))
        return parse_query(text) if self.query else text


def _strings(nested: Iterable[Any]) -> Iterator[str]:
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
