"""A command is a function of the library, whose parameters have rows in a table."""

import inspect
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, Literal, NamedTuple

from nwdindex.parameters import PARAMETERS, SCOPE, Parameter

Arguments = dict[str, Any]
Reach = Literal["shell", "experiment", "http"]

INDEXES = ("index", "whole index", "index path")
LISTS = ("term list", "pairs", "rated", "topics", "examples", "synonyms", "among")
TERMS = ("term", "terms", *LISTS)
FILES = (*LISTS, "analogies", "stop words")


class Slot(NamedTuple):
    """One parameter of one command."""

    name: str
    row: Parameter
    default: Any = None
    required: bool = False
    place: Literal["keyword", "spread", "added"] = "keyword"
    """How the function gets it. What is added, such as `where`, is dealt with before the call."""

    @property
    def is_operand(self) -> bool:
        """Whether the command line gives it by position."""
        return (
            self.row.flag == "" or (not self.row.flag and self.required) or self.place == "spread"
        )

    @property
    def flag(self) -> str:
        negated = self.row.kind == "switch" and self.default is True
        return self.row.flag or f"--{'no-' * negated}{self.name.replace('_', '-')}"

    @property
    def meaning(self) -> str:
        is_told = self.row.kind == "switch" or "(default" in self.row.help
        if is_told or self.default in (None, (), "", 0):
            return self.row.meaning
        return f"{self.row.meaning} (default: {self.default})"


@dataclass(frozen=True)
class Command:
    name: str
    target: str | Callable[..., Any]
    """The function, or where it is below `nwdindex`, so that only the one that runs is imported."""
    purpose: str = ""
    example: str = ""
    rows: Mapping[str, Parameter] = field(default_factory=dict)
    """For the parameters that the common table lacks, or that mean something else here."""
    reach: Reach = "shell"
    """The farthest interface that offers it. HTTP is only for what reads nothing but the index."""
    slow: bool = False
    """Whether it may take seconds, and so has to wait its turn on a server."""
    shown_by: str = ""
    """The function in `commands.reports` that makes a table of a value that is none."""
    is_tabular: bool = True

    @cached_property
    def function(self) -> Any:
        target = self.target
        return resolve_name(f"nwdindex.{target}") if isinstance(target, str) else target

    @cached_property
    def slots(self) -> dict[str, Slot]:
        """The function's parameters, and those that follow from their kinds."""
        from nwdindex.query.terms import TermReader

        table, slots = PARAMETERS | dict(self.rows), {}
        for own in inspect.signature(self.function).parameters.values():
            name = "index" if own.name == "self" else own.name
            row = table[name]
            default = own.default if row.default is ... else row.default
            if own.kind is own.VAR_POSITIONAL:
                slots[name] = Slot(name, row, (), place="spread")
            else:
                required = default is own.empty
                slots[name] = Slot(name, row, None if required else default, required)
        kinds = {slot.row.kind for slot in slots.values()}
        added = [
            *["all"] * ("top" in slots),
            *[own.name for own in fields(TermReader)] * any(kind in TERMS for kind in kinds),
            *["encoding"] * any(kind in FILES for kind in kinds),
            *[*SCOPE] * ("index" in kinds),
        ]
        for name in added:
            default = False if table[name].kind == "switch" else None
            slots.setdefault(name, Slot(name, table[name], default, place="added"))
        return slots

    @cached_property
    def indexes(self) -> list[str]:
        """The parameters that take an index, which a server or an experiment fills by itself."""
        return [name for name, slot in self.slots.items() if slot.row.kind in INDEXES]

    @property
    def description(self) -> str:
        return (
            (inspect.getdoc(self.function) or "")
            .partition("\n\nIn Python")[0]
            .partition("\n\nArgs:")[0]
        )

    def for_the_shell(self, text: str) -> str:
        """A description or a help, in which each `parameter` is spelt as on the command line."""

        def spelt(match: re.Match[str]) -> str:
            slot = self.slots.get(match[1])
            return match[0] if slot is None else slot.row.metavar if slot.is_operand else slot.flag

        return re.sub(r"`(\w+)`", spelt, text)
