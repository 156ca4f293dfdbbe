"""Rewrites a link, an image or a gallery at the end of `text` into what it shows."""

from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import helper
from nwdindex.wikitext import alphabet as a
from nwdindex.wikitext.names import EXTENSION, MEASURE, OPTION, PREFIX, look_up
from nwdindex.wikitext.spans import (
    at,
    copy,
    find,
    find_any,
    find_last,
    skip,
    skip_back,
    trim,
)

# What the part of a target before its colon can be.
FILE, CATEGORY, LANGUAGE, OWN_LANGUAGE, MEDIA, ORDINARY = range(1, 7)
POOLED = 8  # is added to a word that has this meaning in some language, perhaps not the wiki's
# Image options.
FRAME, PLACEMENT = range(1, 3)


@helper
def is_file_name(names: I64s, text: Bytes, start: int, end: int) -> bool:
    dot = find_last(text, max(start, end - 5), end, a.DOT)
    return at(text, dot) == a.DOT and look_up(names, EXTENSION, text, dot + 1, end)[0] != 0


@helper
def find_caption(names: I64s, text: Bytes, pipe: int, end: int, framed: bool) -> tuple[int, int]:
    """The last parameter that is no option. Without a frame it is only a tooltip, and is empty."""
    caption = caption_end = end
    while pipe < end:
        following = find(text, pipe + 1, end, a.PIPE)
        if following < end and at(text, following - 1) == a.OPEN_BRACE:
            # The pipes of a table, up to its "|}", are part of the caption.
            table_end = find_last(text, following, end, a.CLOSE_BRACE)
            following = end if table_end < following else find(text, table_end, end, a.PIPE)
        start, stop = trim(text, pipe + 1, following)
        pipe = following
        option = look_up(names, OPTION, text, start, stop)[0]
        if option == 0 and find_any(text, start, stop, a.DIGIT) < stop:
            word = skip(text, start, stop, a.NUMERIC)
            word_end = find_any(text, word, stop, a.DIGIT)
            if skip(text, word_end, stop, a.NUMERIC) == stop:
                while word_end > word and at(a.FOLD, at(text, word_end - 1)) == a.SPACE:
                    word_end -= 1
                option = look_up(names, MEASURE, text, word, word_end)[0]
        if option == 0 and start < stop:
            # Of two captions, the first is most likely an unlisted word for "thumb".
            framed |= caption < caption_end
            caption, caption_end = start, stop
        framed |= option == FRAME
    return caption, caption_end if framed else caption


@helper
def rewrite_link(names: I64s, text: Bytes, start: int, end: int) -> int:
    """Rewrite `[[target|label` at `start`. Returns the new end, or 0 if it is no link."""
    pipe = find(text, start + 2, end, a.PIPE)
    target, target_end = trim(text, start + 2, pipe)
    if target == target_end or find_any(text, target, target_end, a.NOT_IN_TITLE) < target_end:
        return 0
    colon = find(text, target, target_end, a.COLON)
    kind = 0
    if colon == target:
        target += 1
    elif colon < target_end:
        if at(text, colon + 1) == a.SLASH and at(text, colon + 2) == a.SLASH:
            return 0
        kind = look_up(names, PREFIX, text, target, skip_back(text, target, colon, a.WHITE))[0]
        if (kind == 0 or kind == POOLED + FILE) and is_file_name(names, text, colon, target_end):
            kind = FILE
        elif kind > POOLED:
            # In running text, "[[Class: A Guide]]" is a title.
            titled = at(text, colon + 1) == a.SPACE and at(text, start - 1) >= a.SPACE
            kind = 0 if titled else kind - POOLED

    if kind == FILE:
        caption, caption_end = find_caption(names, text, pipe, end, False)
        if caption == caption_end:
            text[start] = a.GAP
            return start + 1
        # Only a table keeps its lines.
        table = find(text, caption, caption_end, a.PIPE) < caption_end
        text[start], text[start + 1] = a.PARAGRAPH, a.NEWLINE if table else a.JOIN
        lines = a.HIDE_NOTHING if table else a.JOIN_LINES
        end = copy(text, caption, caption_end, lines, text, start + 2)
        text[end] = a.PARAGRAPH
        return end + 1
    if find(text, pipe, end, a.LINK) < end:
        return 0
    if CATEGORY <= kind <= (MEDIA if pipe == end else LANGUAGE):
        text[start] = a.WORD_END if kind <= LANGUAGE else a.GAP
        return start + 1

    if pipe + 1 < end:
        target, target_end = pipe + 1, end
    elif pipe == end:
        # The spaces of "a[[ b ]]c" are shown.
        target, target_end = target if colon < target else start + 2, end
    else:
        # The pipe trick: "[[Help:Pear (fruit)|]]" and "[[Paris, Texas|]]" show one word.
        target = colon + 1 if colon < target_end else target
        cut = a.OPEN_PAREN if at(text, target_end - 1) == a.CLOSE_PAREN else a.COMMA
        target_end = skip_back(text, target, find(text, target, target_end, cut), a.WHITE)
    text[start] = a.LINK
    end = copy(text, target, target_end, a.HIDE_PIPES, text, start + 1)
    # Otherwise the quotes of "''[[a|''b'']]''" would run together.
    text[end] = a.JOIN
    return end + 1


@helper
def rewrite_gallery(names: I64s, text: Bytes, start: int, end: int, framed: bool) -> int:
    """Keep the captions of the lines `file|options|caption`, and return the new end."""
    size = start
    while start < end:
        line_end = find(text, start, end, a.NEWLINE)
        pipe = find(text, start, line_end, a.PIPE)
        caption, caption_end = find_caption(names, text, pipe, line_end, framed)
        if caption < caption_end:
            text[size] = a.PARAGRAPH
            size = copy(text, caption, caption_end, a.HIDE_PIPES, text, size + 1)
        start = line_end + 1
    text[size] = a.PARAGRAPH
    return size + 1
