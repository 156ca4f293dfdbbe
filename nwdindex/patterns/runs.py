"""A pattern's automaton, run along the tokens.

It first runs backward from the tokens that every match needs one of, to where matches may start,
and then forward from each such start. Both passes join runs that have met, so that `[]*` costs
the tokens that it covers, and not their square.
"""

from typing import NamedTuple

from nwdindex.kernels import spans
from nwdindex.kernels.arrays import I32s
from nwdindex.kernels.automata import assign, follow, narrow, widen
from nwdindex.kernels.jit import inline, kernel
from nwdindex.kernels.memory import (
    address_of,
    clear,
    free,
    load8,
    load16,
    load32,
    load64,
    prefetch,
    store64,
)
from nwdindex.store.breaks import DOCUMENT, PARAGRAPH, SENTENCE, VACANT
from nwdindex.store.trust import trust

# The rows of a machine's `sets`. The first are the gates that are open at each kind of boundary.
AT_SENTENCE, AT_PARAGRAPH, AT_START, AT_END, CONSUMING, ANCHORED = range(6)
# The columns of its table of layers: the codes, their size, the class of each, and its states.
_CODES, _CODE_SIZE, _CLASSES, _STATES = range(4)
_LAYER_SIZE = 32
_MEMORY_WORDS = 1 << 17
_SLOTS_A_START = 64
_AHEAD = 12

EVERYWHERE, AT_ANCHORS, BEFORE_ANCHORS = range(3)
"""Where matches may start."""


class Text(NamedTuple):
    file: int
    """The handle by which its pages are checked, or 0 if it is in memory."""
    tokens: int
    breaks: int
    layers: int
    layer_count: int


class Machine(NamedTuple):
    forward: int
    backward: int
    sets: int
    width: int
    has_gates: bool
    walls: int
    """The breaks that no match crosses."""
    longest: bool
    has_loops: bool


@inline
def _checked(text: Text, address: int) -> int:
    return trust(text.file, address, 1) if text.file else address


@inline
def _break_at(text: Text, at: int) -> int:
    return load8(_checked(text, text.breaks + at), 0) if at < text.tokens else DOCUMENT


@inline
def _fetch_ahead(text: Text, at: int) -> None:
    """Rare tokens lie far apart, so waiting for each one's memory would take most of the time."""
    prefetch(text.breaks + at)
    for layer in range(text.layers, text.layers + _LAYER_SIZE * text.layer_count, _LAYER_SIZE):
        prefetch(load64(layer, _CODES) + load64(layer, _CODE_SIZE) * at)


@inline
def _consume(text: Text, sets: int, links: int, at: int, states: int, width: int) -> int:
    """Go past a token. Returns how many states it fitted."""
    narrow(states, sets + 8 * width * CONSUMING, width)
    for layer in range(text.layers, text.layers + _LAYER_SIZE * text.layer_count, _LAYER_SIZE):
        size, code = load64(layer, _CODE_SIZE), 0
        if size:
            place = _checked(text, load64(layer, _CODES) + size * at)
            code = (
                load8(place, 0)
                if size == 1
                else load16(place, 0)
                if size == 2
                else load32(place, 0)
            )
        row = load32(load64(layer, _CLASSES), code)
        narrow(states, load64(layer, _STATES) + 8 * width * row, width)
    return follow(links, states, states + 8 * width, width)


@inline
def _pass_gates(sets: int, links: int, flags: int, at_edge: int, states: int, width: int) -> int:
    """Add the states beyond the gates that are open at a break. Returns the steps taken."""
    if not flags & (SENTENCE | DOCUMENT):
        return 0
    kind = at_edge if flags & DOCUMENT else AT_PARAGRAPH if flags & PARAGRAPH else AT_SENTENCE
    beyond, steps, grows = states + 8 * width, 0, 1
    while grows:
        assign(beyond, states, width)
        narrow(beyond, sets + 8 * width * kind, width)
        steps += follow(links, beyond, beyond + 8 * width, width) + 1
        grows = 0
        for i in range(width):
            grows |= load64(beyond, i) & ~load64(states, i)
        widen(states, beyond, width)
    return steps


@inline
def _added(found: int, start: int, end: int) -> int:
    if spans.size(found) == load64(found, 1):
        found = spans.reserved(found, 1)
    spans.put(found, spans.size(found), start, end)
    spans.resize(found, spans.size(found) + 1)
    return found


