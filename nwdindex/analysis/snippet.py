"""Cutting a short excerpt around the matches in a text."""

import re
from collections.abc import Iterable

from nwdindex.output.text import printable

Span = tuple[int, int]

_SPACE = re.compile(r"\s+")
_BLANK = re.compile(r"(?>\r\n|\r|\n)[^\r\n]*[\r\n]")
_LONGEST_WORD = 20


def anchors(by_term: list[list[Span]], closest: bool) -> list[Span]:
    """One match of each term that has any: the first such set, or the one that lies closest."""
    wanted = sum(map(bool, by_term))
    latest: dict[int, Span] = {}
    best: list[Span] = []
    for span, term in sorted((span, term) for term, spans in enumerate(by_term) for span in spans):
        latest[term] = span
        if len(latest) == wanted:
            found = sorted(latest.values())
            if not closest:
                return found
            if not best or found[-1][0] - found[0][0] < best[-1][0] - best[0][0]:
                best = found
    return best


def excerpt(
    text: str, around: list[Span], matches: list[Span], context: int
) -> tuple[str, list[Span]]:
    """About `context` characters either side of each of `around`, and the matches' places in them.

    The excerpt is one line, and holds no control character.
    """
    matches = _merged(matches)
    pieces = _merged(_widened(text, span, context) for span in around or [(0, 0)])
    # A match that a piece would cut is shown whole.
    cut = [match for match in matches if any(_overlap(match, piece) for piece in pieces)]
    line, spans, done = "", [], 0
    for start, end in _merged(pieces + cut):
        if text[done:start].strip():
            line += " … " if line else "… "
        done = start
        for first, last in (match for match in cut if start <= match[0] < end):
            line += _flat(text[done:first])
            shown = _flat(text[first:last])
            spans.append((len(line), len(line) + len(shown)))
            line += shown
            done = last
        line += _flat(text[done:end])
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


def _flat(text: str) -> str:
    return printable(_SPACE.sub(lambda space: " ¶ " if _BLANK.search(space[0]) else " ", text))


def _overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
