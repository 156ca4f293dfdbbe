"""HTML in which other people's text stays text."""

import html
from collections.abc import Iterable, Sequence
from numbers import Real

from nwdindex.output.formats import Row, for_people
from nwdindex.output.text import printable


def escaped(text: str) -> str:
    return html.escape(printable(text))


def element(tag: str, text: str, attributes: str = "") -> str:
    return f"<{f'{tag} {attributes}'.rstrip()}>{escaped(text)}</{tag}>"


def table(header: Row, rows: Sequence[Row]) -> str:
    """Text to the left, numbers to the right. The header may be empty."""
    numeric = [any(map(_is_number, column)) for column in zip(*rows, strict=True)]
    head = [_row("th", header, numeric)] if header and rows else []
    return "\n".join(["<table>", *head, *(_row("td", row, numeric) for row in rows), "</table>"])


def for_notebook(title: str, header: Row, rows: Sequence[Row], footer: Iterable[str]) -> str:
    parts = [
        element("b", title),
        table(header, rows),
        *(element("small", line) + "<br>" for line in footer),
    ]
    # The classes keep MathJax from reading `$5 and $10` as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _row(tag: str, cells: Row, numeric: Sequence[bool]) -> str:
    sides = (f'style="text-align:{"right" if right else "left"}"' for right in numeric)
    shown = (element(tag, for_people(cell), side) for cell, side in zip(cells, sides, strict=True))
    return f"<tr>{''.join(shown)}</tr>"
