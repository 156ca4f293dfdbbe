"""How clean, how complete and how fast the wikitext stripper is.

    python benchmarks/extraction.py DUMPS

DUMPS is a folder with English dumps, `enwiki*.xml` or `enwiki*.xml.bz2`.
docs/reference/wikitext.md has the method and the results. Exits with 1 if markup leaks, or if a
page is less than 99% complete in the second comparison.
"""

import argparse
import bz2
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from lxml import etree
from wikiextractor.extract import Extractor

from nwdindex.text.analyzer import analyze
from nwdindex.text.normalizer import Normalizer
from nwdindex.wikitext.stripper import Stripper

MARKUP_WORDS = ("thumb", r"\d*px", "ref", "nbsp", "colspan", "defaultsort", "https?")
# A markup word beside the punctuation that makes it markup.
LEAK = re.compile(
    r"\|\s*thumb|thumb\s*\||\dpx|</?ref\b|&nbsp|colspan\s*=|defaultsort:|https?://", re.IGNORECASE
)
COMPLETE = 0.99


def articles(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted([*folder.glob("enwiki*.xml"), *folder.glob("enwiki*.xml.bz2")]):
        with (bz2.open if path.suffix == ".bz2" else open)(path, "rb") as file:
            for _, page in etree.iterparse(file, tag="{*}page"):
                if page.findtext("{*}ns", "0") == "0" and page.find("{*}redirect") is None:
                    text = page.findall("{*}revision/{*}text")[-1].text or ""
                    yield f"{path.name}: {page.findtext('{*}title')}", text
                page.clear()


def wikiextractor_prose(wikitext: str) -> str:
    extractor = Extractor(0, "", "", "", [])
    lines = extractor.clean_text(wikitext, expand_templates=False, html_safe=False)
    # It writes these placeholders, which are on no page, for formulas and code.
    return re.sub(r"(formula|codice)_\d+", " ", "\n".join(lines))


def without_stumbling_blocks(wikitext: str) -> str:
    """WikiExtractor splits `''K''<sub>a</sub>` and fuses `Apollo{{nbsp}}8`. This prevents both."""
    return re.sub(r"''(\w+)''(?=<sub>)", r"\1", re.sub(r"\{\{nbsp?\}\}", " ", wikitext))


def tokens(text: str) -> Counter[str]:
    # The added word keeps a page without any from being an error.
    return Counter(analyze(f"{text} x", Normalizer())[:-1]) - Counter({"\ufffc": len(text)})


def report_markup(wikitexts: list[str], ours: list[str], theirs: list[str]) -> int:
    print(f"{'word':14}{'wikitext':>10}{'nwdindex':>10}{'WikiExtractor':>15}")
    contexts: Counter[str] = Counter()
    for word in MARKUP_WORDS:
        pattern = re.compile(rf"\b{word}\b", re.IGNORECASE)
        counts = [sum(len(pattern.findall(t)) for t in side) for side in (wikitexts, ours, theirs)]
        print(f"{word:14}{counts[0]:10,}{counts[1]:10,}{counts[2]:15,}")
        for text in ours:
            for match in pattern.finditer(text):
                contexts[text[max(match.start() - 30, 0) : match.end() + 30]] += 1
    print("\nEvery occurrence in our text:")
    for context, count in contexts.items():
        print(f"{count:4} {context!r}")
    leaks = sum(len(LEAK.findall(text)) for text in ours)
    print(f"In the shape of markup: {leaks}\n")
    return leaks


def report_completeness(names: list[str], ours: list[str], theirs: list[str]) -> int:
    pages = []
    for name, our_text, their_text in zip(names, ours, theirs, strict=True):
        expected = tokens(their_text)
        if expected:
            missing = expected - tokens(our_text)
            pages.append((1 - missing.total() / expected.total(), name, expected.total(), missing))
    total = sum(size for _, _, size, _ in pages)
    lost = sum(missing.total() for *_, missing in pages)
    short = sum(share < COMPLETE for share, *_ in pages)
    print(f"Of WikiExtractor's {total:,} tokens on {len(pages)} pages, {lost:,} are missing.")
    print(f"Present: {1 - lost / total:.3%}. Pages under {COMPLETE:.0%}: {short}. The lowest:")
    for share, name, size, missing in sorted(pages, key=lambda page: page[:2])[: short + 3]:
        print(f"  {share:.2%} of {size:6,}  {name}  {dict(missing.most_common(8))}")
    return short


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("dumps", type=Path)
    pages = dict(articles(parser.parse_args().dumps))
    if not pages:
        parser.error("the folder has no English dump with articles")
    wikitexts = list(pages.values())
    encoded = [text.encode() for text in wikitexts]

    stripper = Stripper.for_wiki((), "en")
    stripper.strip([b""])
    started = time.thread_time()
    stripped = stripper.strip(encoded)
    between = time.thread_time()
    theirs = [wikiextractor_prose(text) for text in wikitexts]
    ended = time.thread_time()
    ours = [text.decode() for text in stripped]

    megabytes = sum(map(len, encoded)) / 1e6
    print(f"{len(pages)} articles, {megabytes:.1f} MB of wikitext")
    print(f"nwdindex {megabytes / (between - started):.0f} MB/s", end=", ")
    print(f"WikiExtractor {megabytes / (ended - between):.1f} MB/s\n")
    leaks = report_markup(wikitexts, ours, theirs)
    report_completeness(list(pages), ours, theirs)
    print("\nWith two of WikiExtractor's own faults prevented:")
    mended = [wikiextractor_prose(without_stumbling_blocks(text)) for text in wikitexts]
    short = report_completeness(list(pages), ours, mended)
    return int(leaks > 0 or short > 0)


if __name__ == "__main__":
    raise SystemExit(main())
