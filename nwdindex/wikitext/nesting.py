"""The first pass: comments, extension tags, templates, links and script variants.

The page is copied to `text`. Opening brackets are copied too, and noted on a stack. When their
partners arrive, what lies between has been resolved already, and is rewritten in place. So what
is never closed stays text, as on the wiki, and nothing recurses.
"""

from nwdindex.kernels import memory
from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import helper, inline
from nwdindex.kernels.memory import LANES, byte_matcher, trailing_zeros
from nwdindex.kernels.utf8 import CONTROLS
from nwdindex.wikitext import alphabet as a
from nwdindex.wikitext import tags
from nwdindex.wikitext.links import rewrite_gallery, rewrite_link
from nwdindex.wikitext.spans import (
    FULL,
    SLACK,
    at,
    copy,
    fill,
    find,
    find_last,
    is_a,
    lanes_at,
    run_end,
    skip,
    skip_back,
)
from nwdindex.wikitext.tags import find_attribute, read_tag
from nwdindex.wikitext.templates import EQUALS_AT, PIPE_AT, rewrite_template
from nwdindex.wikitext.variants import rewrite_variants

# A row of the stack: the opening byte, where its run ends in `text`, how much of that run is
# still open, its first row of arguments, and the height of what has been closed inside it.
_OPENER, _CONTENT, _COUNT, _ARGUMENTS, _HEIGHT = range(5)
FRAME_COLUMNS = 5
# Each level may read its content again, so this bound is what keeps the time linear.
MAX_HEIGHT = 40

_markup_among = byte_matcher(CONTROLS + b"{}[]<|=")


@inline
def _copy_plain(page: Bytes, place: int, text: Bytes, size: int) -> int:
    """Copy up to a control character or markup of this pass, and say how far that is.

    It reads and writes up to `LANES` bytes more, which the END marks and `SLACK` leave room for.
    """
    done = 0
    while True:
        source = lanes_at(page, place + done)
        stops = _markup_among(source)
        memory.copy(lanes_at(text, size + done), source, LANES)
        if stops:
            return done + trailing_zeros(stops)
        done += LANES


@helper
def _push(frames: I64s, depth: int, opener: int, content: int, count: int, arguments: int) -> None:
    frames[depth, _OPENER] = opener
    frames[depth, _CONTENT] = content
    frames[depth, _COUNT] = count
    frames[depth, _ARGUMENTS] = arguments
    frames[depth, _HEIGHT] = 0


@helper
def _pop(frames: I64s, depth: int, added_height: int) -> int:
    height = frames[depth, _HEIGHT] + added_height
    frames[depth - 1, _HEIGHT] = max(frames[depth - 1, _HEIGHT], height)
    return depth - 1


@helper
def _rewrite_parameter(text: Bytes, start: int, arguments: I64s, first: int, last: int) -> int:
    """On a page that is read, and not transcluded, `{{{name|default}}}` is its default."""
    if first == last:
        text[start] = a.GAP
        return start + 1
    default, end = arguments[first, PIPE_AT] + 1, arguments[first + 1, PIPE_AT]
    return copy(text, default, end, a.HIDE_NOTHING, text, start)


@helper
def comment_end(page: Bytes, start: int, end: int) -> int:
    place = start + 6
    while place < end:
        place = find(page, place, end, a.GREATER) + 1
        if at(page, place - 2) == a.DASH == at(page, place - 3):
            break
    return min(place, end)


@helper
def _skip_comment(page: Bytes, start: int, end: int, text: Bytes, size: int) -> tuple[int, int]:
    """The place in `page` and the size of `text` after the comment at `start`."""
    place = comment_end(page, start, end)
    line_end = skip(page, place, end, a.INDENT)
    line_end += at(page, line_end) == a.RETURN
    if at(page, line_end) == a.NEWLINE:
        # A comment on a line of its own does not leave a blank line.
        line = skip_back(text, 0, size, a.INDENT)
        if at(text, line - 1) == a.NEWLINE:
            return line_end + 1, line
    return place, size


