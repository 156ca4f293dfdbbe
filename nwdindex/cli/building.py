"""The options of the commands that read a corpus or write an index."""

import re
from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from dataclasses import fields
from typing import Any

from nwdindex.cli import console, options
from nwdindex.corpus.formats import FORMATS
from nwdindex.corpus.model import SPLITS, ReadOptions
from nwdindex.errors import UsageError
from nwdindex.machine import parse_size


def _namespaces(text: str) -> tuple[int, ...]:
    try:
        return tuple(int(number) for number in text.split(","))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a list of numbers, such as 0,14") from None


def _names(text: str) -> list[str]:
    """A comma with a space after it is part of a name, as in `City, State`."""
    return [name for name in re.split(r",(?! )", text) if name] or [text]


def _memory(text: str) -> str:
    try:
        parse_size(text)
    except UsageError as error:
        raise ArgumentTypeError(str(error)) from None
    return text


def add_sources(parser: ArgumentParser) -> None:
    """The sources and how they are read, which `reading` passes on."""
    parser.add_argument(
        "sources",
        metavar="SOURCE",
        nargs="+",
        help="a file, an archive, a folder, or - for standard input",
    )
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--format",
        choices=FORMATS,
        metavar="F",
        help=f"one of {', '.join(FORMATS)} (default: recognised)",
    )
    options.add_encoding(group)
    for part in ("text", "title", "id"):
        group.add_argument(
            f"--{part}-field", metavar="NAME", help=f"the key or column that holds the {part}"
        )
    for flag, keyword, purpose in (
        (
            "--keep-field",
            "keep_fields",
            "store these keys or columns, for --where and --by (as year,party, or repeated)",
        ),
        ("--tag-field", "tag_fields", "count the values of these keys or columns, as NAME:VALUE"),
        ("--tags", "tags", "a format's own tags: link,category or mesh,chemical,keyword"),
        ("--layers", "layers", "the columns of a vertical file, such as word,pos,lemma"),
    ):
        group.add_argument(
            flag,
            dest=keyword,
            metavar="NAME",
            type=_names,
            action="extend",
            default=[],
            help=purpose,
        )
    group.add_argument(
        "--html",
        action=BooleanOptionalAction,
        help="read the texts of records as HTML (default: if over a quarter of a file's use tags)",
    )
    group.add_argument(
        "--record", metavar="ELEMENT", help="the XML element that is a document (default: a file)"
    )
    group.add_argument(
        "--dehyphenate",
        action=BooleanOptionalAction,
        help="join the words that a hyphen divides at a line's end (default: only in PDF)",
    )
    group.add_argument(
        "--split",
        choices=SPLITS,
        help="make each line or paragraph of a text file a document",
    )
    group.add_argument(
        "--namespaces",
        metavar="N,N",
        type=_namespaces,
        default=(0,),
        help="the wiki namespaces to read (default: 0, the articles)",
    )
    options.add_number(
        group,
        "--wikitext-policy N",
        "the rules for wikitext (default: the newest)",
    )
    group.add_argument(
        "--skip-bad", action="store_true", help="list bad records and go on, instead of stopping"
    )


def reading(args: Namespace) -> dict[str, Any]:
    return {option.name: getattr(args, option.name) for option in fields(ReadOptions)}


def add_resources(parser: ArgumentParser) -> None:
    """`--jobs` and `--memory`, which `resources` passes on."""
    options.add_number(parser, "--jobs N", "cores to use (default: all)")
    parser.add_argument(
        "--memory",
        metavar="SIZE",
        type=_memory,
        default="2G",
        help="the most memory to use, all workers together (default: 2G)",
    )


def resources(args: Namespace) -> dict[str, Any]:
    return {"jobs": args.jobs, "memory": args.memory, "progress": console.interactive()}


def add_scheduler(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="work on this Dask cluster, whose workers share the file system",
    )


def add_target(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", metavar="INDEX", required=True, help="the folder to write"
    )
    parser.add_argument(
        "--force", action="store_true", help="replace an index, once the new one is complete"
    )
