"""MediaWiki XML dumps, of any schema: the header, and the cutting into chunks of pages."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from nwdindex.corpus.containers.stream import count_lines
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.wiki.pages import Pages, Site
from nwdindex.corpus.readers.wiki.wikis import own_prefix, wiki_name
from nwdindex.corpus.readers.xml_parser import XmlError, parse_xml
from nwdindex.errors import InputError
from nwdindex.wikitext.policy import OWN_PREFIX_SINCE, POLICY_VERSION

_HEADER_BYTES = 1 << 20
_ROOT = re.compile(
    rb"(?>\s+|<\?.*?\?>|<!--.*?-->)*+(?:(<!DOCTYPE)|(<mediawiki\b(?:[^>\"']|\"[^\"]*\"|'[^']*')*+>))",
    re.DOTALL,
)
_SITEINFO = re.compile(rb"<siteinfo\b(?:[^>]*/>|.*?</siteinfo\s*>)", re.DOTALL)
_PAGE = re.compile(rb"<page[\s>]")
# The history of one page can be larger than memory, so a cut may also fall between revisions.
_BOUNDARY = re.compile(rb"</(?:page\s{0,64}>|revision>(?=\s{0,64}<revision[\s>]))")
_END = re.compile(rb"</mediawiki\s*>(?:\s+|<!--.*?-->)*+(?=\Z|<\?xml|<mediawiki\b)", re.DOTALL)


def read(file: Input) -> Iterator[Chunk]:
    """One dump, or several in a row, as `cat` gives them."""
    line = 1
    while True:
        site, line = read_header(file, line)
        for chunk in read_pages(file, site, line):
            yield chunk
            line = chunk.last_line
        if not file.stream.fill(1):
            return


def read_header(file: Input, line: int = 1) -> tuple[Site, int]:
    """Consume the root's start tag and the site's description; also give the line after them."""
    head = file.stream.peek(_HEADER_BYTES)
    root = _ROOT.match(head)
    if root and root[1]:
        raise InputError(f"{file.name}: no dump has a DOCTYPE, and XML with one is refused")
    if not root:
        raise InputError(f"{file.name}, line {line}: the dump lacks its <mediawiki> start tag")
    tag, end = re.sub(rb"\s", b" ", root[2]), root.end()
    if tag.endswith(b"/>"):
        raise InputError(f"{file.name}, line {line}: the dump is empty")
    first_page = _PAGE.search(head, end)
    if siteinfo := _SITEINFO.search(head, end, first_page.start() if first_page else len(head)):
        end = siteinfo.end()
    try:
        element = parse_xml(tag, head[root.end() : end], b"</mediawiki>")
    except XmlError as error:
        line += count_lines(head[: root.end()]) + error.line - 1
        raise InputError(f"{file.name}, line {line}: {error}") from None
    language = element.get("{http://www.w3.org/XML/1998/namespace}lang", "en")
    entries = {
        int(key): entry
        for entry in element.iterfind("{*}siteinfo/{*}namespaces/{*}namespace")
        if re.fullmatch(r"-?\d{1,9}", key := entry.get("key", ""))
    }
    database, base, name, case = (
        (element.findtext(f"{{*}}siteinfo/{{*}}{field}") or "").strip()
        for field in ("dbname", "base", "sitename", "case")
    )
    wiki = wiki_name(database, base, file.label) or f"{name or 'unnamed wiki'} ({language})"
    namespaces = tuple((key, entry.text or "") for key, entry in entries.items())
    cases = {0: case, 14: case} | {key: entry.get("case", case) for key, entry in entries.items()}
    cased = tuple(key for key in cases if cases[key] == "case-sensitive")
    policy = file.options.wikitext_policy or POLICY_VERSION
    prefix = own_prefix(wiki) if policy >= OWN_PREFIX_SINCE else None
    site = Site(wiki, language, namespaces, tag, cased, prefix)
    return site, line + count_lines(file.stream.read(end))


def read_pages(
    file: Input, site: Site, line: int, has_end: Callable[[], bool] = lambda: True
) -> Iterator[Pages]:
    """The chunks up to the root's end tag, which must come unless this is a dump's middle."""
    page_head = b""
    while data := file.piece(_BOUNDARY, line):
        lines = count_lines(data)
        if end := _find_end(data):
            file.stream.unread(data[end.end() :])
            last = line + count_lines(data[: end.end()])
            yield Pages(file.name, file.options, site, page_head, data[: end.start()], line, last)
            return
        is_cut = data.endswith(b"</revision>")
        if not file.stream.fill(1) and has_end():
            if (at := data.rfind(b"</mediawiki>")) >= 0:
                line += count_lines(data[:at])
                raise InputError(f"{file.name}, line {line}: more follows the end of the dump")
            line += lines
            break
        yield Pages(file.name, file.options, site, page_head, data, line, line + lines, is_cut)
        page_head = _last_page_head(data, page_head) if is_cut else b""
        line += lines
    if has_end():
        raise InputError(
            f"{file.name}, line {line}: the dump is truncated: it does not end with </mediawiki>"
        )


def _find_end(data: bytes) -> re.Match[bytes] | None:
    # "<" is rare in a dump, and numpy finds it several times faster than `bytes.find` finds a word.
    text = np.frombuffer(data, np.uint8)
    tags = np.flatnonzero(text[:-3] == ord("<"))
    likely = tags[(text[tags + 2] == ord("m")) & (text[tags + 3] == ord("e"))]
    return _END.search(data, int(likely[0])) if len(likely) else None


def _last_page_head(data: bytes, earlier: bytes) -> bytes:
    """What comes before the revisions of the last page, on one line so that no line moves."""
    start = max(data.rfind(b"<page>"), data.rfind(b"<page "))
    if start < 0:
        return earlier
    return re.sub(rb"[\r\n]", b" ", data[start : data.find(b"<revision", start)])
