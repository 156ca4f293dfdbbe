"""A chunk of a MediaWiki XML dump, and its pages as documents."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lxml import etree

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.containers.stream import count_lines
from nwdindex.corpus.model import CATEGORY, LINK, Batch, Naming, ReadOptions
from nwdindex.corpus.owners import short_name
from nwdindex.corpus.readers.wiki.wikis import (
    OTHER_MODEL,
    OTHER_NAMESPACE,
    REDIRECT,
    STUB,
    PageBuilder,
    page_version,
    whole_number,
)
from nwdindex.corpus.readers.xml_parser import Element, XmlError, parse_xml
from nwdindex.wikitext.policy import POLICY_VERSION

if TYPE_CHECKING:
    from nwdindex.wikitext.titles import Titles

_REDIRECT = re.compile(r"\s*#\s?(\w+)\s*:?\s*\[\[")
_PAGE_START = re.compile(rb"(?=<page[\s>])")
_FIRST_TARGET = re.compile(rb"\[\[([^\]|]*)")


@dataclass(frozen=True)
class Site:
    wiki: str
    language: str
    namespaces: tuple[tuple[int, str], ...]
    root_tag: bytes
    """It declares the XML namespaces, so each chunk is parsed inside it."""
    cased: tuple[int, ...] = ()
    """The namespaces in which a title may start with a small letter."""
    prefix: str | None = None
    """What interwiki links call it, such as `simple`. With None, that is its language."""

    @property
    def titles(self) -> "Titles":
        from nwdindex.wikitext.titles import Titles

        return Titles.for_wiki(self.namespaces, self.language, self.cased, self.prefix)

    def parse(self, *parts: bytes) -> Element:
        return parse_xml(self.root_tag, *parts, b"</mediawiki>")


@dataclass(frozen=True)
class Pages:
    name: str
    options: ReadOptions
    site: Site
    page_head: bytes
    """The start of the first page, if the chunk before was cut between its revisions."""
    data: bytes
    first_line: int
    last_line: int
    is_cut: bool = False
    """Whether the last page goes on in the next chunk."""

    @property
    def size(self) -> int:
        return len(self.data)

    def parse(self) -> Batch:
        from nwdindex.wikitext.stripper import Stripper

        batch = self._parse_xml()
        if batch.texts and batch.tags.keys() & {LINK, CATEGORY}:
            found = self.site.titles.linked_from(batch.texts, batch.titles)
            batch.tags |= {
                k: v for k, v in zip((LINK, CATEGORY), found, strict=True) if k in batch.tags
            }
        if batch.texts:
            site, policy = self.site, self.options.wikitext_policy or POLICY_VERSION
            stripper = Stripper.for_wiki(site.namespaces, site.language, policy, site.prefix)
            batch.texts = stripper.strip(batch.texts)
        return batch

    def _parse_xml(self) -> Batch:
        builder = _DumpBuilder(self.name, self.options, self.site)
        parts = (self.page_head, self.data, b"</page>" if self.is_cut else b"")
        try:
            builder.add_pages(self.site.parse(*parts), self.first_line)
        except XmlError as error:
            if not self.options.skip_bad:
                builder.reject(f"line {self.first_line + error.line - 1}", error)
            self._parse_one_by_one(builder, b"".join(parts))
        return builder.batch

    def _parse_one_by_one(self, builder: "_DumpBuilder", data: bytes) -> None:
        line = self.first_line
        for page in _PAGE_START.split(data):
            try:
                builder.add_pages(self.site.parse(page), line)
            except XmlError as error:
                builder.reject(f"line {line + error.line - 1}", error)
            line += count_lines(page)


class _DumpBuilder(PageBuilder):
    def __init__(self, name: str, options: ReadOptions, site: Site) -> None:
        from nwdindex.wikitext.wiki import CANONICAL_NAMESPACES

        super().__init__(name, options)
        self._has_links = LINK in options.tags
        self._site = site
        names = site.namespaces or CANONICAL_NAMESPACES.items()
        self._prefixes = {"Image": 6} | {name: key for key, name in names if name}

    def add_pages(self, root: Element, first_line: int) -> None:
        for page in root.iterchildren("{*}page"):
            try:
                self._add_page(page)
            except BadRecordError as error:
                self.reject(f"line {first_line + page.sourceline - 1}", error)

    def _add_page(self, element: Element) -> None:
        page = _Children(element)
        title = page.text("title")
        namespace = whole_number(page.text("ns"), "namespace")
        is_old_schema = namespace is None
        if namespace is None:
            prefix, colon, _ = title.partition(":")
            namespace = self._prefixes.get(prefix, 0) if colon else 0
        redirect, is_read = page.get("redirect"), namespace in self.options.namespaces
        # A link can lead through a redirect of any namespace.
        if not is_read and (redirect is None or not self._has_links):
            self.batch.skipped[OTHER_NAMESPACE] += 1
            return
        version = revision = None
        for copy in map(_Children, element.iterchildren("{*}revision")):
            own = page_version(
                self._site.wiki, page.text("id"), copy.text("timestamp"), copy.text("id")
            )
            if version is None or own >= version:
                version, revision = own, copy
        if version is None or revision is None:
            self.batch.skipped["no revision" if is_read else OTHER_NAMESPACE] += 1
            return
        # The main slot's text is the revision's own child; other slots are under <content>.
        text = _text_of(revision.get("text"))
        is_wikitext = revision.text("model").strip() in ("", "wikitext")
        redirects = redirect is not None or (is_wikitext and _is_redirect(text, is_old_schema))
        if self._has_links:
            target = self._target_of(redirect, text) if redirects else ""
            is_entry = is_read and bool(target or not redirects)
            self.batch.namings.append(
                Naming(title, target, version.timestamp, is_entry, version.page)
            )
        if not is_read:
            self.batch.skipped[OTHER_NAMESPACE] += 1
        elif redirects or not is_wikitext:
            self.skip_page(version, REDIRECT if redirects else OTHER_MODEL)
        elif not text and _is_stub(revision.get("text")):
            self.batch.skipped[STUB] += 1
        else:
            fields = self.options.keep_fields and {
                "wiki": short_name(version.wiki),
                "namespace": namespace,
                "timestamp": revision.text("timestamp"),
            }
            self.add_page(version, title, text, fields or {})

    def _target_of(self, redirect: Element | None, text: bytes) -> str:
        """Schemas before 0.6 name it only in the text."""
        target = "" if redirect is None else redirect.get("title", "")
        if not target and (link := _FIRST_TARGET.search(text)):
            target = link[1].decode()
        return self._site.titles.of_target(target)


def _text_of(content: Element | None) -> bytes:
    if content is None:
        return b""
    return bytes(etree.tostring(content, method="text", encoding="utf-8", with_tail=False))


def _is_stub(content: Element | None) -> bool:
    return content is not None and content.get("bytes", "0") != "0" and not content.get("deleted")


def _is_redirect(text: bytes, is_old_schema: bool) -> bool:
    """Old schemas have no `<redirect>`, and each language has its own word, in capitals."""
    match = b"#" in text[:16] and _REDIRECT.match(text[:128].decode(errors="ignore"))
    if not match:
        return False
    word = match[1]
    return word.lower() == "redirect" or (
        is_old_schema and len(word) > 1 and word == word.upper() and word.isalpha()
    )


class _Children:
    """An element's children by their local name. It is several times faster than `find`."""

    def __init__(self, element: Element) -> None:
        self._namespace = (tag := element.tag)[: tag.find("}") + 1]
        self._children = {child.tag: child for child in element}

    def get(self, name: str) -> Element | None:
        return self._children.get(self._namespace + name)

    def text(self, name: str) -> str:
        child = self._children.get(self._namespace + name)
        return "" if child is None else child.text or ""
