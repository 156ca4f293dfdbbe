"""Web-like text and a MediaWiki dump whose vocabulary, redirects and links grow with their size.

    python -m benchmarks.growing web DATA 5000000 | nwdindex build - --format jsonl -o web.nwd
    python -m benchmarks.growing wiki DATA 7000000 | nwdindex build - --format mediawiki -o wiki.nwd

A document is a run of real paragraphs, so its common words, sentences and markup are real. Its rare
words are replaced by draws from a power law without end, which gives Heaps' law, and its links by
draws from the titles. Within a document the same word always gets the same replacement.
"""

import argparse
import bz2
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
import numba
import numpy as np
import zstandard

from nwdindex.kernels.arrays import Bytes, I64s, offsets_of
from nwdindex.kernels.memory import address_of, copy

ENGLISH_DUMPS = ("enwiki-2014", "enwiki-2016", "enwiki-2022-multistream")
PAGES_AN_ARTICLE = 25 / 7
"""As in English Wikipedia, where most of the others are redirects."""

_WORD, _LINK = range(2)
_FIRST_RARE_RANK = 30_000
_TITLE_WORDS = 50_000
_CONSONANTS, _VOWELS = (np.frombuffer(own, np.uint8) for own in (b"bcdfghklmnprstvz", b"aeiou"))
_TARGET = re.compile(rb"\[\[([^\[\]|:#{}\n]+)(\|?)")
_BRACKETS = (rb"\{\{", rb"\}\}"), (rb"\{\|", rb"\n\|\}"), (b"&lt;!--", b"--&gt;")


class Style(NamedTuple):
    rare_share: float
    """Of the real words, the share that is replaced."""
    tail: float
    """The chance that a replacement's rank passes r falls as r to this power."""
    mean_bytes: int


WEB, WIKI = Style(0.078, 0.4, 1000), Style(0.11, 0.6, 5600)


