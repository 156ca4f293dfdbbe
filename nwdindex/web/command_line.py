"""The command that prints what a request asks, and a name for the files that hold its answer."""

import os
import re
from pathlib import Path

from nwdindex.commands.command import FILES, Arguments, Command

TERMS_FILE = "terms.txt"
_LONGEST_NAME = 180
"""In bytes. File systems allow 255."""


def command_words(command: Command, path: Path, given: Arguments) -> list[str]:
    """They are quoted for the shell of this machine. A list of terms is in `TERMS_FILE`."""
    here = Path.cwd()
    index = str(path.relative_to(here) if here in path.parents else path)
    operands, options = _parts(command, given)
    is_dashed = any(operand.startswith("-") for operand in operands)
    words = [*options, "--", *operands] if is_dashed else [*operands, *options]
    return ["nwdindex", command.name, *map(_quoted, [index, *words])]


def listed_terms(command: Command, given: Arguments) -> list[str] | None:
    is_file = "terms" in given and command.slots["terms"].row.kind in FILES
    return given["terms"] if is_file else None


def file_name(command: Command, path: Path, given: Arguments, names: list[str]) -> str:
    """Without an ending. The sub-corpus comes before the settings, since a long name is cut."""
    scope = ("where", "group", "within", "target", "reference", "only", "rest", "unit")
    unsaid = {"query", "cql", "context", "interval", "chance"}
    first = [name for name in scope if name in given]
    settings = {name: given[name] for name in (*first, *given) if name not in unsaid}
    options = (word.removeprefix("--") for word in _parts(command, settings)[1])
    terms = [name[:24] for name in names[:3]]
    text = " ".join([path.stem, command.name, *terms, *options])
    safe = re.sub(r"[^\w.,=+-]+", " ", text).encode()[:_LONGEST_NAME]
    return safe.decode(errors="ignore").strip(" .")


def _parts(command: Command, given: Arguments) -> tuple[list[str], list[str]]:
    operands: list[str] = []
    options: list[str] = []
    for name, value in given.items():
        slot = command.slots[name]
        values = list(map(str, value if isinstance(value, list) else [value]))
        if slot.is_operand:
            operands += [TERMS_FILE] if slot.row.kind in FILES else values
        elif slot.row.kind == "switch":
            options += [slot.flag] * (value != bool(slot.default))
        else:
            for text in values:
                options += [f"{slot.flag}={text}"] if text.startswith("-") else [slot.flag, text]
    return operands, options


def _quoted(word: str) -> str:
    if re.fullmatch(r"[\w.:=/+-]+", word) and not word.startswith("="):  # which zsh would expand
        return word
    if os.name == "nt":
        return '"' + word.replace('"', r"\"") + '"'
    return "'" + word.replace("'", r"'\''") + "'" if re.search(r'["$`\\!]', word) else f'"{word}"'
