"""The first pass: comments, extension tags, templates, links and script variants.

The page is copied to `text`. Opening brackets are copied too, and noted on a stack. When their
partners arrive, what lies between has been resolved already, and is rewritten in place. So what
is never closed stays text, as on the wiki, and nothing recurses.
"""

import numpy as np

from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import helper
from nwdindex.wikitext import alphabet as a
from nwdindex.wikitext import tags
from nwdindex.wikitext.links import rewrite_gallery, rewrite_link
from nwdindex.wikitext.spans import FULL, SLACK, at, copy, find, find_last, is_a, skip, skip_back
from nwdindex.wikitext.tags import find_attribute, read_tag
from nwdindex.wikitext.templates import EQUALS_AT, PIPE_AT, rewrite_template
from nwdindex.wikitext.variants import rewrite_variants

# A row of the stack: the opening byte, where its run ends in `text`, how much of that run is
# still open, its first row of arguments, and the height of what has been closed inside it.
_OPENER, _CONTENT, _COUNT, _ARGUMENTS, _HEIGHT = range(5)
FRAME_COLUMNS = 5
# Each level may read its content again, so this bound is what keeps the time linear.
MAX_HEIGHT = 40


@helper
def _push(frames: I64s, depth: int, opener: int, content: int, count: int, arguments: int) -> None:
    frames[depth, _OPENER] = opener
    frames[depth, _CONTENT] = content
    frames[depth, _COUNT] = count
    frames[depth, _ARGUMENTS] = arguments
    frames[depth, _HEIGHT] = 0


@helper
def _comment_end(page: Bytes, start: int, end: int) -> int:
    while start < end:
        start = find(page, start, end, a.GREATER) + 1
        if at(page, start - 2) == a.DASH and at(page, start - 3) == a.DASH:
            break
    return min(start, end)


@helper
def _find_closing(names: I64s, tag: int, page: Bytes, start: int, end: int) -> tuple[int, int]:
    """The span of the next closing tag of this number, or an empty one at `end`."""
    while True:
        start = find(page, start, end, a.LESS)
        if start == end:
            return end, end
        if at(page, start + 1) == a.SLASH:
            number, content, _, stop = read_tag(names, page, start, end)
            if content and number == tag:
                return start, stop
        start += 1


@helper
def _copy_verbatim(
    page: Bytes, start: int, end: int, content: int, mark: int, text: Bytes, size: int
) -> int:
    while start < end:
        byte = at(page, start)
        if byte == a.NEWLINE and mark == a.PARAGRAPH:
            byte = a.LINE
        elif byte < a.SPACE:
            byte = a.SPACE
        elif content == tags.CODE or not _in_entity(page, start):
            byte = at(a.HIDE, byte)
        text[size] = byte
        start += 1
        size += 1
    text[size] = mark
    return size + 1


@helper
def _in_entity(page: Bytes, place: int) -> bool:
    byte = at(page, place)
    return byte == a.AMPERSAND or (byte == a.HASH and at(page, place - 1) == a.AMPERSAND)


