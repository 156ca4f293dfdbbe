"""EPUB: a book is a document, with its chapters in reading order."""

from collections.abc import Iterator

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.containers.decoding import decode
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.files import Content, NoTextError, one_document
from nwdindex.corpus.readers.documents.html import render
from nwdindex.corpus.readers.documents.packages import Package, linked, opened
from nwdindex.corpus.readers.documents.prose import GAP, PARAGRAPH

_ENCRYPTION = "META-INF/encryption.xml"
_FIELDS = {"title": "title", "author": "creator", "language": "language", "date": "date"}


def read(file: Input) -> Iterator[Chunk]:
    return one_document(file, _book)


def _book(file: Input) -> Content:
    with opened(file, "EPUB") as package:
        root = package.tree_of("META-INF/container.xml").find(".//{*}rootfile")
        path = "" if root is None else root.get("full-path", "")
        book = package.tree_of(path)
        items = {item.get("id"): item for item in book.iterfind("{*}manifest/{*}item")}
        chapters: dict[str, str] = {}
        locked, size = _locked(package), 0
        for reference in book.iterfind("{*}spine/{*}itemref"):
            if (item := items.get(reference.get("idref"))) is None:
                raise ValueError(f"it has no chapter {reference.get('idref')}")
            name = linked(path, item.get("href", ""))
            is_contents = "nav" in item.get("properties", "").split()
            if is_contents or name in chapters or "html" not in item.get("media-type", "html"):
                continue
            if name in locked:
                raise BadRecordError("its text is encrypted (DRM)")
            data = package.bytes_of(name)
            chapters[name] = render(_decoded(data, f"{file.name}, {name}")).text
            file.reading.check_unfinished(size := size + len(chapters[name]), file.name)
    text = PARAGRAPH.join(chapter for chapter in chapters.values() if chapter.strip(GAP + "\n "))
    if not text:
        raise NoTextError("an EPUB with no text, only pictures")
    fields = {
        name: " ".join((book.findtext(f"{{*}}metadata//{{*}}{tag}") or "").split())
        for name, tag in _FIELDS.items()
    }
    return Content(fields.pop("title"), text, fields)


def _decoded(chapter: bytes, name: str) -> str:
    try:
        return chapter.decode("utf-8-sig")
    except UnicodeDecodeError:
        return decode(chapter, name, None)


def _locked(package: Package) -> set[str]:
    """Fonts are often scrambled in a book whose text is not."""
    if _ENCRYPTION not in package:
        return set()
    references = package.tree_of(_ENCRYPTION).iter("{*}CipherReference")
    return {linked("", reference.get("URI", "")) for reference in references}
