"""Options that several commands share, and the objects that they stand for."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from nwdindex.cli import console
from nwdindex.errors import InputError, QueryError, UsageError

if TYPE_CHECKING:
    from nwdindex.analysis.index import Index
    from nwdindex.query.expression import Expression


def at_least(minimum: int) -> Callable[[str], int]:
    """An argparse type for whole numbers from `minimum` up."""

    def convert(text: str) -> int:
        try:
            if minimum <= int(text) < 1 << 63:
                return int(text)
        except ValueError:
            pass
        raise ArgumentTypeError(f"{text!r} is not a whole number from {minimum} up")

    return convert


def term(text: str) -> str:
    """An argparse type for a term: bytes that the locale could not decode would be miscounted."""
    try:
        text.encode()
    except UnicodeEncodeError:
        raise ArgumentTypeError(f"{text!r} is not valid in this terminal's encoding") from None
    return text


def _unit(text: str) -> str:
    from nwdindex.search.unit import Unit

    try:
        return str(Unit.parse(text))
    except UsageError as error:
        raise ArgumentTypeError(str(error)) from None


def _total(text: str) -> int | float | str:
    if text == "postings":
        return text
    try:
        number = float(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is neither a number nor 'postings'") from None
    return int(number) if number.is_integer() and abs(number) < 1 << 63 else number


def add_number(
    parser: _ActionsContainer, usage: str, purpose: str, default: int | None = None, least: int = 1
) -> None:
    """A whole-number option. `usage` is its flag and placeholder, such as `--top K`."""
    flag, placeholder = usage.split()
    described = purpose if default is None else f"{purpose} (default: {default})"
    parser.add_argument(
        flag, metavar=placeholder, type=at_least(least), default=default, help=described
    )


def add_index(parser: ArgumentParser) -> None:
    parser.add_argument("index", metavar="INDEX", help="a folder that `nwdindex build` made")


def add_terms(parser: ArgumentParser) -> None:
    parser.add_argument("terms", metavar="TERM", nargs="+", type=term, help="a word or a phrase")


def add_file(parser: ArgumentParser, holding: str) -> None:
    parser.add_argument("file", metavar="FILE", help=f"{holding}; - is standard input")
    add_encoding(parser)


def add_columns(parser: ArgumentParser, metavar: str) -> None:
    parser.add_argument(
        "--columns",
        metavar=metavar,
        type=lambda text: [name.strip() for name in text.split(",")],
        default=(),
        help="which columns of FILE to read, by name or by number from 1",
    )


def add_output(parser: ArgumentParser) -> None:
    """`--json` and `--tsv`, which `console.report` obeys."""
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--json", action="store_true", help="print one JSON object")
    group.add_argument("--tsv", action="store_true", help="print a header and tab-separated rows")


def add_unit(
    parser: ArgumentParser, default: str | None = "document", described: str | None = None
) -> None:
    parser.add_argument(
        "--unit",
        type=_unit,
        default=default,
        help="what is counted: document, paragraph, line, sentence, passage:K or window:K "
        f"(default: {described or default})",
    )


def add_selection(parser: ArgumentParser) -> None:
    """`--within` and `--where`, which `open_index` obeys."""
    parser.add_argument(
        "--within",
        metavar="EXPRESSION",
        type=term,
        help="count only in the documents that match this expression",
    )
    parser.add_argument(
        "--where",
        metavar="FIELD=VALUES",
        type=term,
        action="append",
        help="count only in documents with such a kept field: year=2020, year=2019,2020 or "
        "year=2000..2010 (may be repeated)",
    )


def add_query(parser: ArgumentParser) -> None:
    """How terms are read: `--query`, which `operands` obeys, and their inflections."""
    parser.add_argument(
        "--query",
        action="store_true",
        help='read terms as expressions: AND, OR, NOT, NEAR/K, "a phrase", prefix*, ( )',
    )
    add_inflections(parser)


def add_inflections(parser: ArgumentParser) -> None:
    """`--inflections` and `--language`, which `open_index` obeys."""
    parser.add_argument(
        "--inflections",
        action="store_true",
        help="each word of a term stands for all the words with its stem: ride, rides, riding",
    )
    parser.add_argument(
        "--language",
        metavar="NAME",
        help="the language of those stems and of profiles, or none; for two indexes, one or two "
        "with a comma between (default: told from the text)",
    )


def add_counting(parser: ArgumentParser) -> None:
    """What every counting command takes."""
    add_unit(parser)
    add_query(parser)
    add_selection(parser)


def add_n(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--n",
        type=_total,
        help="N in the formulas: a number, or 'postings' for the sum of f over all tokens "
        "(default: the number of units)",
    )


def add_measure(parser: ArgumentParser, *more: str) -> None:
    from nwdindex.distance.measures import MEASURES

    parser.add_argument(
        "--measure",
        type=str.lower,
        choices=[*MEASURES, *more],
        metavar="M",
        default="nwd",
        help=f"one of {', '.join([*MEASURES, *more])} (default: nwd)",
    )


def add_encoding(parser: _ActionsContainer) -> None:
    parser.add_argument("--encoding", help="the encoding of the input files (default: detected)")


def add_seed(parser: ArgumentParser) -> None:
    add_number(parser, "--seed S", "fixes every random choice", 0, least=0)


def open_index(args: Namespace, path: str | None = None) -> "Index":
    """The index at `path` or `args.index`, narrowed by `--within` and `--where` if given."""
    from nwdindex.analysis.index import Index

    index = Index(args.index if path is None else path)
    within, where = getattr(args, "within", None), getattr(args, "where", None)
    if where is not None:
        from nwdindex.search.fields import parse_where

        index = index.select(where=parse_where(where))
    if language := getattr(args, "language", None):
        names = language.split(",", 1) if hasattr(args, "second") else [language]
        index = index.in_language(names[-1 if path else 0])
    if getattr(args, "inflections", False):
        index = index.inflected()
    if within is not None:
        from nwdindex.query.parser import parse_query

        index = index.select(within=parse_query(within))
    if index.selection and not index.total():
        console.note("no document is in this sub-corpus, so every count is 0")
    return index


def operands(args: Namespace, texts: Iterable[str]) -> "list[str | Expression]":
    """Terms as they stand, or parsed if `--query` was given. `label: a | b` is a concept."""
    from nwdindex.query.terms import TermReader

    return list(TermReader(args.query).read(list(texts)))


@contextmanager
def terms_from(path: str) -> Iterator[None]:
    """A bad term that came from a file is bad data in that file, not bad usage."""
    try:
        yield
    except QueryError as error:
        raise InputError(f"{'standard input' if path == '-' else path}: {error}") from error