@inline
def _sweep_back(
    text: Text, machine: Machine, anchors: I32s, budget: int, states: int, width: int
) -> tuple[int, int]:
    """A list of where a match may start, descending; and what is left of the budget."""
    found, left, sets = spans.reserved(0, len(anchors)), len(anchors), machine.sets
    while left and budget >= 0:
        at = anchors[left - 1]
        _fetch_ahead(text, anchors[max(left - _AHEAD, 0)])
        assign(states, 0, width)
        while budget >= 0:
            while left and anchors[left - 1] == at:
                widen(states, sets + 8 * width * ANCHORED, width)
                left -= 1
            flags = _break_at(text, at)
            fitted = steps = _consume(text, sets, machine.backward, at, states, width)
            if machine.has_gates:
                steps += _pass_gates(sets, machine.backward, flags, AT_START, states, width)
            budget -= (steps + 2) * width
            if load64(states, 0) & 1:
                found = _added(found, at, at)
            if not fitted or flags & machine.walls:
                break
            at -= 1
    return found, budget


@inline
def _was_here(memory: int, at: int, states: int, width: int) -> bool:
    """Whether the last run to pass a token had these states there. They are noted in its place."""
    differs = load64(memory, 0) ^ at
    store64(memory, 0, at)
    for i in range(width):
        differs |= load64(memory, i + 1) ^ load64(states, i)
        store64(memory, i + 1, load64(states, i))
    return not differs


@inline
def _run_forward(
    text: Text,
    machine: Machine,
    starts: tuple[int, int, int],
    budget: int,
    room: tuple[int, int],
    width: int,
) -> tuple[int, int]:
    """`starts` has the address of the first, the bytes to the next, and their number.

    Without an address they are all the tokens.
    """
    first, step, count = starts
    states, slots = room
    memory, sets, links = states + 24 * width, machine.sets, machine.forward
    found, reach, start = spans.reserved(0, 64), 0, -1
    for i in range(count):
        at, end = load32(first + step * i, 0) if first else i, 0
        if first:
            _fetch_ahead(text, load32(first + step * min(i + _AHEAD, count - 1), 0))
        if at == start:
            continue
        start, flags = at, _break_at(text, at)
        assign(states, links, width)
        if machine.has_gates:
            budget -= width * _pass_gates(sets, links, flags, AT_START, states, width)
        while not flags & VACANT:
            fitted = steps = _consume(text, sets, links, at, states, width)
            if not fitted:
                break
            at += 1
            flags = _break_at(text, at)
            if machine.has_gates:
                steps += _pass_gates(sets, links, flags, AT_END, states, width)
            budget -= (steps + 2) * width
            if load64(states, 0) & 1:
                end = at
                if not machine.longest:
                    break
            if flags & machine.walls or budget < 0:
                break
            # From here on it would find what an earlier run found, and so lie inside that.
            if at - start < slots and _was_here(
                memory + 8 * (width + 1) * (at & slots - 1), at, states, width
            ):
                break
        if end > reach:
            found, reach = _added(found, start, end), end
        if budget < 0:
            break
    return found, budget


@inline
def _matches(
    text: Text, machine: Machine, anchors: I32s, lead: int, budget: int, width: int
) -> tuple[int, int]:
    starts, listed = (address_of(anchors), 4, len(anchors)), 0
    states = spans.reserved(0, 3 * width)
    if lead == EVERYWHERE:
        starts = (0, 0, text.tokens)
    elif lead == BEFORE_ANCHORS:
        listed, budget = _sweep_back(text, machine, anchors, budget, spans.items(states), width)
        starts = (spans.items(listed) + 8 * spans.size(listed) - 8, -8, spans.size(listed))
    slots = 1  # of the memory of earlier runs, which follows the states
    while machine.has_loops and slots < min(_MEMORY_WORDS // width, _SLOTS_A_START * starts[2]):
        slots *= 2
    size = 3 * width + slots * (width + 1)
    states = spans.reserved(states, size)
    clear(spans.items(states), 8 * size)
    found, budget = _run_forward(text, machine, starts, budget, (spans.items(states), slots), width)
    free(listed)
    free(states)
    return found, budget


@kernel
def _run(
    text: tuple[int, int, int, int, int],
    machine: tuple[int, int, int, int, bool, int, bool, bool],
    anchors: I32s,
    lead: int,
    budget: int,
) -> tuple[int, int]:
    tokens, own = Text(*text), Machine(*machine)
    if own.width == 1:
        return _matches(tokens, own, anchors, lead, budget, 1)
    return _matches(tokens, own, anchors, lead, budget, own.width)


def run(text: Text, machine: Machine, anchors: I32s, lead: int, budget: int) -> tuple[I32s, int]:
    """A row for each match, and what is left of the budget. If that is negative, it gave up."""
    # numba is slow to take in a named tuple.
    found, budget = _run(tuple(text), tuple(machine), anchors, lead, budget)  # type: ignore[arg-type]
    return spans.to_array(found).reshape(-1, 2), budget
