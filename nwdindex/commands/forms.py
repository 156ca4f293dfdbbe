"""The arguments of a command as JSON or TOML.

A parameter whose kind has no shape here is out of reach. No shape admits a path, so a request
cannot name a file.
"""

import difflib
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, NotRequired, TypedDict

import msgspec
from msgspec import Meta

from nwdindex.commands.command import Arguments, Command
from nwdindex.errors import UsageError

LONGEST_TERM = 20_000

Text = Annotated[str, Meta(max_length=LONGEST_TERM)]
_Name = Annotated[str, Meta(max_length=1000)]


def _exactly(size: int, item: Any) -> Any:
    """Not a tuple: in a union with a bounded string, msgspec's crashes the garbage collector."""
    return Annotated[list[item], Meta(min_length=size, max_length=size)]


class _Question(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    problem: Text
    choices: list[Text]
    answer: Text | None = None

    def __iter__(self) -> Iterator[Any]:
        return iter(msgspec.structs.astuple(self))


class _KeyedQuestion(TypedDict):
    problem: Text
    choices: list[Text]
    answer: NotRequired[Text]


_Analogies = list[tuple[Text, Text, Text, Text]]

SHAPES: dict[str, Any] = {
    "switch": bool,
    "whole": int,
    "number": float,
    "text": _Name,
    "line": Text,
    "choice": _Name,
    "total": int | float | _Name,
    "size": int | _Name | _exactly(2, int),
    "fields": _Name | list[_Name],
    "names": _Name | list[_Name],
    "term": Text,
    "terms": list[Text] | Text,
    "term list": list[Text],
    "pairs": list[tuple[Text, Text]],
    "rated": list[tuple[Text, Text, float]],
    "topics": list[list[Text]],
    "examples": list[Text | _exactly(2, Text)],  # type: ignore[misc]
    "synonyms": list[_Question | _KeyedQuestion],
    "analogies": _Analogies | dict[str, _Analogies],
    "among": _Name | list[Text],
    "stop words": _Name | list[Text],
    "expression": Text,
    "groups": Text | list[Text],
    "conditions": dict[str, Any] | list[Text] | Text,
}


def shapes_of(command: Command, shapes: Mapping[str, Any] = SHAPES) -> dict[str, Any]:
    """What each of a command's parameters may be."""
    return {
        name: Annotated[int, Meta(ge=row.least, le=2**63 - 1)]
        if row.kind == "whole"
        else shapes[row.kind]
        for name, row, *_ in command.slots.values()
        if row.kind in shapes
    }


class Form:
    """Some named values. One that is null counts as left out."""

    def __init__(self, shapes: Mapping[str, Any]) -> None:
        self.names = list(shapes)
        # In Python a `top` of None means all, which a null that slipped in should not.
        fields = [(n, shape if n == "top" else shape | None, None) for n, shape in shapes.items()]
        self._type = msgspec.defstruct("Arguments", fields, forbid_unknown_fields=True, gc=False)
        self._decoder = msgspec.json.Decoder(self._type)

    def read(self, given: bytes | Mapping[str, Any]) -> Arguments:
        """From JSON, or from a table that is already parsed."""
        try:
            if isinstance(given, bytes):
                found = self._decoder.decode(given)
            else:
                found = msgspec.convert(given, self._type)
        except msgspec.ValidationError as error:
            raise UsageError(self._explained(str(error))) from None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise UsageError(f"a request is a JSON object in UTF-8: {error}") from None
        return {n: value for n, value in msgspec.structs.asdict(found).items() if value is not None}

    def _explained(self, message: str) -> str:
        if not (
            unknown := re.fullmatch("Object contains unknown field `(.*)`", message, re.DOTALL)
        ):
            return message.replace("`$.", "`").replace(" | null", "")[:300]
        name = unknown[1][:60]
        close = difflib.get_close_matches(name, self.names, n=1)
        hint = f": did you mean `{close[0]}`?" if close else "."
        return f"unknown key `{name}`{hint} The arguments are: {', '.join(self.names) or 'none'}"


def missing(command: Command, given: Arguments) -> str:
    """The required parameters that are not given, for a message."""
    required = (name for name, slot in command.slots.items() if slot.required)
    return " and ".join(repr(n) for n in required if n not in given and n not in command.indexes)
