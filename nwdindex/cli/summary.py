"""An index described for people: after a build, and for `info`."""

import time
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nwdindex.analysis.index import Index
from nwdindex.cli import console
from nwdindex.cli.flags import as_flags
from nwdindex.machine import format_size
from nwdindex.output.formats import for_people, table_lines
from nwdindex.text.rules import RULES_VERSION

_MOST_LISTED = 10
_TOTALS = ("documents", "tokens", "terms", "segments", "bytes", "fingerprint")


def describe(args: Namespace, info: Mapping[str, Any]) -> None:
    if args.json or args.tsv:
        console.report(args, info, _TOTALS, [[info[key] for key in _TOTALS]])
    else:
        console.write(table_lines([], _rows(info)))


def written(args: Namespace, index: Index, started: float) -> None:
    """The closing summary. What was left out is named whatever the output's form."""
    with index:
        info = index.info()
    describe(args, info)
    if args.json or args.tsv:
        for heading, line in _omissions(info):
            console.note(f"{heading:<12} {line}")
    console.note(f"wrote {index.path} in {time.monotonic() - started:,.1f} s")


def _rows(info: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key in ("documents", "tokens", "terms"):
        yield key, for_people(info[key])
    yield "size", format_size(info["bytes"])
    yield "settings", ", ".join(_settings(info))
    sources = [
        f"{source['name']} ({source['format']}, {format_size(source['bytes'])})"
        for source in info["sources"]
    ]
    yield from _listing("sources", sources)
    yield from _omissions(info)
    yield "fingerprint", info["fingerprint"]


def _settings(info: Mapping[str, Any]) -> Iterator[str]:
    settings = info["settings"]
    yield "case kept" if settings["keep_case"] else "case folded"
    yield "accents folded" if settings["fold_accents"] else "accents kept"
    if settings["stem"]:
        yield f"{settings['stem']} stems"
    if settings["token_rules"] < RULES_VERSION:
        yield f"token rules {settings['token_rules']}"
    yield "text stored" if info["text"] else "no text"
    if not info.get("title", True):
        yield "titles not counted"
    for name, type in info["field_types"].items():
        yield f"field {name} ({type})"
    for name in info["tags"]:
        yield f"tags {name}"
    for name, entry in info["concepts"].items():
        yield f"{entry['members']:,} concepts in {name}"


def _omissions(info: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    yield from _listing("skipped", [f"{why}: {count:,}" for why, count in info["skipped"].items()])
    unread = [f"{file['name']}: {file['reason']}" for file in info["skipped_files"]]
    yield from _listing("not read", unread)
    yield from _listing("bad records", info["bad_records"])


def _listing(heading: str, lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    for place, line in enumerate(lines[:_MOST_LISTED]):
        yield "" if place else heading, as_flags(line)
    if len(lines) > _MOST_LISTED:
        yield "", f"and {len(lines) - _MOST_LISTED:,} more, which `nwdindex info --json` lists"