@helper
def find_closing(names: I64s, tag: int, page: Bytes, start: int, end: int) -> tuple[int, int]:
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
    names: I64s, page: Bytes, place: int, end: int, content: int, mark: int, text: Bytes, size: int
) -> int:
    """Append the content of a tag so that no later pass finds markup in it."""
    hide = a.HIDE if content == tags.CODE else a.HIDE_BUT_ENTITIES
    text[size - 1], text[size] = mark, a.JOIN
    size += 1
    while place < end:
        byte = at(page, place)
        place += 1
        if byte == a.LESS and content == tags.VERBATIM and mark == a.PARAGRAPH:
            tag, _, _, stop = read_tag(names, page, place - 1, end)
            if tag == tags.NOWIKI:
                place = stop
                continue
        if byte < a.SPACE:
            text[size] = a.LINE if byte == a.NEWLINE and mark == a.PARAGRAPH else a.SPACE
        else:
            text[size] = at(hide, byte)
        size += 1
    text[size] = mark
    return size + 1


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

    The page may be overwritten. `closings[tag]` is how far a closing tag of that number has been
    sought in vain.
    """
    text[0] = a.NEWLINE
    size = 1
    depth = used = poem_end = gallery = gallery_end = 0
    _push(frames, 0, 0, 0, 0, 0)
    while size + end - place + SLACK < len(text):
        plain = _copy_plain(page, place, text, size)
        place, size = place + plain, size + plain
        byte = at(page, place)
        if place == end:
            return size
        if depth + 1 == len(frames) or used + 1 == len(arguments):
            # More is open than fits in a page of a wiki. It stays text.
            depth = used = gallery = 0
        opener = frames[depth, _OPENER]
        # What is left open in a gallery or a poem ends with it.
        limit = gallery_end if gallery and place < gallery_end else end
        limit = min(limit, poem_end) if place < poem_end else limit
        start = place
        place += 1
        following = at(page, place)
        text[size] = byte
        size += 1

        if byte == a.PIPE:
            if opener == a.OPEN_BRACE:
                arguments[used, PIPE_AT], arguments[used, EQUALS_AT] = size - 1, 0
                used += 1
        elif byte == a.EQUALS:
            in_argument = opener == a.OPEN_BRACE and used > frames[depth, _ARGUMENTS]
            if in_argument and arguments[used - 1, EQUALS_AT] == 0:
                arguments[used - 1, EQUALS_AT] = size - 1
        elif byte == a.NEWLINE:
            if start < poem_end and not gallery:
                text[size - 1] = a.LINE
        elif byte < a.SPACE:
            text[size - 1] = a.SPACE
            size -= byte == a.RETURN and following == a.NEWLINE

        elif byte == a.OPEN_BRACE or byte == a.OPEN_BRACKET:
            place = run_end(page, start)
            size = copy(page, start + 1, place, a.HIDE_NOTHING, text, size)
            if place - start > 1:
                depth += 1
                _push(frames, depth, byte, size, place - start, used)
            elif (
                byte == a.OPEN_BRACE
                and at(page, start - 1) == a.DASH == at(text, size - 2)
                and (converts or not is_a(at(text, size - 3), a.ALPHANUMERIC))
            ):
                depth += 1
                _push(frames, depth, a.DASH, size, 2, used)

        elif byte != a.LESS:
            if opener == a.DASH and following == byte:
                # A "-{" that was only punctuation must not hold a template open.
                depth = _pop(frames, depth, 0)
                opener = frames[depth, _OPENER]
            # In ASCII, each closing bracket comes two places after its partner.
            paired = opener == byte - 2 and following == byte
            if not paired and not (opener == a.DASH == following and byte == a.CLOSE_BRACE):
                continue
            content, count = frames[depth, _CONTENT], frames[depth, _COUNT]
            first, height = frames[depth, _ARGUMENTS], frames[depth, _HEIGHT] + 1
            third = at(page, place + 1) == byte
            width = 3 if third and opener == a.OPEN_BRACE and count > 2 else 2
            opening = content - width
            arguments[used, PIPE_AT] = size - 1
            if height > MAX_HEIGHT:
                text[opening] = a.GAP
                stop = opening + 1
            elif opener == a.DASH:
                stop = rewrite_variants(names, text, opening, size - 1)
            elif opener == a.OPEN_BRACKET:
                # The first of "]]]" may close an external link in a caption.
                inner = find_last(text, content, size, opener) if third else 0
                if inner >= content and find(text, inner, size, byte) == size - 1:
                    text[size] = byte
                    place += 1
                    size += 1
                stop = rewrite_link(names, text, opening, size - 1)
            elif width == 2:
                stop = rewrite_template(names, program, text, opening, arguments, first, used)
            else:
                stop = _rewrite_parameter(text, opening, arguments, first, used)
            if stop == 0:
                text[size] = byte
                stop = size + 1
            place += width - 1
            size, used = stop, first
            if count - width > 1:
                _push(frames, depth, opener, opening, count - width, first)
                frames[depth, _HEIGHT] = height
            else:
                depth = _pop(frames, depth, 1)

        elif following == a.BANG and at(page, place + 1) == a.DASH == at(page, place + 2):
            place, size = _skip_comment(page, start, limit, text, size - 1)

        else:
            tag, content, mark, stop = read_tag(names, page, start, limit)
            if content == 0 or content >= tags.MARKUP:
                continue
            place = stop
            text[size - 1] = mark
            alone = following == a.SLASH or at(page, stop - 2) == a.SLASH or closings[tag] >= limit
            nested = (
                start < poem_end if content == tags.POEM else gallery > 0 and content > tags.POEM
            )
            if content == tags.WRAPPER:
                size -= 1
            elif gallery and start == gallery_end:
                while depth >= gallery:
                    depth = _pop(frames, depth, 0)
                lines, used = frames[gallery, _CONTENT], frames[gallery, _ARGUMENTS]
                size = rewrite_gallery(names, text, lines, size - 1, content == tags.GALLERY)
                gallery = 0
            elif not (alone or nested):
                closing, after = find_closing(names, tag, page, stop, limit)
                if closing == limit:
                    closings[tag] = limit
                elif content == tags.DROPPED:
                    place = after
                elif content == tags.POEM:
                    poem_end = closing
                elif content < tags.POEM:
                    if content == tags.CODE and find_attribute(
                        names, tags.INLINE, page, start, stop
                    ):
                        mark = a.JOIN
                    size = _copy_verbatim(names, page, stop, closing, content, mark, text, size)
                    place = after
                else:
                    depth += 1
                    _push(frames, depth, a.LESS, size, 1, used)
                    gallery, gallery_end = depth, closing
                    title = find_attribute(names, tags.CAPTION, page, start, stop)
                    if title:
                        # The gallery's own caption is read as a first line that has no file.
                        fill(page, find(page, title, stop - 1, a.QUOTE), stop, a.NEWLINE)
                        place = title - 1
                        page[place] = a.PIPE
    return FULL
