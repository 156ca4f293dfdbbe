"""What is found where there is nothing, and how `relative` agrees with people.

Each trial draws some articles, shuffles all their words between them, and leaves the breaks of
documents, paragraphs and sentences in place. Every discovery is then false.
"""

import argparse
import math
import re
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from scipy import stats

import nwdindex

UNITS = ("document", "paragraph", "sentence")
BANDS = {"common": (0, 80), "middling": (300, 2_000), "rare": (3_000, 20_000)}
"""Ranks by the number of documents."""
TERMS = 80
_WORD = re.compile(r"[a-z]+")
_BREAK = re.compile(r"(\n+|(?<=[.!?]) )")


def shuffled(texts: list[str], random: np.random.Generator) -> list[str]:
    # An ideographic full stop ends a sentence whatever words stand beside it.
    pieces = [_BREAK.split(text.lower()) for text in texts]
    found = [[_WORD.findall(piece) for piece in own[::2]] for own in pieces]
    words = np.array([word for own in found for piece in own for word in piece], object)
    drawn, made = iter(random.permutation(words)), []
    for own, sentences in zip(pieces, found, strict=True):
        breaks = ["。" if between == " " else "\n\n" for between in own[1::2]]
        parts = zip(sentences, [*breaks, ""], strict=True)
        made.append("".join(" ".join(next(drawn) for _ in one) + end for one, end in parts))
    return made


def false_discoveries(index: nwdindex.Index, trials: int, documents: int) -> None:
    found, by_fisher, random = Counter(), Counter(), np.random.default_rng(0)
    for _ in range(trials):
        numbers = random.choice(index.total(), documents, replace=False).tolist()
        texts = shuffled([index.document(number).text for number in numbers], random)
        with (
            tempfile.TemporaryDirectory() as folder,
            nwdindex.build(texts, Path(folder, "shuffled"), text=False, jobs=1) as noise,
        ):
            words = noise.terms(top=BANDS["rare"][1], dispersion=False).terms
            for band, (first, end) in BANDS.items():
                terms = random.choice(words[first:end], TERMS, replace=False).tolist()
                for unit in UNITS:
                    found[band, unit] += len(noise.network(terms, unit=unit, fdr=0.05)) > 0
                    p = noise.matrix(terms, unit=unit, measure="fisher").values
                    q = stats.false_discovery_control(p[np.triu_indices(TERMS, 1)])
                    by_fisher[band, unit] += bool(q.min() <= 0.05)
    error = math.sqrt(0.05 * 0.95 / trials)
    print(
        f"Trials of {trials} that find anything; 5% would have a standard error of {error:.1%}.\n"
    )
    print("| terms | unit | `--fdr 0.05` | the same over Fisher's p |\n|---|---|--:|--:|")
    for key in found:
        print(f"| {' | '.join(key)} | {found[key] / trials:.1%} | {by_fisher[key] / trials:.1%} |")


def agreement(index: nwdindex.Index, ratings: list[Path]) -> None:
    words = index.terms(top=10_000, dispersion=False).terms[100:]
    drawn = np.random.default_rng(0).choice(words, (1_500, 2)).tolist()
    print("\n| by document | `nwd` | `relative` |\n|---|--:|--:|")
    found = index.pairs([pair for pair in drawn if len(set(pair)) == 2], measure="relative")
    medians = np.median(found.nwd), np.median(found.values)
    print("| median of 1,500 random pairs | {:.3f} | {:.3f} |".format(*medians))
    for path in ratings:
        rows = [line.split() for line in path.read_text("utf-8").splitlines() if line.strip()]
        found = index.pairs([row[:2] for row in rows], measure="relative")
        rated = [float(row[2]) for row in rows]
        # A pair with an unknown word, or that never meets, is the farthest.
        scores = (np.nan_to_num(own, nan=np.inf) for own in (found.nwd, found.values))
        rhos = (-stats.spearmanr(own, rated).statistic for own in scores)
        print("| {}, Spearman's ρ | {:.3f} | {:.3f} |".format(path.stem, *rhos))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", metavar="INDEX")
    parser.add_argument("ratings", nargs="*", type=Path, help="lines of word, word and rating")
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--documents", type=int, default=2_000)
    args = parser.parse_args()
    with nwdindex.open(args.index) as index:
        if args.trials:
            false_discoveries(index, args.trials, args.documents)
        agreement(index, args.ratings)


if __name__ == "__main__":
    main()
