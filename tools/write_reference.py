"""Write the generated halves of the reference pages, from the declarations of the commands."""

import dataclasses
import inspect
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import nwdindex
from nwdindex.cli.arguments import formats_of, operands_and_options
from nwdindex.commands.catalogue import COMMANDS, GROUPS
from nwdindex.commands.command import Command, Slot
from nwdindex.commands.forms import shapes_of
from nwdindex.parameters import PARAMETERS

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
MARK = "<!-- tools/write_reference.py writes the rest of this page. -->\n"

_JSON = {
    "switch": "true or false",
    "whole": "a whole number",
    "number": "a number",
    "text": "a string",
    "choice": "a string",
    "total": 'a number, or "postings"',
    "size": 'a number, a list of the least and the most, or a string such as "2..4"',
    "fields": "a string, or a list of two",
    "names": "a string, or a list of strings",
    "term": "a term",
    "terms": "a list of terms, or one term",
    "term list": "a list of terms",
    "pairs": "a list of [x, y]",
    "rated": "a list of [x, y, rating]",
    "topics": "a list of lists of terms",
    "examples": "a list of [term, label], or for a test of terms alone",
    "synonyms": "a list of [problem, choices] or [problem, choices, answer]",
    "analogies": "a list of four words each, or an object with such a list for each section",
    "among": "the name of a set, or a list of terms",
    "stop words": "the name of a language, or a list of words",
    "expression": "an expression",
    "groups": "a string, or a list of strings",
    "conditions": "conditions, written as for `where`",
}


def table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(header)
    lines = (" | ".join(cell.replace("|", "\\|") for cell in row) for row in [names, *rows])
    first, *rest = (f"| {line} |" for line in lines)
    return "\n".join([first, "|---" * len(names) + "|", *rest])


def prose(text: str) -> str:
    """Outside code, Markdown would take a star or an angle bracket for markup."""
    return re.sub(r"`[^`]*`|[*<]", lambda found: "\\" * (len(found[0]) == 1) + found[0], text)


def sentence(text: str) -> str:
    is_name = re.match(r"\w+:|nwd\b|similarity\b|e\.g", text)
    return prose(text if is_name else text[:1].upper() + text[1:]).removesuffix(".") + "."


def as_typed(slot: Slot) -> str:
    if not slot.is_operand:
        return f"{slot.flag.split()[0]} {slot.row.metavar}".strip()
    return slot.row.metavar + "..." * (slot.row.kind in ("terms", "locals"))


def in_shell_words(command: Command, text: str) -> str:
    return re.sub(r"`\w+`", lambda name: f"`{command.for_the_shell(name[0]).strip('`')}`", text)


def commands() -> Iterator[str]:
    slots = [slot for command in COMMANDS.values() for slot in operands_and_options(command)]
    uses = Counter(s.name for s in slots if s.row is PARAMETERS.get(s.name) and not s.is_operand)
    shared = {s.name: s for s in slots if s.row is PARAMETERS.get(s.name) and uses[s.name] > 2}
    yield "## Options that several commands take"
    yield "Each command below says which of these it takes, with its own default in brackets."
    rows = ([f"`{as_typed(s)}`", sentence(s.row.meaning)] for _, s in sorted(shared.items()))
    yield table(["option", "meaning"], rows)
    for title, group in GROUPS.items():
        yield f"## {title}"
        for command in group:
            slots = operands_and_options(command)
            common = [s for s in slots if s.name in shared and s.row is shared[s.name].row]
            needed = [as_typed(s) if s.required or s.row.flag != "" else f"[{as_typed(s)}]"
                      for s in slots if s.is_operand or s.required]  # fmt: skip
            yield f"### {command.name}"
            yield f"`nwdindex {command.name} {' '.join(needed)}`"
            yield prose(in_shell_words(command, command.description))
            yield f"```console\n{command.example}\n```"
            own = [s for s in slots if s not in common and s.row is not PARAMETERS["index"]]
            if own:
                rows = (
                    [f"`{as_typed(s)}`", sentence(in_shell_words(command, _said(s)))] for s in own
                )
                yield table(["argument", "meaning"], rows)
            named = (
                f"`{s.flag}`" + f" ({s.default})" * (s.meaning != s.row.meaning) for s in common
            )
            endings = ", ".join(f".{ending}" for ending in formats_of(command))
            yield f"It also takes {', '.join(named)}." + f" `-o` writes {endings}." * bool(endings)


def _said(slot: Slot) -> str:
    return "do not " * (slot.row.kind == "switch" and slot.default is True) + slot.meaning


