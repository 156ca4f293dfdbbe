"""Running automata whose sets of states are rows of `width` int64, with a bit for each state.

`links` has a row for each state, with those that may follow it; the first row has those that
start. Bit 0 accepts. An item has a row of the states that it fits, found by its class.
Each loop is compiled twice, so that the usual width of 1 is a constant.
"""

import numpy as np

from nwdindex.kernels.arrays import Bytes, Flags, I64s
from nwdindex.kernels.jit import inline, kernel
from nwdindex.kernels.memory import (
    address_of,
    keep_alive,
    load8,
    load32,
    load64,
    store8,
    store64,
    trailing_zeros,
)
from nwdindex.kernels.strings import place_of

_SPACE = 32


def rows_of(sets: list[int], width: int) -> I64s:
    """Sets of states, each a Python int, as rows."""
    packed = b"".join([states.to_bytes(8 * width, "little") for states in sets])
    return np.frombuffer(packed, np.int64).reshape(-1, width)


@inline
def assign(states: int, row: int, width: int) -> None:
    for i in range(width):
        store64(states, i, load64(row, i) if row else 0)


@inline
def narrow(states: int, row: int, width: int) -> None:
    for i in range(width):
        store64(states, i, load64(states, i) & load64(row, i))


@inline
def widen(states: int, row: int, width: int) -> None:
    for i in range(width):
        store64(states, i, load64(states, i) | load64(row, i))


@inline
def follow(links: int, states: int, spare: int, width: int) -> int:
    """Replace states by those that follow them, and return how many they were."""
    count = 0
    assign(spare, 0, width)
    for i in range(width):
        bits = load64(states, i)
        while bits:
            widen(spare, links + 8 * width * (64 * i + trailing_zeros(bits)), width)
            bits, count = bits & bits - 1, count + 1
    assign(states, spare, width)
    return count


@inline
def _code_point(at: int) -> tuple[int, int]:
    """The character of UTF-8 at an address, and its size."""
    code, size = load8(at, 0), 1
    if code >= 0x80:
        size = 2 + (code >= 0xE0) + (code >= 0xF0)
        code &= 0x7F >> size
        for i in range(1, size):
            code = code << 6 | load8(at, i) & 0x3F
    return code, size


@kernel
def mark_characters(text: int, size: int, seen: Flags) -> None:
    at = text
    while at < text + size:
        code, step = _code_point(at)
        store8(address_of(seen), code, 1)
        at += step


@inline
def _string(text: int, starts: int, i: int) -> tuple[int, int]:
    start, end = text + load32(starts, i), text + load32(starts, i + 1)
    return start, end - (end > start and load8(end, -1) == _SPACE)


@kernel
def listed_strings(
    strings: tuple[int, int, int], data: Bytes, starts: I64s, sizes: I64s, out: Flags
) -> None:
    """As `fitting_strings`, for those that are among some sorted `Strings`."""
    initials = np.zeros(256, np.bool_)
    for start in starts:
        initials[data[start]] = True
    for i in range(len(out)):
        start, end = _string(strings[0], strings[1], i)
        out[i] = (
            end > start
            and initials[load8(start, 0)]
            and place_of(data, starts, sizes, start, end - start) >= 0
        )


@inline
def _fitting(
    strings: tuple[int, int, int],
    tables: tuple[int, int, int],
    backward: bool,
    budget: int,
    states: int,
    out: int,
    width: int,
) -> int:
    text, starts, count = strings
    links, class_of, classes = tables
    for i in range(count):
        start, end = _string(text, starts, i)
        assign(states, links, width)
        alive = 1
        while start < end and alive:
            if backward:
                end -= 1
                while load8(end, 0) & 0xC0 == 0x80:
                    end -= 1
            code, size = _code_point(end if backward else start)
            start += 0 if backward else size
            row = classes + 8 * width * load32(class_of, code)
            if not load64(row, 0) & 1:
                narrow(states, row, width)
                alive = follow(links, states, states + 8 * width, width)
                budget -= (alive + 2) * width
        store8(out, i, load64(states, 0) & 1)
        if budget < 0:
            break
    return budget


@kernel
def fitting_strings(
    strings: tuple[int, int, int],
    tables: tuple[int, int, int],
    width: int,
    backward: bool,
    budget: int,
    out: Flags,
) -> int:
    """Flag the strings that an automaton accepts whole, and return what is left of the budget.

    `strings` has the addresses of their text and of their u32 starts, and their number. A space
    at the end of one is no part of it. `tables` has the links, the u32 class of each character, and
    a row for each class. A character whose row has bit 0 is passed over.
    """
    room = np.empty(2 * width, np.int64)
    if width == 1:
        budget = _fitting(strings, tables, backward, budget, address_of(room), address_of(out), 1)
    else:
        budget = _fitting(
            strings, tables, backward, budget, address_of(room), address_of(out), width
        )
    keep_alive(room)
    return budget
