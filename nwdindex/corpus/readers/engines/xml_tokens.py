"""The tokens of XML that has an element for each, as TEI has `<w>`. Their attributes are layers.

The text is read as usual, with a mark in place of each token, so the layout's rules still say what
is left out and where paragraphs are.
"""

import itertools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from nwdindex.corpus import tokens
from nwdindex.corpus.model import ReadOptions
from nwdindex.corpus.readers.documents.annotated import WORD, TokenWriter, chosen_layers
from nwdindex.corpus.readers.documents.elements import local_name
from nwdindex.corpus.readers.xml_parser import Element
from nwdindex.store.breaks import GLUED, LINE, PARAGRAPH, SENTENCE

_MARK = "\ufdd0{}\ufdd1"  # Unicode keeps these two for a program's own use
_PIECE = re.compile(r"(\s*+)(?:\ufdd0([0-9]{1,9})\ufdd1|(\w++(?:['’.,]\w++)*+|\S))")
_NO_LAYERS = frozenset(
    {WORD, "id", "n", "join", "space", "facs", "corresp", "next", "prev", "part"}
)
_MOST_LAYERS = 32


class _Token(NamedTuple):
    text: str
    join: str
    sentence: object
    parts: list[Element]
    """Those that have the attributes: itself, or else the tokens inside it."""


class MarkedTokens:
    def __init__(
        self, elements: Sequence[Element], sentence: str, read: Callable[[Element], str]
    ) -> None:
        """`sentence` is the name of an element, and `read` gives the text of one."""
        self._read = read
        self._tokens: list[_Token] = []
        self.marks: dict[Element, str] = {}
        """What is to stand in the text for each element."""
        for element in elements:
            own = element.text or ""
            text = read(element) if len(element) else " ".join(own.split())
            inner = element.findall(element.tag) if len(element) else []
            whole = "".join(map(str, element.itertext())) if len(element) else own
            mark = _MARK.format(len(self._tokens)) if text else ""
            self.marks[element] = f"{' ' * whole[:1].isspace()}{mark}{' ' * whole[-1:].isspace()}"
            home = next(element.iterancestors(sentence), None) if sentence else None
            self._tokens.append(_Token(text, element.get("join", ""), home, inner or [element]))

    def written(self, text: str, options: ReadOptions) -> tuple[TokenWriter, str] | None:
        """From the text with the marks: its tokens and their header, unless most of it has none."""
        pieces = [
            (space, self._tokens[int(number)] if number else _Token(word, "", None, []))
            for space, number, word in _PIECE.findall(text)
            if not number or int(number) < len(self._tokens)
        ]
        if 2 * sum(bool(token.parts) for _, token in pieces) <= len(pieces):
            return None
        keys = {key: None for _, token in pieces for part in token.parts for key in part.keys()}  # noqa: SIM118
        names = {local_name(key): key for key in keys if local_name(key) not in _NO_LAYERS}
        layers = sorted(filter(None, chosen_layers(list(names), options)))[:_MOST_LAYERS]
        attributes = [names[layer] for layer in layers]
        # Where no space stands between any two tokens, none says that they are written together.
        pairs = itertools.pairwise(pieces)
        shows_spaces = any(
            space and "\n" not in space and last.sentence is token.sentence
            for (_, last), (space, token) in pairs
        )
        writer, last = TokenWriter(options.split), _Token("", "", None, [])
        for space, token in pieces:
            is_joined = last.join in ("right", "both") or token.join in ("left", "both")
            is_apart = space or not (shows_spaces or _closes_up(last.text, token.text))
            flags = PARAGRAPH if "\n\n" in space else LINE if "\n" in space else 0
            flags |= GLUED * (is_joined or not is_apart)
            writer.part(flags | SENTENCE * (token.sentence is not last.sentence))
            writer.add(self._rows(token, attributes))
            last = token
        return writer, tokens.header([WORD, *layers])

    def _rows(self, token: _Token, attributes: list[str]) -> str:
        if not token.parts:
            return tokens.row([token.text])
        is_whole = token.parts[0] in self.marks
        rows = [] if is_whole else [tokens.form(token.text, len(token.parts))]
        for part in token.parts:
            word = token.text if is_whole else self._read(part) or part.get("norm") or token.text
            rows.append(tokens.row([word, *(part.get(key, "") for key in attributes)]))
        return "".join(rows)


def _closes_up(before: str, after: str) -> bool:
    return not (after[0].isalnum() and (before[-1:].isalnum() or before.endswith(tuple(".,;:!?"))))
