"""Random tagged corpora and patterns, and a slow, plain statement of the rule for matches."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby

WORDS = ["a", "A", "b", "ab", "Ab", "bé", "be", "c", "cab", "abc", "7"]
MARKS = [",", ".", "x-y"]
TAGS = ["N", "NS", "V", "J", ""]
REGEXES = [
    "a",
    "b",
    "ab|c",
    "a.*",
    ".*b",
    "[ab]+",
    ".",
    "b.",
    "(a|c)(ab|b)?c?",
    r"\w{2,}",
    "A",
    "be",
]
REGEXES += ["[^a]*", r"\d", "(?:a*b*)*", "nothing"]
TAG_REGEXES = ["N", "N.*", "V|J", "NS?", ".*", "", "[^N]"]


@dataclass
class Token:
    word: str
    pos: str
    lemma: str
    s: int
    p: int


def corpus(chance, documents, punctuation=True):
    """Each document is a list of tokens. A sentence starts with a word."""

    def document():
        tokens, s = [], 0
        for p in range(chance.randint(1, 3)):
            for _ in range(chance.randint(1, 3)):
                s += 1
                rest = chance.choices(WORDS + MARKS * punctuation, k=chance.randrange(9))
                for word in [chance.choice(WORDS), *rest]:
                    tokens.append(Token(word, chance.choice(TAGS), word[0].lower(), s, p))
        return tokens

    return [document() for _ in range(documents)]


def vertical(documents, first=0):
    lines = []
    for number, tokens in enumerate(documents, first):
        lines.append(f'<text id="d{number}" half="{number % 2}">')
        for _, paragraph in groupby(tokens, lambda token: token.p):
            lines.append("<p>")
            for _, sentence in groupby(paragraph, lambda token: token.s):
                lines += ["<s>", *(f"{t.word}\t{t.pos}\t{t.lemma}" for t in sentence), "</s>"]
            lines.append("</p>")
        lines.append("</text>")
    return "\n".join(lines) + "\n"


def plain(tokens):
    """As untagged text. The ideographic full stop always ends a sentence."""
    return "\n\n".join(
        "。".join(" ".join(t.word for t in own) for _, own in groupby(paragraph, lambda t: t.s))
        for _, paragraph in groupby(tokens, lambda token: token.p)
    )


def _bare(text):
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))


def _condition(chance, layers, depth):
    """Its text, and a function of a token."""
    kind = chance.random() if depth else 1
    if kind < 0.1:
        text, fits = _condition(chance, layers, depth - 1)
        return f"!({text})", lambda token: not fits(token)
    if kind < 0.35:
        (x, f), (y, g) = (_condition(chance, layers, depth - 1) for _ in range(2))
        if kind < 0.22:
            return f"({x} | {y})", lambda token: f(token) or g(token)
        return f"{x} & {y}", lambda token: f(token) and g(token)
    layer, negated = chance.choice(layers), chance.random() < 0.2
    regex = chance.choice(TAG_REGEXES if layer == "pos" else REGEXES)
    flags = chance.choice(["", "", "", "%c", "%d", "%cd"])
    change = _bare if "d" in flags else str
    fits = re.compile(change(regex), re.IGNORECASE * ("c" in flags)).fullmatch
    text = f'{layer}{"!=" if negated else "="}"{regex}"{flags}'
    return text, lambda token: bool(fits(change(getattr(token, layer)))) != negated


def _gate(unit, closes):
    def ends(tokens, at, low, high):
        before = getattr(tokens[at - 1], unit) if at else None
        after = getattr(tokens[at], unit) if at < len(tokens) else None
        return {at} if before != after and (before if closes else after) is not None else set()

    return f"<{'/' * closes}{unit}>", ends, 0


def _part(chance, layers, depth):
    """Its text, a function from a start to the ends of its matches, and its fewest tokens."""
    kind = chance.random() if depth else chance.uniform(0.6, 1)
    if kind < 0.4:
        parts = [_part(chance, layers, depth - 1) for _ in range(chance.randint(2, 3))]
        texts, functions, sizes = zip(*parts, strict=True)
        if kind < 0.1:
            union = lambda *where: set().union(*(f(*where) for f in functions))  # noqa: E731
            return f"({' | '.join(texts)})", union, min(sizes)

        def in_turn(tokens, at, *bounds):
            ends = {at}
            for function in functions:
                ends = {end for start in ends for end in function(tokens, start, *bounds)}
            return ends

        return f"({' '.join(texts)})", in_turn, sum(sizes)
    if kind < 0.6:
        text, once, size = _part(chance, layers, depth - 1)
        sign, least, most = chance.choice(
            [
                ("?", 0, 1),
                ("*", 0, 99),
                ("+", 1, 99),
                ("{2}", 2, 2),
                ("{0,2}", 0, 2),
                ("{2,}", 2, 99),
            ]
            + [("{1,70}", 1, 70)] * (depth == 1)
        )

        def repeated(tokens, at, *bounds):
            ends, reached = {at} if not least else set(), {at}
            for count in range(1, most + 1):
                reached = {end for start in reached for end in once(tokens, start, *bounds)}
                reached -= ends
                ends |= reached if count >= least else set()
                if not reached:
                    break
            return ends

        return f"({text}){sign}", repeated, size * least
    if kind < 0.64:
        return _gate(chance.choice("ssp"), chance.random() < 0.5)
    text, fits = ("", lambda token: True) if kind < 0.7 else _condition(chance, layers, 2)
    return f"[{text}]", lambda t, at, low, high: {at + 1} if at < high and fits(t[at]) else set(), 1


def pattern(chance, layers):
    """Its text, and a function from a document to its matches."""
    size = 0
    while not size:
        text, ends_from, size = _part(chance, layers, 3)
    longest, unit = chance.random() < 0.35, chance.choice([None, None, "s", "p"])

    def matches(tokens):
        found = []
        for at, token in enumerate(tokens):
            high = len(tokens)
            if unit:
                high = sum(getattr(other, unit) <= getattr(token, unit) for other in tokens)
            ends = ends_from(tokens, at, at, high)
            end = (max if longest else min)(ends, default=0)
            if end > (found[-1][1] if found else 0):
                found.append((at, end))
        return found

    return "(?longest) " * longest + text + (f" within {unit}" if unit else ""), matches
