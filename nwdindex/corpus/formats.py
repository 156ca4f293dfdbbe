"""The table of formats. A new format is a module in `readers` and a row here."""

import importlib
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING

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
    single: bool = False
    """Whether a file is usually one document, so that small files share a source."""
    companions: str = ""
    """A pattern for the names of files that describe a folder of this format, and hold no text."""
    options: str = ""
    """Which of `PARTICULAR_OPTIONS` the reader uses."""
    fields: str = ""
    """The fields to keep, if they are always the same: a wrong name is then refused at once."""
    extra: str = ""
    """The extra that installs what the reader imports."""
    refusal: str = ""
    """Completes "FILE is …". Such a file is read only if `--format` says how."""

    @property
    def is_binary(self) -> bool:
        """Whether the reader gets the bytes as they are, where a text format gets UTF-8."""
        return bool(self.magic or self.member)

    def read(self, file: "Input") -> "Iterator[Chunk]":
        module, _, function = f"nwdindex.corpus.readers.{self.reader}".partition(":")
        if self.extra:
            require(module, self.extra, f"Reading {file.name}")
        chunks: Iterator[Chunk] = getattr(importlib.import_module(module), function or "read")(file)
        return chunks


PARTICULAR_OPTIONS = ("text_field", "title_field", "id_field", "split", "namespaces")
"""The `ReadOptions` that only some formats use. A build whose sources use none is refused."""

VAGUE_SUFFIXES = frozenset({".txt", ".text", ".xml", ".json", ".jsonl", ".ndjson"})
"""Names under which many formats are saved, so that the content has the first say."""

_FIELDS = "text_field title_field id_field"

# Where two rows fit a file's content, the first one counts.
# fmt: off
TABLE = (
    # Wikis
    Format("mediawiki", "mediawiki", roots="mediawiki", options="namespaces",
           fields="wiki namespace timestamp"),
    Format("cirrus", "cirrus", options="namespaces"),
    Format("enterprise", "enterprise", options="namespaces"),
    Format("wikiextractor", "wikiextractor", looks=rb'\s*<doc id="', options=_FIELDS),
    Format("zim", "zim", ".zim", magic=rb"ZIM\x04", seeks=True, extra="zim"),

    # Records
    Format("pubmed", "pubmed", roots="pubmedarticleset pubmedbookarticleset"),
    Format("jsonl", "jsonl", ".jsonl .ndjson .jsonlines .ldjson", options=_FIELDS),
    Format("json", "json_values", ".json", options=_FIELDS),
    Format("csv", "tables", ".csv", options=_FIELDS),
    Format("tsv", "tables", ".tsv .tab", options=_FIELDS),
    Format("parquet", "parquet", ".parquet .pq", magic=rb"PAR1[\x00-\x1f]", seeks=True,
           companions=r"_(common_)?metadata|_(committed|started)_\d+", options=_FIELDS,
           extra="parquet"),
    Format("arrow", "arrow", ".arrow .feather .arrows .ipc", seeks=True,
           magic=rb"ARROW1\0\0|\xff{4}..\0\0[\x04-\x20]\0\0\0", options=_FIELDS, extra="parquet",
           companions=r"dataset_(infos?|dict)\.json|cache-[0-9a-f]{16}.*\.arrow|.*_builder\.lock"),
    Format("arrow state", looks=rb'\s*\{\s*"_data_files"', refusal="a data set's list of files"),
    Format("excel", "sheets", ".xlsx .xlsm .xlsb .xls", member="xl/workbook.xml",
           options=_FIELDS, extra="sheets"),
    Format("ods", "sheets", ".ods", member="application/vnd.oasis.opendocument.spreadsheet",
           options=_FIELDS, extra="sheets"),

    # Documents
    Format("text", "text", ".txt .text", single=True, options="split",
           fields="file folder"),
    Format("markdown", "text", ".md .markdown .mdown .mkd", single=True, options="split",
           fields="file folder"),
    Format("html", "text", ".html .htm .xhtml", roots="html", single=True, options="split",
           fields="file folder"),
    Format("wet", "wet", ".wet .warc", magic=rb"WARC/\d\.\d+\r?\n", extra="warc"),

    # Archives, whose members are recognised one by one
    Format("zip", "", ".zip", magic=rb"PK\x03\x04|PK\x05\x06", seeks=True),
    Format("tar", "", ".tar .tgz .tbz2 .txz .tzst", magic=rb".{257}ustar(?:\x00|  \x00)"),

    # Refused by name
    Format("xml", "", ".xml",
           refusal="XML, but no MediaWiki dump: --format html reads any markup's text"),
    Format("office", "", ".pdf .doc .docx .odt .rtf .ppt .pptx .odp .epub .ps",
           magic=rb"%PDF-", refusal="an office or PDF file: save it as text, HTML or CSV"),
    Format("other archive", "", ".7z .rar .lz4 .br .lzma",
           refusal="an archive of a kind that is not read: unpack it"),
    Format("not text", "", ".png .jpg .jpeg .gif .webp .svg .ico .mp3 .mp4 .wav .css .js .sql"
           " .npy .pyc", refusal="not text"),
    Format("unfinished", "", ".part .crdownload", refusal="an unfinished download"),
)
# fmt: on

BY_NAME = {format.name: format for format in TABLE}
BY_SUFFIX = {suffix: format for format in TABLE for suffix in format.suffixes.split()}
FORMATS = tuple(format.name for format in TABLE if format.reader)
"""What `--format` takes."""
