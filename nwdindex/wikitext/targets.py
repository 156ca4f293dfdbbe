"""Finds the targets of a page's links, wherever the wiki would see one.

That includes references, captions and the arguments of templates, which the stripper drops.
"""

from nwdindex.kernels.arrays import Bytes, I32s, I64s
from nwdindex.kernels.jit import helper, kernel
from nwdindex.kernels.memory import LANES, byte_matcher, trailing_zeros
from nwdindex.kernels.utf8 import put_utf8
from nwdindex.wikitext import alphabet as a
from nwdindex.wikitext import tags
from nwdindex.wikitext.nesting import comment_end, find_closing
from nwdindex.wikitext.spans import at, lanes_at

MAX_TITLE_BYTES = 255
_PERCENT, _DELETE = b"%\x7f"
_markup_among = byte_matcher(bytes([a.END]) + b"[]<")


@helper
def _skip_unseen(names: I64s, page: Bytes, start: int, end: int, closings: I64s) -> int:
    """Where the comment or the element without wikitext ends that starts here, or `start + 1`."""
    if at(page, start + 1) == a.BANG and at(page, start + 2) == a.DASH == at(page, start + 3):
        return comment_end(page, start, end)
    if at(page, start + 1) == a.SLASH:
        return start + 1
    tag, content, _, stop = tags.read_tag(names, page, start, end)
    opaque = 0 < content <= tags.CODE and tag > tags.LAST_WITH_LINKS
    if not opaque or at(page, stop - 2) == a.SLASH or closings[tag] >= end:
        return start + 1
    closing, after = find_closing(names, tag, page, stop, end)
    if closing == end:
        closings[tag] = end
        return start + 1
    return after


@helper
def _copy_target(page: Bytes, place: int, end: int, out: Bytes, size: int) -> tuple[int, int, bool]:
    """Append up to what ends a target, with single spaces and without a fragment.

    Returns the place in `page`, the size of `out`, and whether the copy needs no other cleaning.
    """
    start, plain, in_fragment = size, True, False
    while True:
        byte, following = at(page, place), at(page, place + 1)
        if byte == a.LESS and following == a.BANG and at(page, place + 2) == a.DASH:
            place = comment_end(page, place, end)
            continue
        if byte < a.SPACE or byte == a.PIPE or a.CLASSES[byte] & a.NOT_IN_TITLE:
            return place, size - (size > start and at(out, size - 1) == a.SPACE), plain
        place += 1
        in_fragment |= byte == a.HASH and at(page, place - 2) != a.AMPERSAND
        if in_fragment:
            continue
        byte = a.SPACE if byte == a.UNDERSCORE else byte
        if byte != a.SPACE or (size > start and at(out, size - 1) != a.SPACE):
            out[size] = byte
            size += 1
        # The first bytes of the other spaces, the direction marks and U+FFFD.
        pair = byte << 8 | following
        is_dash_or_quote = pair == 0xE280 and 0x90 <= at(page, place + 1) <= 0xA7
        plain &= byte not in (a.COLON, a.AMPERSAND, _PERCENT, _DELETE)
        plain &= is_dash_or_quote or pair not in (
            0xC2A0,
            0xE19A,
            0xE1A0,
            0xE280,
            0xE281,
            0xE380,
            0xEFBF,
        )


@helper
def _capitalise(capitals: I32s, out: Bytes, start: int) -> bool:
    """False if the first letter is beyond the table, and may have a capital."""
    lead = at(out, start)
    if lead >= 0xE0:
        return lead == 0xE0 or 0xE3 <= lead <= 0xE9 or 0xEB <= lead <= 0xED
    code = lead if lead < a.NON_ASCII else (lead & 0x1F) << 6 | at(out, start + 1) & 0x3F
    return capitals[code] > 0 and put_utf8(lanes_at(out, start), capitals[code]) > 0


@kernel
def find_targets(
    names: I64s, capitals: I32s, source: Bytes, starts: I64s, closings: I64s, out: Bytes, rows: I32s
) -> tuple[int, int]:
    """Write each target and a newline to `out`, and return their number and its size.

    A row is the target's page, and whether the target is a title as it stands. `capitals` has the
    first letter for each character of up to two bytes, or 0 where that has another size.
    """
    count = size = 0
    for page in range(len(starts) - 1):
        place, end = starts[page], starts[page + 1] - 1
        pending = 0  # where the target ends in `out` whose link is still open
        while place < end:
            found = _markup_among(lanes_at(source, place))
            place += trailing_zeros(found) if found else LANES
            byte = at(source, place)
            if not found or place >= end:
                continue
            if byte == a.LESS:
                place = _skip_unseen(names, source, place, end, closings)
            elif at(source, place + 1) != byte:
                place += 1
            elif byte == a.OPEN_BRACKET:
                place, pending, plain = _copy_target(source, place + 2, end, out, size)
                closes = at(source, place) == a.CLOSE_BRACKET == at(source, place + 1)
                if pending == size or not (closes or at(source, place) == a.PIPE):
                    pending = 0
                elif plain and pending - size <= MAX_TITLE_BYTES and at(out, size) != a.SLASH:
                    rows[count, 1] = _capitalise(capitals, out, size)
                else:
                    rows[count, 1] = False
            else:
                if pending:
                    out[pending], rows[count, 0] = a.NEWLINE, page
                    count, size, pending = count + 1, pending + 1, 0
                place += 2
    return count, size
