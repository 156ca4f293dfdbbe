"""The text that a reader sees in HTML. Blocks are paragraphs, and inline tags close up."""

import re
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from nwdindex.confinement import CrashError, TooLongError, confined
from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.readers.documents.html_source import RENAMED, prepared
from nwdindex.corpus.readers.documents.prose import (
    GAP,
    LEVEL,
    LOWERED,
    PARAGRAPH,
    RAISED,
    finished,
    single_spaced,
)
from nwdindex.corpus.readers.documents.style_sheets import hidden_by, is_for_screens

_BLOCK_TAGS = (
    "address article aside blockquote body button caption center dd details dialog dir div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main "
    "menu nav ol option p pre section summary table td th tr ul"
)
BLOCKS = frozenset(_BLOCK_TAGS.split())
# Names are looked up on the walk, because each selector is tried on every element.
_UNSEEN_TAGS = frozenset({"script", "style", "template", "noscript", "title", "rp", "rt"})
_NOT_TEXT_TAGS = frozenset(
    {"math", "svg", "canvas", "iframe", "object", "video", "audio", "select", "textarea", "input"}
)
_STAND_INS = {"br": "\n", "img": " "} | dict.fromkeys(_NOT_TEXT_TAGS, GAP)
_EDGES = {"sup": (RAISED, LEVEL), "sub": (LOWERED, LEVEL)} | dict.fromkeys(
    BLOCKS, (PARAGRAPH, PARAGRAPH)
)
_UNSEEN = (
    '[hidden], [style*="display:none" i], [style*="display: none" i], '
    r"[role=doc-noteref], [role=doc-backlink], [role=doc-pagebreak]:not(div, p, section), "
    r"[epub\:type~=noteref], span[epub\:type~=pagebreak], span.pagenum, a.headerlink, "
    "a.footnote-ref, a.footnote-reference, a.fnanchor, sup.footnote-reference, "
    "sup.footnote-definition-label"
)

_IS_WIKI = "#mw-content-text, .mw-parser-output, [data-mw-section-id]"
_WIKI_UNSEEN = (
    ".references, .mw-references-wrap, .reflist, .refbegin, .infobox, .infobox_v2, .infobox_v3, "
    ".navbox, .vertical-navbox, .navigation-not-searchable, .sidebar, .side-box, .sistersitebox, "
    ".metadata, .ambox, .hatnote, .dablink, .rellink, .noprint, .shortdescription, .toc, #toc, "
    ".catlinks, .printfooter, .mw-editsection, .mw-empty-elt, .mw-broken-media, #coordinates, "
    "#firstHeading, .zim-footer, nav, [role=navigation], .reference, .mw-ref, "
    "[id^=cite_ref], [id^=cite_note], [class^=infobox i], [class^=navbox i], [role=note], "
    "[id^=Vorlage_Infobox], [class^=taxobox], .sinottico, "
    ".bandeau-container, .homonymie, .avviso, .nota-disambigua"
)
_WIKI_NOT_TEXT = ".mwe-math-element, .mwe-math-fallback-image-inline, img.tex, .citation"

_URL = re.compile(r"\s*+(?:https?|ftp)://\S++\s*+")
_NOTE_MARK = re.compile(r"(\x02?[\[(]?)\x02?(?:(\d{1,4})|[a-z]|[ivx]{2,5}|[*†‡§]+)\x00?[\])]?\x00?")
_MOST_PARTS_OF_A_LINK = 32
_MOST_HARMLESS_TAGS = 20_000
"""However these are nested, they are parsed within a second or two."""
_SECONDS, _SECONDS_A_TAG = 3, 50e-6


class Rendered(NamedTuple):
    title: str
    text: str


class _LinkEnd(NamedTuple):
    start: int
    target: str


def render(
    html: str,
    *,
    wiki: bool = False,
    keep_lines: bool = False,
    sheets: tuple[str, ...] | None = None,
) -> Rendered:
    """A wiki's page, told by its markup if not by `wiki`, loses what wikitext would lose.

    A page's style sheets count only if `sheets` gives the linked ones: on the web, scripts show
    much of what they hide.

    Raises `BadRecordError` for markup that would take the square of its size to parse.
    """
    rendering: Callable[[], Iterable[Rendered]] = partial(
        _rendering, html, wiki, keep_lines, sheets
    )
    if (tags := html.count("<")) > _MOST_HARMLESS_TAGS:
        rendering = partial(confined, rendering, sys.maxsize, _SECONDS + _SECONDS_A_TAG * tags)
    try:
        (rendered,) = rendering()
    except (TooLongError, CrashError):
        raise BadRecordError("its elements are nested too deep to be parsed in time") from None
    return rendered


