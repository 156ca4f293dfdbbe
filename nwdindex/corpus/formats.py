"""The table of formats. A new format is a module in `readers` and a row here."""

import importlib
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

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

_FIELDS = "text_field title_field id_field html"


def _format_of(layout: Layout) -> Format:
    is_lines = layout.engine == "lines"
    return Format(
        layout.name,
        "engines.lines" if is_lines else "engines.xml",
        layout.suffixes,
        single=not layout.document or not is_lines,
        options=f"{_FIELDS} split" + " record layers" * (not is_lines),
        kept=layout.keep,
        layout=layout,
    )


def _refused() -> Iterator[Format]:
    rows = tomllib.loads(Path(__file__).with_name("refusals.toml").read_text("utf-8"))
    for name, row in rows.items():
        yield Format(name, **row | {"looks": row.get("looks", "").encode()})


# Where two rows fit a file's content, the first one counts.
# fmt: off
TABLE = (
    # Annotated corpora
    Format("conllu", "documents.treebank", ".conllu .conllup", looks=signatures.CONLLU,
           options="text_field split layers"),
    Format("vertical", "documents.vertical", ".vrt .vert", looks=signatures.is_vertical,
           options="text_field id_field record split layers"),
    Format("tagged", "documents.spaced", ".pos", looks=signatures.is_tagged, single=True,
           options="split layers", fields="file folder"),
    Format("segmented", "documents.spaced", single=True, options="split", fields="file folder"),

    # Wikis
    Format("mediawiki", "wiki.mediawiki", roots="mediawiki", options="namespaces",
           fields="wiki namespace timestamp", tags="link category"),
    Format("cirrus", "wiki.cirrus", options="namespaces"),
    Format("enterprise", "wiki.enterprise", options="namespaces"),
    Format("wikiextractor", "wiki.wikiextractor", looks=rb'\s*<doc id="', options=_FIELDS),
    Format("zim", "wiki.zim", ".zim", magic=rb"ZIM\x04", seeks=True, extra="zim", greedy=True),

    # Records
    Format("pubmed", "records.pubmed", roots="pubmedarticleset pubmedbookarticleset",
           fields="year journal", kept="year", tags="mesh chemical keyword",
           companions=r"(pubmed|medline)\d\dn\d+_stats\.html"),
    Format("postings", "records.postings", tags="*"),
    Format("jsonl", "records.jsonl", ".jsonl .ndjson .jsonlines .ldjson", options=_FIELDS),
    Format("json", "records.json_values", ".json", options=_FIELDS),
    Format("csv", "records.tables", ".csv", options=_FIELDS),
    Format("tsv", "records.tables", ".tsv .tab", options=_FIELDS),
    Format("parquet", "records.parquet", ".parquet .pq", magic=rb"PAR1[\x00-\x1f]", seeks=True,
           companions=r"_(common_)?metadata|_(committed|started)_\d+", options=_FIELDS,
           extra="parquet", greedy=True),
    Format("arrow", "records.arrow", ".arrow .feather .arrows .ipc", seeks=True,
           magic=rb"ARROW1\0\0|\xff{4}..\0\0[\x04-\x20]\0\0\0", options=_FIELDS, extra="parquet",
           companions=r"dataset_(infos?|dict)\.json|cache-[0-9a-f]{16}.*\.arrow|.*_builder\.lock",
           greedy=True),
    Format("arrow state", looks=rb'\s*\{\s*"_data_files"', refusal="a data set's list of files"),
    Format("excel", "records.sheets", ".xlsx .xlsm .xlsb .xls", member="xl/workbook.xml",
           options=_FIELDS, extra="sheets", greedy=True),
    Format("ods", "records.sheets", ".ods", member="application/vnd.oasis.opendocument.spreadsheet",
           options=_FIELDS, extra="sheets", greedy=True),

    # Documents
    Format("text", "documents.text", ".txt .text", single=True, options="split",
           fields="file folder"),
    Format("markdown", "documents.text", ".md .markdown .mdown .mkd", single=True, options="split",
           fields="file folder"),
    Format("html", "documents.text", ".html .htm .xhtml", roots="html", single=True,
           options="split",
           fields="file folder"),
    Format("wet", "records.wet", ".wet .warc", magic=rb"WARC/\d\.\d+\r?\n", extra="warc"),

    # Office files and books
    Format("docx", "documents.word", ".docx .docm", member="word/document.xml", single=True,
           options="split", greedy=True),
    Format("odt", "documents.open_document", ".odt", single=True, options="split",
           member="application/vnd.oasis.opendocument.text", greedy=True),
    Format("rtf", "documents.rtf", ".rtf", magic=signatures.RTF, looks=signatures.RTF, single=True,
           options="split encoding"),
    Format("epub", "documents.epub", ".epub", member="META-INF/container.xml", single=True,
           options="split", greedy=True),
    Format("pdf", "documents.pdf", ".pdf", magic=rb"\s*%PDF-", seeks=True, single=True,
           options="split",
           extra="pdf", greedy=True),

    # Subtitles and mail
    Format("srt", "documents.subtitles", ".srt", looks=signatures.SRT, single=True, options="split",
           extra="subtitles"),
    Format("vtt", "documents.subtitles", ".vtt", looks=signatures.VTT, single=True, options="split",
           extra="subtitles"),
    Format("ass", "documents.subtitles", ".ass .ssa", looks=signatures.ASS, single=True,
           options="split",
           extra="subtitles"),
    Format("mail", "documents.mail", ".eml .emlx .mbox .mbx .mht .mhtml", magic=signatures.MAIL,
           looks=signatures.MAIL, single=True, options="split encoding"),

    # XML that fits no layout
    replace(_format_of(built_in()["xml"]), suffixes=".xml", looks=signatures.XML, single=False,
            refusal="XML that fits no layout"),

    # Archives, whose members are recognised one by one
    Format("zip", "", ".zip", magic=rb"PK\x03\x04|PK\x05\x06", seeks=True),
    Format("tar", "", ".tar .tgz .tbz2 .txz .tzst", magic=rb".{257}ustar(?:\x00|  \x00)"),

    *_refused(),
)
# fmt: on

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
