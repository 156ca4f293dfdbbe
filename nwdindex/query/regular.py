"""Regular expressions over any kind of item, and their automata.

A pattern is one over tokens, and each string in it is one over characters. The automaton is
Glushkov's: a state for each leaf, and a set of states is an int with a bit for each. It never
backtracks, so no expression takes exponential time.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from nwdindex.errors import QueryError

MAX_LEAVES = 4000
"""Of one expression, once its repetitions are written out."""
ACCEPT = 1
"""The bit of the state that follows a whole match."""


class Leaf(NamedTuple):
    item: Any
    is_gate: bool = False
    """Whether it stands between two items, as `<s>` does, and consumes none."""


class Series(NamedTuple):
    parts: tuple["Tree", ...]


class Choice(NamedTuple):
    parts: tuple["Tree", ...]


class Repeat(NamedTuple):
    part: "Tree"
    least: int
    most: int | None


Tree = Leaf | Series | Choice | Repeat


def series(parts: list[Tree]) -> Tree:
    return parts[0] if len(parts) == 1 else Series(tuple(parts))


def choice(parts: list[Tree]) -> Tree:
    return parts[0] if len(parts) == 1 else Choice(tuple(parts))


def repeated(part: Tree, least: int, most: int | None) -> Tree:
    if most is not None and most < least:
        raise QueryError(f"a repetition cannot go from {least} down to {most}")
    return checked(Repeat(part, least, most))


def checked(tree: Tree) -> Tree:
    if _size(tree) > MAX_LEAVES:
        raise QueryError(f"with its repetitions written out, this has over {MAX_LEAVES:,} parts")
    return tree


def _size(tree: Tree) -> int:
    if isinstance(tree, Leaf):
        return 1
    if isinstance(tree, Repeat):
        return _size(tree.part) * max(tree.least, tree.most or 1)
    return sum(map(_size, tree.parts)) or 1


def leaves_of(tree: Tree) -> Iterator[Leaf]:
    if isinstance(tree, Leaf):
        yield tree
    else:
        for part in (tree.part,) if isinstance(tree, Repeat) else tree.parts:
            yield from leaves_of(part)


def lengths(tree: Tree) -> tuple[int, float]:
    """The fewest and the most items of a match."""
    if isinstance(tree, Leaf):
        return (0, 0) if tree.is_gate else (1, 1)
    if isinstance(tree, Repeat):
        least, most = lengths(tree.part)
        return least * tree.least, most and most * (
            float("inf") if tree.most is None else tree.most
        )
    own = list(map(lengths, tree.parts))
    fewest, most_of = (sum, sum) if isinstance(tree, Series) else (min, max)
    return fewest(low for low, _ in own), most_of(high for _, high in own)


class _Piece(NamedTuple):
    """A part of an expression, by the states of its leaves."""

    first: int
    last: int
    may_be_empty: bool


_NOTHING = _Piece(0, 0, True)


class Automaton:
    """`forward[s]` has the states that may follow state s, and `forward[0]` those that start.

    `backward` is the same for reading from the end.
    """

    def __init__(self, tree: Tree) -> None:
        self.states: dict[Leaf, int] = {}
        """Those of each distinct leaf."""
        self.forward, self.backward = [0], [0]
        first, last, may_be_empty = self._add(tree)
        self.forward[0], self.backward[0] = first | may_be_empty, last | may_be_empty
        for links, ends in ((self.forward, last), (self.backward, first)):
            for state in _members(ends):
                links[state] |= ACCEPT
        self.width = (len(self.forward) + 63) >> 6
        """The int64 that a set of states takes."""

    def _link(self, last: int, first: int) -> None:
        for state in _members(last):
            self.forward[state] |= first
        for state in _members(first):
            self.backward[state] |= last

    def _then(self, left: _Piece, right: _Piece) -> _Piece:
        if left.last and right.first:
            self._link(left.last, right.first)
        return _Piece(
            left.first | right.first * left.may_be_empty,
            right.last | left.last * right.may_be_empty,
            left.may_be_empty and right.may_be_empty,
        )

    def _add(self, tree: Tree) -> _Piece:
        if isinstance(tree, Leaf):
            state = 1 << len(self.forward)
            self.forward.append(0)
            self.backward.append(0)
            self.states[tree] = self.states.get(tree, 0) | state
            return _Piece(state, state, False)
        if isinstance(tree, Choice):
            firsts, lasts, empties = zip(*map(self._add, tree.parts), strict=True)
            return _Piece(sum(firsts), sum(lasts), any(empties))
        if isinstance(tree, Series):
            return self._in_turn([self._add(part) for part in tree.parts])
        count = max(tree.least, 1) if tree.most is None else tree.most
        copies = [self._add(tree.part) for _ in range(count)]
        if tree.most is None:
            self._link(copies[-1].last, copies[-1].first)
        # Nested, as x(x(x)?)?, so that few states are in play at once.
        optional = _NOTHING
        while len(copies) > tree.least:
            optional = self._then(copies.pop(), optional)._replace(may_be_empty=True)
        return self._in_turn([*copies, optional])

    def _in_turn(self, pieces: list[_Piece]) -> _Piece:
        """By halves, since a long run of optional pieces would link every pair of them singly."""
        if len(pieces) < 2:
            return pieces[0] if pieces else _NOTHING
        half = len(pieces) // 2
        return self._then(self._in_turn(pieces[:half]), self._in_turn(pieces[half:]))


def _members(states: int) -> Iterator[int]:
    while states:
        lowest = states & -states
        yield lowest.bit_length() - 1
        states ^= lowest


def cheapest_cut(tree: Tree, cost: Callable[[Leaf], float]) -> tuple[float, set[Leaf]]:
    """Leaves of which every match has one, at the least sum of costs. It may be infinite."""
    none = float("inf"), set[Leaf]()
    if isinstance(tree, Leaf):
        return none if tree.is_gate else (cost(tree), {tree})
    if isinstance(tree, Repeat):
        return cheapest_cut(tree.part, cost) if tree.least else none
    cuts = [cheapest_cut(part, cost) for part in tree.parts]
    if isinstance(tree, Series):
        return min(cuts, key=lambda cut: cut[0], default=none)
    return sum(cut[0] for cut in cuts), {leaf for _, leaves in cuts for leaf in leaves}
