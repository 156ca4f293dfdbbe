"""The inputs of the benchmarks, each made once from the real corpora."""

import bz2
import functools
import re
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec
import zstandard

import nwdindex
from benchmarks import growing
from benchmarks.speed import generated, tantivy_peer
from nwdindex.machine import cores, stream_on_threads

TEXTS = ("simplewiki", "enwiki-core")
PACKED_BYTES_AN_ARTICLE = 2200
PAGES_A_STREAM = 100
BYTES_A_WEB_TEXT = 1900


class Corpora:
    def __init__(self, data: Path, work: Path, dump_bytes: int) -> None:
        self.data, self.work, self._dump_bytes = data, work, dump_bytes
        self._indexes: dict[str, nwdindex.Index] = {}

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        path, partial = self.work / name, self.work / f"{name}.partial"
        if not path.exists():
            print(f"Making {name}", flush=True)
            make(partial)
            partial.rename(path)
        return path

    @property
    def json_lines(self) -> list[Path]:
        def unpack(name: str, path: Path) -> None:
            with (
                zstandard.open(self.data / "text" / f"{name}.jsonl.zst") as packed,
                path.open("wb") as out,
            ):
                shutil.copyfileobj(packed, out)

        return [self._made(f"{name}.jsonl", functools.partial(unpack, name)) for name in TEXTS]

    def articles(self) -> Iterator[dict[str, str]]:
        """The records of `simplewiki`, for inputs that are written from real text."""
        path = self.data / "text" / "simplewiki.jsonl.zst"
        with zstandard.open(path, "rt", encoding="utf-8") as lines:
            yield from map(msgspec.json.decode, lines)

    def web_text(self, size: int) -> Path:
        """Generated JSON Lines of about that many bytes."""

        def write(path: Path) -> None:
            with path.open("wb") as out:
                out.writelines(growing.web_text(self.data, size // BYTES_A_WEB_TEXT))

        return self._made(f"web-{size // 10**6}.jsonl", write)

    def dump(self, multistream: bool, share: int = 1) -> Path:
        """A generated dump that packs to about the size that was asked for, or a share of it."""
        size = self._dump_bytes // share

        def write(path: Path) -> None:
            streams = growing.wiki_dump(self.data, size // PACKED_BYTES_AN_ARTICLE, PAGES_A_STREAM)
            if multistream:
                with path.open("wb") as out:
                    out.writelines(stream_on_threads(bz2.compress, streams, cores()))
            else:
                with bz2.open(path, "wb") as out:
                    out.writelines(streams)

        kind = "multistream" if multistream else "single"
        return self._made(f"{kind}-{size // 10**6}.xml.bz2", write)

    @functools.cached_property
    def tokens(self) -> generated.TokenCorpus:
        return generated.TokenCorpus(nwdindex.extract(self.json_lines))

    @property
    def tokenised(self) -> Path:
        return self._made("tokenised.jsonl", lambda path: self.tokens.write(path))

    @property
    def large(self) -> list[Path]:
        def write(part: int, path: Path) -> None:
            self.tokens.write_variation(path, part)

        parts = range(generated.PARTS)
        return [
            self._made(f"year-{part:02}.jsonl", functools.partial(write, part)) for part in parts
        ]

    def _built(self, name: str, sources: list[Path], *fields: str) -> nwdindex.Index:
        """Built once in each run, so that it has today's format."""
        if name not in self._indexes:
            self._indexes[name] = nwdindex.build(
                sources, self.work / name, force=True, keep_fields=fields
            )
        return self._indexes[name]

    def index(self, large: bool) -> nwdindex.Index:
        if large:
            return self._built("large.nwd", self.large, "year")
        return self._built("real.nwd", self.json_lines)

    def tenfold(self, *hidden: str) -> nwdindex.Index:
        """The real text, and nine copies in which some words are misspelt."""

        def write(copy: int, path: Path) -> None:
            text = b"".join(file.read_bytes() for file in self.json_lines)
            text = re.sub("|".join(hidden).encode(), rb"\g<0>q", text, flags=re.IGNORECASE)
            path.write_bytes(text.replace(b'{"id": ', b'{"id": %d00000000' % copy))

        copies = [self._made(f"copy-{i}.jsonl", functools.partial(write, i)) for i in range(1, 10)]
        return self._built("tenfold.nwd", self.json_lines + copies)

    def tantivy(self, large: bool) -> tantivy_peer.Counter:
        def build(path: Path) -> None:
            tantivy_peer.build_from_tokens(path, self.large if large else [self.tokenised])

        return tantivy_peer.Counter(self._made("large.tantivy" if large else "real.tantivy", build))
