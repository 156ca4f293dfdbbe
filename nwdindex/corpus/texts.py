"""From what a record's text field holds to the text that its author wrote."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from html.entities import html5
from typing import Any

from nwdindex.corpus.model import ReadOptions
from nwdindex.corpus.readers.documents.prose import LEVEL, LOWERED, PARAGRAPH, RAISED, finished
from nwdindex.errors import option

_ENTITY = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[A-Za-z]\w{1,30};)")
_TAG = re.compile(r"<(/?)((?:[a-z]++:)?[a-z][\w-]*+)( [^<>=]*+=[^<>]*+)? ?/?>(\r?\n)?", re.I)
_PARTING = re.compile(r"p|div|h\d|li|[ou]l|t[dhr]|pre|blockquote|sec|title|list-item|abstract.*")
_LEVELS = {"sup": RAISED, "sub": LOWERED, "inf": LOWERED}
_BLOCKS = "p|div|html|!doctype|h[1-6]|article|blockquote|ul|ol|table|pre|script|style"
_HTML_START = re.compile(rf"\s*<(?:{_BLOCKS})[\s>]", re.IGNORECASE)
_BLOCK_END = re.compile(rf"</(?:{_BLOCKS})>", re.IGNORECASE)
_UNSEEN = re.compile(r"</(?:script|style)>", re.IGNORECASE)
_INLINE_END = re.compile(r"</(a|b|i|u|em|strong|span|code|sub|sup|inf)>")
_TAG_AT_WORK = re.compile(
    rf"{_BLOCK_END.pattern}|{_INLINE_END.pattern}|<(?<![\w,] <)(?<![`'\"(]<)(?:/?br ?/?|p)>"
    r"|<(?:br ?/?|p)>(?=[\w<\r\n])",
    re.IGNORECASE,
)
"""An end tag, or a break that does not stand among words as one of them."""
_CJK_CLAUSE = re.compile(r".[。！？，、]")
_AMPERSAND, _LESS_THAN = b"&<"
_LIKE_ENTITY = re.compile(rb"&#?\w{1,31};")
_LIKE_TAG = re.compile(rb"</?[a-z]", re.IGNORECASE)
_AS_HTML = f"with tags, read as HTML ({option('html', False)} counts the tags as words)"
_AS_TEXT = f"with tags that count as words, since few have any (see {option('html', True)})"


def with_markup_settled(options: ReadOptions, first_texts: Iterable[object]) -> ReadOptions:
    """The options for one source, which is HTML if over a quarter of its first texts use tags."""
    if options.html is not None:
        return options
    decoded = (t.decode(errors="replace") if isinstance(t, bytes) else t for t in first_texts)
    texts = [text for text in decoded if isinstance(text, str) and text.strip()]
    marked = sum("<" in text and bool(_TAG_AT_WORK.search(text)) for text in texts)
    is_html = 4 * marked > len(texts) and (marked > 1 or len(texts) <= 2)
    return replace(options, html=True) if is_html else options


def unescaped(text: str, is_html: bool | None, notes: Counter[str]) -> str:
    """Without its tags if it `is_html`. Entities go too, unless it is said not to be."""
    if is_html is False:
        return text
    if "<" in text and _TAG_AT_WORK.search(text):
        notes[_AS_HTML if is_html else _AS_TEXT] += 1
    if is_html and "<" in text:
        if (_HTML_START.match(text) and text.rstrip().endswith(">")) or _UNSEEN.search(text):
            from nwdindex.corpus.readers.documents.html import render

            return render(text).text
        text = _without_tags(text)
    return without_entities(text)


def without_entities(text: str) -> str:
    """Only those that end in a semicolon, since `R&not` and `?a&copy=1` hold none."""
    return _ENTITY.sub(_character, text) if "&" in text else text


def _without_tags(text: str) -> str:
    """For prose with some tags, where a parser would lose `List<b>` and all after `x<y`."""
    closed = {tag[2].lower() for tag in _TAG.finditer(text) if tag[1]}

    def shown(tag: re.Match[str]) -> str:
        prefix, _, name = tag[2].lower().rpartition(":")
        if name == "br" or _PARTING.fullmatch(name):
            return "\n" if name == "br" else PARAGRAPH
        if name in _LEVELS:
            return (LEVEL if tag[1] else _LEVELS[name]) + (tag[4] or "")
        is_tag = prefix or tag[3] or tag[2].lower() in closed or "/>" in tag[0]
        return (tag[4] or "") if is_tag else tag[0]

    return finished(_TAG.sub(shown, text), notes=False)


def _character(entity: re.Match[str]) -> str:
    name = entity[1]
    if name[0] == "#":
        return html.unescape("&" + name)
    return html5.get(name) or ("&" + name)


class Plain(list[bytes]):
    """A column that is known to have no markup."""


def unescape_all(texts: list[bytes], is_html: bool | None, notes: Counter[str]) -> list[bytes]:
    """The same for a column, of which usually little or nothing has to be decoded."""
    if isinstance(texts, Plain):
        return list(texts)
    return [
        unescaped(text.decode(), is_html, notes).encode()
        if (_AMPERSAND in text or _LESS_THAN in text) and has_markup(text)
        else text
        for text in texts
    ]


def has_markup(text: bytes) -> bool:
    return _has(text, _AMPERSAND, _LIKE_ENTITY) or _has(text, _LESS_THAN, _LIKE_TAG)


def _has(text: bytes, first: int, pattern: re.Pattern[bytes]) -> bool:
    """Finding a byte is many times faster than a pattern's own search."""
    at = -1
    while (at := text.find(first, at + 1)) >= 0:
        if pattern.match(text, at):
            return True
    return False


def joined_text(parts: Sequence[Any]) -> str | None:
    """A list of tokens, of paragraphs, or of sentences that are lists of tokens, as one text."""
    if all(isinstance(part, dict) and isinstance(part.get("text"), str) for part in parts):
        parts = [part["text"] for part in parts]
    strings = [part for part in parts if isinstance(part, str)]
    if len(strings) == len(parts):
        return (" " if are_tokens(strings) else "\n\n").join(strings)
    sentences = [part for part in parts if isinstance(part, list)]
    if len(sentences) == len(parts) and all(type(t) is str for s in sentences for t in s):
        return "\n\n".join(map(" ".join, sentences))
    return None


def are_tokens(parts: Sequence[str]) -> bool:
    """A few tokens may be names with spaces, and a paragraph of Chinese or Thai may have none."""
    if sum(map(len, parts)) > 30 * len(parts):
        return False
    words = [len(part.split()) for part in parts]
    is_mostly_single = 4 * sum(count > 1 for count in words) <= len(words)
    return (
        is_mostly_single and max(words, default=0) <= 3 and not any(map(_CJK_CLAUSE.search, parts))
    )
