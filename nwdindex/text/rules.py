"""The versions of the token rules, as data for the one scanner and the one analyzer.

An index is asked and added to under the rules that made it, so a released version never changes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from nwdindex.text import characters as ch
from nwdindex.text import words

# The rules that no character class or word list can switch on.
(
    SOFT_HYPHEN_JOINS_LINES,
    SUFFIX_BEFORE_UNSPACED,  # C++语言
    BOUND_LETTER_IS_NO_INITIAL,  # Marla's. km/h. AT&T.
    NOTE_MARKS,  # voles.[4] Bats
    NUMBERS_TAKE_DOTS,  # 9. 6. 1990, and the number of an item in a list
    INNER_CAPITAL_OPENS,  # mRNA
) = (1 << bit for bit in range(6))


@dataclass(frozen=True)
class Rules:
    classes: Mapping[int, str]
    """The characters that have another class than characters.txt gives them."""
    respelt: Mapping[str, str]
    """Marks inside a token that stand for another."""
    folded: Mapping[int, int]
    """The letters that folding accents replaces, beyond those that decompose."""
    roles: Mapping[str, int]
    """What each word tells of a full stop beside it."""
    features: int = 0
    stressed: str = ""
    """The vowels on which an acute or a grave only shows the stress, and is dropped."""


_STROKED = str.maketrans("øØłŁđĐħĦŧŦı", "oOlLdDhHtTi")

RULES = {
    1: Rules({ch.APOSTROPHE: "'’"}, {"’": "'"}, _STROKED, words.ROLES_1),
    2: Rules(
        {
            ch.APOSTROPHE: "'’\N{MODIFIER LETTER APOSTROPHE}\N{ACUTE ACCENT}",
            ch.SUPERSCRIPT: "⁰¹²³⁴⁵⁶⁷⁸⁹",
            ch.SUBSCRIPT: "₀₁₂₃₄₅₆₇₈₉",
            ch.MIDDLE_DOT: "·",
            ch.GERSHAYIM: '"\N{HEBREW PUNCTUATION GERSHAYIM}',
            ch.WIDE_POINT: "．",
        },
        {
            **dict.fromkeys("’\N{MODIFIER LETTER APOSTROPHE}\N{ACUTE ACCENT}", "'"),
            '"': "\N{HEBREW PUNCTUATION GERSHAYIM}",
        },
        _STROKED | str.maketrans("\u06a9\u06cc", "\u0643\u064a"),  # Persian kaf and yeh
        words.ROLES_2,
        SOFT_HYPHEN_JOINS_LINES
        | SUFFIX_BEFORE_UNSPACED
        | BOUND_LETTER_IS_NO_INITIAL
        | NOTE_MARKS
        | NUMBERS_TAKE_DOTS
        | INNER_CAPITAL_OPENS,
    ),
}
# Not the consonants: with an acute they are letters of Macedonian and Montenegrin.
RULES[3] = replace(RULES[2], stressed="аеёиоуыэюяіїєъАЕЁИОУЫЭЮЯІЇЄЪ")
RULES_VERSION = max(RULES)
