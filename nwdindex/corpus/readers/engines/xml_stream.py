"""The elements of an XML file that are documents, one at a time and without namespaces.

Nothing outside the file is read: no DTD, no external entity and no XInclude.
"""

import re
from collections.abc import Iterator, Sequence
from html.entities import html5
from typing import Any

from lxml import etree

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.readers.documents.files import check_tree
from nwdindex.corpus.readers.xml_parser import Element

_TAG_END = re.compile(rb">")
_PROLOG = re.compile(
    rb"(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+", re.DOTALL
)
_DECLARATION = re.compile(rb"<\?xml\s[^<>]*+>")
_ENTITY = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)(\w+;)")
_PREFIX = re.compile(rb"(</?)[\w.-]++:(?=\w[\w.-]*+[\s/>])")
_NAMESPACE = re.compile(rb"""xmlns\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+')(?=[^<>]*+>)""")
_CONTROL = re.compile(rb"&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|x0*(?:[0-8BCEFbcef]|1[\dA-Fa-f]));")
"""SGML has these characters, and XML refuses them."""
_CDATA = b"<![CDATA["
_OUTSIDE = "nwdindex-file"
"""Put around the content, since corpora often have many roots."""
_BLOCK_BYTES = 1 << 16


class _Nothing(etree.Resolver):
    """Makes every outside file empty. Without `collect_ids`, libxml2 ignores `load_dtd`."""

    def resolve(self, url: object, id: object, context: object) -> Any:  # type: ignore[override]
        return self.resolve_string("", context, base_url=None)


def selector(paths: Sequence[str]) -> tuple[list[str], Any]:
    """The names of the elements that the paths end in, and the XPath that finds them anywhere."""
    branches = [b.strip().lstrip("./") for p in paths for b in re.split(r"\|(?![^\[]*\])", p)]
    steps = (re.sub(r"\[.*\]", "", branch).rpartition("/")[2].strip() for branch in branches)
    names = [step for step in steps if re.fullmatch(r"[^\W\d][\w.-]*", step)]
    select = etree.XPath(" | ".join(f"//{branch}" for branch in branches))
    if len(names) < len(branches) or not isinstance(select(etree.Element("a")), list):
        raise ValueError("the path must end in the name of an element")
    return names, select


def records(file: Input, paths: Sequence[str]) -> Iterator[Element]:
    """The elements that the paths find, or else the whole tree. Each is freed after its turn."""
    names, select = selector(paths or [_OUTSIDE])
    parser = etree.XMLPullParser(
        tag=names,
        encoding="utf-8",
        resolve_entities="internal",  # type: ignore[arg-type]
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,  # Corpora repeat their ids.
    )
    parser.resolvers.add(_Nothing())
    held, is_last = 0, False
    try:
        for block in _blocks(file):
            is_last = block == f"</{_OUTSIDE}>".encode()
            check_tree(file, held := held + len(block))
            parser.feed(block)
            ended: list[Element] = [element for _, element in parser.read_events()]
            chosen = set(select(ended[0])) if ended else set()
            for record in filter(chosen.__contains__, ended):
                is_alone = len(record) == 1 and not (record.text or record[0].tail or "").strip()
                yield record[0] if is_alone and not paths else record
                held = 0
                record.clear(keep_tail=True)  # so that one inside another counts once
                if chosen.isdisjoint(record.iterancestors()):
                    _free(record)
        parser.close()
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", error.msg).strip()
        if is_last and "Entity" not in cause and "prefix" not in cause:
            cause = "the file is truncated: an element does not end"
        raise BadRecordError(f"line {error.lineno}: {cause}") from None


def _blocks(file: Input) -> Iterator[bytes]:
    """The file inside one root, with HTML's names for characters spelt out as its DTD would."""
    prolog = _PROLOG.match(file.stream.peek(1 << 20))
    assert prolog
    file.stream.read(prolog.end())
    declared = set(re.findall(rb"<!ENTITY\s+(\w+)", prolog[0]))

    def spelt(entity: re.Match[bytes]) -> bytes:
        if entity[1][:-1] in declared or not (characters := html5.get(entity[1].decode())):
            return entity[0]
        return b"".join(b"&#%d;" % ord(character) for character in characters)

    def plain(markup: bytes) -> bytes:
        markup = _ENTITY.sub(spelt, _CONTROL.sub(b" ", _DECLARATION.sub(b"", markup)))
        return _NAMESPACE.sub(_unless_text, _PREFIX.sub(rb"\1", markup))

    yield _DECLARATION.sub(b"", prolog[0]) + f"<{_OUTSIDE}>".encode()
    opening = b""
    for _, piece in file.pieces(_TAG_END):
        first, *sections = (opening + piece).split(_CDATA)
        cut = [section.partition(b"]]>") for section in sections]
        parts = [plain(first), *(text + end + plain(markup) for text, end, markup in cut)]
        piece = _CDATA.join(parts)[len(opening) :]
        opening = _CDATA if cut and not cut[-1][1] else b""  # The section goes on.
        yield from (piece[at : at + _BLOCK_BYTES] for at in range(0, len(piece), _BLOCK_BYTES))
    yield f"</{_OUTSIDE}>".encode()


def _unless_text(found: re.Match[bytes]) -> bytes:
    text, at = found.string, found.start()
    is_in_tag = text.find(b">", text.rfind(b"<", 0, at) + 1, at) < 0
    return b"\n" * found[0].count(b"\n") if is_in_tag else found[0]


def _free(record: Element) -> None:
    """What precedes a record stays for the fields of later ones, until a namesake follows it."""
    for element in (record, *record.iterancestors()):
        names, is_past = {element.tag}, False
        for earlier in list(element.itersiblings(preceding=True)):
            is_past = is_past or earlier.tag == element.tag
            if is_past and earlier.tag in names:
                element.getparent().remove(earlier)
            elif not is_past:
                names.add(earlier.tag)


def is_root(element: Element) -> bool:
    return (parent := element.getparent()) is None or parent.tag == _OUTSIDE
