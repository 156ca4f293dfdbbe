"""Cutting a short excerpt around the matches in a text."""

import re
from collections.abc import Iterable

import numpy as np

from nwdindex.kernels.arrays import I64s
from nwdindex.output.text import printable

Span = tuple[int, int]

_SPACE = re.compile(r"\s+")
_ODD_SPACE = re.compile(r"\s\s+|[^\S ]")
_BLANK = re.compile(r"(?>\r\n|\r|\n)[^\r\n]*[\r\n]")
_LONGEST_WORD = 20


def anchors(by_term: list[I64s], closest: bool) -> list[Span]:
    """One match of each term that has any: the first such set, or the one that lies closest."""
    by_term = [own[np.lexsort(own.T[::-1])] for own in by_term if len(own)]
    if not by_term:
        return []
    # Each set is the latest match of every term, as of some match.
    lasts = np.concatenate([own[:, 0] for own in by_term])
    lasts = np.sort(lasts[lasts >= max(own[0, 0] for own in by_term)])
    sets = np.array([own[np.searchsorted(own[:, 0], lasts, "right") - 1] for own in by_term])
    best = (lasts - sets[:, :, 0].min(axis=0)).argmin() if closest else 0
    return sorted(map(tuple, sets[:, best].tolist()))


def positions_for(context: int) -> int:
    """So many positions always take more than `context` characters."""
    return min(context, 1 << 30) + 3


def excerpt(
    text: str, around: list[Span], matches: list[Span], context: int
) -> tuple[str, list[Span]]:
    """About `context` characters either side of each of `around`, and the matches' places in them.

    The excerpt is one line, and holds no control character.
    """
    matches = merged(matches)
    pieces = merged(_widened(text, span, context) for span in around or [(0, 0)])
    # A match that a piece would cut is shown whole.
    cut = [match for match in matches if any(_overlap(match, piece) for piece in pieces)]
    line, spans, done = "", [], 0
    for start, end in merged(pieces + cut):
        if text[done:start].strip():
            line += " … " if line else "… "
        done = start
        for first, last in (match for match in cut if start <= match[0] < end):
            line += on_one_line(text[done:first])
            shown = on_one_line(text[first:last])
            spans.append((len(line), len(line) + len(shown)))
            line += shown
            done = last
        line += on_one_line(text[done:end])
        done = end
    return line.rstrip() + (" …" if text[done:].strip() else ""), spans


def _widened(text: str, span: Span, context: int) -> Span:
    """`span` with its context, less any part of a word at either end."""
    start, end = max(0, span[0] - context), min(len(text), span[1] + context)
    if start and (space := _SPACE.search(text, start - 1, min(span[0], start + _LONGEST_WORD))):
        start = space.end()
    if end < len(text):
        spaces = list(_SPACE.finditer(text, max(span[1], end - _LONGEST_WORD), end + 1))
        end = spaces[-1].start() if spaces else end
    return start, end


def on_one_line(text: str) -> str:
    return printable(_ODD_SPACE.sub(lambda space: " ¶ " if _BLANK.search(space[0]) else " ", text))


def _overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
