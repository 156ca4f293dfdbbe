"""What the wiki formats share: one name for a wiki, and the copies of its pages."""

import re
from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from urllib.parse import urlsplit

from nwdindex.corpus.batches import BadRecordError, BatchBuilder
from nwdindex.corpus.model import PageVersion
from nwdindex.corpus.owners import AT, short_name
from nwdindex.errors import InputError

REDIRECT = "redirect"
OTHER_NAMESPACE = "other namespace"
OTHER_MODEL = "other content model"
STUB = "stub without its text"

_FAMILIES = "wiktionary|wikibooks|wikinews|wikiquote|wikisource|wikiversity|wikivoyage"
_WIKIMEDIA_HOST = re.compile(rf"([a-z0-9-]+)(?:\.m)?\.(wikipedia|wikimedia|{_FAMILIES})\.org")
_DUMP_NAME = re.compile(rf"([a-z][a-z0-9_]*?(?:wiki|{_FAMILIES}))[-_](?:\d{{4}}|latest|[a-z]+[-_])")
_INSTALLER_NAMES = ("my_wiki", "wikidb", "mediawiki", "wiki")
"""Database names that many unrelated wikis have."""
_LARGEST_NUMBER = (1 << 63) - 1


def wiki_name(database: str, url: str, file: str) -> str:
    """Such as `enwiki @ en.wikipedia.org`, or the half that is known; empty without either."""
    try:
        address = urlsplit(url)
    except ValueError:
        address = urlsplit("")
    host = address.netloc.lower()
    site = host + re.sub(r"/(wiki|index\.php)(/.*)?$|/[^/]*$", "", address.path)
    if not database or (url and database in _INSTALLER_NAMES):
        if family := _WIKIMEDIA_HOST.fullmatch(host):
            database = family[1].replace("-", "_") + (
                family[2] if family[2] in _FAMILIES else "wiki"
            )
        elif dump := _DUMP_NAME.match(file.rpartition("/")[2]):
            database = dump[1]
        else:
            return site
    # One wiki answers with and without these.
    return database + AT + re.sub(r"^www\.|\bm\.|/w$", "", site) if host else database


def own_prefix(wiki: str) -> str | None:
    """The interwiki prefix of one of Wikimedia's wikis: `simple` for Simple English, not `en`."""
    database, _, site = wiki.partition(AT)
    if host := _WIKIMEDIA_HOST.fullmatch(site):
        return host[1]
    named = (
        None
        if site
        else re.fullmatch(rf"(simple|[a-z]{{2,3}}(?:_[a-z]+)*)(?:wiki|{_FAMILIES})", database)
    )
    return named[1].replace("_", "-") if named else None


def may_be_one_wiki(first: str, second: str) -> bool:
    """Some formats give no address, and nor does an index of format version 1."""
    return first in (second, short_name(second)) or second == short_name(first)


def fullest_names(wikis: Collection[str]) -> dict[str, str]:
    """For each name, the one among them that also has its wiki's address, or else itself."""
    names = {}
    for wiki in wikis:
        fuller = sorted(other for other in wikis if other != wiki == short_name(other))
        if len(fuller) > 1:
            raise InputError(
                f"some pages of {wiki} come without an address, and may belong to "
                f"{' or to '.join(fuller)}: give their dump a <base>, or leave one wiki out"
            )
        names[wiki] = fuller[0] if fuller else wiki
    return names


def whole_number(value: object, what: str) -> int | None:
    if value is None or value == "":
        return None
    if type(value) is str and value.isdecimal() and len(value) < 19:  # as nearly all are
        return int(value)
    if isinstance(value, int | str) and re.fullmatch(r"\s*-?\d{1,19}\s*", str(value)):
        number = int(value)
        if abs(number) <= _LARGEST_NUMBER:
            return number
    raise BadRecordError(f"the {what} {str(value)[:40]!r} is not a number")


def seconds(timestamp: object) -> int:
    """Since 1970; 0 without a timestamp."""
    if not timestamp:
        return 0
    try:
        moment = datetime.fromisoformat(str(timestamp).strip())
    except ValueError:
        raise BadRecordError(f"the timestamp {str(timestamp)[:40]!r} is not a date") from None
    return int((moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp())


class PageBuilder(BatchBuilder):
    format = "mediawiki"

    def add_page(
        self, version: PageVersion, title: str, text: str | bytes, fields: Mapping[str, object]
    ) -> None:
        """A page without an id (0) is known by its title, and is no copy of any other."""
        self.add(version.page or title, title, text, fields)
        self.batch.page_text.add(self.format)
        if version.page > 0:
            self.batch.pages.append(PageVersion(*version[:-1], len(self.batch.ids) - 1))

    def skip_page(self, version: PageVersion, reason: str) -> None:
        """A copy that is no document still outdates older ones."""
        self.batch.skipped[reason] += 1
        if version.page > 0:
            self.batch.pages.append(version)


def page_version(wiki: str, page: object, timestamp: object, revision: object) -> PageVersion:
    return PageVersion(
        wiki,
        whole_number(page, "page id") or 0,
        seconds(timestamp),
        whole_number(revision, "revision id") or 0,
        -1,
    )
