"""Word and OpenDocument texts: the body with its changes accepted, then its notes."""

import re
from collections.abc import Iterator

from lxml import etree

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.elements import Vocabulary, local_name, text_of
from nwdindex.corpus.readers.documents.files import Content, NoTextError, one_document
from nwdindex.corpus.readers.documents.packages import Package, linked, opened
from nwdindex.corpus.readers.documents.prose import GAP, LEVEL, PARAGRAPH, RAISED, finished
from nwdindex.corpus.readers.xml_parser import Element

_CHARACTERS = {
    "p": PARAGRAPH,
    "br": "\n",
    "cr": "\n",
    "tab": " ",
    "ptab": " ",
    "sym": " ",
    "footnoteReference": " ",
    "endnoteReference": " ",
    "noBreakHyphen": "-",
}
_UNSEEN = ("del", "moveFrom", "rt", "Fallback")
"""Tracked deletions, ruby, and the copy of a text box that is kept for older programs."""
_RAISED_POSITION = re.compile(r"(super|[1-9]\d*%).*")
_OFF = ("0", "false", "off")

_OPEN_DOCUMENT = Vocabulary(
    "inline",
    block="p h",
    line="line-break",
    raised="sup",
    space="s tab",
    note="note text-box",
    gap="object",
    unseen="note-citation tracked-changes annotation ruby-text title desc binary-data forms "
    "table-of-content-source",
)
_OPEN_DOCUMENT.embeds = False


def read(file: Input) -> Iterator[Chunk]:
    return one_document(file, _word)


def read_open_document(file: Input) -> Iterator[Chunk]:
    return one_document(file, _open_document)


def _word(file: Input) -> Content:
    with opened(file, ".docx") as package:
        mains = _related(package, "", "officeDocument")
        if not mains:
            raise ValueError("it has no main part")
        parts = [mains[0], *_related(package, mains[0], "footnotes", "endnotes")]
        text = finished(PARAGRAPH.join(_text(package.tree_of(part)) for part in parts))
    if not text:
        raise NoTextError("a Word file with no text")
    return Content("", text)


def _related(package: Package, part: str, *kinds: str) -> list[str]:
    links = linked(part, f"_rels/{part.rpartition('/')[2]}.rels")
    found = list(package.tree_of(links)) if links in package else []
    return [
        linked(part, link.get("Target", ""))
        for kind in kinds
        for link in found
        if link.get("Type", "").endswith(f"/{kind}")
    ]


def _text(root: Element) -> str:
    w = root.tag.removesuffix(local_name(root.tag))  # Strict files have another namespace.
    etree.strip_elements(root, *[f"{{*}}{name}" for name in _UNSEEN], f"{w}pPr")
    if next(root.iter(f"{w}altChunk"), None) is not None:
        raise BadRecordError("its text is in an embedded file: open it in Word and save it again")
    root.extend(list(root.iter(f"{w}txbxContent")))  # A box would cut its paragraph in two.
    characters = {f"{w}{name}": character for name, character in _CHARACTERS.items()}
    parts, text_tag = [], f"{w}t"
    run, style = None, ""  # The last run that is hidden or raised, and which it is.
    for element in root.iter(text_tag, f"{w}vanish", f"{w}vertAlign", *characters, "{*}oMath"):
        if (tag := element.tag) == text_tag:
            if run is None or element.getparent() is not run:
                parts.append(element.text or "")
            elif style == "superscript":
                parts += [RAISED, element.text or "", LEVEL]
        elif tag in characters:
            parts.append(characters[tag])
        elif (name := local_name(tag)) == "oMath":
            parts.append(GAP)
        elif (value := element.get(f"{w}val", "on")) not in _OFF:
            ancestors = list(element.iterancestors())[1:2]
            if (
                ancestors
                and ancestors[0] is not run
                and (name == "vanish" or value == "superscript")
            ):
                run, style = ancestors[0], value
    return "".join(parts)


def _open_document(file: Input) -> Content:
    with opened(file, ".odt") as package:
        if "META-INF/manifest.xml" in package and b"encryption-data" in package.bytes_of(
            "META-INF/manifest.xml"
        ):
            raise BadRecordError("it has a password: save it without one")
        root = package.tree_of("content.xml")
    raised = {
        style.get(name)
        for style in root.iterfind("{*}automatic-styles/{*}style")
        if any(map(_RAISED_POSITION.fullmatch, style.xpath("*/@*[local-name()='text-position']")))
        for name in style.attrib
        if local_name(name) == "name"
    }
    if raised:
        for span in root.iter("{*}span"):
            if raised.intersection(span.values()):
                span.tag = "sup"
    etree.strip_tags(root, "{*}span")  # Most elements are these, and C drops them faster.
    return Content("", text_of(root, _OPEN_DOCUMENT))
