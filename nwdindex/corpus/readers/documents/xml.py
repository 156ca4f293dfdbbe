"""Any XML, and TEI: a file is a document, or each element that `record` names.

Nothing outside the file is read: no DTD, no external entity and no XInclude.
"""

import re
from collections import Counter
from collections.abc import Iterator
from html.entities import html5
from typing import Any

from lxml import etree

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.fields import check_names
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.elements import Vocabulary, local_name, text_in, text_of
from nwdindex.corpus.readers.documents.files import Content, DocumentBuilder, check_tree
from nwdindex.corpus.readers.xml_parser import Element
from nwdindex.errors import InputError, option

_SHARED = {
    "word": "w tok token word mw",
    "line": "l s br line verse-line",
    "raised": "sup superscript",
    "lowered": "sub subscript inf",
    "space": "lb pb cb milestone",
    "styled": "hi",
    "block": "p para head li item cell td th",
}
_ANY = Vocabulary(
    inline="b i u em strong italic bold emph emphasis sc underline span font c pc g",
    link="xref",
    note="fn footnote",
    gap="math tex-math inline-formula disp-formula",
    **_SHARED,
)
_TEI = Vocabulary(
    inline="emph c pc g m ex am add supplied unclear damage corr reg sic orig subst anchor",
    link="ref",
    note="note figDesc",
    choice="choice app",
    gap="gap formula math",
    unseen="teiHeader facsimile standOff fw del surplus index binaryObject",
    **_SHARED,
)
_TEI_ROOTS = ("TEI", "TEI.2")
_TEI_FIELDS = {
    "title": "{*}teiHeader//{*}titleStmt/{*}title",
    "author": "{*}teiHeader//{*}titleStmt/{*}author",
    "date": "{*}teiHeader//{*}sourceDesc//{*}date",
}

_TAG_END = re.compile(rb">")
_PROLOG = re.compile(
    rb"(?>\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*)?>)*+", re.DOTALL
)
_TEI_START = re.compile(_PROLOG.pattern + rb"<(?:\w+:)?(?:TEI|TEI\.2|teiCorpus)[\s>]", re.DOTALL)
_DECLARATION = re.compile(rb"<\?xml\s[^<>]*+>")
_ENTITY = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)(\w+;)")
_OUTSIDE = "nwdindex-file"
"""Put around the content, since corpora often have many roots."""
_BLOCK_BYTES = 1 << 16
_LONGEST_FIELD = 1000


class _Nothing(etree.Resolver):
    """Makes every outside file empty. Without `collect_ids`, libxml2 ignores `load_dtd`."""

    def resolve(self, url: object, id: object, context: object) -> Any:  # type: ignore[override]
        return self.resolve_string("", context, base_url=None)


def read(file: Input) -> Iterator[Chunk]:
    builder, options = DocumentBuilder.of(file), file.options
    is_tei = file.format == "tei" or bool(_TEI_START.match(file.stream.peek(_BLOCK_BYTES)))
    names = [options.record.rpartition(":")[2]] if options.record else _TEI_ROOTS * is_tei
    seen: set[str] = set()
    try:
        for number, record in enumerate(_records(file, [*names]), 1):
            id, content = _content(record, file, _TEI if is_tei else _ANY)
            seen.update(content.fields)
            parent = record.getparent()
            is_file = (
                not options.record and number == 1 and (parent is None or parent.tag == _OUTSIDE)
            )
            builder.add_content(content, id or (None if is_file else builder.numbered(number)))
            if builder.full:
                yield builder.take()
    except BadRecordError as error:
        if builder.size or seen:  # The rest of the file is unknown.
            raise InputError(f"{file.name}, {error}") from None
        builder.reject_message(f"{file.name}, {error}")
    if seen and (options.text_field or options.title_field or options.id_field):
        check_names(file.name, [sorted(seen | {"text"})], options, "element or attribute")
    yield builder.take()


