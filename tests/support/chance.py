"""Chance among units of like length, in whole numbers."""

import math
from collections import Counter


def stratum(length):
    return (length**4).bit_length() - 1


def lengths(model, unit, documents=None):
    """Of each (document, unit) of a `Model`."""
    return {
        (number, place): min(end, len(text.tokens)) - start
        for number, text in enumerate(model.texts)
        if documents is None or number in documents
        for place, (start, end) in enumerate(text.units(unit))
    }


def tables(lengths, *held):
    """A row for each stratum: its size, and how many of its units are in each of some sets."""
    counts = [Counter(stratum(lengths[unit]) for unit in own) for own in (lengths, *held)]
    return [[own[number] for own in counts] for number in sorted(counts[0])]


def expected(tables):
    return sum(math.prod(f) / size ** (len(f) - 1) for size, *f in tables)


def log_p(tables, joint):
    ways, total = Counter({0: 1}), 1
    for size, a, b in tables:
        own = [math.comb(a, j) * math.comb(size - a, b - j) for j in range(min(a, b) + 1)]
        before, ways, total = ways, Counter(), total * math.comb(size, b)
        for met, count in before.items():
            for j, more in enumerate(own):
                ways[min(met + j, joint)] += count * more
    return math.log(ways[joint]) - math.log(total)
