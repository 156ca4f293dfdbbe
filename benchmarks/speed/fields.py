"""Whole commands on the fields of 5 million documents, and on a wiki of millions of link targets.

The documents are a few words long, since these costs follow the documents and not the tokens.
"""

import itertools
import resource
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import nwdindex
from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, same

FEW, MANY = 190_000, 5_000_000
ARTICLES, REDIRECTS_EACH, LINKS_EACH, TITLES = 300_000, 3, 35, 20_000_000
QUESTIONS = {
    "`--where url=…`": ("count", "water", "--where", "url=https://www.site0.example/0"),
    "`--where domain=…`": ("count", "water", "--where", "domain=site7.example"),
    "`--where year=2005..2010`": ("count", "water", "--where", "year=2005..2010"),
    "`--where time=2005..2010-06`": ("count", "water", "--where", "time=2005..2010-06"),
}
_HEAD = '<mediawiki xml:lang="en"><siteinfo><dbname>enwiki</dbname></siteinfo>\n'
_SYLLABLES = ["".join(pair) for pair in itertools.product("bcdfghklmnprstvz", "aeiou")]
# A child starts with its parent's peak of memory, so a small process stands in between.
_MEASURED = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], capture_output=True, check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def _cost(*arguments: object) -> tuple[float, float]:
    """The CPU seconds of a command, and its peak in MB with the files that it maps."""
    command = [sys.executable, "-m", "nwdindex", *map(str, arguments)]
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    peak = subprocess.check_output([sys.executable, "-S", "-c", _MEASURED, *command])
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, int(peak) / 1000


def _usual_cost(runs: int, *arguments: object) -> tuple[float, ...]:
    return tuple(
        map(statistics.median, zip(*(_cost(*arguments) for _ in range(runs)), strict=True))
    )


def _web(work: Path, documents: int) -> Path:
    source, path = work / "fields.jsonl", work / f"fields-{documents}.nwd"
    if not (path / "manifest.json").exists():
        random = np.random.default_rng(0)
        sites = np.exp(random.random(documents) * np.log(documents / 10)).astype(int)
        times = random.integers(946_684_800, 1_700_000_000, documents).astype("datetime64[s]")
        sites[0] = 0
        with source.open("w") as file:
            for n, (site, time) in enumerate(zip(sites.tolist(), times.astype(str), strict=True)):
                url = f"https://www.site{site}.example/{n * 2654435761 % 2**40:x}"
                fields = f'"url":"{url}","time":"{time}Z","year":{time[:4]}'
                file.write(f'{{"id":{n},"text":"{"water " * (n % 3)}w{n % 999}",{fields}}}\n')
        nwdindex.build(source, path, keep_fields=["url", "domain", "time", "year"])
        source.unlink()
    return path


def fields(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    small, large = (_web(corpora.work, documents) for documents in (FEW, MANY))
    for name, (command, *rest) in QUESTIONS.items():
        ours, theirs = (_usual_cost(timer.runs, command, path, *rest) for path in (large, small))
        work, beside = f"{name} in {MANY:,} documents", f"in {FEW:,}"
        yield Row(work, beside, ours[0], theirs[0], 1 / 2, note="CPU", is_bound=True)
        yield Row(work, f"{beside}, plus 250 MB", ours[1], theirs[1] + 250, 1, "MB", is_bound=True)
    for by in ("year", "time:month"):
        cost = _usual_cost(timer.runs, "frequency", large, "water", "--by", by)
        yield from _within_limits(f"`frequency --by {by}` in {MANY:,} documents", cost)


def _within_limits(work: str, cost: tuple[float, ...]) -> Iterator[Row]:
    yield Row(work, "the limit", cost[0], 3, 1, note="CPU", is_bound=True)
    yield Row(work, "the limit", cost[1], 600, 1, "MB", is_bound=True)


def _title(number: int) -> str:
    mixed = number * 2654435761
    parts = [_SYLLABLES[mixed // len(_SYLLABLES) ** n % len(_SYLLABLES)] for n in range(5)]
    return f"{''.join(parts[:3])} {''.join(parts[3:])}".capitalize()


def _page(number: int, random: np.random.Generator) -> str:
    if number % (REDIRECTS_EACH + 1):
        target = _title((REDIRECTS_EACH + 1) * int(random.integers(ARTICLES)))
        redirect, text = f'<redirect title="{target}"/>', f"#REDIRECT [[{target}]]"
    else:
        targets = np.exp(random.random(LINKS_EACH) ** 0.7 * np.log(TITLES)).astype(int).tolist()
        redirect, text = "", " ".join(f"[[{_title(n)}|w{n % 997}]]" for n in targets)
    head = f"<title>{_title(number)}</title><ns>0</ns><id>{number + 1}</id>{redirect}"
    return f"<page>{head}<revision><id>{number + 1}</id><text>{text}</text></revision></page>\n"


def many_links(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    dump, path = corpora.work / "many-links.xml", corpora.work / "many-links.nwd"
    random = np.random.default_rng(0)
    if not (path / "manifest.json").exists():
        with dump.open("w") as file:
            pages = (_page(number, random) for number in range(ARTICLES * (REDIRECTS_EACH + 1)))
            file.writelines(itertools.chain([_HEAD], pages, ["</mediawiki>"]))
        nwdindex.build(dump, path, tags="link")
    index, link = nwdindex.open(path), f"link:{_title(400)}"
    same("the link has neighbours", len(index.neighbors(link, among="link")))
    targets = len(index._searcher.members("link"))
    cost = _usual_cost(timer.runs, "neighbors", path, link, "--among", "link")
    yield from _within_limits(f"the neighbours of a link among {targets:,} targets", cost)

    grown, costs = shutil.copytree(path, corpora.work / "grown.nwd", dirs_exist_ok=True), []
    for run in range(1, timer.runs + 1):
        dump.write_text(f"{_HEAD}{_page(TITLES * run, random)}</mediawiki>")
        costs.append(_cost("add", grown, dump)[0])
    shutil.rmtree(grown)
    work = f"`add` of one page to a wiki of {ARTICLES * (REDIRECTS_EACH + 1):,} pages with links"
    yield Row(work, "the limit", statistics.median(costs), 3, 1, note="CPU", is_bound=True)
