"""Conjunctions and clauses over the units of a grid. Each clause narrows where the next one looks.

One evaluation holds all its sets in one form: as edges, which cost what they hold, or as bitsets,
which take stored bitmaps and unions at the speed of memory. 0 stands for every unit.
"""

from nwdindex.kernels import bitset, roaring, spans
from nwdindex.kernels.jit import helper
from nwdindex.kernels.memory import free, load32, load64
from nwdindex.search import grid as grids
from nwdindex.search import plan
from nwdindex.search.matching import matches
from nwdindex.search.plan import COST, KIND, NODE_SIZE, SOURCE
from nwdindex.segment import layout, lists

_UNITS_A_MATCH = 128  # a pass over this many bits costs about as much as one match
_PROBE_COST = 3  # skipping to a range, in matches decoded


@helper
def suits_bits(grid: int, root: int) -> bool:
    """Whether bitsets will evaluate a conjunction faster than edges."""
    clause, atoms, work = root + NODE_SIZE, 0, 0
    while clause < plan.after(root):
        atom = clause + NODE_SIZE
        while atom < plan.after(clause) and load64(clause, KIND) != plan.MET:
            if load64(grid, grids.BY_DOCUMENT) and not plan.is_placed(atom):
                return True
            atom, atoms, work = plan.after(atom), atoms + 1, work + load64(atom, COST)
        clause = plan.after(clause)
    return atoms > 1 and min(work, load64(root, COST)) * _UNITS_A_MATCH > load64(grid, grids.UNITS)


@helper
def _add_documents(bits: int, leaf: int) -> None:
    source = load64(leaf, SOURCE)
    documents = lists.document_list(source, leaf)
    if lists.is_short(source, leaf):
        for i in range(load64(leaf, layout.DOCUMENT_COUNT)):
            roaring.set_bit(spans.items(bits), load32(documents, i))
    else:
        bitset.add_bitmap(bits, documents)


@helper
def _tagged_units(grid: int, leaf: int) -> int:
    count = load64(leaf, layout.DOCUMENT_COUNT)
    out = spans.reserved(0, count)
    documents = spans.items(out) + 4 * count  # each is read before a span overwrites it
    lists.decode_documents(load64(leaf, SOURCE), leaf, 0, documents)
    for i in range(count):
        document = load32(documents, i)
        spans.put(out, i, grids.first_unit(grid, document), grids.first_unit(grid, document + 1))
    spans.resize(out, count)
    spans.coalesce(out)
    return out


@helper
def _matched_units(grid: int, atom: int, ranges: int) -> int:
    found = matches(load64(grid, grids.SEGMENT), atom, ranges)
    if load64(atom, KIND) == plan.NEAR:
        spans.keep_minimal(found)
    first = spans.items(found)
    spans.resize(
        found, grids.spans_to_edges(grid, first, spans.size(found), 2, first + 4, 0, first) >> 1
    )
    return found


@helper
def positions_in(grid: int, units: int, as_bits: bool) -> int:
    """The positions that a set of units covers, as edges."""
    if as_bits:
        ranges = bitset.to_edges(units, load64(grid, grids.UNITS))
    else:
        ranges = spans.intersection(units, units)  # a copy
    grids.cover(grid, ranges)
    return ranges


@helper
def conjunction(grid: int, node: int, within: int, as_bits: bool) -> int:
    """The members of `within` that a conjunction admits, in a new set."""
    units, by_document = load64(grid, grids.UNITS), load64(grid, grids.BY_DOCUMENT)
    if not load64(node, COST):
        return bitset.empty(units) if as_bits else spans.reserved(0, 0)
    clauses, left = plan.by_cost(node), within
    for rank in range(spans.size(clauses)):
        clause = node + spans.end(clauses, rank)
        if load64(clause, KIND) == plan.MET:
            continue
        found = bitset.empty(units) if as_bits else 0
        atom, ranges, parts = clause + NODE_SIZE, 0, 0
        while atom < plan.after(clause):
            if load64(atom, KIND) == plan.CONJUNCTION:
                part = conjunction(grid, atom, left, as_bits)
                if as_bits:
                    bitset.add_bitset(found, part, units)
                    spans.resize(part, 0)
            elif by_document and plan.is_leaf(atom):
                _add_documents(found, atom)
                part = 0
            elif load64(atom, KIND) == plan.TAG:
                part = _tagged_units(grid, atom)
            else:
                if left and not ranges and _PROBE_COST * spans.size(left) < load64(atom, COST):
                    ranges = positions_in(grid, left, as_bits)
                part = _matched_units(grid, atom, ranges)
            if part and as_bits:
                bitset.add_edges(found, part)
                free(part)
            elif part:
                found, parts = spans.joined(found, part), parts + 1
            atom = plan.after(atom)
        free(ranges)
        negated = load64(clause, KIND) == plan.NONE
        if as_bits:
            bitset.combine(found, left, negated, units)
        else:
            found = _combine_edges(found or spans.reserved(0, 0), parts > 1, left, negated, units)
        if left != within:
            free(left)
        left = found
        if not spans.size(left):
            break
    free(clauses)
    return left


@helper
def _combine_edges(found: int, unordered: bool, within: int, negated: bool, units: int) -> int:
    if unordered:
        found = spans.ordered(found)
        spans.coalesce(found)
    if negated:
        held, found = found, spans.complement(found, units)
        free(held)
    if within:
        held, found = found, spans.intersection(found, within)
        free(held)
    return found
