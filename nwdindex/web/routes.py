"""A route for each command that only reads the index, and for what the page needs besides."""

from functools import cached_property

from nwdindex.analysis.index import Index
from nwdindex.commands.catalogue import COMMANDS, WHOLE
from nwdindex.commands.command import Arguments, Command
from nwdindex.commands.forms import Form, missing, shapes_of
from nwdindex.commands.reading import Call
from nwdindex.errors import UsageError
from nwdindex.parameters import P, whole
from nwdindex.web import documents, limits, lookups
from nwdindex.web.completion import complete, complete_values
from nwdindex.web.names import reading

_TYPED, _FIELD = P("line", "", "what has been typed"), P("text", "", "a kept field")
_NUMBER, _NAME = whole("", "a hit's", 0), P("text", "", "of a set or a layer")
_LOOKUPS = [
    Command("overview", lookups.overview),
    Command("examples", lookups.examples, rows=WHOLE),
    Command("values", lookups.values, rows={"field": _FIELD, "start": _TYPED}),
    Command("reading", reading, rows={"typed": _TYPED, "narrowed_by": _TYPED, "names_in": _NAME}),
    Command("complete", complete, rows={"start": _TYPED}),
    Command("complete_values", complete_values, rows={"field": _FIELD, "start": _TYPED}),
    Command("titles", documents.titles),
    Command("tags", documents.tags, rows={**WHOLE, "number": _NUMBER}, slow=True),
    Command(
        "document",
        documents.document,
        rows={"number": _NUMBER, "position": _NUMBER, "position_layer": _NAME},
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

    def call(self, index: Index, given: Arguments) -> Call:
        return Call(self.command, {**given, self.command.indexes[0]: index})


ROUTES = {c.name: Route(c) for c in COMMANDS.values() if c.reach == "http"}
ROUTES |= {command.name: Route(command) for command in _LOOKUPS}


def is_instant(name: str, given: Arguments) -> bool:
    """Whether a question takes less time than handing it to a thread would."""
    terms = given.get("terms", ())
    if name != "count" or given.keys() - {"terms", "unit"} or len(terms) > 4:
        return False
    return given.get("unit", "document") == "document" and all(map(str.isalnum, terms))
