"""A program's next question as a tree of nodes, with its terms looked up and its costs known.

A node is a row of int64 that starts as a dictionary entry does. Its descendants follow it. A prefix
becomes a leaf for each of its terms, and a term that the segment lacks becomes none. Once a tree is
large, a prefix in a choice stays one node, which is `expanded` only if its positions are needed.
"""

from nwdindex.kernels import spans, varint
from nwdindex.kernels.jit import helper, inline
from nwdindex.kernels.memory import clear, copy, free, load8, load32, load64, store8, store64
from nwdindex.kernels.strings import common_prefix
from nwdindex.search import grid as grids
from nwdindex.segment import dictionary, layout

CONJUNCTION, ANY, NONE, PHRASE, NEAR, CHOICE, WORD, PREFIX, TAG, CONCEPT, _CLOSE = b'&+-"~|wptc)'
CAPITALS, GIVEN, _BREAK = b"^m/"
MET = 0
"""The kind of a clause that is known to admit every unit that is still in question."""

# The fields of a node, after those of an entry.
KIND, SOURCE, DESCENDANTS, COST, LENGTH, NUMBER, BREAKS, _PARENT, _FIELDS = range(
    layout.ENTRY_FIELDS, layout.ENTRY_FIELDS + 9
)
# SOURCE is the handle of a leaf's dictionary, or the address of the spans that are GIVEN.
# COST bounds the node's matches, and LENGTH their
# positions. NUMBER is the distance of a NEAR, or the place of a choice in its phrase. BREAKS is
# whether a paragraph starts there.
NODE_SIZE = 8 * _FIELDS
UNBOUNDED = (1 << 31) - 1

_MOST_NODES = 1 << 18
_LINE_FEED, _ZERO, _NINE = b"\n09"


@inline
def after(node: int) -> int:
    """The node that follows this one's descendants: its next sibling, if it has one."""
    return node + NODE_SIZE * (load64(node, DESCENDANTS) + 1)


@inline
def is_leaf(node: int) -> bool:
    return load64(node, KIND) == WORD or load64(node, KIND) == TAG


@inline
def is_placed(node: int) -> bool:
    """Whether only positions can tell where an atom matches, even by document."""
    return load64(node, KIND) in (PHRASE, NEAR, CAPITALS, GIVEN)


@helper
def by_cost(node: int) -> int:
    """A list with a span for each child: its cost, and how many bytes after the node it lies."""
    children, child = spans.reserved(0, load64(node, DESCENDANTS)), node + NODE_SIZE
    while child < after(node):
        spans.put(children, spans.size(children), load64(child, COST), child - node)
        spans.resize(children, spans.size(children) + 1)
        child = after(child)
    return spans.ordered(children)


@helper
def _opened(nodes: int, kind: int, parent: int) -> tuple[int, int]:
    """The list, which may have moved, and a node just past its end. Parents go by their offsets."""
    nodes = spans.reserved(nodes, _FIELDS)
    node = spans.items(nodes) + 8 * spans.size(nodes)
    clear(node, NODE_SIZE)
    store64(node, KIND, kind)
    store64(node, _PARENT, parent)
    return nodes, node


