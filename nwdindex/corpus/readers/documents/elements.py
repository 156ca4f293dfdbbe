"""The text of XML elements, by a vocabulary that says what each element is."""

import re
from collections.abc import Mapping
from functools import lru_cache

from nwdindex.corpus.readers.documents.html import render
from nwdindex.corpus.readers.documents.prose import (
    GAP,
    LEVEL,
    LOWERED,
    RAISED,
    finished,
    single_spaced,
)
from nwdindex.corpus.readers.xml_parser import Element

# XML cannot hold these characters, so they are free to mark what lies between texts.
_APART, _JOIN, _LINE, _BLOCK = "\x01", "\x04", "\x05", "\x06"
_BETWEEN_WORDS = re.compile(r"\x01(?<=[\w.,;:!?]\x01)\x01*+(?=\w)")
_LINE_ENDS = re.compile(r"\x05[\x05 ]*+")
_HTML = re.compile(r"<(?:p|br|div|a|b|i|em|strong|span|img|ul|li|table|h\d)(?: [^<>]*)?/?>", re.I)

_EDGES = {
    "inline": ("", ""),
    "word": (_APART, _APART),
    "line": (_LINE, _LINE),
    "block": (_BLOCK, _BLOCK),
    "paragraph": (_BLOCK, _BLOCK),
    "raised": (RAISED, LEVEL),
    "lowered": (LOWERED, LEVEL),
}
_STAND_INS = {"gap": GAP, "unseen": "", "mark": _APART}
ROLES = frozenset({*_EDGES, *_STAND_INS, "styled", "link", "space", "note", "choice", "other"})
_TO_A_NOTE = frozenset({"fn", "bibr", "aff", "table-fn", "noteAnchor", "footnote"})
_MOST_TAGS = 10_000


@lru_cache(_MOST_TAGS)
def local_name(tag: object) -> str:
    return str(tag).rpartition("}")[2]


class TagRoles(dict[object, str]):
    """The role of each tag. Besides those of `_EDGES` and `_STAND_INS`, an element may be:

    - `styled`: inline, and raised if its attributes say so;
    - `link`: a word, or the mark of a note;
    - `space`: a space, or the end of a printed line, which may fall inside a word;
    - `note`: read after the text, so that the sentence around it stays whole;
    - `choice`: several readings of one passage, of which the first that is not left out counts;
    - `other`: a word if it stands in a sentence, a line or a `paragraph`, and a block if not.
    """

    embeds = True
    """Whether the text of an element may be HTML or an address, as in a feed."""

    def __init__(self, default: str = "other", **names: str) -> None:
        self._roles = {"*": default}
        self.learn(names)

    def learn(self, names: Mapping[str, str]) -> None:
        self._roles |= {name: role for role in names for name in names[role].lower().split()}

    def __missing__(self, tag: object) -> str:
        role = self._roles.get(local_name(tag).lower(), self._roles["*"])
        if len(self) < _MOST_TAGS:
            self[tag] = role
        return role


def text_of(element: Element, roles: TagRoles, contents: Mapping[Element, str] = {}) -> str:
    """`contents` stand in for those of some elements. libxml2's 256 levels bound the recursion."""
    if not len(element):
        return text_in(element.text or "", roles)
    parts: list[str] = []
    append, notes = parts.append, [element]

    def walk(parent: Element, in_text: bool | None) -> None:
        if text := parent.text:
            append(text)
        for child in parent:
            role = roles[child.tag]
            if role == "other":
                if in_text is None:
                    in_text = _has_running_text(parent, roles)
                role = "word" if in_text else "block"
            elif role == "styled":
                role = "raised" if "sup" in " ".join(child.values()) else "inline"
            elif role == "link":
                role = "raised" if _TO_A_NOTE.intersection(child.values()) else "word"
            if child in contents:
                append(contents[child].join(_EDGES.get(role) or _EDGES["word"]))
            elif edges := _EDGES.get(role):
                if len(child):
                    append(edges[0])
                    walk(child, role != "block" or None)
                    append(edges[1])
                else:
                    text = child.text or ""
                    if edges[0] == _BLOCK and roles.embeds and ("<" in text or "://" in text):
                        text = _embedded(text)
                    append(f"{edges[0]}{text}{edges[1]}")
            elif role == "note":
                append(_APART)
                notes.append(child)
            elif role == "space":
                append(_JOIN if child.get("break") == "no" else " ")
                walk(child, in_text)
            elif role == "choice":
                walk(_reading_of(child, roles, contents), True)
            else:
                append(_STAND_INS[role])
            if text := child.tail:
                append(text)

    for note in notes:
        walk(note, roles[note.tag] in ("paragraph", "line") or None)
        append(_BLOCK)
    return _resolved("".join(parts))


def text_in(value: str, roles: TagRoles) -> str:
    """The text of an attribute, or of an element without children."""
    return _resolved(_embedded(value) if roles.embeds else value)


def _has_running_text(element: Element, roles: TagRoles) -> bool:
    if (text := element.text) and not text.isspace():
        return True
    return any((child.tail or "").strip() or roles[child.tag] == "word" for child in element)


def _reading_of(choice: Element, roles: TagRoles, left_out: Mapping[Element, str]) -> Element:
    reading = next((child for child in choice if child not in left_out), choice)
    is_group = reading is not choice and roles[reading.tag] == "choice"
    return _reading_of(reading, roles, left_out) if is_group else reading


def _embedded(text: str) -> str:
    """Feeds and exports hold HTML as text, and addresses as elements of their own."""
    if _HTML.search(text):
        return render(text).text.replace("\n\n", _BLOCK).replace("\n", _LINE)
    is_address = text.lstrip().startswith(("http://", "https://")) and len(text.split()) == 1
    return "" if is_address else text


def _resolved(text: str) -> str:
    text = single_spaced(text.replace("\n", " ").replace("\t", " ").replace("\r", " "))
    if _JOIN in text:
        halves = text.split(_JOIN)
        text = "".join(half.strip(" \x01").rstrip("-\u00ad¬") for half in halves)
    if _APART in text:
        text = single_spaced(_BETWEEN_WORDS.sub(" ", text).replace(_APART, ""))
    if _LINE in text:
        text = _LINE_ENDS.sub("\n", text)
    elif LEVEL not in text:  # Nothing is left to finish but the blocks.
        blocks = [block.strip(" ") for block in text.split(_BLOCK) if block]
        return "\n\n".join(filter(None, blocks)).strip()
    return finished(text.replace(_BLOCK, "\n\n"))
