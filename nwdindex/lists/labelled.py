"""A concept on one line: `label: name | name`."""

import re

_LABELLED = re.compile(r"([^\t|]+?)\s*:\s+([^\t]*[^\s|][^\t]*)")


def label_and_names(line: str) -> tuple[str, list[str]] | None:
    found = _LABELLED.fullmatch(line)
    return (found[1], list(filter(None, map(str.strip, found[2].split("|"))))) if found else None
