"""The matches of a pattern in one segment."""

from collections.abc import Iterator, Mapping
from functools import cached_property

import numpy as np

from nwdindex.errors import LimitError
from nwdindex.kernels import range_sets
from nwdindex.kernels.arrays import Bytes, I32s, I64s, even_cuts, offsets_of
from nwdindex.kernels.automata import rows_of
from nwdindex.patterns import runs, strings
from nwdindex.patterns.schema import Schema
from nwdindex.patterns.values import Classes, LayerValues, Spellings, Values
from nwdindex.query import regular
from nwdindex.query.cql import WORD, Parsed, Test, parse_pattern
from nwdindex.query.regular import Automaton, Leaf
from nwdindex.segment import layout, lists
from nwdindex.segment.layer_stream import among_words
from nwdindex.segment.layers import Tokens
from nwdindex.segment.reader import Segment
from nwdindex.store import breaks

_SCAN_SHARE = 1 / 4
"""If more of the tokens than this are anchors, trying every token is quicker than listing them."""
_POSITIONS_AT_ONCE = 1 << 22
_NOWHERE = np.empty(0, np.int32)
_NO_SPANS = np.empty((0, 2), np.int32)


class _Compiled:
    """A pattern, resolved against the values of one segment."""

    def __init__(self, pattern: Parsed, values: Mapping[str, Values], tokens: int) -> None:
        self.pattern = pattern
        self._classes = {
            name: Classes(own, (test for test in pattern.tests if test.layer == name))
            for name, own in values.items()
        }
        self._rarest: dict[Leaf, tuple[float, str, I64s]] = {}
        cost, self._cut = regular.cheapest_cut(pattern.tree, self._cost)
        self.has_anchors = cost <= _SCAN_SHARE * tokens
        self._budget = strings.FREE_STEPS + strings.STEPS_AN_ITEM * tokens

    def _cost(self, leaf: Leaf) -> float:
        if leaf.item and leaf not in self._rarest:
            options = ((name, self._classes[name].codes(own)) for name, own in leaf.item)
            self._rarest[leaf] = min(
                (self._classes[name].values.cost(codes), name, codes) for name, codes in options
            )
        return self._rarest[leaf][0] if leaf.item else np.inf

    def anchors(self) -> I32s:
        """Ascending positions, of which every match has one."""
        rarest = map(self._rarest.__getitem__, self._cut)
        parts = [self._classes[name].values.positions(codes) for _, name, codes in rarest]
        anchors = np.concatenate(parts) if parts[1:] else parts[0]
        if (anchors[1:] < anchors[:-1]).any():
            anchors.sort()
        return anchors

    @cached_property
    def _automaton(self) -> Automaton:
        return Automaton(self.pattern.tree)

    @cached_property
    def _tables(self) -> tuple[I64s, dict[str, I64s], int]:
        """The machine's sets and links; for each layer, the states of each class; and the lead."""
        automaton, sets = self._automaton, [0] * (runs.ANCHORED + 1)
        width, tokens = automaton.width, {}
        for leaf, states in automaton.states.items():
            if leaf.is_gate:
                sets[runs.AT_PARAGRAPH] |= states
                sets[runs.AT_SENTENCE] |= states * (leaf.item.unit == "sentence")
                sets[runs.AT_END if leaf.item.closes else runs.AT_START] |= states
            else:
                sets[runs.CONSUMING] |= states
                sets[runs.ANCHORED] |= states * (leaf in self._cut)
                tokens[states] = dict(leaf.item)
        by_class = {}
        for name, classes in self._classes.items():
            own = {states: tests[name] for states, tests in tokens.items() if name in tests}
            free, *rows = rows_of([sets[runs.CONSUMING] - sum(own), *own], width)
            by_class[name] = table = np.tile(free, (classes.count, 1))
            for row, condition in zip(rows, own.values(), strict=True):
                table[classes.fitting(condition)] |= row
        leads = not automaton.forward[0] & ~sets[runs.ANCHORED]
        table = rows_of([*sets, *automaton.forward, *automaton.backward], width)
        return table, by_class, runs.AT_ANCHORS if leads else runs.BEFORE_ANCHORS

    def run(
        self,
        file: int,
        tokens: int,
        flags: int,
        codes: Mapping[str, tuple[int, int]],
        anchors: I32s | None,
    ) -> I32s:
        """`flags` is the address of the breaks. `codes` has that of each layer, and their size."""
        (table, by_class, lead), automaton = self._tables, self._automaton
        layers = np.array(
            [
                (*codes[name], classes.of.ctypes.data, by_class[name].ctypes.data)
                for name, classes in self._classes.items()
            ],
            np.int64,
        )
        forward = table.ctypes.data + table.strides[0] * (runs.ANCHORED + 1)
        machine = runs.Machine(
            forward,
            forward + table.strides[0] * len(automaton.forward),
            table.ctypes.data,
            automaton.width,
            any(leaf.is_gate for leaf in automaton.states),
            breaks.STARTING[self.pattern.within] | breaks.DOCUMENT,
            self.pattern.longest,
            regular.lengths(self.pattern.tree)[1] == np.inf,
        )
        found, self._budget = runs.run(
            runs.Text(file, tokens, flags, layers.ctypes.data, len(layers)),
            machine,
            _NOWHERE if anchors is None else anchors,
            runs.EVERYWHERE if anchors is None else lead,
            self._budget,
        )
        if self._budget < 0:
            raise LimitError(
                "this pattern has too many ways to match at once: require a rarer token, "
                "repeat less, or end it with `within s`"
            )
        return found


