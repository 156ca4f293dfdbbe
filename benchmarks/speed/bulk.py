"""Many phrases at once: long ones beside tokengrams, aliases beside tantivy, and listing them."""

import ast
import collections
import csv
import functools
import itertools
import json
import random
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import zstandard

import nwdindex
from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, same
from nwdindex import Concept
from nwdindex.text.analyzer import GAP, analyze, has_token
from nwdindex.text.normalizer import Normalizer

PHRASES = 100_000
CHECKED = 5000
LISTED_SIZE, LISTED = 12, 20

_tokens = functools.partial(analyze, normalizer=Normalizer())


def _speeches(corpora: Corpora) -> Path:
    return corpora.data / "text" / "sotu.jsonl.zst"


def _records(path: Path) -> Iterator[dict[str, str]]:
    with zstandard.open(path, "rt", encoding="utf-8") as lines:
        yield from map(json.loads, lines)


class SuffixArray:
    """tokengrams on nwdindex's tokens. The number 0 ends each paragraph."""

    def __init__(self, corpora: Corpora) -> None:
        import tokengrams

        folder = corpora.work / "real.tokengrams"
        files = str(folder / "tokens"), str(folder / "suffixes")
        if not (folder / "words").exists():
            folder.mkdir(exist_ok=True)
            size, words = self._write(corpora.tokenised, folder)
            tokengrams.MemmapIndex.build(*files, vocab=size)
            (folder / "words").write_text(json.dumps(words))
        self._numbers = {w: i for i, w in enumerate(json.loads((folder / "words").read_text()))}
        self._starts = np.load(folder / "starts.npy")
        self._index = tokengrams.MemmapIndex(*files, vocab=len(self._numbers))

    @staticmethod
    def _write(source: Path, folder: Path) -> tuple[int, list[str]]:
        numbers = collections.defaultdict(itertools.count(1).__next__, {"¶": 0})
        starts = [0]
        with source.open("rb") as lines, (folder / "tokens").open("wb") as out:
            for line in lines:
                words = (json.loads(line)["text"] + "\n\n").replace("\n\n", " ¶ ").split()
                out.write(np.fromiter(map(numbers.__getitem__, words), np.uint32, len(words)))
                starts.append(starts[-1] + len(words))
        np.save(folder / "starts.npy", starts)
        return len(numbers), list(numbers)

    def counts(self, texts: Iterable[str], split: Callable[[str], list[str]]) -> list[int]:
        found, number, count = [], self._numbers.__getitem__, self._index.count
        for text in texts:
            try:
                found.append(count(list(map(number, split(text)))))
            except KeyError:
                found.append(0)
        return found

    def documents(self, text: str) -> int:
        positions = self._index.positions([self._numbers[word] for word in _tokens(text)])
        return len(set(np.searchsorted(self._starts, positions, "right")))


def _passages(texts: Iterable[str], size: int, wanted: int) -> list[str]:
    """Stretches of that many words as written, from anywhere in the lines of some texts."""
    lines = [line for text in texts for line in text.split("\n") if line.count(" ") >= size]
    chance, found = random.Random(size), list[str]()
    for line in chance.choices(lines, [line.count(" ") for line in lines], k=2 * wanted):
        words = line.split(" ")
        text = " ".join(words[(first := chance.randrange(len(words) - size + 1)) : first + size])
        is_plain = not re.search(r"[|*\[_]|\b(AND|OR|NOT|NEAR)\b", text) and has_token(text)
        if is_plain and _tokens(" ".join(tokens := _tokens(text))) == tokens and GAP not in tokens:
            found.append(text)
        if len(found) == wanted:
            break
    return found


