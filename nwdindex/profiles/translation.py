"""Terms of two corpora in the same columns: anchors that are spelt alike, or known pairs."""

from collections.abc import Iterator, Sequence

import numpy as np

from nwdindex.kernels.arrays import Floats, I64s
from nwdindex.profiles.projection import of_length_one
from nwdindex.profiles.space import Space
from nwdindex.profiles.sparse import Rows
from nwdindex.query.expression import Operand
from nwdindex.text.normalizer import Normalizer

_PLAINEST = Normalizer(fold_accents=True)
_ROWS_AT_ONCE = 512


def bridge(left: Space, right: Space, known: Sequence[tuple[Operand, Operand]]) -> I64s:
    """Pairs of topic anchors, one of each corpus. A known pair overrules a likeness of spelling."""
    given = [(_anchor(left, x), _anchor(right, y)) for x, y in known]
    pairs = list(dict.fromkeys(pair for pair in given if min(pair) >= 0))
    taken, theirs = [{pair[side] for pair in pairs} for side in (0, 1)], _spellings(right)
    for spelling, anchor in _spellings(left).items():
        if spelling in theirs and anchor not in taken[0] and theirs[spelling] not in taken[1]:
            pairs.append((anchor, theirs[spelling]))
    return np.array(pairs, np.int64).reshape(-1, 2)


def rows_over(ppmi: Rows, anchors: I64s) -> Floats:
    """Some terms' PMI with these anchors, less what the whole list has in common."""
    cuts = np.array_split(np.arange(len(ppmi)), len(ppmi) // _ROWS_AT_ONCE + 1)
    rows = of_length_one(np.vstack([ppmi.take(cut).dense()[:, anchors] for cut in cuts]))
    if (seen := rows.any(axis=1)).sum() > 1:
        rows[seen] -= rows[seen].mean(axis=0)
    return np.asarray(of_length_one(rows), np.float64)


def _spellings(space: Space) -> dict[str, int]:
    """The anchors by their stems, without case or accents. Of two alike, the commoner stays."""
    words = space.commonest.known.tokens(
        space.commonest.groups.words[: space.commonest.topic.width]
    )
    stems = _PLAINEST.fold("\n".join(space.stems.of(words))).split("\n")[: len(words)]
    return {stem: anchor for anchor, stem in reversed(list(enumerate(stems)))}


def _anchor(space: Space, term: Operand) -> int:
    """A phrase lends its rarest word. -1 if no word of the term is an anchor."""
    commonest = space.commonest

    def ranks() -> Iterator[int]:
        for word in space.searcher.words_in(term):
            yield from commonest.groups.rank_of[space.numbers(word)].tolist()

    return max((rank for rank in ranks() if rank < commonest.topic.width), default=-1)
