"""HTML and extension tags. Any other name in angle brackets is text, as on the wiki."""

from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import helper
from nwdindex.wikitext import alphabet as a
from nwdindex.wikitext.names import ATTRIBUTE, TAG, look_up
from nwdindex.wikitext.spans import at, is_a, skip

# What becomes of a tag's content. Those before MARKUP are the first pass's business.
DROPPED, VERBATIM, CODE, POEM, GALLERY, IMAGE_MAP, WRAPPER, MARKUP, SCRIPT, RUBY = range(1, 11)

_TAGS = (
    (DROPPED, a.PARAGRAPH, "references"),
    (DROPPED, a.WORD_END, "ref indicator"),
    (DROPPED, a.GAP, "math chem ce hiero score maplink charinsert"),
    (DROPPED, a.JOIN, "includeonly style script"),
    (
        DROPPED,
        a.PARAGRAPH,
        "timeline graph mapframe templatedata inputbox categorytree dynamicpagelist"
        " pages pagelist quiz",
    ),
    (VERBATIM, a.JOIN, "nowiki"),
    (VERBATIM, a.PARAGRAPH, "pre"),
    (CODE, a.PARAGRAPH, "syntaxhighlight source"),
    (POEM, a.PARAGRAPH, "poem"),
    (GALLERY, a.PARAGRAPH, "gallery"),
    (IMAGE_MAP, a.PARAGRAPH, "imagemap"),
    (WRAPPER, a.END, "noinclude onlyinclude section templatestyles translate tvar languages"),
    (
        MARKUP,
        a.JOIN,
        "abbr b bdi bdo big cite code data del dfn em font i ins kbd langconvert link mark meta"
        " phonos rb rtc ruby s samp small span strike strong time tt u var wbr",
    ),
    (MARKUP, a.WORD_END, "q"),
    (MARKUP, a.GAP, "img"),
    (MARKUP, a.LINE, "br"),
    (
        MARKUP,
        a.PARAGRAPH,
        "blockquote caption center col colgroup dd div dl dt h1 h2 h3 h4 h5 h6 hr li ol p table"
        " tbody td tfoot th thead tr ul",
    ),
    (SCRIPT, a.JOIN, "sub sup"),
    (RUBY, a.JOIN, "rp rt"),
)
_ROWS = [(name, content, mark) for content, mark, names in _TAGS for name in names.split()]
TAG_COUNT = len(_ROWS)
NOWIKI = _ROWS.index(("nowiki", VERBATIM, a.JOIN))
LAST_WITH_LINKS = _ROWS.index(("indicator", DROPPED, a.WORD_END))
"""The tags up to this one are dropped from the text, but hold wikitext."""
TAG_VALUES = {
    name: number << 8 | content << 4 | mark for number, (name, content, mark) in enumerate(_ROWS)
}

LAYOUT, HIDDEN, INLINE, CAPTION = range(1, 5)
_LAYOUT = "align bgcolor class colspan data-sort-value height id rowspan scope style valign width"
ATTRIBUTE_VALUES = {
    **{f"{name}{equals}*": LAYOUT for name in _LAYOUT.split() for equals in ("=", " =")},
    "display:none*": HIDDEN,
    "display: none*": HIDDEN,
    "inline*": INLINE,
    'enclose="none*': INLINE,
    'caption="*': CAPTION,
}


@helper
def read_tag(names: I64s, text: Bytes, start: int, end: int) -> tuple[int, int, int, int]:
    """The tag at `start`: its number, content (0 if it is no tag), mark, and where it ends."""
    name = start + 1 + (at(text, start + 1) == a.SLASH)
    place = skip(text, name, end, a.ALPHANUMERIC)
    value = look_up(names, TAG, text, name, place)[0]
    byte = at(text, place)
    if value and (byte <= a.SPACE or byte == a.SLASH or byte == a.GREATER):
        # A tag that lacks its ">" must not take the next tag, or the next paragraph, for its own.
        # Only the value of an attribute, such as the name of a reference, may hold a "<".
        quoted = False
        while place < end and (byte != a.LESS or quoted):
            quoted ^= byte == a.QUOTE and value >> 4 & 15 == DROPPED
            if byte == a.GREATER:
                return value >> 8, value >> 4 & 15, value & 15, place + 1
            place += 1
            if byte == at(text, place) and (byte == a.NEWLINE or byte == a.PARAGRAPH):
                break
            byte = at(text, place)
    return 0, 0, 0, start + 1


@helper
def find_attribute(names: I64s, kind: int, text: Bytes, start: int, end: int) -> int:
    """Where a word of this kind ends among a tag's attributes, or 0."""
    while start < end:
        if not is_a(at(text, start - 1), a.ALPHANUMERIC):
            value, stop = look_up(names, ATTRIBUTE, text, start, end)
            if value == kind:
                return stop
        start += 1
    return 0