def long_phrases(corpora: Corpora, timer: Timer, phrases: int = PHRASES) -> Iterator[Row]:
    """Half are from the corpus, and half from speeches, which it seldom quotes."""
    index, peer = corpora.index(False), SuffixArray(corpora)
    sources = corpora.data / "text" / "enwiki-core.jsonl.zst", _speeches(corpora)
    for size in (13, 50):
        halves = (_passages((r["text"] for r in _records(s)), size, phrases // 2) for s in sources)
        written = list(itertools.chain(*zip(*halves, strict=True)))
        plain = [" ".join(_tokens(text)) for text in written]
        for form, texts, split in (("plain", plain, str.split), ("as written", written, _tokens)):
            index.frequencies(texts[:CHECKED])
            times, answers, note = timer.interleave(
                {
                    "nwdindex": functools.partial(index.frequencies, texts),
                    "tokengrams": functools.partial(peer.counts, texts, split),
                }
            )
            # tokengrams counts occurrences. Where there are several, it is asked for their places.
            counted = zip(texts, answers["tokengrams"], strict=True)
            expected = [peer.documents(text) if count > 1 else count for text, count in counted]
            same("long phrases", answers["nwdindex"].tolist() == expected)
            work = f"{len(texts):,} phrases of {size} words, {form}"
            yield Row(work, "tokengrams", times["nwdindex"], times["tokengrams"], 2, note=note)


def fact_names(corpora: Corpora) -> list[tuple[list[str], list[str]]]:
    """The names of the subject and of the object of each fact."""

    def usable(*names: str) -> list[str]:
        return [re.sub(r"[*?\[\]_]", " ", name) for name in names if has_token(name)]

    with (corpora.data / "eval" / "bear-big.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    named = (
        (usable(row["sub_label"], *ast.literal_eval(row["sub_aliases"])), usable(row["obj_label"]))
        for row in rows
    )
    return list(filter(all, named))


def facts(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    """Three counts for each fact. Both sides count a subject or an object that recurs once."""
    index, peer, named = corpora.index(False), corpora.tantivy(False), fact_names(corpora)

    def ours() -> list[list[int]]:
        # The peer's index has no capitals.
        concept = functools.cache(lambda *names: Concept(names[0], names, ignore_case=True))
        pairs = index.pairs([(concept(*x), concept(*y)) for x, y in named])
        return np.column_stack([pairs.fx, pairs.fy, pairs.fxy]).tolist()

    def theirs() -> list[list[int]]:
        concept = functools.cache(lambda *names: peer.any_phrase(map(_tokens, names)))
        sides = ((concept(*x), concept(*y)) for x, y in named)
        return [[fx, fy, fx and fy and peer.both(x, y)] for (x, fx), (y, fy) in sides]

    index.pairs([(Concept("a", ["a b"]), "b")] * 100)
    times, answers, note = timer.interleave({"nwdindex": ours, "tantivy": theirs})
    same("facts", answers["nwdindex"] == answers["tantivy"])
    work = f"{len(named):,} facts with their aliases"
    yield Row(work, "tantivy", times["nwdindex"], times["tantivy"], 5, note=note)


def listed_phrases(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    """The Counter has the tokens of each paragraph in memory."""
    with nwdindex.build(_speeches(corpora), corpora.work / "speeches.nwd", force=True) as index:
        documents = nwdindex.extract(_speeches(corpora))
        texts = (f"{document.title or ''}\n\n{document.text}" for document in documents)
        pieces = (piece for text in texts for piece in re.split(r"\n\s*\n", text))
        paragraphs = list(map(_tokens, filter(has_token, pieces)))

        def counted() -> collections.Counter[tuple[str, ...]]:
            found = collections.Counter[tuple[str, ...]]()
            for words in paragraphs:
                found.update(zip(*(words[i:] for i in range(LISTED_SIZE)), strict=False))
            found.most_common(LISTED)
            return found

        index.phrases(size=LISTED_SIZE, top=1)
        times, answers, note = timer.interleave(
            {"nwdindex": lambda: index.phrases(size=LISTED_SIZE, top=LISTED), "Counter": counted}
        )
    ours, theirs = answers["nwdindex"], answers["Counter"]
    counts = ours.occurrences.tolist()
    same("phrases", counts == [count for _, count in theirs.most_common(LISTED)])
    same("phrases", counts == [theirs[tuple(term.split())] for term in ours.terms])
    work = f"`phrases --size {LISTED_SIZE}` on 2 million tokens"
    yield Row(work, "a Python `Counter`", times["nwdindex"], times["Counter"], 5, note=note)