@numba.njit(cache=True)
def _find_words(text: Bytes) -> I64s:
    """A row for each run of ASCII letters between spaces or punctuation: start, end and a hash."""
    rows, count, start, key = np.empty((len(text) // 2, 3), np.int64), 0, 0, 0
    for at in range(len(text)):
        if 97 <= text[at] | 32 <= 122:
            key = key * 1_000_003 + (text[at] | 32)
            continue
        if at > start and text[start - 1] == 32 and text[at] in (32, 44, 46):
            rows[count, 0], rows[count, 1], rows[count, 2] = start, at, key
            count += 1
        start, key = at + 1, 0
    return rows[:count].copy()


@numba.njit(cache=True)
def _uniform(seed: int) -> float:
    for _ in range(2):
        seed = (seed ^ seed >> 31 & 0x1FFFFFFFF) * 0x2545F4914F6CDD1D
    return ((seed >> 11 & (1 << 52) - 1) + 1) / (1 << 52)


@numba.njit(cache=True)
def _spell(number: int, out: Bytes, at: int) -> int:
    """As syllables. No two numbers give the same word."""
    while number:
        number, syllable = divmod(number - 1, 80)
        out[at], out[at + 1] = _CONSONANTS[syllable & 15], _VOWELS[syllable >> 4]
        at += 2
    return at


@numba.njit(cache=True)
def _spell_title(page: int, out: Bytes, at: int) -> int:
    end = _spell(_FIRST_RARE_RANK + page % _TITLE_WORDS, out, at)
    out[at], out[end] = out[at] - 32, 32
    return _spell(_FIRST_RARE_RANK + page // _TITLE_WORDS, out, end + 1)


@numba.njit(cache=True)
def _fill(
    text: Bytes, slots: I64s, start: int, end: int, seed: int, tail: float, titles: int, out: Bytes
) -> int:
    """Copy some text, with a draw in each of its slots."""
    at = 0
    for first, last, key, kind in slots:
        at += copy(address_of(out) + at, address_of(text) + start, first - start)
        draw, start = _uniform(key + seed * 0x1E3779B97F4A7C15), last
        if kind == _WORD:
            at = _spell(int(min(_FIRST_RARE_RANK * draw ** (-1 / tail), 1e17)), out, at)
        else:  # scattered, so that the much linked pages are not the first in the dump
            at = _spell_title(int(titles ** (draw**0.55)) * 7919 % titles, out, at)
    return at + copy(address_of(out) + at, address_of(text) + start, end - start)


class Writer:
    def __init__(self, paragraphs: Iterable[bytes], style: Style, titles: int = 0) -> None:
        """With `titles`, links get new targets among so many."""
        pieces = list(paragraphs)
        whole = b"".join(pieces)
        self._text, self._style, self._titles = np.frombuffer(whole, np.uint8), style, titles
        self._starts = offsets_of(np.array(list(map(len, pieces))))
        words = _find_words(self._text)
        _, which, counts = np.unique(words[:, 2], return_inverse=True, return_counts=True)
        rarest = np.argsort(counts[which], kind="stable")[: int(style.rare_share * len(words))]
        slots = np.insert(words[rarest], 3, _WORD, axis=1)
        if titles:
            links = [(*m.span(1), m.start(), _LINK) for m in _TARGET.finditer(whole)]
            inside = np.searchsorted(np.array(links)[:, :2].ravel(), slots[:, 0], "right") % 2
            slots = np.vstack([slots[inside == 0], links])
        self._slots = slots[np.argsort(slots[:, 0])]
        self._first_slots = np.searchsorted(self._slots[:, 0], self._starts)
        self._room = np.empty(8 * len(whole), np.uint8)

    def texts(self, first: int, count: int) -> Iterator[bytes]:
        """Those of some consecutive documents, whose lengths are log-normal."""
        random, starts, style = np.random.default_rng(first), self._starts, self._style
        lows = random.integers(len(starts) - 1, size=count)
        sizes = random.lognormal(np.log(style.mean_bytes) - 0.5, 1, count).astype(np.int64) + 1
        highs = np.minimum(np.searchsorted(starts, starts[lows] + sizes), len(starts) - 1)
        columns = (own[at].tolist() for own in (starts, self._first_slots) for at in (lows, highs))
        for seed, (start, end, low, high) in enumerate(zip(*columns, strict=True), first):
            slots, room = self._slots[low:high], self._room
            size = _fill(self._text, slots, start, end, seed, style.tail, self._titles, room)
            yield room[:size].tobytes()

    def title(self, page: int) -> bytes:
        room = np.empty(32, np.uint8)
        return room[: _spell_title(page, room, 0)].tobytes()


def web_text(data: Path, documents: int, at_once: int = 1000) -> Iterator[bytes]:
    """JSON Lines of about 300 tokens each, with a `url` and a `year`."""
    with zstandard.open(data / "text" / "simplewiki.jsonl.zst", "rt", encoding="utf-8") as lines:
        texts = (msgspec.json.decode(line)["text"] for line in lines)
        paragraphs = (own + "\n\n" for text in texts for own in text.split("\n\n"))
        writer = Writer((msgspec.json.encode(own)[1:-1] for own in paragraphs), WEB)
    line = b'{"id":%d,"url":"https://www.site%d.example/%x","year":%d,"text":"%b"}\n'
    for first in range(0, documents, at_once):
        random, count = np.random.default_rng([first, 1]), min(at_once, documents - first)
        sites = (500_000 ** random.random(count)).astype(int).tolist()
        years = random.integers(2000, 2025, count).tolist()
        rows = enumerate(zip(sites, years, writer.texts(first, count), strict=True), first)
        yield b"".join(
            line % (n, site, n * 2654435761 % 2**40, year, text) for n, (site, year, text) in rows
        )


def _balanced_paragraphs(wikitext: bytes) -> Iterator[bytes]:
    """Pieces that cut no template, table or comment."""
    held, depth = b"", 0
    for paragraph in wikitext.split(b"\n\n"):
        held += paragraph + b"\n\n"
        for opening, closing in _BRACKETS:
            depth += len(re.findall(opening, paragraph)) - len(re.findall(closing, paragraph))
        if not depth:
            yield held
            held = b""


def wiki_dump(data: Path, articles: int, at_once: int = 1000) -> Iterator[bytes]:
    """A header, pieces of so many pages, and a footer. One title in six has no page."""
    dumps = [bz2.decompress((data / "dumps" / f"{n}.xml.bz2").read_bytes()) for n in ENGLISH_DUMPS]
    real = re.findall(rb"(?s)<ns>0</ns>.*?<text[^>/]*>([^#<][^<]*)</text>", b"".join(dumps))
    pages = int(articles * PAGES_AN_ARTICLE)
    paragraphs = (own for text in real for own in _balanced_paragraphs(text))
    writer = Writer(paragraphs, WIKI, titles=pages * 6 // 5)
    page = (  # WikiExtractor needs each element on a line of its own, as real dumps have it.
        b"  <page>\n<title>%b</title>\n<ns>0</ns>\n<id>%d</id>\n%b<revision>\n<id>%d</id>\n"
        b"<timestamp>2026-01-01T00:00:00Z</timestamp>\n<text>%b</text>\n</revision>\n</page>\n"
    )
    yield dumps[-1][: dumps[-1].index(b"  <page>")]
    for first in range(0, pages, at_once):
        numbers = np.arange(first, min(first + at_once, pages))
        # Article k is the first page whose number reaches k times the pages for each article.
        is_article = numbers * articles // pages != (numbers - 1) * articles // pages
        chosen = np.random.default_rng([first, 1]).integers(articles, size=len(numbers))
        targets = np.where(is_article, -1, -(-chosen * pages // articles))
        texts, piece = writer.texts(first, int(is_article.sum())), []
        for number, target in zip(numbers.tolist(), targets.tolist(), strict=True):
            if target < 0:
                redirect, text = b"", next(texts)
            else:
                title = writer.title(target)
                redirect, text = b'<redirect title="%b"/>\n' % title, b"#REDIRECT [[%b]]" % title
            piece.append(page % (writer.title(number), number + 1, redirect, number + 1, text))
        yield b"".join(piece)
    yield b"</mediawiki>\n"


def main() -> None:
    kinds = {"web": web_text, "wiki": wiki_dump}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=kinds)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("size", type=int, help="the number of documents, or of articles")
    args = parser.parse_args()
    sys.stdout.buffer.writelines(kinds[args.kind](args.data, args.size))


if __name__ == "__main__":
    main()
