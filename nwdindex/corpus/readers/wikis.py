"""What the wiki formats share: one name for a wiki, and the copies of its pages."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from urllib.parse import urlsplit

from nwdindex.corpus.batches import BadRecordError, BatchBuilder
from nwdindex.corpus.model import PageVersion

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
    """Wikimedia's database name (`enwiki`), from the best evidence; empty without any."""
    if database and not (url and database in _INSTALLER_NAMES):
        return database
    try:
        address = urlsplit(url)
    except ValueError:
        address = urlsplit("")
    if host := _WIKIMEDIA_HOST.fullmatch(address.netloc.lower()):
        return host[1].replace("-", "_") + (host[2] if host[2] in _FAMILIES else "wiki")
    if dump := _DUMP_NAME.match(file.rpartition("/")[2]):
        return dump[1]
    return address.netloc.lower() + re.sub(r"/(wiki|index\.php)(/.*)?$|/[^/]*$", "", address.path)


def whole_number(value: object, what: str) -> int | None:
    if value is None or value == "":
        return None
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
    return int(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())


class PageBuilder(BatchBuilder):
    def add_page(
        self, version: PageVersion, title: str, text: str | bytes, fields: Mapping[str, object]
    ) -> None:
        """A page without an id (0) is known by its title, and is no copy of any other."""
        self.add(version.page or title, title, text, fields)
        if version.page > 0:
            self.batch.pages.append(version._replace(document=len(self.batch.ids) - 1))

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
