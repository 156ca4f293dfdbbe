"""Inputs that nothing was tuned to, and every common command, as whole processes.

The times are CPU seconds, of all threads and child processes.
"""

import bz2
import itertools
import os
import re
import statistics
from collections.abc import Iterator
from html import escape
from pathlib import Path

import msgspec
import pandas as pd

import nwdindex
from benchmarks.speed.builds import PROBES
from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, python, same

_TEXT_BYTES = 30 * 10**6
_TWEET = re.compile(r"\S.{0,100}(?= |$)", re.MULTILINE)
_AIMS = {"small files": 2, "HTML pages": 2.5}
_FIELDS = ("--keep-field", "year", "--keep-field", "user")
_QUESTIONS = (
    "count water river",
    "count water river --unit sentence",
    "count water river --where year=2003",
    "count water river --where user=u7",
    "distance water river",
    "show water river",
    "terms --top 20",
    "neighbors water --method nwd",
    "neighbors water --unit window:10",
    "neighbors water --unit passage:7",
    "frequency water --by year",
    "concordance water",
    "collocates water",
    "keywords --target year=2003",
    "phrases --size 2",
)


def _articles(corpora: Corpora) -> list[str]:
    texts, left = [], _TEXT_BYTES
    for article in corpora.articles():
        texts.append(article["text"])
        if (left := left - len(texts[-1])) <= 0:
            break
    return texts


def _tweets(articles: list[str]) -> pd.DataFrame:
    texts = _TWEET.findall("\n".join(articles))
    rows = ((n, text, 2000 + n % 20, f"u{n * n % 99_991}") for n, text in enumerate(texts))
    return pd.DataFrame(rows, columns=["id", "text", "year", "user"])


def _chinese(corpora: Corpora) -> Iterator[str]:
    dump = bz2.decompress((corpora.data / "dumps" / "zhwiki-2018.xml.bz2").read_bytes()).decode()
    lines = re.findall(r"(?m)^[\u4e00-\u9fff].{50,}", dump)
    left = _TEXT_BYTES
    for line in itertools.cycle(lines):
        yield line
        if (left := left - len(line.encode())) <= 0:
            return


def _page(text: str) -> str:
    linked = re.sub(r" ([A-Z]\w{7,})", r' <a href="/\1">\1</a>', escape(text))
    return "<!DOCTYPE html><body>" + "".join(f"<p>{line}</p>" for line in linked.split("\n"))


def _inputs(corpora: Corpora) -> dict[str, Path]:
    """The same amount of text in each shape. The first is the shape that builds are tuned to."""
    folder = corpora.work / "wide"
    paths = {
        "articles": folder / "articles.jsonl",
        "Chinese": folder / "chinese.jsonl",
        "books": folder / "books",
        "small files": folder / "files",
        "HTML pages": folder / "pages",
        "tweets in JSON Lines": folder / "tweets.jsonl",
        "tweets in CSV": folder / "tweets.csv",
        "tweets in Parquet": folder / "tweets.parquet",
    }
    if paths["tweets in Parquet"].exists():
        return paths
    articles = _articles(corpora)
    for name, suffix, texts in (
        ("books", "txt", ("\n\n".join(articles[n::10]) for n in range(10))),
        ("small files", "txt", articles),
        ("HTML pages", "html", map(_page, articles)),
    ):
        paths[name].mkdir(parents=True, exist_ok=True)
        for number, text in enumerate(texts):
            (paths[name] / f"{number}.{suffix}").write_text(text, encoding="utf-8")
    for name, texts in (("articles", articles), ("Chinese", _chinese(corpora))):
        paths[name].write_bytes(msgspec.json.Encoder().encode_lines([{"text": t} for t in texts]))
    tweets = _tweets(articles)
    tweets.to_json(paths["tweets in JSON Lines"], orient="records", lines=True, force_ascii=False)
    tweets.to_csv(paths["tweets in CSV"], index=False)
    tweets.to_parquet(paths["tweets in Parquet"])
    return paths


def _seconds(*words: object) -> float:
    before = os.times()
    python("-m", "nwdindex", *words)
    return sum(os.times()[2:4]) - sum(before[2:4])


def builds(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    index, inputs = corpora.work / "wide.nwd", _inputs(corpora)
    times: dict[str, list[float]] = {name: [] for name in inputs}
    answers = {}
    for _ in range(timer.runs + 1):  # The first round may compile.
        for name, path in inputs.items():
            fields = _FIELDS * name.startswith("tweets")
            times[name].append(_seconds("build", path, "-o", index, "--force", *fields))
            with nwdindex.open(index) as built:
                answers[name] = [built.total(), *map(built.count, PROBES), built.info()["tokens"]]
    print(times, flush=True)
    for name in _AIMS:
        same(f"{name} and articles", answers[name] == answers["articles"])
    for name in ("tweets in CSV", "tweets in Parquet"):
        same(name, answers[name] == answers["tweets in JSON Lines"])
    medians = {name: statistics.median(own[1:]) for name, own in times.items()}
    usual = medians.pop("articles")
    for name, own in medians.items():
        work, aim = f"build from {_TEXT_BYTES // 10**6} MB of text as {name}", _AIMS.get(name)
        yield Row(work, "articles in JSON Lines", own, usual, aim and 1 / aim, is_bound=bool(aim))


def questions(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    index, tweets = corpora.work / "wide.nwd", _inputs(corpora)["tweets in Parquet"]
    python("-m", "nwdindex", "build", tweets, "-o", index, "--force", *_FIELDS)

    def median(*words: object) -> float:
        _seconds(*words)  # It may compile.
        return statistics.median(_seconds(*words) for _ in range(timer.runs))

    floor = median("count", index, "--query", '"zzz qqq" NEAR/2 water')
    for question in _QUESTIONS:
        name, *words = question.split()
        own = median(name, index, *words)
        yield Row(f"`{question}` on the tweets", "loading the kernels", own, floor, None)