def _records(file: Input, names: list[str]) -> Iterator[Element]:
    """The elements of these names, or else the whole tree. Each is freed after its turn."""
    parser = etree.XMLPullParser(
        tag=[f"{{*}}{name}" for name in names or [_OUTSIDE]],
        encoding="utf-8",
        resolve_entities="internal",  # type: ignore[arg-type]
        load_dtd=False,
        no_network=True,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,  # Corpora repeat their ids.
    )
    parser.resolvers.add(_Nothing())
    held, found, is_last = 0, False, False
    try:
        for block in _blocks(file):
            is_last = block == f"</{_OUTSIDE}>".encode()
            check_tree(file, held := held + len(block))
            parser.feed(block)
            for _, record in parser.read_events():
                yield record
                held, found = 0, True
                _free(record, names)
        root = parser.close()
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+, column \d+$", "", error.msg).strip()
        if is_last and "Entity" not in cause and "prefix" not in cause:
            cause = "the file is truncated: an element does not end"
        raise BadRecordError(f"line {error.lineno}: {cause}") from None
    if not found:
        common = Counter(local_name(element.tag) for element in root.iterdescendants())
        raise BadRecordError(
            f"which has no element <{names[0]}>. Choose with {option('record')} among: "
            + ", ".join(name for name, _ in common.most_common(20))
        )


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

    yield _DECLARATION.sub(b"", prolog[0]) + f"<{_OUTSIDE}>".encode()
    for _, piece in file.pieces(_TAG_END):
        piece = _ENTITY.sub(spelt, _DECLARATION.sub(b"", piece))
        yield from (piece[at : at + _BLOCK_BYTES] for at in range(0, len(piece), _BLOCK_BYTES))
    yield f"</{_OUTSIDE}>".encode()


def _free(record: Element, names: list[str]) -> None:
    """A record inside another is left empty, so that its words count once."""
    record.clear(keep_tail=True)
    if next(record.iterancestors(*[f"{{*}}{name}" for name in names]), None) is None:
        while (parent := record.getparent()) is not None:
            while (earlier := record.getprevious()) is not None:
                parent.remove(earlier)
            record = parent


def _content(record: Element, file: Input, roles: Vocabulary) -> tuple[str, Content]:
    """A record's id and content. Its children, and attributes on it or above it, are fields."""
    options = file.options
    if (
        record.tag == _OUTSIDE
        and len(record) == 1
        and not (record.text or record[0].tail or "").strip()
    ):
        record = record[0]
    fields: dict[str, object] = {}
    for element in reversed([record, *record.iterancestors()]):
        fields.pop("id", None)
        fields |= {local_name(name): value for name, value in element.items()}
    children = {
        local_name(tag): child for tag, child in {c.tag: c for c in reversed(record)}.items()
    }
    if local_name(record.tag) in _TEI_ROOTS:
        found = {name: record.find(path) for name, path in _TEI_FIELDS.items()}
        children = {name: child for name, child in found.items() if child is not None}
    title_name, id_name = options.title_field or "title", options.id_field or "id"
    wanted = {title_name, id_name, options.text_field, *options.keep_fields}
    for name in filter(None, wanted):
        is_settled = name in children or name in fields or name in ("title", "id")
        if not is_settled and (below := _outermost(record, name)):
            children[name] = below[0]
    for name, child in children.items():
        if name in wanted:
            fields[name] = child.get("when") or " ".join(text_of(child, roles).split())
        elif not len(child) and len(value := child.text or "") <= _LONGEST_FIELD:
            fields.setdefault(name, value)
    # A `title` attribute is no part of the text unless it is asked for.
    title = fields.get(title_name, "") if options.title_field or title_name in children else ""
    if options.text_field == title_name:
        title = ""
    taken = [children[name] for name in (title_name, id_name) if name in children]
    if options.text_field in children:
        parts = _outermost(record, options.text_field)
        text = "\n\n".join(
            text_of(part, roles, [t for t in taken if t is not part]) for part in parts
        )
    elif options.text_field:
        text = text_in(str(fields.get(options.text_field, "")))
    else:
        text = text_of(record, roles, taken)
    id = fields.get(id_name, "") if options.record or options.id_field else ""
    return str(id), Content(str(title), text, fields)


def _outermost(record: Element, name: str) -> list[Element]:
    """The elements of a name inside a record, without those that lie inside one another."""
    found: list[Element] = []
    for element in record.iterdescendants(f"{{*}}{name.rpartition(':')[2]}"):
        if not found or found[-1] not in element.iterancestors():
            found.append(element)
    return found
