"""RTF, by its specification 1.9.1: the body with its changes accepted, then its boxes and notes.

A file is groups in braces. A control word changes the state of its group, and some make the group
a destination, whose text goes elsewhere or nowhere.
"""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, NamedTuple

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.containers.decoding import decode
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.files import Content, one_document
from nwdindex.corpus.readers.documents.prose import (
    GAP,
    LOWERED,
    PARAGRAPH,
    RAISED,
    finished,
    on_level,
)
from nwdindex.corpus.readers.documents.symbols import as_drawn, signs_of

_TOKEN = re.compile(
    r"(\\\*\s*+)?\\([a-zA-Z]++)(-?\d{1,10})? ?|((?:\\'[0-9a-fA-F]{2})++)|\\(.)|([{}])"
    r"|([^\\{}\r\n\0]++)",
    re.DOTALL,
)
_BINARY = re.compile(rb"\\\\|\\bin(\d{1,10}) ?")
_SYMBOL_FIELD = re.compile(r'\s*SYMBOL\s+(\d{1,4})\s.*?\\f\s*"([^"]*)"')
_MOST_NESTED = 10_000

_CHARACTERS = {
    **dict.fromkeys(("par", "sect", "cell", "nestcell", "row", "\n", "\r"), PARAGRAPH),
    **dict.fromkeys(("line", "page", "column"), "\n"),
    **dict.fromkeys(("tab", "emspace", "enspace", "qmspace", "chftn", "~"), " "),
    "emdash": "—",
    "endash": "–",
    "bullet": "•",
    "_": "-",
    "zwbo": "\u200b",
    "lquote": "‘",
    "rquote": "’",
    "ldblquote": "“",
    "rdblquote": "”",
}
_NOT_TEXT = frozenset(
    """annotation atnauthor atnid colortbl filetbl fontemb footer footerf footerl footerr header
    headerf headerl headerr info listtable listoverridetable listtext nonesttables nonshppict
    objdata pn pntext pntxta pntxtb revtbl rxe shprslt sp stylesheet tc txe xe""".split()  # noqa: SIM905
)
"""`nonesttables`, `nonshppict` and `shprslt` are copies for older programs."""
_STAND_INS = {"pict": " ", "shppict": " ", "mmath": GAP}
_AFTERWARDS = frozenset({"footnote", "shptxt", "dptxbxtext"})
_AROUND_TEXT = frozenset({"shpinst", "do"})
"""They are marked as destinations that may be skipped, but hold text boxes."""
_KINDS_OF_LETTER = frozenset({"ltrch", "loch", "hich", "dbch", "rtlch"})
_FILE_CODE_PAGES = {"mac": "mac-roman", "pc": "cp437", "pca": "cp850"}
# fmt: off
_CODE_PAGE_OF_CHARSET = {
    0: 1252, 77: 10000, 78: 932, 79: 949, 80: 936, 81: 950, 85: 10006, 86: 10081, 88: 10029,
    89: 10007, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258,
    177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850,
}
_OTHER_CODECS = {
    10000: "mac-roman", 10006: "mac-greek", 10007: "mac-cyrillic", 10029: "mac-latin2",
    10081: "mac-turkish", 65001: "utf-8",
}
# fmt: on


@dataclass
class _Font:
    code_page: int | None = None
    """None stands for the file's."""
    entry: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return "".join(self.entry[:8]).partition(";")[0].strip()


class _State(NamedTuple):
    out: list[str] | None
    """Where the text goes."""
    destination: str = ""
    fallback: int = 1
    """How many characters follow each Unicode one, for programs that do not know it."""
    hidden: bool = False
    deleted: bool = False
    level: str = ""
    font: int | None = None
    letters: str = "ltrch"
    """The kind of letter that comes next, which may have a font of its own."""
    fonts_by_letters: Mapping[str, int] = MappingProxyType({})


def read(file: Input) -> Iterator[Chunk]:
    """It gets bytes, because each font has its own code page."""
    return one_document(file, _text)


