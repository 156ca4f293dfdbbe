"""Score each version of the rules against the sentences of treebanks in CoNLL-U.

Sentences are joined by spaces, and by blank lines where the file starts a paragraph or a document.
The starts of paragraphs are given away, so they are not scored.
"""

import argparse
import itertools
import re
from pathlib import Path

import numpy as np

from nwdindex.text import scan
from nwdindex.text.analyzer import position_spans
from nwdindex.text.normalizer import Normalizer
from nwdindex.text.rules import RULES
from nwdindex.text.scanner import Scanner


def paragraphs_of(path: Path) -> list[list[str]]:
    paragraphs: list[list[str]] = [[]]
    for name, value in re.findall(r"(?m)^# (newpar|newdoc|text =)(.*)", path.read_text("utf-8")):
        if name == "text =":
            paragraphs[-1].append(value.strip())
        else:
            paragraphs.append([])
    return [sentences for sentences in paragraphs if sentences]


def score(paragraphs: list[list[str]], rules: int) -> tuple[int, int, int]:
    """The numbers of the treebank's starts, of those found, and of those that are both."""
    scanner, wanted, found, both = Scanner(Normalizer(rules=rules)), 0, 0, 0
    for sentences in paragraphs:
        text = " ".join(sentences)
        stream, _ = scanner.scan([b""], [text.encode()])
        starts = [start if end > start else start - 1 for start, end in position_spans(text, rules)]
        offsets = list(itertools.accumulate(len(sentence) + 1 for sentence in sentences))
        theirs = set(np.searchsorted(starts, offsets).tolist()) - {0, len(starts)}
        ours = set(np.flatnonzero(stream & scan.NEW_SENTENCE).tolist()) - {0}
        wanted, found, both = wanted + len(theirs), found + len(ours), both + len(ours & theirs)
    return wanted, found, both


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("treebanks", type=Path, nargs="+")
    for path, rules in itertools.product(parser.parse_args().treebanks, RULES):
        wanted, found, both = score(paragraphs_of(path), rules)
        print(
            f"{path.name}, rules {rules}: {wanted:,} starts, "
            f"precision {both / found:.2%}, recall {both / wanted:.2%}"
        )
