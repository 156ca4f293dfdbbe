"""The values at a few paths of XML records, found by a kernel where the XML is of the plain kind.

The kernel takes elements, attributes in double quotes, the predefined and numeric entities and
processing instructions. With anything else, or any fault, the XML goes to lxml. It overlooks
only what changes no value: an unwanted attribute that is repeated, and an undeclared prefix.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nwdindex.corpus.readers.xml_parser import Element, parse_xml
from nwdindex.kernels.arrays import Bytes, I64s
from nwdindex.kernels.jit import helper, inline, kernel
from nwdindex.kernels.memory import LANES, address_of, copy, load8, load32, load64, store8, store32
from nwdindex.kernels.strings import PADDING, common_prefix
from nwdindex.kernels.utf8 import plain_copier, put_utf8, utf8_size

_UNUSUAL = 0
_SLACK = 2 * LANES
_MAX_DEPTH = 64
_LESS, _GREATER, _AMPERSAND, _QUOTE, _SLASH, _SPACE, _QUESTION, _EQUALS = b'<>&"/ ?='
_HASH, _SEMICOLON, _X, _ZERO, _LOWER_A, _CLOSE_BRACKET, _COLON = b"#;x0a]:"
_XMLNS, _XML = (int.from_bytes(name, "little") for name in (b"xmlns", b"xml"))
_ENTITIES = np.array(
    [
        (int.from_bytes(entity, "little"), len(entity), meant)
        for entity, meant in zip(b"&amp; &lt; &gt; &quot; &apos;".split(), b"&<>\"'", strict=True)
    ]
)
_IN_NAME = np.array([re.fullmatch(rb"[\w.:-]", bytes([byte])) is not None for byte in range(256)])
_copy_plain = plain_copier(b'<&"]')

# A row of the tree of paths: where its name and its attribute's are, its first child and next
# sibling (0 without), and the number of the path that ends there (-1 without). Row 0 is the root.
_NAME, _NAME_SIZE, _ATTRIBUTE, _ATTRIBUTE_SIZE, _CHILD, _SIBLING, _PATH = range(7)
_OFF_THE_PATHS = -1

_ROOT = b'<records xmlns:mml="http://www.w3.org/1998/Math/MathML">'
_AS_SPACES = bytes.maketrans(b"\t\r\n", b"   ")


class Values(NamedTuple):
    """The elements at one path, in order."""

    records: list[int]
    """The number of the outermost element that each is in."""
    attributes: list[bytes]
    texts: list[bytes]


def values_at(xml: bytes, paths: tuple[str, ...]) -> list[Values]:
    """What a run of elements has at each path, such as `a/b` or, for an attribute too, `a/b@c`.

    A text is on one line. Markup in it closes up, except between digits: 10<sup>3</sup> is not 103.
    A path that another one extends has no text.
    """
    return plain_values_at(xml, paths) or parsed_values_at(xml, paths)


def parsed_values_at(xml: bytes, paths: tuple[str, ...]) -> list[Values]:
    found = [Values([], [], []) for _ in paths]
    records = parse_xml(_ROOT, xml, b"</records>")
    for path, values in zip(paths, found, strict=True):
        steps, _, attribute = path.partition("@")
        name, _, below = steps.partition("/")
        has_text = not any(other.startswith(f"{steps}/") for other in paths)
        for number, record in enumerate(records):
            for element in record.iterfind(below or ".") if record.tag == name else ():
                value = element.get(attribute, "") if attribute else ""
                values.records.append(number)
                values.attributes.append(value.encode().translate(_AS_SPACES))
                values.texts.append(b"".join(_pieces_of(element)) if has_text else b"")
    return found


def _pieces_of(element: Element) -> Iterator[bytes]:
    last = b""
    for text in filter(None, element.itertext()):
        piece = text.encode().translate(_AS_SPACES)
        yield b" " + piece if last[-1:].isdigit() and piece[:1].isdigit() else piece
        last = piece


def plain_values_at(xml: bytes, paths: tuple[str, ...]) -> list[Values] | None:
    padded, out = (np.empty(len(xml) + _SLACK, np.uint8) for _ in range(2))
    padded[-_SLACK:] = 0
    places = np.empty((len(xml) // len("<a/>") + 1, 2), np.int64)
    opened = np.zeros((_MAX_DEPTH + 1, 3), np.int64)
    count, size = _cut(xml, *_tree_of(paths), padded, opened, out, places)
    if count < 0:
        return None
    strings = np.array(out[:size].tobytes().split(b"\0")[:-1], object).reshape(count, 2)
    rows = (np.flatnonzero(places[:count, 0] == path) for path in range(len(paths)))
    return [Values(places[own, 1].tolist(), *strings[own].T.tolist()) for own in rows]


@functools.cache
def _tree_of(paths: tuple[str, ...]) -> tuple[I64s, Bytes]:
    rows, names, row_of = [[0] * 6 + [-1]], bytearray(), dict[tuple[int, bytes], int]()
    for number, path in enumerate(paths):
        steps, _, attribute = path.encode().partition(b"@")
        row = 0
        for name in steps.split(b"/"):
            if (row, name) not in row_of:
                row_of[row, name] = len(rows)
                rows.append([len(names), len(name), 0, 0, 0, rows[row][_CHILD], -1])
                rows[row][_CHILD] = row_of[row, name]
                names += name
            row = row_of[row, name]
        rows[row][_ATTRIBUTE : _ATTRIBUTE_SIZE + 1] = len(names), len(attribute)
        rows[row][_PATH] = number
        names += attribute
    return np.array(rows, np.int64), np.frombuffer(names + PADDING, np.uint8)


@inline
def _is_digit(byte: int) -> bool:
    return _ZERO <= byte <= _ZERO + 9


@inline
def _is_space(byte: int) -> bool:
    return byte == _SPACE or byte == 9 or byte == 10 or byte == 13


@inline
def _skip_spaces(at: int) -> int:
    while _is_space(load8(at, 0)):
        at += 1
    return at


@inline
def _name_size(at: int) -> int:
    size = 0
    while _IN_NAME[np.uint64(load8(at, size))]:
        size += 1
    return size if load8(at, 0) > _COLON else 0


@inline
def _same(a: int, a_size: int, b: int, b_size: int) -> bool:
    return a_size == b_size and common_prefix(a, b, a_size) == a_size


@helper
def _read_entity(at: int) -> tuple[int, int]:
    """The character that the entity at `at` stands for, or 0, and the address after it."""
    for row in range(len(_ENTITIES)):
        if load64(at, 0) & (1 << 8 * _ENTITIES[row, 1]) - 1 == _ENTITIES[row, 0]:
            return _ENTITIES[row, 2], at + _ENTITIES[row, 1]
    if load8(at, 1) != _HASH:
        return 0, at
    base, code = 16 if load8(at, 2) == _X else 10, 0
    at += 3 if base == 16 else 2
    while load8(at, 0) != _SEMICOLON:
        byte = load8(at, 0)
        digit = byte - _ZERO if _is_digit(byte) else (byte | 32) - _LOWER_A + 10
        if not (_is_digit(byte) or 10 <= digit < base) or code > 0x10FFFF:
            return 0, at
        code, at = code * base + digit, at + 1
    barred = code < _SPACE or 0xD800 <= code < 0xE000 or code | 1 == 0xFFFF or code > 0x10FFFF
    return _SPACE if _is_space(code) else 0 if barred else code, at + 1


@inline
def _unescape(at: int, out: int, closer: int) -> tuple[int, int]:
    """Copy up to `closer` or a zero byte, and return its address and that after the copy."""
    while True:
        at, out = _copy_plain(at, out)
        word = load32(at, 0)
        byte = word & 0xFF
        if byte == closer or byte == 0:
            return at, out
        if _is_space(byte):
            store8(out, 0, _SPACE)
            at, out = at + 1 + (word & 0xFFFF == 0x0A0D), out + 1
        elif byte == _AMPERSAND:
            code, at = _read_entity(at)
            if code == 0:
                return _UNUSUAL, out
            out += put_utf8(out, code)
        elif byte == _QUOTE or (byte == _CLOSE_BRACKET and word & 0xFFFFFF != 0x3E5D5D):
            at, out = at + 1, out + 1
        else:
            size = utf8_size(store32(out, 0, word))
            if size == 0 or word & 0xFEFFFF == 0xBEBFEF:  # XML bars U+FFFE and U+FFFF
                return _UNUSUAL, out
            at, out = at + size, out + size


@helper
def _read_attributes(at: int, wanted: int, wanted_size: int, out: int) -> tuple[int, int]:
    """Return the address of what closes the tag, and that after the wanted attribute's value."""
    end = out
    while _is_space(load8(at, 0)):
        name = _skip_spaces(at)
        size = _name_size(name)
        if size == 0:
            return name, end
        sets_namespace = size == 5 and load64(name, 0) & 0xFFFFFFFFFF == _XMLNS
        if load8(name, size) != _EQUALS or load8(name, size + 1) != _QUOTE or sets_namespace:
            return _UNUSUAL, end
        at, after = _unescape(name + size + 2, end, _QUOTE)
        if at == _UNUSUAL or load8(at, 0) != _QUOTE:
            return _UNUSUAL, end
        if _same(name, size, wanted, wanted_size):
            if end > out:
                return _UNUSUAL, end
            end = after
        at += 1
    return at, end