@helper
def resolve_nesting(
    names: I64s,
    program: Bytes,
    converts: bool,
    page: Bytes,
    place: int,
    end: int,
    text: Bytes,
    frames: I64s,
    arguments: I64s,
    closings: I64s,
) -> int:
    """Write `page[place:end]` to `text`, after a newline. Returns the size, or FULL.

    `closings[tag]` is how far a closing tag of that number has been sought in vain.
    """
    text[0] = a.NEWLINE
    size = 1
    depth = argument_count = poem_end = gallery = gallery_end = 0
    _push(frames, 0, 0, 0, 0, 0)
    while size + end - place + SLACK < len(text):
        byte = at(page, place)
        while not is_a(byte, a.NESTING_MARKUP):
            text[np.uint64(size)] = byte
            size += 1
            place += 1
            byte = at(page, place)
        if place == end:
            return size
        if depth + 1 == len(frames) or argument_count + 1 == len(arguments):
            # Far more is open than fits in a page of a wiki. It stays text.
            depth = argument_count = gallery = 0
        opener = frames[depth, _OPENER]
        # What is left open in a gallery or a poem ends with it.
        limit = gallery_end if gallery else poem_end if place < poem_end else end
        start = place
        place += 1
        following = at(page, place)
        text[size] = byte
        size += 1

        if byte == a.PIPE:
            if opener == a.OPEN_BRACE:
                arguments[argument_count, PIPE_AT] = size - 1
                arguments[argument_count, EQUALS_AT] = 0
                argument_count += 1
        elif byte == a.EQUALS:
            in_argument = opener == a.OPEN_BRACE and argument_count > frames[depth, _ARGUMENTS]
            if in_argument and arguments[argument_count - 1, EQUALS_AT] == 0:
                arguments[argument_count - 1, EQUALS_AT] = size - 1
        elif byte == a.NEWLINE:
            if place <= poem_end and not gallery:
                text[size - 1] = a.LINE
        elif byte == a.RETURN and following == a.NEWLINE:
            size -= 1
        elif byte < a.SPACE:
            text[size - 1] = a.SPACE

        elif byte == a.OPEN_BRACE or byte == a.OPEN_BRACKET:
            while at(page, place) == byte:
                text[size] = byte
                size += 1
                place += 1
            if place - start > 1:
                depth += 1
                _push(frames, depth, byte, size, place - start, argument_count)
            elif byte == a.OPEN_BRACE and at(page, start - 1) == a.DASH == at(text, size - 2):
                if converts or not is_a(at(text, size - 3), a.ALPHANUMERIC):
                    depth += 1
                    _push(frames, depth, a.DASH, size, 2, argument_count)

        elif byte != a.LESS:
            if opener == a.DASH and following == byte:
                # A "-{" that was only punctuation must not hold a template open.
                height = frames[depth, _HEIGHT]
                depth -= 1
                frames[depth, _HEIGHT] = max(frames[depth, _HEIGHT], height)
                opener = frames[depth, _OPENER]
            # In ASCII, each closing bracket comes two places after its partner.
            if not (
                (opener == byte - 2 and following == byte)
                or (opener == a.DASH == following and byte == a.CLOSE_BRACE)
            ):
                continue
            content, count = frames[depth, _CONTENT], frames[depth, _COUNT]
            first, height = frames[depth, _ARGUMENTS], frames[depth, _HEIGHT] + 1
            third = at(page, place + 1) == byte
            width = 3 if third and opener == a.OPEN_BRACE and count > 2 else 2
            stop = size - 1
            if height > MAX_HEIGHT:
                text[content - width] = a.GAP
                stop = content - width + 1
            elif opener == a.DASH:
                stop = rewrite_variants(names, text, content - 2, stop)
            elif opener == a.OPEN_BRACKET:
                if third and find_last(text, content, stop, opener) > find_last(
                    text, content, stop, byte
                ):
                    # The first of "]]]" closes an external link in a caption.
                    stop += 1
                    place += 1
                    size += 1
                stop = rewrite_link(names, text, content - 2, stop)
            else:
                arguments[argument_count, PIPE_AT] = stop
                if width == 2:
                    stop = rewrite_template(
                        names, program, text, content - 2, arguments, first, argument_count
                    )
                elif first < argument_count:
                    default, stop = arguments[first, PIPE_AT] + 1, arguments[first + 1, PIPE_AT]
                    stop = copy(text, default, stop, a.HIDE_NOTHING, text, content - 3)
                else:
                    text[content - 3] = a.GAP
                    stop = content - 2
            place += width - 1
            if stop == 0:
                text[size] = byte
                stop = size + 1
            size, argument_count = stop, first
            depth -= 1
            if count - width > 1:
                depth += 1
                _push(frames, depth, opener, content - width, count - width, first)
            frames[depth, _HEIGHT] = max(frames[depth, _HEIGHT], height)

        elif following == a.BANG and at(page, place + 1) == a.DASH == at(page, place + 2):
            size -= 1
            place = _comment_end(page, start + 6, limit)
            line_end = skip(page, place, end, a.INDENT)
            line_end += at(page, line_end) == a.RETURN
            if at(page, line_end) == a.NEWLINE:
                # A comment on a line of its own does not leave a blank line.
                line = skip_back(text, 0, size, a.INDENT)
                if at(text, line - 1) == a.NEWLINE:
                    size, place = line, line_end + 1

        else:
            tag, content, mark, stop = read_tag(names, page, start, limit if start < limit else end)
            if content == 0 or content >= tags.MARKUP:
                continue
            place = stop
            text[size - 1] = mark
            if content == tags.WRAPPER:
                size -= 1
            elif start == gallery_end and gallery:
                height = frames[gallery, _HEIGHT]
                while depth > gallery:
                    height = max(height, frames[depth, _HEIGHT])
                    depth -= 1
                framed = content == tags.GALLERY
                size = rewrite_gallery(names, text, frames[depth, _CONTENT], size - 1, framed)
                text[size] = mark
                size += 1
                argument_count = frames[depth, _ARGUMENTS]
                depth, gallery = depth - 1, 0
                frames[depth, _HEIGHT] = max(frames[depth, _HEIGHT], height)
            elif following != a.SLASH and at(page, stop - 2) != a.SLASH and closings[tag] < limit:
                if (content == tags.POEM and start < poem_end) or (content > tags.POEM and gallery):
                    continue
                closing, after = _find_closing(names, tag, page, stop, limit)
                if closing == limit:
                    closings[tag] = limit
                elif content == tags.DROPPED:
                    place = after
                elif content == tags.POEM:
                    poem_end = closing
                elif content < tags.POEM:
                    if (
                        find_attribute(names, tags.INLINE, page, start, stop)
                        and content == tags.CODE
                    ):
                        mark = text[size - 1] = a.JOIN
                    size = _copy_verbatim(page, stop, closing, content, mark, text, size)
                    place = after
                else:
                    title = find_attribute(names, tags.CAPTION, page, start, stop)
                    if title:
                        title_end = find(page, title, stop - 1, a.QUOTE)
                        size = _copy_verbatim(page, title, title_end, 0, mark, text, size)
                    depth += 1
                    _push(frames, depth, a.LESS, size, 1, argument_count)
                    gallery, gallery_end = depth, closing
    return FULL
