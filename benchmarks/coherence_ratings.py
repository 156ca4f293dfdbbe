"""How well each coherence measure agrees with the human ratings of Lau and Baldwin (2016).

    python benchmarks/coherence_ratings.py wiki.nwd topics-lau2016.tsv

The ratings file has the columns domain, topic and top-10: the mean rating of a topic's first ten
words. Prints Pearson's r, and Spearman's ρ in brackets, for each domain.
"""

import argparse

import pandas as pd

import nwdindex
from nwdindex.distance.coherence import COHERENCES


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("index")
    parser.add_argument("ratings")
    args = parser.parse_args()
    index = nwdindex.open(args.index)
    rated = pd.read_csv(args.ratings, sep="\t")
    topics = rated["topic"].str.split()

    print("| measure | unit |", " | ".join(sorted(set(rated["domain"]))), "|")
    settings = [(name, {}) for name in COHERENCES]
    for measure, asked in [
        *settings,
        ("npmi", {"unit": "passage:200"}),
        ("npmi", {"unmet": "zero"}),
    ]:
        found = index.coherence(topics, measure, top=10, **asked)
        cells = [
            "{:.2f} ({:.2f})".format(
                *(group["score"].corr(group["top-10"], kind) for kind in ("pearson", "spearman"))
            )
            for _, group in rated.assign(score=found.scores).groupby("domain")
        ]
        print(
            f"| `{measure}`, unmet: {found.unmet} | `{found.unit}` |",
            " | ".join(cells),
            "|",
            flush=True,
        )
    print(f"{len(topics)} topics, {pd.isna(found.scores).sum()} unscored; unknown: {found.unknown}")


if __name__ == "__main__":
    main()
