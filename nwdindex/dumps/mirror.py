"""Finding the files of a Wikimedia dump on a mirror, and fetching them."""

import json
import logging
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

from tqdm import tqdm

from nwdindex.corpus.checksums import listed_sums
from nwdindex.corpus.containers.compression import plain_name
from nwdindex.dumps.download import (
    ForbiddenError,
    RemoteFile,
    download,
    partial_path,
    read_page,
    user_agent,
)
from nwdindex.errors import InputError, UsageError

DEFAULT_MIRROR = "https://dumps.wikimedia.org"

_ARTICLE_JOBS = (
    "articlesmultistreamdump",
    "articlesmultistreamdumprecombine",
    "articlesdump",
    "articlesdumprecombine",
)
_PART_NAME = re.compile(r"\w[\w.+-]{0,200}", re.ASCII)
_MOST_DATES = 6

_log = logging.getLogger("nwdindex")


def fetch(
    wiki: str,
    output: str | os.PathLike[str] = ".",
    *,
    date: str | None = None,
    mirror: str | None = None,
    contact: str | None = None,
    progress: bool | Callable[[int, int | None], None] | None = None,
) -> list[Path]:
    """Download a wiki's dump from Wikimedia and verify its checksums. A broken download resumes.

    A folder holds one dump of a wiki. If it has parts of one, that dump is completed, though there
    be a newer one.

    In Python the result is the paths of the parts. `progress` is True for a bar, or a function that
    gets the bytes done so far and the total, or None while that is unknown.
    """
    if not re.fullmatch(r"[a-z][a-z0-9_]*", wiki):
        raise UsageError(f"{wiki!r} is not a wiki's database name: write it like simplewiki")
    if date == "latest":
        date = None
    if date is not None and not re.fullmatch(r"\d{8}|\d{4}-\d\d-\d\d", date):
        raise UsageError(f"{date!r} is not a date: write it like 2026-03-01")
    mirror = (mirror or DEFAULT_MIRROR).rstrip("/")
    if not re.match(r"https?://[^/\s]\S*$", mirror):
        raise UsageError(f"{mirror!r} is not a mirror: it must start with http:// or https://")
    agent = user_agent(contact or os.environ.get("NWDINDEX_CONTACT"))
    folder, site, day = Path(output), _Site(mirror, wiki, agent), date and date.replace("-", "")
    held = _parts_in(folder, wiki)
    files = _begun(site, folder, held, day) if held else _newest(site, day)
    for file in files:
        if not _PART_NAME.fullmatch(file.name):
            raise InputError(f"{mirror} lists a file with the unsafe name {file.name!r}")
    sizes = [file.size for file in files if file.size is not None]
    total = sum(sizes) if len(sizes) == len(files) else None
    done = 0

    bar = tqdm(total=total, unit="B", unit_scale=True, disable=progress is not True)

    def report(size: int) -> None:
        bar.update(done + size - bar.n)
        if callable(progress):
            progress(done + size, total)

    try:
        folder.mkdir(parents=True, exist_ok=True)
        _promise(folder, files)
        for file in files:
            done += download(file, folder / file.name, agent, report)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from None
    finally:
        bar.close()
    return [folder / file.name for file in files]


def _promise(folder: Path, files: list[RemoteFile]) -> None:
    """Leave word of every part first, so that a half-fetched folder does not build."""
    for file in files:
        if not (folder / file.name).exists():
            partial_path(folder / file.name).touch()
    sums = {file.name: file.digest for file in files if file.algorithm == "sha256"}
    if sums:
        listing = folder / "SHA256SUMS"
        earlier = listed_sums(listing.read_text(errors="replace")) if listing.exists() else {}
        lines = [f"{digest}  {name}\n" for name, digest in (earlier | sums).items()]
        listing.write_text("".join(lines))


def _parts_in(folder: Path, wiki: str) -> dict[str, str]:
    """The names of the dump files in a folder, finished or not, each with its date."""
    part = re.compile(rf"{wiki}-(\d{{8}}|\d{{4}}-\d\d-\d\d|latest)-(?!stub|abstract).*\.xml.*")
    found = (part.fullmatch(path.name) for path in sorted(folder.glob(f"{wiki}-*")))
    return {name[0]: name[1].replace("-", "") for name in found if name and _has_pages(name[0])}


