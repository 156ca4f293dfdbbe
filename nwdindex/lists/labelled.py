"""A concept on one line: `label: name | name`."""

import re

_LABELLED = re.compile(r"([^\t|]+?)\s*:\s+([^\t]*[^\s|][^\t]*)")

_BRACKET = re.compile(r"""\[[\s!(]*+[\w.:-]++\s*+!?=\s*+["'“„]""")
_SIGN = re.compile(r'"(?:[^"\\]|\\.)*+"|[][()|]')


def has_bracket(text: str) -> bool:
    """Whether it has what only a token pattern can have, such as `[lemma="go"]`."""
    return "=" in text and bool(_BRACKET.search(text))


def names_in(text: str) -> list[str]:
    """What stands between the bars, other than those inside a token pattern."""
    if not has_bracket(text):
        return text.split("|")
    names, start, depth = [], 0, 0
    for sign in _SIGN.finditer(text):
        depth += (sign[0] in ("[", "(")) - (sign[0] in ("]", ")"))
        if sign[0] == "|" and depth <= 0:
            names.append(text[start : sign.start()])
            start = sign.end()
    return [*names, text[start:]]


def label_and_names(line: str) -> tuple[str, list[str]] | None:
    found = _LABELLED.fullmatch(line)
    if found and has_bracket(found[1]):
        return None
    return (found[1], list(filter(None, map(str.strip, names_in(found[2]))))) if found else None
