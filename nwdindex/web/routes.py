"""A route for each command that only reads the index, and for what the page needs besides."""

from functools import cached_property
from typing import Any

from nwdindex.analysis.index import Index
from nwdindex.commands.catalogue import COMMANDS, WHOLE
from nwdindex.commands.command import Arguments, Command
from nwdindex.commands.forms import Form, missing, shapes_of
from nwdindex.commands.reading import Call
from nwdindex.errors import UsageError
from nwdindex.parameters import P, whole
from nwdindex.web import limits, lookups
from nwdindex.web.completion import complete

_START, _FIELD = P("text", "", "what has been typed"), P("text", "", "a kept field")
_LOOKUPS = [
    Command("overview", lookups.overview),
    Command("examples", lookups.examples, rows=WHOLE),
    Command("complete", complete, rows={**WHOLE, "start": _START}),
    Command("suggest", lookups.suggest),
    Command("values", lookups.values, rows={"field": _FIELD, "start": _START}),
    Command(
        "document",
        lookups.document,
        rows={"number": whole("", "a hit's", 0), "position": whole("", "where to look", 0)},
    ),
]


class Route:
    def __init__(self, command: Command) -> None:
        self.command = command

    @cached_property
    def form(self) -> Form:
        return Form(shapes_of(self.command))

    def read(self, body: bytes) -> Arguments:
        given = self.form.read(body or b"{}")
        if names := missing(self.command, given):
            raise UsageError(f"the request needs {names}")
        limits.check_arguments(self.command, given)
        return given

    def is_slow(self, given: Arguments) -> bool:
        return self.command.slow or "by" in given or given.get("method", "nwd") != "nwd"

    def ask(self, index: Index, given: Arguments) -> Any:
        call = Call(self.command, {**given, self.command.indexes[0]: index})
        limits.check_answer(call)
        return call.run()


ROUTES = {c.name: Route(c) for c in COMMANDS.values() if c.reach == "http"}
ROUTES |= {command.name: Route(command) for command in _LOOKUPS}


def is_instant(name: str, given: Arguments) -> bool:
    """Whether a question takes less time than handing it to a thread would."""
    terms = given.get("terms", ())
    if name != "count" or given.keys() - {"terms", "unit"} or len(terms) > 4:
        return False
    return given.get("unit", "document") == "document" and all(map(str.isalnum, terms))
