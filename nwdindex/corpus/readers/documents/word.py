"""Word's texts: the body with its changes accepted, then its text boxes and notes."""

from collections.abc import Iterator, Mapping

from lxml import etree

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.elements import local_name
from nwdindex.corpus.readers.documents.files import Content, NoTextError, one_document
from nwdindex.corpus.readers.documents.looks import Look, inherited
from nwdindex.corpus.readers.documents.packages import Package, linked, opened
from nwdindex.corpus.readers.documents.prose import (
    GAP,
    LOWERED,
    PARAGRAPH,
    RAISED,
    finished,
    on_level,
)
from nwdindex.corpus.readers.documents.symbols import as_drawn, signs_of
from nwdindex.corpus.readers.xml_parser import Element

_CHARACTERS = {
    "p": PARAGRAPH,
    "br": "\n",
    "cr": "\n",
    "tab": " ",
    "ptab": " ",
    "footnoteReference": " ",
    "endnoteReference": " ",
    "noBreakHyphen": "-",
}
_DELETED = ("del", "moveFrom")
_UNSEEN = ("rt", "Fallback")
"""Ruby, and the copy of a text box that is kept for older programs."""
_LEVELS = {"superscript": RAISED, "subscript": LOWERED}
_OFF = ("0", "false", "off")


def read(file: Input) -> Iterator[Chunk]:
    return one_document(file, _word)


def _word(file: Input) -> Content:
    with opened(file, ".docx") as package:
        mains = _related(package, "", "officeDocument")
        if not mains:
            raise ValueError("it has no main part")
        sheets = [name for name in _related(package, mains[0], "styles") if name in package]
        styles = _styles(package.tree_of(sheets[0])) if sheets else {}
        parts = [mains[0], *_related(package, mains[0], "footnotes", "endnotes")]
        texts = [_Part(package.tree_of(part), styles).text() for part in dict.fromkeys(parts)]
    if not (text := finished(PARAGRAPH.join(texts))):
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


def _namespace(root: Element) -> str:
    """Strict files have another one."""
    return str(root.tag).removesuffix(local_name(root.tag))


def _styles(root: Element) -> dict[str, Look]:
    w = _namespace(root)
    return inherited(
        {
            style.get(f"{w}styleId", ""): (_own_look(style, w), _value(style, f"{w}basedOn", w))
            for style in root.iterfind(f"{w}style")
        }
    )


def _value(element: Element, path: str, w: str) -> str | None:
    return None if (found := element.find(path)) is None else found.get(f"{w}val", "on")


def _own_look(element: Element, w: str) -> Look:
    """Of a style, a run, or the properties of a paragraph, which hold those of its mark."""
    hidden = level = font = None
    for properties in element.iterchildren(f"{w}rPr"):
        for found in properties.iterchildren(f"{w}vanish", f"{w}vertAlign", f"{w}rFonts"):
            if (name := local_name(found.tag)) == "vanish":
                hidden = found.get(f"{w}val") not in _OFF
            elif name == "vertAlign":
                level = _LEVELS.get(found.get(f"{w}val", ""), "")
            else:
                font = found.get(f"{w}ascii") or found.get(f"{w}asciiTheme")
    return Look(hidden, level, font)


class _Part:
    def __init__(self, root: Element, styles: Mapping[str, Look]) -> None:
        self._root, self._styles, self._w = root, styles, _namespace(root)

    def text(self) -> str:
        root, w = self._root, self._w
        if next(root.iter(f"{w}altChunk"), None) is not None:
            raise BadRecordError(
                "its text is in an embedded file: open it in Word and save it again"
            )
        looks = {owner: self._look(owner) for owner in self._formatted()}
        continued = set(self._continuations(looks))
        for owner, look in looks.items():
            if look.hidden:
                owner.clear()
        etree.strip_elements(root, *[f"{{*}}{name}" for name in (*_DELETED, *_UNSEEN)], f"{w}pPr")
        root.extend(list(root.iter(f"{w}txbxContent")))  # A box would cut its paragraph in two.
        characters = {f"{w}{name}": character for name, character in _CHARACTERS.items()}
        parts, text_tag = [], f"{w}t"
        for element in root.iter(text_tag, f"{w}sym", *characters, "{*}oMath"):
            if (tag := element.tag) == text_tag:
                text = element.text or ""
                if looks and (found := looks.get(element.getparent())):
                    text = on_level(as_drawn(text, found.font or ""), found.level or "")
                parts.append(text)
            elif tag in characters:
                parts.append("" if element in continued else characters[tag])
            elif local_name(tag) == "sym":
                sign = chr(int(element.get(f"{w}char", "20"), 16) & 0xFFFF)
                parts.append(as_drawn(sign, element.get(f"{w}font", "")))
            else:
                parts.append(GAP)
        return "".join(parts)

    def _formatted(self) -> set[Element]:
        """The runs, and the properties of paragraphs, whose look may matter. Most are plain."""
        root, w = self._root, self._w
        found = list(root.iter(f"{w}vanish", f"{w}vertAlign"))
        found += [
            fonts for fonts in root.iter(f"{w}rFonts") if signs_of(fonts.get(f"{w}ascii", ""))
        ]
        telling = {name for name, look in self._styles.items() if look.matters}
        owners: set[Element] = set()
        for style in root.iter(f"{w}rStyle", f"{w}pStyle"):
            if style.get(f"{w}val") not in telling:
                continue
            if local_name(style.tag) == "rStyle":
                found.append(style)
            elif (paragraph := _grandparent(style)) is not None:
                owners.update(paragraph.iter(f"{w}r", f"{w}pPr"))
        above = (owner for owner in map(_grandparent, found) if owner is not None)
        return owners | {owner for owner in above if local_name(owner.tag) in ("r", "pPr")}

    def _look(self, owner: Element) -> Look:
        w, plain = self._w, Look()
        paragraph = next(owner.iterancestors(f"{w}p"), owner)
        outer = self._styles.get(_value(paragraph, f"{w}pPr/{w}pStyle", w) or "", plain)
        inner = self._styles.get(_value(owner, f"{w}rPr/{w}rStyle", w) or "", plain)
        # In a style, hiding is a toggle: a hidden character style in a hidden paragraph shows.
        styled = inner.over(outer)._replace(hidden=bool(inner.hidden) != bool(outer.hidden))
        return _own_look(owner, w).over(styled)

    def _continuations(self, looks: Mapping[Element, Look]) -> Iterator[Element]:
        """The paragraphs after a mark that is deleted or hidden, which run on from the last."""
        w = self._w
        marks = [owner for owner, look in looks.items() if look.hidden]
        deletions = map(_grandparent, self._root.iter(*[f"{w}{name}" for name in _DELETED]))
        marks += [owner for owner in deletions if owner is not None]
        for mark in marks:
            if mark.tag == f"{w}pPr" and (paragraph := mark.getparent()) is not None:
                following = next(paragraph.itersiblings(f"{w}p", f"{w}tbl", f"{w}sdt"), None)
                if following is not None and following.tag == f"{w}p":
                    yield following


def _grandparent(element: Element) -> Element | None:
    return None if (parent := element.getparent()) is None else parent.getparent()
