"""OpenDocument's texts: the body with its changes accepted, then its text boxes and notes."""

import re
from collections.abc import Iterator, Mapping

from lxml import etree

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.elements import TagRoles, local_name, text_of
from nwdindex.corpus.readers.documents.files import Content, one_document
from nwdindex.corpus.readers.documents.looks import Look, inherited
from nwdindex.corpus.readers.documents.packages import opened
from nwdindex.corpus.readers.documents.prose import LOWERED, RAISED
from nwdindex.corpus.readers.documents.symbols import as_drawn
from nwdindex.corpus.readers.xml_parser import Element

_INDEXES = (
    "table-of-content alphabetical-index illustration-index table-index object-index user-index "
    "bibliography"
)
_ROLES = TagRoles(
    "inline",
    block="p h",
    line="line-break",
    raised="sup",
    lowered="sub",
    space="s tab",
    note="note text-box custom-shape",
    gap="object",
    unseen="hidden note-citation number tracked-changes annotation ruby-text binary-data forms "
    + " ".join(f"{index}-source" for index in _INDEXES.split()),
)
_ROLES.embeds = False
_DESCRIPTIONS = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}*"
"""A picture's `title` and `desc`. The field `title` is text."""
_LEVELS = ((re.compile(r"super|0*[1-9]"), RAISED), (re.compile(r"sub|-0*[1-9]"), LOWERED))
_TAGS = {RAISED: "sup", LOWERED: "sub"}
_FAMILIES = {"p": "paragraph", "h": "paragraph", "span": "text", "a": "text"}


def read(file: Input) -> Iterator[Chunk]:
    return one_document(file, _document)


def _document(file: Input) -> Content:
    with opened(file, ".odt") as package:
        manifest = "META-INF/manifest.xml"
        if manifest in package and b"encryption-data" in package.bytes_of(manifest):
            raise BadRecordError("it has a password: save it without one")
        root = package.tree_of("content.xml")
        shared = package.tree_of("styles.xml") if "styles.xml" in package else root
    # The automatic styles of styles.xml are for headers, and may have the same names as the body's.
    styles = _styles([*shared.iterfind("{*}styles/{*}style"), *root.iterfind("*/{*}style")])
    _apply(styles, root)
    _hide(root)
    etree.strip_elements(root, _DESCRIPTIONS, with_tail=False)
    etree.strip_tags(root, "{*}span")  # Most elements are these, and C drops them faster.
    return Content("", text_of(root, _ROLES))


def _attributes(element: Element) -> dict[str, str]:
    return {local_name(name): value for name, value in element.items()}


def _styles(elements: list[Element]) -> dict[str, Look]:
    """By family and name, such as `text T1`."""
    styles = {}
    for style in elements:
        own, properties = _attributes(style), {}
        for child in style.iterchildren("{*}text-properties"):
            properties = _attributes(child)
        hidden = properties["display"] == "none" if "display" in properties else None
        level = properties.get("text-position")
        if level is not None:
            level = next((mark for start, mark in _LEVELS if start.match(level)), "")
        # A second face of one font is declared as Symbol1.
        font = properties.get("font-name", properties.get("font-family"))
        look = Look(hidden, level, font and font.strip("'").rstrip("0123456789"))
        family, base = own.get("family"), own.get("parent-style-name")
        styles[f"{family} {own.get('name')}"] = look, base and f"{family} {base}"
    return inherited(styles)


def _apply(styles: Mapping[str, Look], root: Element) -> None:
    """Leave the text as it is seen, with a tag around what is raised or lowered."""
    plain, done = Look(), set()

    def look_of(element: Element) -> Look:
        name = local_name(element.tag)
        style = element.get(element.tag.removesuffix(name) + "style-name")
        return styles.get(f"{_FAMILIES.get(name)} {style}", plain)

    def visit(element: Element, around: Look) -> None:
        own, name = look_of(element), local_name(element.tag)
        look = own.over(around if name not in ("p", "h") else Look(around.hidden))
        done.add(element)
        element.text = _seen(element.text, look)
        for child in element:
            visit(child, look)
            child.tail = _seen(child.tail, look)
        if look.hidden and _ROLES[element.tag] in ("space", "line", "gap"):
            element.tag = "hidden"
        elif own.level and name == "span":
            element.tag = _TAGS[own.level]

    telling = {name.partition(" ")[2] for name, look in styles.items() if look.matters}
    for element in list(root.iter(*[f"{{*}}{name}" for name in _FAMILIES])) if telling else ():
        if not telling.isdisjoint(element.values()) and element not in done:
            visit(element, plain)


def _seen(text: str | None, look: Look) -> str | None:
    return None if look.hidden or not text else as_drawn(text, look.font or "")


def _hide(root: Element) -> None:
    """Sections and fields can hide text without a style."""
    for element in list(root.iter("{*}section", "{*}hidden-text", "{*}hidden-paragraph")):
        own = _attributes(element)
        if own.get("is-hidden") == "true" or own.get("display") == "none":
            is_paragraph = local_name(element.tag) == "hidden-paragraph"
            around = element.iterancestors("{*}p", "{*}h") if is_paragraph else iter(())
            next(around, element).tag = "hidden"
