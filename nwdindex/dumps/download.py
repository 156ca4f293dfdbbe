"""HTTP downloads that resume, wait when the server asks, and end verified or not at all."""

import hashlib
import logging
import re
import ssl
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from http.client import HTTPException, IncompleteRead
from pathlib import Path
from time import sleep, time
from typing import Any, NamedTuple, TypeVar
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from nwdindex.corpus.containers.stream import BLOCK_BYTES
from nwdindex.errors import InputError, UsageError, option
from nwdindex.version import __version__

T = TypeVar("T")

_ATTEMPTS = 5
_TIMEOUT_SECONDS = 60
_LONGEST_WAIT_SECONDS = 3600
_LARGEST_PAGE = 32 << 20
_TRY_AGAIN = (408, 429, 500, 502, 503, 504)
_BLOCKED = (
    "Wikimedia may block a download that names no contact: "
    f"give your mail address by {option('contact')} or NWDINDEX_CONTACT"
)
_NO_ROOT = (
    "If Python lacks its root certificates, run Install Certificates.command in its folder "
    "(on macOS), or name a file of them in SSL_CERT_FILE"
)

logger = logging.getLogger("nwdindex")


class RemoteFile(NamedTuple):
    name: str
    url: str
    algorithm: str
    digest: str
    size: int | None


class ForbiddenError(InputError):
    """The server answers 403, for a path that it does not serve or a client that it blocks."""


def user_agent(contact: str | None) -> str:
    if contact and not re.fullmatch(r"[ -~]+", contact):
        raise UsageError(f"{contact!r} is no contact: give a mail address or a URL, in ASCII")
    about = contact or "downloads a dump for word co-occurrence research"
    return f"nwdindex/{__version__} ({about}) urllib"


def read_page(url: str, agent: str) -> bytes | None:
    """A listing or a status file; None if the server has none."""

    def attempt() -> bytes | None:
        try:
            with _open(url, agent) as response:
                page: bytes = response.read(_LARGEST_PAGE)
                if response.length:
                    raise IncompleteRead(page)
                return page
        except HTTPError as error:
            if error.code in (404, 410):
                return None
            raise

    return _patiently(url, attempt, lambda: 0)


def download(file: RemoteFile, path: Path, agent: str, report: Callable[[int], None]) -> int:
    """Fetch into `NAME.part`, which takes its real name once its checksum is right."""
    if path.exists():
        if not _is_intact(path, file):
            raise InputError(f"{path} is not the file that the mirror has: move it away")
        partial_path(path).unlink(missing_ok=True)
    else:
        partial = partial_path(path)
        partial.touch()
        # What an earlier run left may be of another file, so it earns one fresh start.
        for _ in range(2 if partial.stat().st_size else 1):
            _patiently(
                file.url, lambda: _resume(file, partial, agent, report), lambda: _size(partial)
            )
            if _is_intact(partial, file):
                break
            partial.write_bytes(b"")
        else:
            raise InputError(f"{file.url} does not have its published {file.algorithm} checksum")
        partial.rename(path)
    report(_size(path))
    return _size(path)


def partial_path(path: Path) -> Path:
    return path.with_name(path.name + ".part")


def _size(path: Path) -> int:
    return path.stat().st_size


def _is_intact(path: Path, file: RemoteFile) -> bool:
    with path.open("rb") as stored:
        return hashlib.file_digest(stored, file.algorithm).hexdigest() == file.digest


def _open(url: str, agent: str, start: int = 0) -> Any:
    headers = {"User-Agent": agent} | ({"Range": f"bytes={start}-"} if start else {})
    return urlopen(Request(url, headers=headers), timeout=_TIMEOUT_SECONDS)


def _resume(file: RemoteFile, partial: Path, agent: str, report: Callable[[int], None]) -> None:
    done = _size(partial)
    try:
        response = _open(file.url, agent, done)
    except HTTPError as error:
        if error.code == 416:  # Nothing is left to send.
            return
        raise
    with response, partial.open("ab", buffering=0) as output:
        if response.status != 206:
            done = output.truncate(0)
        while block := response.read1(BLOCK_BYTES):
            try:
                done += output.write(block)
            except OSError as error:  # The disk's fault: asking the server again will not help.
                raise InputError(f"cannot write to {partial}: {error.strerror}") from None
            report(done)
            if file.size is not None and done > file.size:
                return
        if response.length:
            raise IncompleteRead(b"", response.length)


def _patiently(url: str, attempt: Callable[[], T], gained: Callable[[], int]) -> T:
    """Try until `_ATTEMPTS` in a row have failed without getting any further."""
    failures, furthest = 0, gained()
    while True:
        asked = None
        try:
            return attempt()
        except HTTPError as error:
            cause = f"the server answers {error.code} {error.reason}"
            if error.code == 403:
                raise ForbiddenError(f"cannot fetch {url}: {cause}. {_BLOCKED}") from None
            if error.code not in _TRY_AGAIN:
                raise InputError(f"cannot fetch {url}: {cause}") from None
            asked = _retry_after(error.headers.get("Retry-After", ""))
        except IncompleteRead:
            cause = "the connection closed early"
        except (OSError, HTTPException) as error:
            reason = getattr(error, "reason", error)
            if isinstance(reason, ssl.SSLCertVerificationError):
                raise InputError(f"cannot fetch {url}: {reason}. {_NO_ROOT}") from None
            cause = str(reason)
        except ValueError as error:
            raise InputError(f"cannot fetch {url}: {error}") from None
        failures = 1 if gained() > furthest else failures + 1
        furthest = max(furthest, gained())
        wait = 2.0 ** (failures - 1) if asked is None else asked
        if failures == _ATTEMPTS or wait > _LONGEST_WAIT_SECONDS:
            when = f"in {wait:.0f} s" if asked else "later"
            raise InputError(f"cannot fetch {url}: {cause}. The same command resumes {when}")
        logger.warning("%s: %s; trying again in %.0f s", url, cause, wait)
        sleep(wait)


def _retry_after(value: str) -> float | None:
    """Seconds, from a number of them or a date."""
    if value.strip().isdecimal():
        return float(value)
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time())
    except ValueError:
        return None