@helper
def _close(nodes: int, node: int) -> None:
    """Let a finished node tell on its parent's cost and length."""
    store64(node, DESCENDANTS, (spans.items(nodes) + 8 * spans.size(nodes) - node) // NODE_SIZE - 1)
    if load64(node, KIND) == NONE:
        store64(node, COST, UNBOUNDED)
    if not load64(node, _PARENT):
        return
    parent = nodes + load64(node, _PARENT)
    kind, cost, length = load64(parent, KIND), load64(parent, COST), load64(parent, LENGTH)
    if kind in (ANY, NONE, CHOICE):
        store64(parent, COST, min(cost + load64(node, COST), UNBOUNDED))
        store64(parent, LENGTH, max(length, load64(node, LENGTH)))
    else:
        store64(parent, COST, min(cost, load64(node, COST)))
        store64(parent, LENGTH, length + load64(node, LENGTH))
    if kind == PHRASE:
        store64(node, NUMBER, length)


@helper
def _keep_leaf(nodes: int, leaf: int, source: int, length: int) -> None:
    store64(leaf, SOURCE, source)
    store64(leaf, COST, load64(leaf, layout.OCCURRENCES))
    store64(leaf, LENGTH, length)
    spans.resize(nodes, spans.size(nodes) + _FIELDS)
    _close(nodes, leaf)


@helper
def _add_prefixed(nodes: int, parent: int, source: int, prefix: int, size: int, named: bool) -> int:
    """A leaf for each term with a prefix. Those of a concept's names end in their length."""
    first = dictionary.find_block(source, prefix, size)
    for block in range(first, load64(source, layout.BLOCK_COUNT)):
        at, terms, docs, positions = dictionary.open_block(source, block)
        matched = 0
        for _ in range(terms):
            shared, at = varint.get(at)
            rest, suffix = varint.get(at)
            if shared < matched:
                return nodes
            nodes, leaf = _opened(nodes, WORD, parent)
            at, docs, positions = dictionary.read_entry(
                source, suffix + rest, docs, positions, leaf
            )
            if shared == matched:
                matched += common_prefix(suffix, prefix + shared, min(rest, size - shared))
            if matched == size:
                _keep_leaf(nodes, leaf, source, load8(suffix, rest - 1) if named else 1)
            elif block > first:
                return nodes
    return nodes


@helper
def _add_prefix(nodes: int, parent: int, source: int, key: int, size: int) -> int:
    """Its leaves tell on the parent's cost, and are then dropped for a node that names it."""
    before = spans.size(nodes)
    nodes = _add_prefixed(nodes, parent, source, key, size, False)
    if spans.size(nodes) > before:
        spans.resize(nodes, before)
        nodes, node = _opened(nodes, PREFIX, parent)
        spans.resize(nodes, before + _FIELDS)
        store64(node, SOURCE, source)
        store64(node, COST, load64(nodes + parent, COST))
        store64(node, layout.POSITION_LIST, key)
        store64(node, NUMBER, size)
    return nodes


@helper
def expanded(prefix: int) -> int:
    """A list of nodes whose first is a choice among a prefix's terms."""
    nodes, root = _opened(spans.reserved(0, 16 * _FIELDS), CHOICE, 0)
    spans.resize(nodes, _FIELDS)
    key, size = load64(prefix, layout.POSITION_LIST), load64(prefix, NUMBER)
    nodes = _add_prefixed(nodes, root - nodes, load64(prefix, SOURCE), key, size, False)
    _close(nodes, spans.items(nodes))
    return nodes


@helper
def _add_leaves(
    nodes: int, parent: int, grid: int, kind: int, source: int, key: int, size: int
) -> int:
    parent_kind = load64(nodes + parent, KIND)
    as_documents = load64(grid, grids.BY_DOCUMENT) and parent_kind != CHOICE
    if kind == PREFIX and parent_kind == CHOICE and spans.size(nodes) > _MOST_NODES * _FIELDS:
        return _add_prefix(nodes, parent, source, key, size)
    if kind == PREFIX or (kind == CONCEPT and not as_documents):
        prefix = spans.reserved(0, (size >> 3) + 2)
        copy(spans.items(prefix), key, size)
        store8(spans.items(prefix), size, layout.LENGTH_MARK)
        named = kind == CONCEPT
        nodes = _add_prefixed(nodes, parent, source, spans.items(prefix), size + named, named)
        free(prefix)
        return nodes
    nodes, leaf = _opened(nodes, WORD if kind == WORD else TAG, parent)
    dictionary.find(source, key, size, leaf)
    if load64(leaf, layout.OCCURRENCES):
        _keep_leaf(nodes, leaf, source, 1)
    return nodes


@helper
def _add_given(nodes: int, parent: int, first: int, count: int) -> int:
    nodes, leaf = _opened(nodes, GIVEN, parent)
    longest = 1
    for i in range(count):
        longest = max(longest, load32(first, 2 * i + 1) - load32(first, 2 * i))
    store64(leaf, layout.OCCURRENCES, count)
    _keep_leaf(nodes, leaf, first, longest)
    return nodes


@inline
def _number(at: int) -> tuple[int, int]:
    """And where the program goes on, after the sign that ends it."""
    number = 0
    while _ZERO <= load8(at, 0) <= _NINE:
        number, at = 10 * number + load8(at, 0) - _ZERO, at + 1
    return number, at + 1


@helper
def parse(grid: int, at: int) -> tuple[int, int]:
    """A list of nodes whose first is the root, and where the program goes on."""
    nodes = parent = 0
    while parent or not nodes:
        breaks = load8(at, 0) == _BREAK
        kind, number, source = load8(at + breaks, 0), 0, load64(grid, grids.SEGMENT)
        at += 1 + breaks
        if kind in (NEAR, TAG, CONCEPT):
            number, at = _number(at)
        if kind == _CLOSE:
            _close(nodes, nodes + parent)
            parent = load64(nodes + parent, _PARENT)
        elif kind == GIVEN:
            source, at = _number(at)
            number, at = _number(at)
            nodes = _add_given(nodes, parent, source, number)
        elif kind in (WORD, PREFIX, TAG, CONCEPT):
            key = at
            while load8(at, 0) != _LINE_FEED:
                at += 1
            if kind in (TAG, CONCEPT):
                source = load64(load64(grid, grids.SETS), number)
            if source:
                nodes = _add_leaves(nodes, parent, grid, kind, source, key, at - key)
            at += 1
        else:
            nodes, node = _opened(nodes or spans.reserved(0, 16 * _FIELDS), kind, parent)
            spans.resize(nodes, spans.size(nodes) + _FIELDS)
            store64(node, NUMBER, number)
            store64(node, BREAKS, int(breaks))
            store64(node, COST, 0 if kind in (ANY, NONE, CHOICE) else UNBOUNDED)
            parent = node - nodes
    return nodes, at
