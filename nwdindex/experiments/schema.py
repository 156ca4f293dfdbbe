"""What an experiment file may say. A step's keys are its command's parameters, and a few more."""

import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from nwdindex.analysis.methods.registry import METHODS
from nwdindex.commands.command import LISTS, Arguments
from nwdindex.commands.forms import SHAPES, Form, missing, shapes_of
from nwdindex.commands.reading import conditions
from nwdindex.corpus.containers.decoding import decode
from nwdindex.errors import InputError, LimitError, UsageError
from nwdindex.experiments import counting_steps, method_steps, question_steps
from nwdindex.experiments.findings import StepKind
from nwdindex.query.parser import parse_query
from nwdindex.search.unit import Unit

MOST_BYTES = 4 << 20

KINDS = method_steps.KINDS | counting_steps.KINDS
KINDS |= {name: kind for name, kind in question_steps.KINDS.items() if name not in KINDS}

_Tables = Annotated[list[dict[str, Any]], Meta(min_length=1)]
_SELECTION = {"where": SHAPES["conditions"], "within": SHAPES["expression"]}
_SEED = Annotated[int, Meta(ge=0, le=2**63 - 1)]
_EXPERIMENT = {"title": str, "about": str, "seed": _SEED, "step": _Tables, **_SELECTION}
# A file's author is its reader too, so a step may say how the files beside it are read.
_SHAPES = SHAPES | {"encoding": str, "columns": list[str | int]}


@dataclass(frozen=True)
class Step:
    kind: StepKind
    title: str
    paper: str
    """What a paper found, to stand beside our result."""
    file: str | None
    """The file that holds the list which the command line takes as FILE."""
    two_indexes: bool
    methods: list[Arguments]
    """A `name` and a `unit` for each time that the step is done, if its kind has a job."""
    given: Arguments


@dataclass(frozen=True)
class Experiment:
    title: str
    about: str
    seed: int
    steps: list[Step]
    table: dict[str, Any]
    """All that the file says."""


def read_experiment(path: str | os.PathLike[str]) -> Experiment:
    name = place = os.fspath(path)
    try:
        with Path(path).open("rb") as stream:
            data = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from error
    if len(data) > MOST_BYTES:
        raise LimitError(f"{name}: an experiment file has at most {MOST_BYTES >> 20} MB")
    try:
        table = tomllib.loads(decode(data, name, None))
        whole, steps = _read(table, _EXPERIMENT, "title", "step"), []
        for number, step in enumerate(whole["step"], 1):
            place = f"{name}, step {number}"
            steps.append(_step(step))
    except UsageError as error:
        counted_from_1 = re.sub(r"\[(\d+)\]", lambda at: f" {int(at[1]) + 1}", str(error))
        raise InputError(f"{place}: {counted_from_1}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid TOML: {error}") from error
    return Experiment(whole["title"], whole.get("about", ""), whole.get("seed", 0), steps, table)


def listed_in_file(kind: StepKind) -> str | None:
    """The parameter that a step's `file` fills."""
    slots = kind.command.slots.values()
    return next((slot.name for slot in slots if slot.row.kind in LISTS), None)


def _step(table: dict[str, Any]) -> Step:
    if (kind := KINDS.get(str(table.get("kind")))) is None:
        raise UsageError(f"`kind` is {table.get('kind')!r}: choose {', '.join(KINDS)}")
    listed = listed_in_file(kind)
    shapes = {"kind": str, "title": str, "paper": str, **shapes_of(kind.command, _SHAPES)}
    shapes |= {"file": str} if listed else {}
    shapes |= {"two_indexes": bool} if kind.command.indexes[1:] else {}
    shapes |= {"methods": _Tables} if kind.job else {}
    given = _read(table, shapes | dict(kind.keys), "title")
    del given["kind"]
    if "file" in given and listed in given:
        raise UsageError(f"give either `file` or `{listed}`")
    from_file = {str(listed): given["file"]} if "file" in given else {}
    if names := missing(kind.command, kind.arguments(given) | from_file):
        raise UsageError(f"missing key {names}")
    methods = [_read(one, {"name": str, "unit": str}) for one in given.pop("methods", [])]
    if methods and given.keys() & {"method", "unit"}:
        raise UsageError("give either `methods`, or one `method` and its `unit`")
    if kind.job and not methods:
        methods = [{"name": given.pop("method", "nwd"), "unit": given.pop("unit", None)}]
    for method in methods:
        if method.setdefault("name", "nwd") not in METHODS:
            raise UsageError(f"{method['name']!r} is not a method: choose {', '.join(METHODS)}")
    own = given.pop("title"), given.pop("paper", ""), given.pop("file", None)
    return Step(kind, *own, given.pop("two_indexes", False), methods, given)


def _read(table: dict[str, Any], shapes: dict[str, Any], *required: str) -> Arguments:
    """What can be checked without an index is checked before any step runs."""
    given = Form(shapes).read(table)
    for name in required:
        if name not in given:
            raise UsageError(f"missing key `{name}`")
    for name, check in {"unit": Unit.parse, "where": conditions, "within": parse_query}.items():
        if name in given:
            check(given[name])
    return given
