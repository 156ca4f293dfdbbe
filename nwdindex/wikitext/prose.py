"""The third pass: tags, entities, quote marks, URLs and magic words, and the final spacing."""

import numpy as np

from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import helper, inline
from nwdindex.kernels.memory import LANES, byte_matcher, copy, equal8, trailing_zeros
from nwdindex.kernels.utf8 import CONTROLS, put_utf8
from nwdindex.wikitext import alphabet as a
from nwdindex.wikitext import tags
from nwdindex.wikitext.names import ENTITY, SCHEME, SWITCH, look_up
from nwdindex.wikitext.spans import (
    FULL,
    SLACK,
    at,
    find_any,
    is_a,
    lanes_at,
    run_end,
    skip,
    skip_back,
)
from nwdindex.wikitext.tags import find_attribute, read_tag

GAP_CHARACTER = 0xFFFC
_DELETE, _NO_BREAK_SPACE = 0x7F, 0xA0
_LAST_CODE_POINT = 0x10FFFF

_markup_among, _controls_among = byte_matcher(CONTROLS + a.INLINE_SIGNS), byte_matcher(CONTROLS)


@helper
def _encode(code: int, out: Bytes, size: int) -> int:
    return size + put_utf8(lanes_at(out, size), code)


@helper
def _read_entity(names: I64s, text: Bytes, start: int, end: int) -> tuple[int, int]:
    """The character of the entity at `start` and where it ends. Otherwise just the ampersand."""
    numeric = at(text, start + 1) == a.HASH
    place = start + 1 + numeric
    stop = skip(text, place, end, a.ALPHANUMERIC)
    code = 0
    if not numeric:
        code = look_up(names, ENTITY, text, place, stop)[0]
    else:
        base = 16 if at(a.FOLD, at(text, place)) == a.LOWER_X else 10
        place += base == 16
        while place < stop and code <= _LAST_CODE_POINT:
            byte = at(a.FOLD, at(text, place))
            digit = byte - a.ZERO if byte < a.LOWER_A else byte - a.LOWER_A + 10
            code = code * base + digit if digit < base else _LAST_CODE_POINT + 1
            place += 1
    if at(text, stop) != a.SEMICOLON or not 0 < code <= _LAST_CODE_POINT or 0xD800 <= code < 0xE000:
        return a.AMPERSAND, start + 1
    return a.SPACE if code < a.SPACE or _DELETE <= code <= _NO_BREAK_SPACE else code, stop + 1


@helper
def _url_end(names: I64s, text: Bytes, start: int, end: int) -> int:
    """Where the URL at `start` ends, or `start` if there is none."""
    known, address = look_up(names, SCHEME, text, start, end)
    place = address
    while known and not is_a(at(text, place), a.NOT_IN_URL):
        byte, following = at(text, place), at(text, place + 1)
        # Italics, a no-break space, and the ideographic space, comma and full stop.
        if (
            byte == following == a.APOSTROPHE
            or (byte == 0xC2 and following == 0xA0)
            or (byte == 0xE3 and following == 0x80)
            or (byte == a.AMPERSAND and _read_entity(names, text, place, end)[0] == a.SPACE)
        ):
            break
        place += 1
    return place if place > address else start


@helper
def _find_in_line(text: Bytes, place: int, end: int, wanted: int) -> int:
    while place < end:
        byte = at(text, place)
        if byte == wanted or byte == a.NEWLINE or byte == a.PARAGRAPH:
            break
        place += 1
    return place


@inline
def _find_markup(text: Bytes, place: int, end: int) -> int:
    """The first byte of the class INLINE_MARKUP, or `end`."""
    while place + LANES <= end:
        found = _markup_among(lanes_at(text, place))
        if found:
            return place + trailing_zeros(found)
        place += LANES
    return find_any(text, place, end, a.INLINE_MARKUP)


@inline
def _copy_tidy(text: Bytes, start: int, end: int, out: Bytes, size: int) -> int:
    """Copy as far as no stand-in or second space needs care, and say how far that is."""
    done = after_space = 0
    while start + done < end and start + done + LANES <= len(text):
        here = lanes_at(text, start + done)
        spaces = equal8(here, a.SPACE)
        stops = _controls_among(here) | spaces & (spaces << 1 | after_space)
        copy(lanes_at(out, size + done), here, LANES)
        if stops:
            return min(done + trailing_zeros(stops), end - start)
        done, after_space = done + LANES, spaces >> LANES - 1
    return min(done, end - start)