class Matcher:
    """Spans ascend by their starts and by their ends."""

    def __init__(self, segment: Segment) -> None:
        self._segment = segment
        self.tokens = Tokens.of(segment)
        self._layers: dict[str, LayerValues] = {}

    def values(self, layer: str) -> LayerValues:
        assert self.tokens
        if layer not in self._layers:
            self._layers[layer] = LayerValues(self.tokens.layer(layer))
        return self._layers[layer]

    def in_tokens(self, pattern: Parsed) -> I32s:
        """The matches in the tagged documents, as spans of their tokens."""
        if not (tokens := self.tokens):
            return _NO_SPANS
        values = {test.layer: self.values(test.layer) for test in pattern.tests}
        if (test := _lone_test(pattern)) and (
            found := _listed(values[test.layer], test)
        ) is not None:
            return found
        compiled = _Compiled(pattern, values, tokens.positions)
        anchors = compiled.anchors() if compiled.has_anchors else None
        if anchors is not None and not len(anchors):
            return _NO_SPANS
        codes = {n: (v.layer.address("stream"), v.layer.code_size) for n, v in values.items()}
        file, flags = self._segment.handle, tokens.address("breaks")
        return compiled.run(file, tokens.positions, flags, codes, anchors)

    @cached_property
    def spellings(self) -> Spellings:
        return Spellings(self._segment)

    def in_words(self, pattern: Parsed) -> I32s:
        """The matches in the other documents, where the index's own words are the tokens."""
        segment, tokens = self._segment, self.tokens
        if tokens and not tokens.untagged:
            return _NO_SPANS
        spellings, starts = self.spellings, segment.document_starts()
        compiled = _Compiled(pattern, {WORD: spellings} if pattern.tests else {}, segment.positions)
        units = {
            pattern.within,
            *(g.item.unit for g in regular.leaves_of(pattern.tree) if g.is_gate),
        }
        marks = {
            breaks.STARTING[unit]: lists.marked_positions(segment, unit)
            for unit in {*units, *("sentence" for _ in units & {"paragraph"})} - {"document"}
        }
        if compiled.has_anchors:
            walls = marks.get(breaks.STARTING[pattern.within], starts[:-1])
            ranges = _around(compiled.anchors(), regular.lengths(pattern.tree)[1], walls, starts)
        else:
            ranges = np.column_stack([starts[:-1], starts[1:]])
        if tokens:
            homes = np.searchsorted(starts, ranges[:, 0], "right") - 1
            ranges = ranges[tokens.untagged_documents()[homes]]
        marks[breaks.VACANT] = lists.marked_positions(segment, layout.GAPS)

        def matches() -> Iterator[I32s]:
            for cut in even_cuts(ranges[:, 1] - ranges[:, 0], _POSITIONS_AT_ONCE):
                own = ranges[cut]
                firsts = offsets_of(own[:, 1] - own[:, 0])
                codes = spellings.codes(own.ravel())
                flags = _breaks_in(own, firsts, marks)
                found = compiled.run(
                    0, len(codes), flags.ctypes.data, {WORD: (codes.ctypes.data, 4)}, None
                )
                homes = np.searchsorted(firsts, found[:, 0], "right") - 1
                yield found + (own[homes, 0] - firsts[homes]).astype(np.int32)[:, None]

        return np.concatenate([_NO_SPANS, *matches()])


