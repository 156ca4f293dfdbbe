"""The last step of every reader of markup: from pieces of text and marks to paragraphs."""

import re

GAP = "\ufffc"
PARAGRAPH = "\n\n"
RAISED, LOWERED, LEVEL = "\x02", "\x03", "\0"
"""The start of a superscript, the start of a subscript, and the end of either."""

_SPACES = re.compile("   *+")  # Two are spelt out, for the fast search by a literal start.
_BLANK_LINES = re.compile(r"\n\n\n++")
_RAISED_NUMBERS = re.compile(r"\x02\[?\d{1,3}(?:[\x00\x02]*+[,–-] ?[\x00\x02]*+\d{1,3})*+\]?\x00")
_WORD_OR_STOP = re.compile(r"(?:[^\W\d_]|[.,;:!?”’\"'»。，、])\Z")
_TAKES_A_POWER = re.compile(
    r"(?<![^\W\d_])(?<!\w['’])"
    r"(?:[A-Za-zµΑ-ω]|[b-df-hj-np-tv-xzµμA-Z]{2}|[км]м|см|м|mi|in|sin|cos|tan|log|[Cc]hi)\Z"
)
"""A symbol, a unit or a function: `x`, `km`, `sin`."""
_CUT_NUMBER = re.compile(r"\x00(?:(?<=\x02\d\x00)\x02|(?<=\x03\d\x00)\x03)(?=\d)")
"""Word processors store a number in two runs if it was typed at two times."""
_BETWEEN_DIGITS = re.compile(r"(?<=\d)[\x00\x02\x03]++(?=\d)")


def finished(text: str, *, notes: bool = True) -> str:
    """Text with its marks resolved. With `notes`, a raised number may be a footnote's."""
    if LEVEL in text:
        text = _CUT_NUMBER.sub("", text)
        if notes:
            text = _RAISED_NUMBERS.sub(_unless_a_note, text)
        text = _BETWEEN_DIGITS.sub(" ", text)
        text = text.replace(RAISED, "").replace(LOWERED, "").replace(LEVEL, "")
    text = "\n".join([line.strip(" ") for line in text.split("\n")])
    return _BLANK_LINES.sub(PARAGRAPH, text).strip()


def on_level(text: str, level: str) -> str:
    """`level` is `RAISED`, `LOWERED` or empty."""
    return f"{level}{text}{LEVEL}" if level and text else text


def single_spaced(text: str) -> str:
    return _SPACES.sub(" ", text)


def _unless_a_note(number: re.Match[str]) -> str:
    before = number.string[max(number.start() - 6, 0) : number.start()]
    if _WORD_OR_STOP.search(before) and not _TAKES_A_POWER.search(before):
        return " " if number.string[number.end() : number.end() + 1].isalnum() else ""
    return number[0]
