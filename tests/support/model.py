"""A slow, plain model of the definitions. It shares no logic with the package.

It reads Python's own Unicode data, so it agrees with the package on the characters of Unicode 14.
"""

import functools
import re
import unicodedata
from dataclasses import dataclass

from nwdindex.query.expression import And, Near, Not, Or, Prefix, Term
from nwdindex.text import words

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
RAISED, LOWERED = "⁰¹²³⁴⁵⁶⁷⁸⁹", "₀₁₂₃₄₅₆₇₈₉"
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


def token_end(text, start, rules):
    def at(i):
        return kind(text[i : i + 1])

    def stays_in_rules_2(i):
        before, char, after = text[i - 1], text[i : i + 1], text[i + 1 : i + 2]
        if re.fullmatch(f"[{RAISED}]{{2}}|[{LOWERED}]{{2}}", before + char):
            return True
        if char and char in RAISED + LOWERED:
            return at(i - 1) in ("letter", "mark")
        if char == "．":
            return at(i - 1) == at(i + 1) == "digit"
        if char == '"' and at(i + 2) in word:
            return False
        return re.fullmatch('[lL]·[lL]|[א-ת]["״][א-ת]', before + char + after)

    word = ("letter", "digit", "numeral", "mark")
    end = start + 1
    if at(start) == "unspaced":
        while at(end) == "mark":
            end += 1
        return end
    while (
        at(end) in word
        or (text[end : end + 1] in (".", ",") and at(end - 1) == at(end + 1) == "digit")
        or (rules > 1 and stays_in_rules_2(end))
    ):
        end += 1
    if re.fullmatch("[nN]['’][tT]", text[end - 1 : end + 2]) and at(end + 2) not in word:
        end += 2
    for suffix in ("++", "#"):
        after = at(end + len(suffix))
        alone = after in ("mark", "other") or (
            rules > 1 and (after, end) == ("unspaced", start + 1)
        )
        if text.startswith(suffix, end) and at(end - 1) in ("letter", "mark") and alone:
            return end + len(suffix)
    return end


def found_tokens(text, rules=3):
    """Each token as spelt, with the text before it."""
    if rules > 1:
        text = re.sub("\xad[ \t]*(?:\r\n|\r|\n)[ \t]*(?=[^\0- ])", "", text)
        text = re.sub("[ʼ´]", "'", text)
    text = IGNORED.sub("", text)
    at = previous = 0
    while at < len(text):
        if kind(text[at]) in ("mark", "other"):
            at += 1
        else:
            end = token_end(text, at, rules)
            yield text[previous:at], text[at:end]
            at = previous = end


@functools.cache
def normalize(token, rules=3):
    token = token.replace("’", "'").replace('"', "״")
    token = unicodedata.normalize("NFKC", token).replace("İ", "i")
    token = unicodedata.normalize("NFKC", token.casefold())
    token = IGNORED.sub("", token) or token
    return without_stress(token) if rules > 2 else token


def without_stress(token):
    letters = re.findall("(?s).[\u0300-\u036f]*", token)
    return "".join(
        letter[0]
        if letter[0] in "аеёиоуыэюяіїєъ" and set(letter[1:]) <= {"\u0300", "\u0301"}
        else letter
        for letter in letters
    )


def case(word):
    return unicodedata.category(word[0]) if word else "Cn"


def is_initial(word):
    return len(word) == 1 and case(word) in ("Ll", "Lu", "Lt")


def spaced(text):
    return "".join(" " if is_space(char) else char for char in text)


def has_role(word, role, rules):
    return (words.ROLES_2 if rules > 1 else words.ROLES_1).get(word, 0) & role


def abbreviates(before, earlier, last, between, token, after, alone, rules):
    """Whether the dot after `last` is its own. `before` and `after` are the text around the two."""
    number, opener = kind(token[0]) == "digit", has_role(token, words.OPENER, rules)
    if rules > 1 and re.fullmatch("[0-9]{1,3}", last):
        in_date = number and (after[:1] == "." or re.search(r"[0-9]\. \Z", before))
        determined = has_role(earlier, words.BEFORE_AN_ORDINAL, rules) and not opener
        return alone or in_date or determined or has_role(token, words.AFTER_AN_ORDINAL, rules)
    amount = before[-1:] not in "\r\n" and re.search(r"([0-9]+) \Z", spaced(before))
    if has_role(last, words.UNIT, rules) and amount and (len(amount[1]) != 4 or last.islower()):
        return number or (is_initial(token) and after[:1] == ".")
    if has_role(last, words.NEVER_LAST, rules):
        return True
    if is_initial(last):
        marks = "/&'’" if case(last) == "Ll" or last == "S" else "/&"
        bound = kind(before[-2:-1]) in ("letter", "digit", "numeral") and before[-1] in marks
        return not opener and not (rules > 1 and (bound or before[-1:] == "°"))
    if has_role(last, words.SELDOM_LAST, rules) or (rules > 1 and (earlier, last) == ("et", "al")):
        return not opener
    if has_role(last, words.BEFORE_A_BRACKET, rules):
        return number or (between[-1] in "([" and not opener)
    return has_role(last, words.BEFORE_A_NUMBER, rules) and number


