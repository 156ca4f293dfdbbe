"""The options and the output that the commands of a corpus study share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nwdindex.analysis.base import searcher_of
from nwdindex.analysis.result import LABEL_COLUMNS
from nwdindex.analysis.saving import PICTURES, TEXTS
from nwdindex.cli import console, options, views
from nwdindex.errors import UsageError
from nwdindex.output.files import format_of
from nwdindex.output.formats import aligned_lines

if TYPE_CHECKING:
    from nwdindex.analysis.index import Index
    from nwdindex.analysis.result import Table
    from nwdindex.analysis.scope import Operand


def add_by(parser: ArgumentParser, what: str) -> None:
    parser.add_argument(
        "--by",
        metavar="FIELD[:STEP]",
        type=options.term,
        action="append",
        help=f"{what}{' for' * (not what.endswith(' of'))} each value of a kept field, or each "
        "step as in year:10 or date:month (may be given twice)",
    )


def add_smooth(parser: ArgumentParser) -> None:
    purpose = "also pool the counts of each step with those of K steps either side"
    options.add_number(parser, "--smooth K", purpose, 0, least=0)


def add_hit_options(parser: ArgumentParser) -> None:
    options.add_query(parser)
    options.add_unit(parser, described="document; it matters only to AND, NOT and NEAR")
    options.add_selection(parser)


def add_ranking(parser: ArgumentParser, measures: list[str], least: str) -> None:
    """What `ranking` reads."""
    parser.add_argument(
        "--measure",
        metavar="M",
        default=measures[0],
        help=f"rank by one of {', '.join(measures)} (default: {measures[0]})",
    )
    options.add_number(parser, "--top K", "how many to list", 20)
    parser.add_argument("--all", action="store_true", help="list all, and not only the top")
    options.add_number(parser, "--min-count C", least)
    parser.add_argument(
        "--stop-words",
        metavar="LIST",
        help="leave out the stop words of a language, such as english, or those in a file",
    )
    options.add_encoding(parser)


def ranking(args: Namespace) -> dict[str, Any]:
    asked = {"measure": args.measure, "top": None if args.all else args.top}
    return {**asked, "min_count": args.min_count, "stop_words": _stop_words(args)}


def _stop_words(args: Namespace) -> str | list[str] | None:
    from nwdindex.analysis.study.stopwords import has_list
    from nwdindex.lists.files import read_terms

    name: str | None = args.stop_words
    if name is None or has_list(name) or (name.isalpha() and not Path(name).exists()):
        return name
    return read_terms(name, args.encoding)


def add_among(parser: ArgumentParser, verb: str = "rank") -> None:
    parser.add_argument(
        "--among",
        metavar="SET|FILE",
        help=f"{verb} the members of a set of tags or concepts, or the terms of a file",
    )


def among(args: Namespace, index: "Index") -> "str | list[Operand] | None":
    name: str | None = args.among
    sets = searcher_of(index).sets
    if name is None or name in sets or (sets and name.isidentifier() and not Path(name).exists()):
        return name
    return terms_in(args, index, name)


def terms_in(args: Namespace, index: "Index", path: str) -> "list[Operand]":
    from nwdindex.lists.files import read_terms

    with options.terms_from(path):
        terms = options.operands(args, read_terms(path, args.encoding, expressions=args.query))
        for term in terms:
            index.analyze(term)
    return terms


def add_fdr(parser: ArgumentParser, what: str) -> None:
    purpose = f"keep the {what} whose q, from Fisher's test, is at most this false-discovery rate"
    parser.add_argument("--fdr", metavar="Q", type=float, help=purpose)


def add_evidence(parser: ArgumentParser) -> None:
    purpose = "list the ids of the first K documents behind each row"
    options.add_number(parser, "--evidence K", purpose, 0, least=0)


def add_output(parser: ArgumentParser, pictures: bool = True, more: tuple[str, ...] = ()) -> None:
    """`-o`, `--json` and `--tsv`, which `show` obeys."""
    endings = TEXTS + PICTURES * pictures + more

    def checked(path: str) -> str:
        try:
            format_of(path, endings, "this file")
        except UsageError as error:
            raise ArgumentTypeError(str(error)) from None
        return path

    described = f"write a file: .{', .'.join(endings)}"
    parser.add_argument("-o", "--output", metavar="OUT", type=checked, help=described)
    options.add_output(parser)


def for_programs(args: Namespace) -> bool:
    return bool(args.json or args.tsv or args.output)


def show(args: Namespace, result: "Table", *footer: str, hidden: Collection[str] = ()) -> None:
    """Write a result or print it. People are spared the `hidden` columns."""
    if args.output is not None:
        _write(args, result)
    if args.json or args.tsv:
        views.show(args, result)
    elif args.output is None:
        hidden = {*hidden, *(LABEL_COLUMNS if result.member_labels else ())}
        columns = {name: own for name, own in result.named_columns().items() if name not in hidden}
        grouping = getattr(result, "grouping", None)
        for name in list(columns)[: len(grouping.scales)] if grouping else ():
            columns[name] = [result.labelled(label) or "(none)" for label in columns[name]]
        for name in {"term", "x", "y"} & set(columns) if result.member_labels else ():
            columns[name] = list(map(result.labelled, columns[name]))
        console.write(aligned_lines(list(columns), columns.values()))
        console.say("", *footer, *views.closing(result))


def _write(args: Namespace, result: "Table") -> None:
    read = (getattr(args, name, None) for name in ("among", "stop_words", "file"))
    if Path(args.output).resolve() in {Path(path).resolve() for path in read if path}:
        raise UsageError(f"{args.output} is one of the inputs: write to another file")
    result.write(args.output)
    console.note(f"wrote {args.output}: {result.caption}")
    for note in [] if args.tsv else result.notes:
        console.note(note)