def _rendering(
    html: str, wiki: bool, keep_lines: bool, sheets: tuple[str, ...] | None
) -> list[Rendered]:
    # With events, every `<option>` revisits its whole list.
    tree = LexborHTMLParser(prepared(html), options=LexborDocumentOptions.WO_EVENTS)
    heading = tree.css_first("head > title")
    root = tree.body
    if root is None:
        return [Rendered("", "")]
    unseen, stand_ins = _UNSEEN, {}
    if wiki := wiki or bool(root.css_first(_IS_WIKI)):
        heading = root.css_first("#firstHeading") or heading
        root = root.css_first("#mw-content-text") or root
        unseen = f"{unseen}, {_WIKI_UNSEEN}"
        stand_ins = {node.mem_id: GAP for node in root.css(_WIKI_NOT_TEXT)}
    stand_ins |= {node.mem_id: _trace_of(node) for node in root.css(unseen)}
    if sheets is not None:
        sheets += tuple(node.text() for node in tree.css("style") if is_for_screens(node))
        stand_ins |= {node.mem_id: _trace_of(node) for node in hidden_by(sheets, root)}
    text = _spaced("".join(_parts(root, stand_ins, keep_lines)))
    title = _spaced(heading.text().replace("\n", " ")).strip() if heading else ""
    return [Rendered(title, finished(text, notes=not wiki))]  # A wiki marks all its notes.


def _spaced(text: str) -> str:
    for space in "\t\r\f":
        text = text.replace(space, " ")
    return single_spaced(text.replace(RENAMED, ""))


def _trace_of(node: LexborNode) -> str:
    """What stays of an element that is left out: a block parts paragraphs, a footnote words."""
    if node.tag in BLOCKS:
        return PARAGRAPH
    return " " if node.tag in ("sup", "a") or "ref" in (node.attrs.get("class") or "") else ""


def _parts(root: LexborNode, stand_ins: dict[int, str], keep_lines: bool) -> list[str]:
    """The root itself is never left out: pages hide their body until a script has run."""
    parts = [PARAGRAPH]
    append = parts.append
    # The open elements, with what ends each. A stack, because pages nest deeper than Python may.
    stack: list[tuple[LexborNode, str | _LinkEnd, bool]] = []
    node, lines_show = root.first_child, keep_lines or root.tag == "pre"
    end: str | _LinkEnd
    while True:
        if node is None:
            if not stack:
                return parts
            node, end, lines_show = stack.pop()
            if isinstance(end, _LinkEnd):
                _end_link(parts, end)
            elif end:
                append(end)
        elif node.is_text_node:
            text = node.text_content or ""
            append(text if lines_show else text.replace("\n", " "))
        elif (tag := node.tag) in _UNSEEN_TAGS:
            append(_trace_of(node))
        elif stand_ins and node.mem_id in stand_ins:
            append(stand_ins[node.mem_id])
        elif tag in _STAND_INS:
            append(_STAND_INS[tag])
        else:
            end = ""
            if tag in _EDGES:
                start, end = _EDGES[tag]
                append(start)
            elif tag == "a" and (
                "#" in (target := node.attrs.get("href") or "") or "://" in target
            ):
                end = _LinkEnd(len(parts), target)
            stack.append((node, end, lines_show))
            node, lines_show = node.first_child, lines_show or tag == "pre"
            continue
        node = node.next


def _end_link(parts: list[str], link: _LinkEnd) -> None:
    """Take back the text of a link that shows its address, or is the mark of a footnote."""
    if len(parts) - link.start > _MOST_PARTS_OF_A_LINK:
        return
    text = "".join(parts[link.start :])
    if "://" in link.target and _URL.fullmatch(text):
        parts[link.start :] = [GAP]
    elif "#" in link.target and (mark := _NOTE_MARK.fullmatch(text)):
        before = parts[link.start - 1][-1:]
        if mark[1] or before == RAISED or (mark[2] and (before.isalpha() or before in (".", ","))):
            parts[link.start :] = [" "]