def _has_pages(name: str) -> bool:
    return ".xml" in name and "-index" not in name


def _begun(site: "_Site", folder: Path, held: dict[str, str], date: str | None) -> list[RemoteFile]:
    """The dump to which the parts `held` belong. Two dumps together would revive deleted pages."""
    first, day = min(held.items())
    advice = "A folder holds one dump of a wiki: fetch into another, or remove those files"
    if date and date != day:
        _newest(site, date)  # another folder would not help with a mistyped date
    for name in held:
        if held[name] != (date or day):
            other = f"the dump of {date}" if date else f"the same dump as {first}"
            raise InputError(f"{folder / name} is not of {other}. {advice}")
    stems = {plain_name(name.removesuffix(".part")) for name in held}
    for files in site.dumps(day):
        if stems <= {plain_name(file.name) for file in files}:
            if not date:
                _log.warning("%s holds the dump of %s, so no newer one is fetched.", folder, day)
            return files
    site.raise_if_refused()
    raise InputError(
        f"{site.url} has no dump with all the parts in {folder}, such as {first}. {advice}"
    )


def _newest(site: "_Site", date: str | None) -> list[RemoteFile]:
    for day in [date] if date else site.dates():
        for files in site.dumps(day):
            for refusal in site.refusals:
                _log.warning("Passed over: %s", refusal)
            return files
    site.raise_if_refused()
    missing = f"{site.url} has no complete dump of {site.wiki}"
    if date:
        missing += f" from {date}. Its dates: {', '.join(reversed(site.dates())) or 'none'}"
    raise InputError(missing)


class _Site:
    """What a mirror has of one wiki, in the classic layout and as Content File Exports."""

    def __init__(self, url: str, wiki: str, agent: str) -> None:
        self.url, self.wiki, self._agent = url, wiki, agent
        self._classic = f"{url}/{wiki}"
        self._exports = f"{url}/other/mediawiki_content_current/{wiki}"
        self.refusals: list[ForbiddenError] = []

    def raise_if_refused(self) -> None:
        if self.refusals:
            raise self.refusals[0]

    def dates(self) -> list[str]:
        """The last few, newest first."""
        listings = self._page(self._classic + "/") + self._page(self._exports + "/")
        links = re.findall(r'href="(?:[^"]*/)?(\d{4}-?\d\d-?\d\d)/?"', listings)
        return sorted({link.replace("-", "") for link in links}, reverse=True)[:_MOST_DATES]

    def dumps(self, day: str) -> Iterator[list[RemoteFile]]:
        """The complete dumps of a day, smallest first: a classic one has no talk or user pages."""
        yield from filter(None, self._classic_dumps(f"{self._classic}/{day}"))
        url = f"{self._exports}/{day[:4]}-{day[4:6]}-{day[6:]}/xml/bzip2"
        # SHA256SUMS is written last, so an export that has one is complete.
        if sums := sorted(listed_sums(self._page(f"{url}/SHA256SUMS")).items()):
            yield [RemoteFile(name, f"{url}/{quote(name)}", "sha256", d, None) for name, d in sums]

    def _classic_dumps(self, url: str) -> list[list[RemoteFile]]:
        def remote(name: str, facts: dict[str, str]) -> RemoteFile:
            algorithm = "sha1" if "sha1" in facts else "md5"
            size, digest = int(facts["size"]) if "size" in facts else None, facts[algorithm].lower()
            return RemoteFile(name, f"{url}/{quote(name)}", algorithm, digest, size)

        try:
            jobs = json.loads(self._page(f"{url}/dumpstatus.json") or '{"jobs": {}}')["jobs"]
            done = [jobs[job] for job in _ARTICLE_JOBS if jobs.get(job, {}).get("status") == "done"]
            listed = [sorted(job.get("files", {}).items()) for job in done]
            return [[remote(*file) for file in files if _has_pages(file[0])] for files in listed]
        except (AttributeError, KeyError, TypeError, ValueError):
            raise InputError(f"{url}/dumpstatus.json does not list files with checksums") from None

    def _page(self, url: str) -> str:
        """Empty if there is none. A mirror may forbid one layout and serve the other."""
        try:
            return (read_page(url, self._agent) or b"").decode(errors="replace")
        except ForbiddenError as refusal:
            self.refusals.append(refusal)
            return ""