@helper
def _skip_instruction(at: int) -> int:
    """The address after the `<?name …?>` whose name is at `at`."""
    end = at + _name_size(at)
    if end == at or load8(end, 0) != _SPACE or load32(at, 0) & 0xFFFFFF | 0x202020 == _XML:
        return _UNUSUAL
    while _SPACE <= load8(end, 0) < 0x80:
        if load8(end, 0) == _QUESTION and load8(end, 1) == _GREATER:
            return end + 2
        end += 1
    return _UNUSUAL


@kernel
def _cut(
    xml: bytes, tree: I64s, names: Bytes, padded: Bytes, opened: I64s, strings: Bytes, places: I64s
) -> tuple[int, int]:
    """For each element on a path, append its attribute and text, each ending in a zero byte.

    `places` gets its path and record. Returns their number, or -1, and the size of `strings`.
    `opened` is the stack of open elements: the name's address and size, and the row of `tree`.
    """
    at, out, spelt = address_of(padded), address_of(strings), address_of(names)
    last = at + copy(at, address_of(xml), len(xml))
    count = depth = text_depth = text = 0  # `text` is where the text starts that is being read
    record, after_tag = -1, False
    while True:
        start = out
        at, out = _unescape(at, out, _LESS)
        if at == _UNUSUAL or load8(at, 0) == 0:
            return count if at == last and depth == 0 else -1, start - address_of(strings)
        if not text_depth:
            out = start
        elif out > start:
            if (
                after_tag
                and start > text
                and _is_digit(load8(start, -1)) & _is_digit(load8(start, 0))
            ):
                out += 1
                copy(start + 1, start, out - start - 1)
                store8(start, 0, _SPACE)
            after_tag = False

        name = at + 1
        if load8(name, 0) == _QUESTION:
            at = _skip_instruction(name + 1)
            if at == _UNUSUAL:
                return -1, 0
            continue
        after_tag = True
        if load8(name, 0) == _SLASH:
            size = min(opened[depth, 1], last - name - 1)
            if depth == 0 or not _same(name + 1, size, opened[depth, 0], opened[depth, 1]):
                return -1, 0
            at, closes = _skip_spaces(name + 1 + size), True
        else:
            size, parent = _name_size(name), opened[depth, 2]
            if size == 0 or depth == _MAX_DEPTH:
                return -1, 0
            row = 0 if parent == _OFF_THE_PATHS else tree[parent, _CHILD]
            while row and not _same(name, size, spelt + tree[row, _NAME], tree[row, _NAME_SIZE]):
                row = tree[row, _SIBLING]
            record += depth == 0
            depth += 1
            opened[depth, 0], opened[depth, 1] = name, size
            opened[depth, 2] = row if row else _OFF_THE_PATHS
            attribute = spelt + tree[row, _ATTRIBUTE]
            at, out = _read_attributes(name + size, attribute, tree[row, _ATTRIBUTE_SIZE], out)
            if at == _UNUSUAL:
                return -1, 0
            if tree[row, _PATH] >= 0:
                places[count, 0], places[count, 1] = tree[row, _PATH], record
                count += 1
                store32(out, 0, 0)
                out += 2 if tree[row, _CHILD] else 1
                text, text_depth = out, 0 if tree[row, _CHILD] else depth
            closes = load8(at, 0) == _SLASH
            at += closes
        if load8(at, 0) != _GREATER:
            return -1, 0
        at += 1
        if closes:
            if depth == text_depth:
                store8(out, 0, 0)
                out, text_depth = out + 1, 0
            depth -= 1
