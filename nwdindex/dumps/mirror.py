"""Finding the files of a Wikimedia dump on a mirror, and fetching them."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import quote

import orjson

from nwdindex.corpus.checksums import listed_sums
from nwdindex.dumps.download import RemoteFile, download, partial_path, read_page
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


def fetch(
    wiki: str,
    output: str | os.PathLike[str] = ".",
    *,
    date: str | None = None,
    mirror: str | None = None,
    progress: Callable[[int, int | None], None] | None = None,
) -> list[Path]:
    """Download a wiki's newest complete dump, or that of `date`, into the folder `output`.

    Gives the paths of its parts, each verified. Called again, it goes on where it stopped.
    `progress` gets the bytes done so far and the total, or None while that is unknown.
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
    files = _find(mirror, wiki, date and date.replace("-", ""))
    for file in files:
        if not _PART_NAME.fullmatch(file.name):
            raise InputError(f"{mirror} lists a file with the unsafe name {file.name!r}")
    sizes = [file.size for file in files if file.size is not None]
    total = sum(sizes) if len(sizes) == len(files) else None
    folder, done = Path(output), 0

    def report(size: int) -> None:
        if progress:
            progress(done + size, total)

    try:
        folder.mkdir(parents=True, exist_ok=True)
        _promise(folder, files)
        for file in files:
            done += download(file, folder / file.name, report)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror or error}") from None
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


def _find(mirror: str, wiki: str, date: str | None) -> list[RemoteFile]:
    classic = f"{mirror}/{wiki}"
    exports = f"{mirror}/other/mediawiki_content_current/{wiki}"
    dates = [date] if date else sorted({*_dates(classic), *_dates(exports)}, reverse=True)
    for day in dates[:_MOST_DATES]:
        # A classic dump has no talk or user pages, so it is the smaller of the two.
        files = _classic_files(f"{classic}/{day}") or _export_files(
            f"{exports}/{day[:4]}-{day[4:6]}-{day[6:]}/xml/bzip2"
        )
        if files:
            return files
    if date:
        known = ", ".join(sorted({*_dates(classic), *_dates(exports)})[-_MOST_DATES:]) or "none"
        raise InputError(f"{mirror} has no complete dump of {wiki} from {date}. Its dates: {known}")
    raise InputError(f"{mirror} has no complete dump of {wiki}")


def _dates(url: str) -> Iterator[str]:
    for link in re.findall(
        rb'href="(?:[^"]*/)?(\d{4}-?\d\d-?\d\d)/?"', read_page(url + "/") or b""
    ):
        yield link.decode().replace("-", "")


def _classic_files(url: str) -> list[RemoteFile]:
    page = read_page(f"{url}/dumpstatus.json")
    if page is None:
        return []
    try:
        jobs = orjson.loads(page)["jobs"]
        for job in _ARTICLE_JOBS:
            if jobs.get(job, {}).get("status") != "done":
                continue
            files = []
            for name, facts in sorted(jobs[job].get("files", {}).items()):
                if ".xml" in name and "-index" not in name:
                    algorithm = "sha1" if "sha1" in facts else "md5"
                    size = int(facts["size"]) if "size" in facts else None
                    digest = facts[algorithm].lower()
                    files.append(RemoteFile(name, f"{url}/{quote(name)}", algorithm, digest, size))
            if files:
                return files
    except (AttributeError, KeyError, TypeError, ValueError):
        raise InputError(f"{url}/dumpstatus.json does not list files with checksums") from None
    return []


def _export_files(url: str) -> list[RemoteFile]:
    """`SHA256SUMS` is written last, so an export that has one is complete."""
    sums = listed_sums((read_page(f"{url}/SHA256SUMS") or b"").decode(errors="replace"))
    return [
        RemoteFile(name, f"{url}/{quote(name)}", "sha256", digest, None)
        for name, digest in sorted(sums.items())
    ]
