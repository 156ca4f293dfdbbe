"""EPUB: a book is a document, with its chapters in reading order."""

from collections.abc import Iterator
from functools import cache

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.containers.decoding import decode
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.files import Content, NoTextError, one_document
from nwdindex.corpus.readers.documents.html import render
from nwdindex.corpus.readers.documents.packages import Package, linked, opened
from nwdindex.corpus.readers.documents.prose import GAP, PARAGRAPH
from nwdindex.corpus.readers.documents.style_sheets import linked_sheets

_ENCRYPTION = "META-INF/encryption.xml"
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_MOST_UNLINKED = 0.25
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
        guide = book.iterfind("{*}guide/{*}reference[@type='toc']")
        with_contents = {linked(path, reference.get("href", "")) for reference in guide}
        sheet = cache(lambda name: package.bytes_of(name).decode("utf-8-sig", "replace"))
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
            page = decode(data, f"{file.name}, {name}", None)
            if name in with_contents and _is_only_links(page):
                continue
            links = (linked(name, target) for target in linked_sheets(page))
            sheets = tuple(sheet(link) for link in links if link in package)
            chapters[name] = render(page, sheets=sheets).text
            file.reading.check_unfinished(size := size + len(chapters[name]), file.name)
    text = PARAGRAPH.join(chapter for chapter in chapters.values() if chapter.strip(GAP + "\n "))
    if not text:
        raise NoTextError("an EPUB with no text, only pictures")
    fields = {
        name: " ".join((book.findtext(f"{{*}}metadata//{{*}}{tag}") or "").split())
        for name, tag in _FIELDS.items()
    }
    return Content(fields.pop("title"), text, fields)


def _is_only_links(page: str) -> bool:
    """An EPUB 2 book may have its contents in one file with its preface, or with all its text."""

    def letters(hidden: str) -> int:
        sheet = f"{hidden} {{ display: none !important }}"
        text = render(page, sheets=(sheet,)).text
        return sum(map(str.isalpha, text))

    return letters(f"{_HEADINGS}, a[href]") <= _MOST_UNLINKED * letters(_HEADINGS)


def _locked(package: Package) -> set[str]:
    """Fonts are often scrambled in a book whose text is not."""
    if _ENCRYPTION not in package:
        return set()
    references = package.tree_of(_ENCRYPTION).iter("{*}CipherReference")
    return {linked("", reference.get("URI", "")) for reference in references}