@helper
def _separate(out: Bytes, size: int, separator: int, gap: bool) -> int:
    """Write what stands between two pieces of text. Between paragraphs a gap means nothing."""
    if gap and separator != a.PARAGRAPH:
        if separator:
            out[size] = a.SPACE
            size += 1
        size = _encode(GAP_CHARACTER, out, size)
    if separator:
        out[size] = a.NEWLINE if separator >= a.LINE else a.SPACE
        out[size + 1] = a.NEWLINE
        size += 1 + (separator == a.PARAGRAPH)
    return size


@helper
def write_prose(names: I64s, text: Bytes, end: int, out: Bytes, origin: int) -> int:
    """Write `text[:end]`, which ends with a break, to `out[origin:]`. Returns the end, or FULL."""
    size = origin
    place = separator = bracket = 0
    gap = False
    while place < end:
        if size + end - place + SLACK > len(out):
            return FULL
        start = place
        byte = at(text, place)
        place += 1
        # Each step gives a mark, or a character, or the plain text up to `place`.
        mark = character = 0
        if byte == a.SPACE or byte == a.NEWLINE:
            mark = a.BLANK
            place = skip(text, place, end, a.INDENT)
        elif byte <= a.PARAGRAPH:
            mark = max(byte, a.JOIN)
        elif not is_a(byte, a.INLINE_MARKUP):
            place = _find_markup(text, place, end)
            if at(text, place) == a.COLON:
                word = skip_back(text, start, place, a.ALPHANUMERIC)
                stop = _url_end(names, text, word, end) if word < place else word
                if word == start < stop:
                    mark = a.GAP
                    place = max(skip_back(text, word, stop, a.CLOSING_PUNCTUATION), place)
                elif stop > word:
                    place = word
        elif byte == a.APOSTROPHE:
            place = run_end(text, start)
            length = place - start
            if length == 1 or length == 4 or length > 5:
                character = byte
            else:
                mark = a.JOIN
        elif byte == a.AMPERSAND:
            character, place = _read_entity(names, text, start, end)
            if character == a.SPACE:
                mark = a.BLANK
        elif byte == a.LESS:
            _, content, mark, place = read_tag(names, text, start, end)
            opens = (
                content > 0 and at(text, start + 1) != a.SLASH and at(text, place - 2) != a.SLASH
            )
            if content == tags.SCRIPT and size > origin and is_a(at(out, size - 1), a.DIGIT):
                # "10<sup>3</sup>" is not 103.
                mark = a.WORD_END if is_a(at(text, place), a.DIGIT) else a.JOIN
            elif opens and (
                content == tags.RUBY or find_attribute(names, tags.HIDDEN, text, start, place)
            ):
                stop = _find_in_line(text, place, end, a.LESS)
                if at(text, stop) == a.LESS and at(text, stop + 1) == a.SLASH:
                    place = stop
        elif byte == a.OPEN_BRACKET:
            stop = _url_end(names, text, place, end)
            if stop > place:
                if bracket < stop:
                    bracket = _find_in_line(text, stop, end, a.CLOSE_BRACKET)
                place = skip(text, stop, end, a.INDENT)
                mark = a.GAP
                if at(text, bracket) == a.CLOSE_BRACKET:
                    text[bracket] = a.JOIN
                    mark = a.JOIN if place < bracket else a.GAP
        elif byte == a.UNDERSCORE == at(text, place):
            known, stop = look_up(names, SWITCH, text, start, end)
            if known:
                mark, place = a.JOIN, stop

        if mark == a.GAP:
            gap = True
        elif mark >= a.WORD_END:
            separator = a.PARAGRAPH if mark == separator == a.LINE else max(separator, mark)
        elif mark == 0:
            if separator == a.WORD_END and is_a(byte, a.CLOSING_PUNCTUATION):
                separator = a.WORD_END if is_a(at(text, start + 1), a.DIGIT) else 0
            if size > origin and (separator or gap):
                size = _separate(out, size, separator, gap)
            separator, gap = 0, False
            if character:
                size = _encode(character, out, size)
                continue
            tidy = _copy_tidy(text, start, place, out, size)
            start, size = start + tidy, size + tidy
            previous = at(text, start - 1) if tidy else 0
            while start < place:
                byte = at(a.SHOW, at(text, start))
                out[np.uint64(size)] = byte
                size += (byte != a.SPACE) | (previous != a.SPACE)
                previous = byte
                start += 1
            if previous == a.SPACE:
                size -= 1
                separator = a.BLANK
    return size