def note_end(found, at):
    """The token that follows the note marks from `at` on, and whether a space alone parts them."""
    bracketed = found[at][0].endswith("[")
    for end, (between, token) in enumerate(found[at + 1 :], at + 1):
        bracketed = between.endswith("[") or (bracketed and "]" not in between)
        parted = " " in spaced(between) and not set(between) & set(",:;")
        if not bracketed and (parted or kind(token[0]) != "digit"):
            return end, parted
    return len(found), False


def sentence_starts(found, rest, paragraphs, gaps, rules):
    """The numbers of the tokens that start a sentence."""
    starts, past_note, parted = [], -1, False
    for i, (between, token) in enumerate(found):
        if i in paragraphs or any(stop in between for stop in HARD_STOPS):
            starts.append(i)
            past_note = -1
            continue
        last, opening = found[i - 1][1], found[starts[-1]][1]
        pending = set(re.split("[,:;]", between)[-1]) & set(STOPS)
        inner_capital = rules > 1 and case(token[1:]) in ("Lu", "Lt")
        may_open = case(token) != "Ll" or case(opening) == "Ll" or inner_capital
        if kind(last[0]) == "unspaced" and between[:1] in "!?" and pending:
            ends = True
        elif i == past_note and parted:
            ends = may_open
        elif re.search(f"[{STOPS}][^,:;]* ", spaced(between)):
            earlier = found[i - 2][1] if i > 1 and i - 1 not in gaps else ""
            before = "".join(found[max(i - 2, 0)][: 2 * (i > 1)]) + found[i - 1][0]
            after = found[i + 1][0] if i + 1 < len(found) else rest
            alone = starts[-1] == i - 1 and re.search("[\r\n]", found[i - 1][0])
            context = before, earlier, last, between, token, after, alone, rules
            ends = may_open and not (between[0] == "." and abbreviates(*context))
        else:
            ends = False
            is_word = case(last[-1]) == "Ll" and not is_initial(last)
            is_whole = not has_role(last, words.NEVER_LAST | words.BEFORE_A_NUMBER, rules)
            is_mark = between[-1:] == "[" or (is_word and is_whole and kind(token[0]) == "digit")
            if rules > 1 and pending and i >= past_note and is_mark:
                past_note, parted = note_end(found, i)
        if ends:
            starts.append(i)
            past_note = -1
    return starts


@dataclass
class Text:
    tokens: list
    starts: dict

    @classmethod
    def of(cls, text, title=None, rules=3):
        *found, (rest, _) = found_tokens(f"{title or ''}\n\n{text}\0z", rules)
        tokens, positions, gaps, firsts = [], [], set(), {"paragraph": [], "line": []}
        for i, (between, token) in enumerate(found):
            lines = re.split("\r\n|\r|\n", between)
            paragraph = i == 0 or any(all(map(is_space, line)) for line in lines[1:-1])
            unspaced = "unspaced" in (kind(found[i - 1][1][0]), kind(token[0]))
            visible = any(not is_space(char) and char != "\u200b" for char in between)
            if not paragraph and (GAP in between or (unspaced and visible)):
                gaps.add(i)
                tokens.append(GAP)
            firsts["paragraph"] += [i] * paragraph
            firsts["line"] += [i] * bool(paragraph or lines[1:])
            positions.append(len(tokens))
            tokens.append(normalize(token, rules))
        firsts["sentence"] = sentence_starts(found, rest, set(firsts["paragraph"]), gaps, rules)
        return cls(tokens, {name: [positions[i] for i in firsts[name]] for name in firsts})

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
        phrase, breaks = phrase_of(query.text)
        return {
            (i, i + len(phrase))
            for i, token in enumerate(self.tokens)
            if token == phrase[0]
            and self.tokens[i : i + len(phrase)] == phrase
            and breaks == [s - i for s in self.starts["paragraph"] if i < s < i + len(phrase)]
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
    """Its tokens, and the places among them where a paragraph starts."""
    text = Text.of(term)
    return text.tokens, text.starts["paragraph"][1:]


class Model:
    """The counts of some `Document`s or strings."""

    def __init__(self, documents, rules=3):
        parts = ((d, None) if isinstance(d, str) else (d.text, d.title) for d in documents)
        texts = (Text.of(text, title, rules) for text, title in parts)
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
