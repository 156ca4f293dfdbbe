"""Known terms that an unknown one may be a misspelling of. It needs no numba."""

import itertools
import string
from collections.abc import Sequence

from nwdindex.segment.reader import Segment
from nwdindex.text.analyzer import GAP

_LETTERS = string.ascii_lowercase + "áàâäãåçéèêëíîïñóôöõøúüū"
_NEARBY_BLOCKS = 64
_LONGEST = 32
_MOST = 3


def suggest(segments: Sequence[Segment], tokens: list[str]) -> list[list[str]]:
    """The term again, with each unknown token replaced by a near and common one."""
    choices = [
        [token]
        if token == GAP or any(segment.find(token.encode()) for segment in segments)
        else _nearest(max(segments, key=lambda segment: segment.terms), token)
        for token in tokens[:_LONGEST]
    ]
    terms = itertools.islice(itertools.product(*choices), _MOST)
    return [list(term) for term in terms if list(term) != tokens and len(term) == len(tokens)]


def _nearest(segment: Segment, token: str) -> list[str]:
    """The candidates are the dictionary around the token, and every edit of its first letters."""
    from rapidfuzz.distance import OSA

    if not 2 < len(token) <= _LONGEST:
        return []
    block = segment.find_block(token.encode())
    nearby = range(max(block - _NEARBY_BLOCKS, 0), min(block + _NEARBY_BLOCKS, segment.block_count))
    known = {entry.term.decode(): entry.documents for b in nearby for entry in segment.entries(b)}
    letters = set(token) | set(
        _LETTERS if token.isascii() else "".join(known)[:: len(known) // 64 + 1]
    )
    edits = {token.lower(), token.title(), token.upper()}
    for i in range(min(len(token), 5)):
        head, tail = token[:i], token[i:]
        edits |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        edits |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
    known |= {edit: entry.documents for edit in edits if (entry := segment.find(edit.encode()))}
    reach = 1 if len(token) < 6 else 2
    near = {word: OSA.distance(token.lower(), word.lower(), score_cutoff=reach) for word in known}
    # One more edit must be made up for by being far commoner.
    weight = {word: known[word] / 50**edits for word, edits in near.items() if edits <= reach}
    for word in weight:
        if sorted(word) == sorted(token):
            weight[word] *= 10  # swapping two letters is the likeliest slip
    ranked = sorted(weight, key=lambda word: (-weight[word], word))[:_MOST]
    return [word for word in ranked if 100 * weight[word] >= weight[ranked[0]]]
