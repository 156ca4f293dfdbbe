"""A slow, plain model of the definitions. It shares no logic with the package.

It reads Python's own Unicode data, so it agrees with the package on the characters of Unicode 14.
"""

import functools
import re
import unicodedata
from dataclasses import dataclass

from nwdindex.search.expression import And, Near, Not, Or, Prefix, Term
from nwdindex.text import sentences

GAP = "\ufffc"
IGNORED = re.compile(
    "[\xad\u200c\u200d\u2060\ufeff\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\u180b-\u180d\u180f"
    "\ufe00-\ufe0f\U000e0100-\U000e01ef\u0640\u064b-\u0652\u0670"
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\ufb1e]"
)
UNSPACED_NAMES = re.compile(
    r"CJK|HIRAGANA|KATAKANA|HALFWIDTH KATAKANA|HENTAIGANA|THAI|LAO|KHMER|MYANMAR"
    r"|(VERTICAL IDEOGRAPHIC|IDEOGRAPHIC|OLD CHINESE) ITERATION"
)
STOPS, HARD_STOPS = ".!?…‼‽⁇⁈⁉", "։؟۔।॥။።፧។。！．？｡"


@functools.cache
def kind(char):
    category = unicodedata.category(char) if char else "Cn"
    if category[0] == "M" or char in ("\uff9e", "\uff9f"):
        return "mark"
    if category[0] == "L":
        return "unspaced" if UNSPACED_NAMES.match(unicodedata.name(char, "")) else "letter"
    return {"Nd": "digit", "Nl": "numeral"}.get(category, "other")


def is_space(char):
    return char.isspace() and char not in "\x1c\x1d\x1e\x1f"


def token_end(text, start):
    def at(i):
        return kind(text[i : i + 1])

    word = ("letter", "digit", "numeral", "mark")
    end = start + 1
    if at(start) == "unspaced":
        while at(end) == "mark":
            end += 1
        return end
    while at(end) in word or (
        text[end : end + 1] in (".", ",") and at(end - 1) == at(end + 1) == "digit"
    ):
        end += 1
    if re.fullmatch("[nN]['’][tT]", text[end - 1 : end + 2]) and at(end + 2) not in word:
        end += 2
    for suffix in ("++", "#"):
        alone = at(end + len(suffix)) in ("mark", "other")
        if text.startswith(suffix, end) and at(end - 1) in ("letter", "mark") and alone:
            return end + len(suffix)
    return end


def found_tokens(text):
    """Each token as spelt, with the text before it."""
    text = IGNORED.sub("", text)
    at = previous = 0
    while at < len(text):
        if kind(text[at]) in ("mark", "other"):
            at += 1
        else:
            end = token_end(text, at)
            yield text[previous:at], text[at:end]
            at = previous = end


@functools.cache
def normalize(token):
    token = unicodedata.normalize("NFKC", token.replace("’", "'")).replace("İ", "i")
    token = unicodedata.normalize("NFKC", token.casefold())
    return IGNORED.sub("", token) or token


def ends_sentence(opening, last, between, token):
    def case(word):
        return unicodedata.category(word[0])

    if any(stop in between for stop in HARD_STOPS):
        return True
    pending = between.translate({ord(c): "," for c in ",:;"}).rpartition(",")[2]
    if kind(last[0]) == "unspaced" and between[:1] in "!?" and set(pending) & set(STOPS):
        return True
    spaced = "".join(" " if is_space(char) else char for char in between)
    if not re.search(f"[{STOPS}][^,:;]* ", spaced):
        return False
    if case(token) == "Ll" and case(opening) != "Ll":
        return False
    if between[0] != ".":
        return True
    if last in sentences.NEVER_LAST:
        return False
    if len(last) == 1 and case(last) in ("Ll", "Lu", "Lt"):
        return token in sentences.OPENERS
    return not (last in sentences.BEFORE_A_NUMBER and kind(token[0]) == "digit")


