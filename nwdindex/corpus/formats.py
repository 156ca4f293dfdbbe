"""The table of formats. A new format is a module in `readers` and a row in formats.toml."""

import importlib
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nwdindex.corpus import signatures
from nwdindex.corpus.layout import Layout, built_in, named
from nwdindex.extras import require

if TYPE_CHECKING:
    from nwdindex.corpus.inputs import Input
    from nwdindex.corpus.model import Chunk


@dataclass(frozen=True)
class Format:
    """A kind of file. The strings that hold several names have spaces between them."""

    name: str
    reader: str = ""
    """A module of `readers` with `read(file)`, or `module:function`. Imported when it is met."""
    suffixes: str = ""
    _: KW_ONLY
    magic: bytes = b""
    """A pattern for the first bytes of a binary format. It outranks the name and `--format`."""
    member: str = ""
    """What marks a format that is stored as a zip: a file in it, or what its `mimetype` says."""
    roots: str = ""
    """The root elements of a format in XML, in lower case and without a prefix."""
    looks: bytes | Callable[[bytes], object] = b""
    """A pattern for the start of a text format, in UTF-8, or a test of its first 64 KB."""
    seeks: bool = False
    """Whether the reader needs `file.path`, for which a pipe or a member is copied to disk."""
    greedy: bool = False
    """Whether its library unpacks without bound, and so has to run in a process with a limit."""
    single: bool = False
    """Whether a file is usually one document, so that small files share a source."""
    companions: str = ""
    """A pattern for the names of files that describe a folder of this format, and hold no text."""
    options: str = ""
    """Which of `PARTICULAR_OPTIONS` the reader uses."""
    fields: str = ""
    """The fields to keep, if they are always the same: a wrong name is then refused at once."""
    kept: str = ""
    """The fields that a new index keeps unasked, if its first file is in this format."""
    tags: str = ""
    """The sets of tags that the reader can give."""
    extra: str = ""
    """The extra that installs what the reader imports."""
    refusal: str = ""
    """Completes "FILE is …". Such a file is read only if `--format` says how."""
    layout: Layout | None = None
    """What an engine follows."""

    @property
    def is_binary(self) -> bool:
        """Whether the reader gets the bytes as they are, where a text format gets UTF-8."""
        return bool(self.magic or self.member)

    def read(self, file: "Input") -> "Iterator[Chunk]":
        if not self.greedy:
            return self._read_here(file)
        from nwdindex.corpus.greedy import read_confined

        return read_confined(self._read_here, file, self.single)

    def _read_here(self, file: "Input") -> "Iterator[Chunk]":
        module, _, function = f"nwdindex.corpus.readers.{self.reader}".partition(":")
        if self.extra:
            require(module, self.extra, f"Reading {file.name}")
        read = getattr(importlib.import_module(module), function or "read")
        chunks: Iterator[Chunk] = read(file, self.layout) if self.layout else read(file)
        return chunks


PARTICULAR_OPTIONS = (
    "text_field",
    "title_field",
    "id_field",
    "html",
    "record",
    "split",
    "namespaces",
    "layers",
)
"""The `ReadOptions` that only some formats use. A build whose sources use none is refused."""

VAGUE_SUFFIXES = frozenset({".txt", ".text", ".xml", ".json", ".jsonl", ".ndjson"})
"""Names under which many formats are saved, so that the content has the first say."""


def _format_of(layout: Layout) -> Format:
    is_lines = layout.engine == "lines"
    return Format(
        layout.name,
        "engines.lines" if is_lines else "engines.xml",
        layout.suffixes,
        single=not layout.document or not is_lines,
        options="text_field title_field id_field html split" + " record layers" * (not is_lines),
        kept=layout.keep,
        layout=layout,
    )


def _format_in(name: str, row: dict[str, Any]) -> Format:
    for key in row.keys() & {"magic", "looks"}:
        test = row[key]
        row[key] = test.encode() if isinstance(test, str) else vars(signatures)[test["signature"]]
    return Format(name, **row, layout=built_in().get(name))


_ROWS = tomllib.loads(Path(__file__).with_name("formats.toml").read_text("utf-8"))
TABLE = tuple(starmap(_format_in, _ROWS.items()))
LAYOUTS = tuple(
    _format_of(layout)
    for layout in built_in().values()
    if layout.engine != "records" and layout.name != "xml"
)
"""Those of records are no formats, but apply to JSON and to any kind of table."""
BY_NAME = {format.name: format for format in (*TABLE, *LAYOUTS)}
BY_SUFFIX = {suffix: format for format in BY_NAME.values() for suffix in format.suffixes.split()}
FORMATS = tuple({format.name: 0 for format in TABLE if format.reader} | built_in())
"""What `--format` takes, besides a file."""


def chosen(name: str | None) -> Format | None:
    """The format that the option `format` asks for."""
    if name in BY_NAME or not (layout := named(name)):
        return BY_NAME.get(name or "")
    return None if layout.engine == "records" else _format_of(layout)
