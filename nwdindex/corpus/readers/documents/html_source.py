"""What is done to HTML before it is parsed, to keep its text and to bound the parser's work.

The standard's tree construction is quadratic in three things. Unclosed formatting elements are
copied into every later paragraph, most tags search all the open elements, and each attribute is
compared with those before it. The first is switched off and the last has a limit. For the second,
`html.render` gives a page of many tags only so much time.
"""

import re
from html import escape

from nwdindex.corpus.batches import BadRecordError

RENAMED = "\x01"
"""Ends the name of an element that the parser should not know."""
VOID = frozenset(
    "area base basefont br col embed frame hr img input link meta param source track wbr".split()  # noqa: SIM905
)
FORMATTING = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
END_OPTIONAL = "p|li|d[dt]|t[dhr]|tbody|thead|tfoot|option|optgroup|r[pt]|colgroup"

MOST_ATTRIBUTES = 2_000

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
    return html