@dataclass
class Text:
    tokens: list
    starts: dict

    @classmethod
    def of(cls, text, title=None):
        tokens, starts = [], {"paragraph": [], "line": [], "sentence": []}
        last = opening = None
        for between, token in found_tokens(f"{title or ''}\n\n{text}"):
            lines = re.split("\r\n|\r|\n", between)
            paragraph = last is None or any(all(map(is_space, line)) for line in lines[1:-1])
            if not paragraph:
                unspaced = "unspaced" in (kind(last[0]), kind(token[0]))
                visible = any(not is_space(char) and char != "\u200b" for char in between)
                tokens += [GAP] * (GAP in between or (unspaced and visible))
            sentence = paragraph or (between and ends_sentence(opening, last, between, token))
            for name, new in zip(
                starts, (paragraph, paragraph or lines[1:], sentence), strict=True
            ):
                starts[name] += [len(tokens)] * bool(new)
            tokens.append(normalize(token))
            last, opening = token, token if sentence else opening
        return cls(tokens, starts)

    def units(self, unit):
        name, _, size = unit.partition(":")
        length = len(self.tokens)
        if name == "window":
            return [(s, s + int(size)) for s in range(max(1, length - int(size) + 1))]
        starts = range(0, length, int(size)) if size else self.starts.get(name, [0])
        return list(zip(starts, [*starts[1:], length], strict=True))

    def occurrences(self, query):
        if isinstance(query, Or):
            return {span for operand in query.operands for span in self.occurrences(operand)}
        if isinstance(query, Prefix):
            prefix = normalize(query.text)
            return {(i, i + 1) for i, token in enumerate(self.tokens) if token.startswith(prefix)}
        if isinstance(query, Near):
            return {
                (first[0], second[1])
                for a in self.occurrences(query.left)
                for b in self.occurrences(query.right)
                for first, second in ((a, b), (b, a))
                if 1 <= second[0] - (first[1] - 1) <= query.distance
            }
        phrase = phrase_of(query.text)
        return {
            (i, i + len(phrase))
            for i, token in enumerate(self.tokens)
            if token == phrase[0]
            and self.tokens[i : i + len(phrase)] == phrase
            and not any(i < start < i + len(phrase) for start in self.starts["paragraph"])
        }

    def holding(self, query, units):
        """Which of the units hold a term or an expression."""
        query = Term(query) if isinstance(query, str) else query
        if isinstance(query, Not):
            return set(range(len(units))) - self.holding(query.operand, units)
        if isinstance(query, And | Or):
            join = set.intersection if isinstance(query, And) else set.union
            return join(*(self.holding(operand, units) for operand in query.operands))
        spans = self.occurrences(query)
        return {
            number
            for number, (start, end) in enumerate(units if spans else [])
            if any(start <= first and last <= end for first, last in spans)
        }


@functools.cache
def phrase_of(term):
    return Text.of(term).tokens


class Model:
    """The counts of some `Document`s or strings."""

    def __init__(self, documents):
        texts = (Text.of(d) if isinstance(d, str) else Text.of(d.text, d.title) for d in documents)
        self.texts = [text for text in texts if text.tokens]
        self._units = functools.cache(lambda unit: [text.units(unit) for text in self.texts])
        self._holding = functools.cache(self._find)

    def _find(self, query, unit):
        return {
            (document, number)
            for document, (text, units) in enumerate(
                zip(self.texts, self._units(unit), strict=True)
            )
            for number in text.holding(query, units)
        }

    def holding(self, *queries, unit="document", documents=None):
        """The (document, unit) pairs that hold all the queries."""
        found = set.intersection(*(self._holding(query, unit) for query in queries))
        return {pair for pair in found if documents is None or pair[0] in documents}

    def count(self, *queries, unit="document", documents=None):
        return len(self.holding(*queries, unit=unit, documents=documents))

    def total(self, unit="document", documents=None):
        units = enumerate(self._units(unit))
        return sum(len(own) for number, own in units if documents is None or number in documents)

    def vocabulary(self):
        return sorted({token for text in self.texts for token in text.tokens} - {GAP})
