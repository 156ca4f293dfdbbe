"""Tables for the commands whose functions give Python something plainer, such as an open index."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nwdindex.analysis.index import Index
from nwdindex.analysis.tabular import Tabular
from nwdindex.commands.command import Arguments
from nwdindex.commands.flags import as_flags
from nwdindex.errors import option
from nwdindex.machine import format_size
from nwdindex.output.formats import for_people, json_line, plain_lines, table_lines
from nwdindex.text.rules import RULES_VERSION

_MOST_LISTED = 10
_TOTALS = ["documents", "tokens", "terms", "segments", "bytes", "fingerprint"]


@dataclass(frozen=True)
class Report(Tabular):
    data: dict[str, Any]
    columns: list[str]
    cells: Sequence[Sequence[Any]]
    lines: Iterable[str] | None = None
    """For people, in place of the cells and the notes."""
    notes: Sequence[str] = ()
    failed: bool = False

    def to_dict(self) -> dict[str, Any]:
        return self.data

    def header(self) -> list[str]:
        return self.columns

    def rows(self) -> Iterable[Sequence[Any]]:
        return self.cells

    def text(self) -> Iterator[str]:
        return iter(self.table() if self.lines is None else self.lines)


def described(info: dict[str, Any], _: Arguments) -> Report:
    return Report(info, _TOTALS, [[info[key] for key in _TOTALS]], table_lines([], _rows(info)))


def written(index: Index, asked: Arguments) -> Report:
    """What was left out is named whatever the form of the output."""
    with index:
        info = index.info()
    notes = [f"{heading:<12} {line}" for heading, line in _omissions(info)]
    return replace(described(info, asked), notes=notes)


def verified(checked: dict[str, Any], asked: Arguments) -> Report:
    size = f"{checked['files']:,} files, {format_size(checked['bytes'])}"
    lines = f"{asked['path']} is intact: {size}", f"fingerprint {checked['fingerprint']}"
    return Report(checked, list(checked), [list(checked.values())], plain_lines(lines))


def fetched(paths: list[Path], _: Arguments) -> Report:
    rows = [[str(path), path.stat().st_size] for path in paths]
    return Report({"files": list(map(str, paths))}, ["file", "bytes"], rows)


def extracted(documents: Iterable[Any], _: Arguments) -> Iterator[str]:
    for document in documents:
        record = {"id": document.id, "title": document.title, "text": document.text}
        # Kept fields stand beside these, where `build --keep-field` looks for them.
        yield json_line({**record, **document.fields, **record})


def _rows(info: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key in ("documents", "tokens", "terms"):
        yield key, for_people(info[key])
    if size := info.get("corpus_size"):
        yield "corpus size", for_people(size)
    if layers := info.get("layers"):
        untagged = f" (none in {info['untagged']:,} of the documents)" * bool(info["untagged"])
        yield "layers", ", ".join(layers) + untagged
    yield "size", format_size(info["bytes"])
    yield "settings", ", ".join(_settings(info))
    sources = [
        f"{source['name']} ({source['format']}, {format_size(source['bytes'])})"
        for source in info["sources"]
    ]
    yield from _listing("sources", sources)
    yield from _listing("steps", _steps(info["recipe"]))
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


def _steps(recipe: Mapping[str, Any]) -> list[str]:
    """Nothing, where a plain build is all there was."""
    lines = []
    for step in recipe["steps"]:
        words = [step["step"], step.get("name"), option("replace", True) * step.get("replace", 0)]
        for name, value in step.get("options", {}).items():
            words.append(
                option(name, ",".join(map(str, value)) if isinstance(value, list) else value)
            )
        if "by" in step:
            words.append(f"{step['documents']:,}, by {' and '.join(step['by'])}")
        lines.append(" ".join(filter(None, words)))
    return [] if lines == ["build"] else lines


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