def matches_among_words(segment: Segment, texts: list[str], rules: int) -> list[I32s]:
    """The spans of each of some patterns, in any order."""
    matcher, schema, found = Matcher(segment), Schema([segment], rules), []
    for text in texts:
        schema.check_pattern(text)
        pattern = parse_pattern(text)
        spans = matcher.in_tokens(pattern)
        placed = among_words(matcher.tokens, spans) if matcher.tokens else spans
        found.append(np.concatenate([placed, matcher.in_words(pattern)]))
    return found


def _lone_test(pattern: Parsed) -> Test | None:
    """The test of a pattern that asks for nothing else."""
    if isinstance(pattern.tree, Leaf) and len(pattern.tree.item) == 1:
        condition = pattern.tree.item[0][1]
        return condition if isinstance(condition, Test) else None
    return None


def _listed(values: LayerValues, test: Test) -> I32s | None:
    """The tokens that fit, from the lists of their values alone."""
    codes = values.fitting(test)
    if values.cost(codes) == np.inf:
        return None
    positions = values.positions(codes)
    if len(codes) > 1:
        positions.sort()
    found = np.empty((len(positions), 2), np.int32)
    found[:, 0], found[:, 1] = positions, positions + 1
    return found


def _around(anchors: I32s, longest: float, walls: I32s, documents: I32s) -> I32s:
    """Disjoint ranges within documents that hold every match, and a token more on either side."""
    reach, at = int(min(longest, layout.MAX_POSITIONS)), anchors.astype(np.int64)
    homes = np.searchsorted(documents, anchors, "right") - 1
    units = np.searchsorted(walls, anchors, "right") - 1
    ends = np.where(units + 1 < len(walls), walls.take(units + 1, mode="clip"), documents[-1])
    lows = np.maximum(np.maximum(at - reach, walls[units] - 1), documents[homes])
    highs = np.minimum(np.minimum(at + reach, ends) + 1, documents[homes + 1])
    opens = np.ones(len(at), np.bool_)
    opens[1:] = (lows[1:] > highs[:-1]) | (homes[1:] != homes[:-1])
    return np.column_stack([lows[opens], highs[np.roll(opens, -1)]]).astype(np.int32)


def _breaks_in(ranges: I32s, firsts: I64s, marks: Mapping[int, I32s]) -> Bytes:
    """The flags of some ranges' positions, end to end. Each range passes for a document."""
    flags = np.zeros(firsts[-1], np.uint8)
    flags[firsts[:-1]] = breaks.ALL_UNITS
    for flag, marked in marks.items():
        bounds = np.searchsorted(marked, ranges)
        shifts = (firsts[:-1] - ranges[:, 0]).repeat(bounds[:, 1] - bounds[:, 0])
        flags[marked[range_sets.members(bounds.ravel())] + shifts] |= flag
    return flags
