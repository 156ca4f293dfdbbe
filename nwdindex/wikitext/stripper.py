"""Turns the wikitext of one wiki's pages into plain text."""

import functools
import html
import re
from typing import Self

_RULES = [
    (re.compile(pattern, re.DOTALL | re.MULTILINE), replacement)
    for pattern, replacement in [
        (r"<!--.*?-->|'{2,}|__[A-Z]+__", ""),
        (r"<ref[^>]*/>|<ref.*?</ref>|<br[^>]*>", " "),
        *[(r"\{\{[^{}]*\}\}", "\ufffc")] * 3,
        (r"\[\[(?:[^\[\]|]*\|)*([^\[\]|]*)\]\]", r"\1"),
        (r"<[^<>]*>", ""),
        (r"^[*#:;=]+([^\n]*?)=*$", r"\n\1\n"),
    ]
]


class Stripper:
    """Removes markup. One instance serves any number of threads."""

    @classmethod
    @functools.cache
    def for_wiki(cls, namespaces: tuple[tuple[int, str], ...], language: str) -> Self:
        return cls()

    def strip(self, pages: list[bytes]) -> list[bytes]:
        texts = [page.decode() for page in pages]
        for pattern, replacement in _RULES:
            texts = [pattern.sub(replacement, text) for text in texts]
        return [html.unescape(text).strip().encode() for text in texts]
