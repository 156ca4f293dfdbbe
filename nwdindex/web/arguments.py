"""What a request may hold. A parameter whose name has no kind here is out of a request's reach.

Some parameters take a path in Python. Their kinds here admit lists of terms and names of the
index's own sets, so that no request can name a file.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from types import GenericAlias
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta

from nwdindex.analysis.index import Index
from nwdindex.errors import UsageError
from nwdindex.query.parser import parse_query
from nwdindex.search.fields import Between, Typed, parse_where
from nwdindex.web import limits

Arguments = dict[str, Any]


class Kind(NamedTuple):
    """The JSON that an argument may be, and how it is read under `query` if it holds terms."""

    shape: Any
    parse: Callable[[Any], Any] | None = None


def _parsed(value: Any) -> Any:
    if isinstance(value, str):
        return parse_query(value)
    return list(map(_parsed, value)) if isinstance(value, Iterable) else value


def _parsed_examples(examples: list[Any]) -> list[Any]:
    return [_parsed(e) if isinstance(e, str) else (_parsed(e[0]), e[1]) for e in examples]


def _parsed_if_listed(among: str | list[str]) -> Any:
    return among if isinstance(among, str) else _parsed(among)


def whole(least: int, most: int = (1 << 63) - 1) -> Kind:
    return Kind(Annotated[int, Meta(ge=least, le=most)])


def several(item: Any, most: int = limits.TERMS) -> Any:
    return Annotated[list[item], Meta(max_length=most)]


def _two(item: Any) -> Any:
    """Not a tuple: in a union with a bounded string, msgspec's crashes the garbage collector."""
    return Annotated[list[item], Meta(min_length=2, max_length=2)]


def holding_terms(shape: Any) -> Kind:
    return Kind(shape, _parsed)


class _Range(msgspec.Struct, forbid_unknown_fields=True):
    low: str | int | float | None = None
    high: str | int | float | None = None


Text = Annotated[str, Meta(max_length=limits.TERM_CHARACTERS)]


class _Question(msgspec.Struct, array_like=True, forbid_unknown_fields=True):
    problem: Text
    choices: Annotated[list[Text], Meta(max_length=limits.TERMS_TOGETHER)]
    answer: Text | None = None

    def __iter__(self) -> Iterator[Any]:
        return iter(msgspec.structs.astuple(self))


_Name = Annotated[str, Meta(max_length=1000)]
_Value = Text | int | float | bool | _Range
_Analogies = several(tuple[Text, Text, Text, Text], limits.PAIRS)
Where = str | list[str] | dict[str, Any]

NAME, FLAG, NUMBER = Kind(_Name), Kind(bool), Kind(float)
WHERE = Kind(dict[str, _Value | list[_Value]] | several(Text, 100) | Text)
TERM = holding_terms(Text)
TERMS = holding_terms(several(Text))
LEAVES = holding_terms(several(Text, limits.TERMS_TOGETHER))
FEW_TERMS = holding_terms(LEAVES.shape | Text)  # R writes a list of one term as that term.
PAIRS = holding_terms(several(tuple[Text, Text], limits.PAIRS))
ANALOGIES = Kind(_Analogies | GenericAlias(dict, (str, _Analogies)))
SYNONYM_QUESTIONS = holding_terms(several(_Question))

SCOPE = {"query": FLAG, "inflections": FLAG, "language": NAME, "within": Kind(Text), "where": WHERE}
"""Not a method's own arguments, but how its terms are read and which documents it sees."""

BY_NAME = {
    **dict.fromkeys(["term", "x", "y"], TERM),
    **dict.fromkeys(["terms", "columns", "anchors", "positive", "negative"], TERMS),
    **dict.fromkeys(["pairs", "choices", "known"], PAIRS),
    **dict.fromkeys(["train", "test"], Kind(several(Text | _two(Text)), _parsed_examples)),
    **dict.fromkeys(["target", "reference"], WHERE),
    **dict.fromkeys(["unit", "measure", "method", "score", "pattern"], NAME),
    **dict.fromkeys(["by", "sort"], Kind(_Name | several(_Name, 10))),
    **dict.fromkeys(["interval", "rarer", "query"], FLAG),
    **dict.fromkeys(["level", "fdr", "threshold"], NUMBER),
    **dict.fromkeys(["min_count", "reach", "vocabulary"], whole(1)),
    **dict.fromkeys(["seed", "smooth", "context", "evidence"], whole(0)),
    **dict.fromkeys(["limit", "sample"], whole(0, limits.HITS)),
    "top": whole(0, limits.ROWS),
    "resamples": whole(0, limits.RESAMPLES),
    "n": Kind(int | float | _Name),
    "size": Kind(int | _Name | _two(int)),
    "topics": holding_terms(several(several(Text, 1000))),
    "rated": holding_terms(several(tuple[Text, Text, float], limits.PAIRS)),
    "among": Kind(_Name | several(Text, limits.PAIRS), _parsed_if_listed),
    "stop_words": Kind(_Name | several(Text)),
}


class Form:
    """The arguments of one command. One that is `scoped` also takes those of `SCOPE`."""

    def __init__(self, own: Mapping[str, Kind], required: Iterable[str], scoped: bool) -> None:
        self._own, self._required = own, list(required)
        self.kinds = {**own, **(SCOPE if scoped else {})}
        # In Python a `top` of None can mean all, which has no bound.
        fields = [
            (n, k.shape if n == "top" else k.shape | None, None) for n, k in self.kinds.items()
        ]
        struct = msgspec.defstruct("Arguments", fields, forbid_unknown_fields=True, gc=False)
        self._decoder = msgspec.json.Decoder(struct)

    def read(self, body: bytes) -> Arguments:
        """The arguments that are given and not null."""
        try:
            given = msgspec.structs.asdict(self._decoder.decode(body or b"{}"))
        except msgspec.ValidationError as error:
            problem = str(error).replace("`$.", "`").replace(" | null", "")[:300]
            if "unknown field" in problem:
                problem += f". The arguments are: {', '.join(self.kinds) or 'none'}"
            raise UsageError(problem) from None
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise UsageError(f"a request is a JSON object in UTF-8: {error}") from None
        arguments = {name: value for name, value in given.items() if value is not None}
        if missing := [name for name in self._required if name not in arguments]:
            raise UsageError(f"the request needs {' and '.join(map(repr, missing))}")
        return arguments

    def applied(self, index: Index, given: Arguments) -> tuple[Index, Arguments]:
        """The sub-corpus that is asked about, and the method's own arguments."""
        own = {name: value for name, value in given.items() if name in self._own}
        if given.get("query"):
            own |= {k: parse(value) for k, value in own.items() if (parse := self._own[k].parse)}
        index = selected(index, given.get("where"), None)
        if "language" in given:
            index = index.in_language(given["language"])
        if given.get("inflections"):
            index = index.inflected()
        return selected(index, None, given.get("within")), own


def selected(index: Index, where: Where | None, within: str | None) -> Index:
    if not where and within is None:
        return index
    holding = None if within is None else parse_query(within)
    return index.select(holding, _conditions(where) if where else None)


def _conditions(where: Where) -> Mapping[str, object]:
    """From an object as in Python, or from texts as on the command line."""
    if not isinstance(where, dict):
        return parse_where([where] if isinstance(where, str) else where)

    def choice(value: Any) -> object:
        if isinstance(value, list):
            return list(map(choice, value))
        if isinstance(value, _Range):
            return Between(value.low, value.high)
        return Typed(value) if isinstance(value, str) and (".." in value or "," in value) else value

    return {name: choice(value) for name, value in where.items()}
