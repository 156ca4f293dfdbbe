"""The units that mention two terms separately.

A match inside a longer match of the other term is no mention, and two mentions do not overlap. So
"Mexico City" alone is no meeting with "Mexico", however often it is repeated.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from nwdindex.errors import UsageError, option
from nwdindex.kernels import range_sets
from nwdindex.kernels.arrays import I32s, I64s
from nwdindex.kernels.jit import kernel
from nwdindex.kernels.memory import address_of
from nwdindex.query.expression import Concept, Expression, Operand, Term, alternatives
from nwdindex.search.evaluate import spans_of, units_with
from nwdindex.search.grid import spans_to_edges
from nwdindex.search.searcher import Searcher
from nwdindex.search.unit import Unit


def apart(
    searcher: Searcher, unit: Unit, operands: Sequence[Operand], pairs: I64s, most: int
) -> Iterator[tuple[int, int, list[int]]]:
    """Of the `pairs` that could overlap: the place, the joint count, and the first documents."""
    terms = [one if isinstance(one, Expression) else Term(one) for one in operands]
    translator, placed = searcher._translator, list(map(searcher.has_hits, terms))
    for term, has_hits in zip(terms, placed, strict=True):
        if has_hits and (
            not term.is_plain or any(map(translator.is_placeless, alternatives(term)))
        ):
            raise UsageError(
                f"{option('separate')} takes words, phrases, prefixes, concepts and ORs of those, "
                f"and not {term}"
            )
    tokens = [_all_tokens(searcher, term) for term in terms]
    for place, (x, y) in enumerate(pairs.tolist()):
        if (
            placed[x]
            and placed[y]
            and not (tokens[x] and tokens[y] and tokens[x].isdisjoint(tokens[y]))
        ):
            yield place, *_count(searcher, unit, terms[x], terms[y], most)


def _all_tokens(searcher: Searcher, term: Expression) -> set[str]:
    """That a match can have, if the term spells them out; else none."""
    spelt = (
        isinstance(one, Term | Concept) and searcher.member(one) is None
        for one in alternatives(term)
    )
    return set(searcher.words_in(term)) if all(spelt) and not searcher.inflects else set()


def _count(
    searcher: Searcher, unit: Unit, x: Expression, y: Expression, most: int
) -> tuple[int, list[int]]:
    both = "".join(searcher._queries([x, y]))
    atoms = [term.atoms(searcher._translator) for term in (x, y)]
    total, documents, firsts = 0, list[int](), searcher._snapshot.first_documents
    for whole, grid, first in zip(
        searcher._grids("document"), searcher._grids(unit), firsts, strict=False
    ):
        if not len(shared := units_with(whole, both)):
            continue
        sizes, found = spans_of(whole.within(shared), atoms)
        one, other = found[: sizes[0]], found[sizes[0] :]
        one, other = _outside(one, other), _outside(other, one)
        meetings = _shortest(np.concatenate([_after(one, other), _after(other, one)]))
        edges = np.empty(meetings.size + 2, np.int32)
        edges = edges[: _units_around(grid.handle, meetings, edges)]
        total += range_sets.size(edges)
        if len(documents) < most:
            held = np.flatnonzero(np.diff(range_sets.ranks(edges, grid.first_units)))
            documents += (held[: most - len(documents)] + first).tolist()
    return total, documents


def _running_max(values: I32s) -> I32s:
    """Of the first 0, 1, 2... values. That of none is −1."""
    return np.maximum.accumulate(np.append(np.int32(-1), values))


def _outside(spans: I32s, others: I32s) -> I32s:
    """The spans that lie in no longer one of the others. Both ascend by start."""
    (starts, ends), reach = spans.T, _running_max(others[:, 1])
    earlier = reach[np.searchsorted(others[:, 0], starts, "left")]
    no_later = reach[np.searchsorted(others[:, 0], starts, "right")]
    outside: I32s = spans[(earlier < ends) & (no_later <= ends)]
    return outside


def _after(spans: I32s, others: I32s) -> I32s:
    """Each span, stretched back to the nearest start of another that has ended before it."""
    others = others[np.argsort(others[:, 1], kind="stable")]
    starts = _running_max(others[:, 0])[np.searchsorted(others[:, 1], spans[:, 0], "right")]
    stretched: I32s = np.column_stack([starts, spans[:, 1]])[starts >= 0]
    return stretched


def _shortest(spans: I32s) -> I32s:
    """Those that hold no other, in order."""
    spans = spans[np.lexsort((-spans[:, 0], spans[:, 1]))]
    shortest: I32s = spans[spans[:, 0] > _running_max(spans[:, 0])[:-1]]
    return shortest


@kernel
def _units_around(grid: int, found: I32s, out: I32s) -> int:
    starts = address_of(found)
    return spans_to_edges(grid, starts, len(found), 2, starts + 4, 0, address_of(out))
