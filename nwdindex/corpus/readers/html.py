"""The text that a reader sees in HTML. Blocks are paragraphs, and inline tags close up."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

GAP = "\ufffc"
_PARAGRAPH = "\n\n"
_RAISED = "\0"
"""The edge of a superscript or subscript. The parser leaves no NUL in text."""
_EXPONENT = re.compile(r"(?<=\d)\0+(?=\d)")

_BLOCK_TAGS = (
    "address article aside blockquote body button caption center dd details dialog dir div dl dt "
    "fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main "
    "menu nav ol option p pre section summary table td th tr ul"
)
_BLOCKS = frozenset(_BLOCK_TAGS.split())
_UNSEEN = (
    "script, style, template, noscript, title, rp, rt, [hidden], "
    '[style*="display:none" i], [style*="display: none" i]'
)
_NOT_TEXT = "math, svg, canvas, iframe, object, video, audio, select, textarea, input"

_IS_WIKI = "#mw-content-text, .mw-parser-output, [data-mw-section-id]"
_WIKI_UNSEEN = (
    ".references, .mw-references-wrap, .reflist, .refbegin, .infobox, .infobox_v2, .infobox_v3, "
    ".navbox, .vertical-navbox, .navigation-not-searchable, .sidebar, .side-box, .sistersitebox, "
    ".metadata, .ambox, .hatnote, .dablink, .rellink, .noprint, .shortdescription, .toc, #toc, "
    ".catlinks, .printfooter, .mw-editsection, .mw-empty-elt, .mw-broken-media, #coordinates, "
    "#firstHeading, .zim-footer, nav, [role=navigation], .reference, .mw-ref, "
    "[id^=cite_ref], [id^=cite_note]"
)
_WIKI_NOT_TEXT = ".mwe-math-element, .mwe-math-fallback-image-inline, img.tex, .citation"

_SPACES = re.compile(r"[ \t\r\n\f]+")
_SPACES_IN_LINE = re.compile(r"[ \t\f]+")
_BREAKS = re.compile(r" *\n(?: *(\n))?[ \n]*")
_URL = re.compile(r"\s*(?:https?|ftp)://\S+\s*")


class Rendered(NamedTuple):
    title: str
    text: str


def render(html: str, *, wiki: bool = False, keep_lines: bool = False) -> Rendered:
    """A wiki's page, told by its markup if not by `wiki`, loses what wikitext would lose."""
    tree = LexborHTMLParser(html)
    heading = tree.css_first("head > title")
    root = tree.body
    if root is None:
        return Rendered("", "")
    unseen, not_text = _UNSEEN, _NOT_TEXT
    if wiki or root.css_first(_IS_WIKI):
        heading = root.css_first("#firstHeading") or heading
        root = root.css_first("#mw-content-text") or root
        unseen, not_text = f"{unseen}, {_WIKI_UNSEEN}", f"{not_text}, {_WIKI_NOT_TEXT}"
    stand_ins = {node.mem_id: GAP for node in root.css(not_text)}
    stand_ins |= {node.mem_id: _trace_of(node) for node in root.css(unseen)}
    stand_ins.pop(root.mem_id, None)  # Pages hide their body until a script has run.
    text = _BREAKS.sub(r"\n\1", "".join(_parts(root, stand_ins, keep_lines)))
    if _RAISED in text:
        text = _EXPONENT.sub(" ", text).replace(_RAISED, "")
    title = _SPACES.sub(" ", heading.text()).strip() if heading else ""
    return Rendered(title, text.strip())


def _trace_of(node: LexborNode) -> str:
    """What stays of an element that is left out: a block parts paragraphs, a footnote words."""
    if node.tag in _BLOCKS:
        return _PARAGRAPH
    return " " if node.tag == "sup" or "ref" in (node.attrs.get("class") or "") else ""


def _parts(root: LexborNode, stand_ins: dict[int, str], keep_lines: bool) -> list[str]:
    parts = []
    # An explicit stack, because pages nest deeper than Python may.
    stack: list[tuple[LexborNode | str, bool]] = [(root, keep_lines)]
    while stack:
        node, lines_show = stack.pop()
        if isinstance(node, str):
            parts.append(node)
        elif (tag := node.tag) == "-text":
            text = node.text_content or ""
            parts.append((_SPACES_IN_LINE if lines_show else _SPACES).sub(" ", text))
        elif node.mem_id in stand_ins:
            parts.append(stand_ins[node.mem_id])
        elif tag == "br":
            parts.append("\n")
        elif tag == "img":
            parts.append(" ")
        elif tag == "a" and "://" in (node.attrs.get("href") or "") and _URL.fullmatch(node.text()):
            parts.append(GAP)
        else:
            if tag in _BLOCKS:
                parts.append(_PARAGRAPH)
                stack.append((_PARAGRAPH, False))
            elif tag in ("sup", "sub"):
                parts.append(_RAISED)
                stack.append((_RAISED, False))
            lines_show = lines_show or tag == "pre"
            stack += reversed([(child, lines_show) for child in node.iter(include_text=True)])
    return parts
