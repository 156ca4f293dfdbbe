"""Compiles the patterns of templates.toml, whose head explains them, into a program of bytes.

A template's rule is a run of choices, each ending in DONE, of which the first that can be filled
counts. The last is always a gap. A step is:

    operation, position of the argument, length of its name, length of the text, name, text
"""

import itertools
import re
from collections.abc import Iterable, Iterator

import numpy as np

from nwdindex.kernels.arrays import Bytes
from nwdindex.wikitext import alphabet as a

DONE, TEXT, SHOW, SHOW_NUMBER, REQUIRE, EQUAL, EACH = range(7)
STEP_HEAD = 4
AFTER_COLON, LAST, BY_NAME = 0, 254, 255  # positions, beside 1, 2, ...

_MARKS = {"JOIN": a.JOIN, "GAP": a.GAP, "END": a.WORD_END, "LINE": a.LINE, "PAR": a.PARAGRAPH}
_MARK = re.compile(r"\{(" + "|".join(_MARKS) + r")\}")
_PIECE = re.compile(r"\[(?P<optional>[^]]*)\]|\{(?P<field>[^}]*)\}|[^[{]+")


def compile_rules(rules: Iterable[tuple[str, list[str]]]) -> tuple[dict[str, int], Bytes]:
    """Where the rule of each template starts, and the program. Unlisted ones start at 0."""
    starts: dict[str, int] = {}
    program = bytearray()
    for pattern, templates in [("{GAP}", []), *_with_names(rules)]:
        starts |= dict.fromkeys(templates, len(program))
        marked = _MARK.sub(lambda match: chr(_MARKS[match[1]]), f"{pattern} OR {{GAP}}")
        for alternative in marked.split(" OR "):
            for choice in _choices(alternative):
                program += choice + _step(DONE)
    return starts, np.frombuffer(program, np.uint8)


def _with_names(rules: Iterable[tuple[str, list[str]]]) -> Iterator[tuple[str, list[str]]]:
    for pattern, templates in rules:
        if "{NAME}" in pattern:
            yield from ((pattern.replace("{NAME}", name), [name]) for name in templates)
        else:
            yield pattern, templates


def _choices(pattern: str) -> Iterator[bytes]:
    """Every way to fill a pattern, fullest first."""
    pieces = []
    for piece in _PIECE.finditer(pattern):
        if piece["optional"]:
            pieces.append([*_choices(piece["optional"]), b""])
        elif not piece["field"]:
            pieces.append([_step(TEXT, text=piece[0])])
        elif each := re.fullmatch(r"each ?([^:]*):(.*)", piece["field"], re.DOTALL):
            pieces.append([_step(EACH, each[1], each[2])])
        elif "=" in piece["field"]:
            pieces.append([_step(EQUAL, *piece["field"].split("="))])
        else:
            operation = {"#": SHOW_NUMBER, "?": REQUIRE}.get(piece["field"][-1], SHOW)
            pieces.append([_step(operation, n) for n in piece["field"].rstrip("#?").split("|")])
    return map(b"".join, itertools.product(*pieces))


def _step(operation: int, name: str = "", text: str = "") -> bytes:
    position = int(name) if name.isdigit() else LAST if name == "last" else BY_NAME
    head = bytes([operation, position, len(name.encode()), len(text.encode())])
    return head + name.encode() + text.encode()