def _text(file: Input) -> Content:
    data, encoding = file.whole(), file.options.encoding
    if data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        data, encoding = decode(data, file.name, None).encode(), None
    data = _without_binary(data).lstrip()
    if not data.startswith(b"{\\rtf"):
        raise BadRecordError("it does not start as RTF does")
    try:
        source, has_bytes = data.decode(encoding or "utf-8"), False
    except UnicodeDecodeError:
        source, has_bytes = data.decode("latin-1"), True
    text = _Interpreter(has_bytes).text_of(source)
    return Content("", finished(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")))


def _without_binary(data: bytes) -> bytes:
    """The bytes that `\\bin` counts may be anything, braces too."""
    kept, done, place = [], 0, 0
    while found := _BINARY.search(data, place):
        place = found.end()
        if found[1]:
            kept.append(data[done : found.start()] + b"\\bin0 ")
            done = place = place + int(found[1])
    return b"".join([*kept, data[done:]])


class _Interpreter:
    def __init__(self, has_bytes: bool) -> None:
        """With `has_bytes`, plain text is in the code page too, as `\\'e9` always is."""
        self._has_bytes = has_bytes
        self._texts: list[list[str]] = [[]]
        self._state = _State(self._texts[0])
        self._outer: list[_State] = []
        self._fonts: defaultdict[int | None, _Font] = defaultdict(_Font)
        self._default_font: int | None = None
        self._codec = "cp1252"
        self._bytes = bytearray()
        """They wait for those that follow, since a character may have two."""

    def text_of(self, source: str) -> str:
        to_skip, last_of_rtf = 0, max(source.rfind("\\par"), source.rfind("{\\rtf"))
        if source.rstrip("\0\x1a \t\r\n").endswith("}"):
            last_of_rtf = len(source)
        for token in _TOKEN.finditer(source):
            starred, word, number, escaped, symbol, brace, text = token.groups()
            if brace:
                to_skip = 0
                self._open() if brace == "{" else self._close()
                # After the end may come another file, text that a stray brace cut off, or rubbish.
                if not self._outer and token.start() > last_of_rtf:
                    break
            elif self._state.out is None and word != "ud":
                continue
            elif escaped or text or symbol in ("\\", "{", "}"):
                run = bytes.fromhex(escaped.replace("\\'", "")) if escaped else text or symbol
                run, to_skip = run[to_skip:], max(to_skip - len(run), 0)
                self._add(run)
            elif to_skip:
                to_skip -= 1
            elif word == "u" and number:
                self._flush()
                self._write(chr(int(number) & 0xFFFF))
                to_skip = self._state.fallback
            else:
                self._obey(word or symbol, int(number) if number else None, bool(starred))
        if self._outer:
            raise BadRecordError("the RTF file is truncated: a group does not end")
        self._flush()
        return PARAGRAPH.join(map("".join, self._texts))

    def _open(self) -> None:
        self._outer.append(self._state)
        if len(self._outer) > _MOST_NESTED:
            raise BadRecordError(f"its groups are nested more than {_MOST_NESTED:,} deep")

    def _close(self) -> None:
        self._flush()
        if not self._outer:
            return
        inner, self._state = self._state, self._outer.pop()
        # Word stores a sign of the Symbol font as a field without a result.
        is_instruction = inner.destination == "fldinst" != self._state.destination
        if is_instruction and (sign := _SYMBOL_FIELD.match("".join(inner.out or ()))):
            self._put(as_drawn(chr(int(sign[1])), sign[2]))

    def _obey(self, word: str, number: int | None, starred: bool) -> None:
        if word in _CHARACTERS:
            self._flush()
            self._put(_CHARACTERS[word])
        elif self._state.destination == "fonttbl" and not starred:
            self._describe_font(word, number)
        elif word == "f":
            own = dict(self._state.fonts_by_letters)
            own.pop(self._state.letters, None)
            self._change(font=number, fonts_by_letters=own)
        elif word in _KINDS_OF_LETTER:
            self._change(letters=word)
        elif word == "af" and self._state.letters != "ltrch":
            own = {**self._state.fonts_by_letters, self._state.letters: number or 0}
            self._change(fonts_by_letters=own)
        elif word == "plain":
            self._flush()
            self._state = _State(self._state.out, self._state.destination, self._state.fallback)
        elif word == "v":
            self._change(hidden=number != 0)
        elif word == "deleted":
            self._change(deleted=number != 0)
        elif word in ("super", "sub", "nosupersub"):
            levels = {"super": RAISED, "sub": LOWERED}
            self._change(level="" if number == 0 else levels.get(word, ""))
        elif word == "uc":
            self._change(fallback=max(number or 0, 0))
        elif word == "deff":
            self._default_font = number
        elif word == "ansicpg" and number:
            self._codec = _codec_of(number)
        elif word in _FILE_CODE_PAGES:
            self._codec = _FILE_CODE_PAGES[word]
        else:
            self._redirect(word, starred)

    def _redirect(self, word: str, starred: bool) -> None:
        """A star says that a program which does not know the word must skip its group."""
        if word in _AFTERWARDS:
            self._flush()
            if self._state.hidden or self._state.deleted or self._state.destination:
                self._change(out=None)
            else:
                self._texts.append([])
                self._change(out=self._texts[-1], level="")
        elif word in ("fonttbl", "fldinst"):
            self._change(out=[], destination=word)
        elif word == "upr":  # The same text twice: in the code page, and then in Unicode.
            self._change(out=None, destination=word)
        elif word == "ud" and self._state.destination == "upr":
            around = next(
                (state for state in reversed(self._outer) if state.destination != "upr"), None
            )
            self._state = around or self._state
        elif word in _STAND_INS or word in _NOT_TEXT or (starred and word not in _AROUND_TEXT):
            self._flush()
            self._put(_STAND_INS.get(word, ""))
            self._change(out=None)

    def _describe_font(self, word: str, number: int | None) -> None:
        if word == "f":
            self._change(font=number, out=self._fonts[number].entry)
        elif word == "fcharset":
            self._fonts[self._state.font].code_page = _CODE_PAGE_OF_CHARSET.get(number or 0)
        elif word == "cpg" and number:
            self._fonts[self._state.font].code_page = number

    def _change(self, **changes: Any) -> None:
        self._flush()
        self._state = self._state._replace(**changes)

    @property
    def _font(self) -> _Font:
        number = self._state.fonts_by_letters.get(self._state.letters, self._state.font)
        return self._fonts[self._default_font if number is None else number]

    def _add(self, run: str | bytes) -> None:
        if isinstance(run, bytes):
            self._bytes += run
        elif self._has_bytes or (self._bytes and run.isascii()):
            self._bytes += run.encode("latin-1")
        else:
            self._flush()
            self._write(run)

    def _flush(self) -> None:
        if not self._bytes:
            return
        data, font = bytes(self._bytes), self._font
        self._bytes.clear()
        codec = _codec_of(font.code_page) if font.code_page else self._codec
        is_name = self._state.destination == "fonttbl"
        try:
            self._write(data.decode("latin-1" if is_name or signs_of(font.name) else codec))
        except (LookupError, UnicodeError):
            cause = f"{data[:20]!r} is not text in its font's code page, {codec}"
            raise BadRecordError(f"the RTF file is damaged: {cause}") from None

    def _write(self, text: str) -> None:
        if not self._state.destination:
            text = on_level(as_drawn(text, self._font.name), self._state.level)
        self._put(text)

    def _put(self, text: str) -> None:
        state = self._state
        if state.out is not None and not (state.hidden or state.deleted):
            state.out.append(text)


def _codec_of(code_page: int) -> str:
    return _OTHER_CODECS.get(code_page, f"cp{code_page}")
