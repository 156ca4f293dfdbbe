"""The field `domain`, which is made from a record's `url`, and `FIELD:domain` from any other."""

import re
from collections.abc import Container, Iterable

from nwdindex.corpus.model import Batch

_DOMAIN, _URL = "domain", "url"
_HOST = re.compile(
    rb"\s*(?:(?:[a-z][a-z0-9+.-]*:)?//(?:[^/?#\s]*@)?|(?=[^/?#:@\s]+\.\w))"
    rb"(?:www\.(?=[^/?#:.]+\.\w))?(\[[0-9a-f:.]+\]|[^/?#:@\s]+?)\.?(?::\d*)?(?:[/?#]|\s*$)",
    re.IGNORECASE,
)


def sources_of(names: Iterable[str]) -> dict[str, str]:
    """For each of the names that is a domain, the field that has its URLs."""
    parts = ((name, *name.rpartition(":")) for name in names)
    return {name: source or _URL for name, source, _, last in parts if last == _DOMAIN}


def domain_of(url: bytes) -> bytes:
    """Its host in small letters, without `www.`. Empty if it has none."""
    return found[1].decode().lower().encode() if (found := _HOST.match(url)) else b""


def derive_domains(batch: Batch, kept: Container[str]) -> None:
    """A record's own domain comes first. URLs go unless they are `kept`."""
    sources = sources_of(batch.fields)
    for name, source in sources.items():
        if source in batch.fields:
            pairs = zip(batch.fields[name], batch.fields[source], strict=True)
            batch.fields[name] = [own or domain_of(url) for own, url in pairs]
            batch.offer([name] if source in batch.offered else [])
    for source in sources.values():
        if source not in kept:
            batch.fields.pop(source, None)