def http() -> Iterator[str]:
    routes = [command for command in COMMANDS.values() if command.reach == "http"]
    yield "## Routes"
    yield (
        "The arguments in bold are required. Each means what the [option](commands.md) of that "
        "name means, and has the same default. The table after this one says how each is written."
    )
    written: dict[tuple[str, str], list[str]] = {}
    rows = []
    for command in routes:
        slots = [command.slots[name] for name in shapes_of(command)]
        named = (f"**`{s.name}`**" if s.required else f"`{s.name}`" for s in slots)
        rows.append([f"[`/api/{command.name}`](commands.md#{command.name})", ", ".join(named)])
        for slot in slots:
            written.setdefault((slot.name, _JSON[slot.row.kind]), []).append(command.name)
    yield table(["route", "arguments"], rows)
    ways = Counter(name for name, _ in written)
    by_shape: dict[str, list[str]] = {}
    for (name, shape), users in sorted(written.items()):
        by_shape.setdefault(shape, []).append(
            f"`{name}`" + f" ({', '.join(users)})" * (ways[name] > 1)
        )
    yield table(["written as", "arguments"], ([s, ", ".join(n)] for s, n in by_shape.items()))


def signature(name: str, value: Any) -> str:
    """With defaults, and without the annotations, which type checkers and `help` show."""
    own = inspect.signature(value).parameters.values()
    is_method = getattr(nwdindex.Index, name, None) is value
    plain = [parameter.replace(annotation=parameter.empty) for parameter in own][is_method:]
    return name + re.sub(r"<function .*?>(?=[,)])", "...", str(inspect.Signature(plain)))


def entry(name: str, value: Any) -> str:
    is_called = inspect.isfunction(value) or (
        inspect.isclass(value) and not issubclass(value, Exception)
    )
    text = (inspect.getdoc(value) or "").partition("\n\nArgs:")[0]
    command = next((c.name for c in COMMANDS.values() if c.function is value), None)
    text += f" The command is [`{command}`](commands.md#{command})." * bool(command)
    return f"**`{signature(name, value) if is_called else name}`**  \n{prose(text)}"


def is_result(value: Any) -> bool:
    return inspect.isclass(value) and hasattr(value, "to_dict") and hasattr(value, "rows")


def members(kind: type) -> str:
    """Those that it has beyond what all results have."""
    common = {*dir(nwdindex.Result), *(field.name for field in dataclasses.fields(nwdindex.Result))}
    names = [field.name for field in dataclasses.fields(kind)]
    names += (n for n, m in inspect.getmembers(kind) if isinstance(m, property | cached_property))
    names += ["plot"] * hasattr(kind, "plot")
    shown = (n for n in dict.fromkeys(names) if n not in common and not n.startswith("_"))
    return ", ".join(f"`{name}()`" if name == "plot" else f"`{name}`" for name in shown)


def python() -> Iterator[str]:
    exported = {name: getattr(nwdindex, name) for name in sorted([*nwdindex.__all__, "open"])}
    results = {name: value for name, value in exported.items() if is_result(value)}
    errors = {n: v for n, v in exported.items() if inspect.isclass(v) and issubclass(v, Exception)}
    rest = {n: v for n, v in exported.items() if n not in {*results, *errors, "Index"}}
    yield "## Functions"
    yield from (entry(name, value) for name, value in rest.items() if not inspect.isclass(value))
    yield "## The members of `Index`"
    public = (member for member in inspect.getmembers(nwdindex.Index) if member[0][0] != "_")
    yield from (entry(name, value) for name, value in public)
    yield "## The types of results"
    rows = ([f"`{n}`", prose(_first(v)), members(v)] for n, v in results.items())
    yield table(["type", "what it is", "its own members"], rows)
    yield "## Other classes"
    yield from (entry(name, value) for name, value in rest.items() if inspect.isclass(value))
    yield "## Errors and warnings"
    bases = {n: ", ".join(f"`{b.__name__}`" for b in v.__bases__) for n, v in errors.items()}
    rows = ([f"`{name}`", bases[name], prose(_first(value))] for name, value in errors.items())
    yield table(["class", "is a kind of", "meaning"], rows)


def _first(value: Any) -> str:
    return " ".join((inspect.getdoc(value) or "").partition("\n\n")[0].split())


def pages() -> Iterator[tuple[Path, str]]:
    """Each page as it should be."""
    for make in (commands, python, http):
        path = FOLDER / f"{make.__name__}.md"
        by_hand = path.read_text("utf-8").partition(MARK)[0]
        yield path, by_hand + MARK + "\n" + "\n\n".join(make()) + "\n"


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, "utf-8", newline="\n")
