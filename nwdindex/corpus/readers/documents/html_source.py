"""What is done to HTML before it is parsed, to keep its text and to bound the parser's work.

The standard's tree construction is quadratic in three things. Unclosed formatting elements are
copied into every later paragraph, most tags search all the open elements, and each attribute is
compared with those before it. The first is switched off, and the others have limits.
"""

import re
from collections import defaultdict
from html import escape

from nwdindex.corpus.batches import BadRecordError

RENAMED = "\x01"
"""Ends the name of an element that the parser should not know."""
VOID = frozenset(
    "area base basefont br col embed frame hr img input link meta param source track wbr".split()  # noqa: SIM905
)
FORMATTING = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
END_OPTIONAL = "p|li|d[dt]|t[dhr]|tbody|thead|tfoot|option|optgroup|r[pt]|colgroup"

MOST_NESTED = 20_000
MOST_ATTRIBUTES = 2_000
_USUAL_DEPTH = 100

# A link is copied too, but only one at a time, so only a very long one matters.
_COPIED = re.compile(rf"(<(?:/?(?:{FORMATTING})(?=[\s/>])|a(?=\s[^<>]{{1000}})))", re.I | re.A)
_SELF_CLOSED = re.compile(
    rf"<(?!(?:{'|'.join(sorted(VOID))})[\s/])([a-z][\w:.-]*+)"
    r"""(?:/>|\s[^<>]*+(?<=["'\s]/)>)""",
    re.I | re.A,
)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|(?=</script|</style)|\Z)", re.S | re.I)
_CROWDED = re.compile(
    r"<[a-zA-Z](?=[^<>]{4000})[^\s<>]*+"
    rf"""(?:\s*+[^\s<>="']++(?:=(?:"[^"]*+"|'[^']*+'|[^\s<>]*+))?+){{{MOST_ATTRIBUTES + 1}}}"""
)
_TAG = re.compile(
    r"<(?:!--.*?(?:-->|\Z)|(script|style)\b.*?(?:</\1|\Z)|(/?)([a-z][^\s/<>]*+))", re.I | re.S
)
_CLOSES = {
    "a": ("a",),
    "p": ("p",),
    "li": ("li",),
    "dd": ("dd", "dt"),
    "dt": ("dd", "dt"),
    "td": ("td", "th"),
    "th": ("td", "th"),
    "tr": ("tr",),
    "tbody": ("tbody",),
    "option": ("option",),
}
"""The open elements that a start tag ends, if they are in the same list or table."""
_CONTAINERS = frozenset({"table", "ul", "ol", "dl", "select", "object", "button"})
_INLINE = re.compile(rf"span|a|sup|sub|q|label|.*{RENAMED}")


def prepared(html: str) -> str:
    """Raises `BadRecordError` past a limit."""
    if "<![CDATA[" in html:
        html = _CDATA.sub(lambda section: escape(section[1], quote=False), html)
    if "/>" in html:  # XHTML's `<script/>` would never end.
        html = _SELF_CLOSED.sub(lambda tag: f"{tag[0][:-2]}></{tag[1]}>", html)
    pieces = _COPIED.split(html.replace(RENAMED, " "))
    pieces[1::2] = [tag + RENAMED for tag in pieces[1::2]]
    html = "".join(pieces)
    if _CROWDED.search(html):
        raise BadRecordError(f"a tag has more than {MOST_ATTRIBUTES:,} attributes")
    if (tags := html.count("<")) > MOST_NESTED:
        _check_depth(html, MOST_NESTED**2 + _USUAL_DEPTH * tags)
    return html


def _check_depth(html: str, allowed: int) -> None:
    """Follow the open elements roughly as the parser will, and sum the depths of the tags."""
    stack: list[str] = []
    places: defaultdict[str, list[int]] = defaultdict(lambda: [-1])
    containers, divisions = [-1], places["div"]
    for tag in _TAG.finditer(html):
        if not tag[3] or (name := tag[3].lower()) in VOID:
            continue
        if tag[2]:
            ended = places[name][-1]
            if ended < divisions[-1] and _INLINE.fullmatch(name):
                continue
        else:
            ended = max([places[other][-1] for other in _CLOSES[name]]) if name in _CLOSES else -1
            if ended < containers[-1]:
                ended = -1
        allowed -= len(stack)
        if allowed < 0:
            raise BadRecordError(
                f"its elements are nested too deep ({len(stack):,} are open at one place)"
            )
        while 0 <= ended < len(stack):
            if places[stack.pop()].pop() == containers[-1]:
                containers.pop()
        if not tag[2]:
            places[name].append(len(stack))
            if name in _CONTAINERS:
                containers.append(len(stack))
            stack.append(name)
