"""Hits, collocates and phrases, found by looking at every position of the model's texts."""

import math
from collections import Counter

from nwdindex import And, Near, Not, Or, Phrase, Prefix, Term
from tests.support.model import GAP, phrase_of


def spans(text, query):
    if isinstance(query, Or):
        return {span for operand in query.operands for span in spans(text, operand)}
    if not isinstance(query, Phrase):
        return text.occurrences(query)
    found = text.occurrences(query.parts[0])
    for part in query.parts[1:]:
        following = {a: b for a, b in text.occurrences(part) if a not in text.starts["paragraph"]}
        found = {(start, following[end]) for start, end in found if end in following}
    return found


def _nearest(text, near):
    sides = spans(text, near.left), spans(text, near.right)
    for earlier, later in (sides, sides[::-1]):
        for start, end in earlier:
            if ends := [b for a, b in later if end <= a < end + near.distance]:
                yield start, min(ends)


def _matches(text, query, units):
    if isinstance(query, And):
        units = [units[number] for number in text.holding(query, units)]
    if isinstance(query, And | Or):
        return {span for one in query.operands for span in _matches(text, one, units)}
    if isinstance(query, Not):
        return set()
    found = set(_nearest(text, query)) if isinstance(query, Near) else spans(text, query)
    return {(a, b) for a, b in found if _in_one(units, a, b)}


def hits(text, query, unit="document"):
    """Each hit's start, and the end of its longest match."""
    query = Term(query) if isinstance(query, str) else query
    return list(dict(sorted(_matches(text, query, text.units(unit)))).items())


def words(texts):
    return Counter(token for text in texts for token in text.tokens if token != GAP)


def _in_one(units, start, end):
    return any(low <= start and end <= high for low, high in units)


def neighbours(texts, query, left, right, unit="document"):
    """How often each word is at each offset from a match: -1 is just before, and 1 just after."""
    found = Counter()
    for text in texts:
        units = text.units(unit)
        for start, end in hits(text, query, unit):
            places = {-n: start - n for n in range(1, left + 1)}
            places |= {n: end + n - 1 for n in range(1, right + 1)}
            for offset, at in places.items():
                is_near = _in_one(units, min(start, at), max(end, at + 1))
                if is_near and at < len(text.tokens) and text.tokens[at] != GAP:
                    found[text.tokens[at], offset] += 1
    return found


def ngrams(texts, size, unit="document"):
    found = Counter()
    for text in texts:
        units = text.units(unit)
        for start, end in text.units("paragraph"):
            starts = (at for at in range(start, end - size + 1) if _in_one(units, at, at + size))
            found.update(tuple(text.tokens[at : at + size]) for at in starts)
    return Counter({" ".join(gram): count for gram, count in found.items() if GAP not in gram})


def signed_g2(a, b, size_a, size_b):
    table, total = [[a, size_a - a], [b, size_b - b]], size_a + size_b
    g2 = 2 * sum(
        seen * math.log(seen * total / sum(row) / (table[0][column] + table[1][column]))
        for row in table
        for column, seen in enumerate(row)
        if seen
    )
    return g2 if a * size_b >= b * size_a else -g2


def tokens_of(line):
    """The tokens of a piece of a concordance."""
    return [token for token in phrase_of(line)[0] if token != GAP]


def random_query(chance, vocabulary):
    def term():
        return Term(" ".join(chance.choices(vocabulary, k=chance.choice([1, 1, 2]))))

    def leaf():
        return chance.choice([term(), term(), Prefix(chance.choice(vocabulary)[0])])

    def near():
        return Near(leaf() | leaf(), leaf(), chance.randint(1, 4))

    word = chance.choice(vocabulary)
    return chance.choice(
        [
            term(),
            Or(word, f"{word} {chance.choice(vocabulary)}", leaf()),
            Phrase(*chance.sample([term(), Prefix(word[0]), leaf()], 2)),
            near(),
            leaf() & leaf(),
            (leaf() | near()) & ~term(),
            (leaf() & term()) | leaf() | ~term(),
        ]
    )
