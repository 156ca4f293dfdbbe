"""Making other people's text safe to show, and measuring it."""

import re

# C0 and C1 controls, the marks that reorder or break a line, and what UTF-8 or XML cannot hold.
UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """`text` on one line: breaks and tabs become spaces, other controls show as `\\x1b`."""
    return UNSAFE.sub(_visible, text)


def _visible(match: re.Match[str]) -> str:
    return " " if match[0].isspace() else match[0].encode("unicode_escape").decode()


def width(text: str) -> int:
    """The terminal columns that printable `text` takes."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def shorten(text: str, columns: int) -> str:
    """`text` cut to at most `columns`, with an ellipsis where it was cut."""
    if width(text) <= columns:
        return text
    text = text[:columns]
    while width(text) >= columns:
        text = text[:-1]
    return text + "…"
