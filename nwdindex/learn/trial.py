"""The paper's trial: can random WordNet categories be learnt from 50 examples each?"""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np
from tqdm import tqdm

from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import Learned, Method, VectorMethod
from nwdindex.analysis.methods.registry import CLASSIFYING, method_for
from nwdindex.analysis.repairs import NoEvidenceError, Repairs, infinite_pairs
from nwdindex.analysis.scope import Total, check_at_least
from nwdindex.analysis.tabular import PICTURES
from nwdindex.errors import QueryError
from nwdindex.learn.features import finite_features, raw_features, trainer
from nwdindex.learn.wordnet import Synset, category, read_wordnet
from nwdindex.output.formats import table_lines
from nwdindex.plot.canvas import canvas, render
from nwdindex.search.unit import Unit

# How many of each are drawn from the category, and as many from the dictionary.
TRAINING, TEST, ANCHORS = 25, 10, 3
_DRAWN = TRAINING + TEST + ANCHORS
_BAR_COLUMNS = 40
_RULE = "A word is at distance 1 from an anchor that it never meets."


@dataclass(frozen=True)
class Draw:
    """The words of one trial. Each list has the category's first, then as many others."""

    synset: str
    name: str
    size: int
    training: list[str]
    test: list[str]
    anchors: list[str]


@dataclass(frozen=True, kw_only=True, eq=False)
class WordnetTrial(Learned):
    """The words that were drawn for each category, and the accuracy that was reached on it."""

    draws: list[Draw]
    accuracies: list[float]
    seed: int
    min_documents: int
    categories: int
    words: int

    @property
    def mean(self) -> float:
        return float(np.mean(self.accuracies))

    @property
    def deviation(self) -> float:
        return float(np.std(self.accuracies))

    @property
    def histogram(self) -> dict[float, int]:
        """How many trials reached each accuracy, from the lowest reached to 1."""
        right = Counter(round(accuracy * 2 * TEST) for accuracy in self.accuracies)
        return {hits / (2 * TEST): right[hits] for hits in range(min(right), 2 * TEST + 1)}

    @property
    def protocol(self) -> str:
        return (
            f"Drawn from the {self.words:,} words that occur in at least {self.min_documents:,} "
            f"documents, and the {self.categories:,} categories with {_DRAWN} or more of them."
        )

    def summary(self) -> str:
        return (
            f"mean accuracy {self.mean:.4f}, standard deviation {self.deviation:.4f}, "
            f"over {len(self.draws):,} categories"
        )

    def table(self) -> Iterable[str]:
        scale = min(1.0, _BAR_COLUMNS / max(self.histogram.values()))
        bars = ([f"{at:.2f}", n, "█" * round(n * scale)] for at, n in self.histogram.items())
        return table_lines(["accuracy", "categories", ""], bars)

    def footer(self) -> list[str]:
        return [self.summary(), self.protocol]

    @classmethod
    def formats(cls) -> tuple[str, ...]:
        return (*super().formats(), *PICTURES)

    def picture(self, format: str) -> bytes:
        """The histogram as PNG or SVG."""
        with canvas((6.5, 3.2)) as figure:
            axes = figure.add_subplot(xlabel="accuracy", ylabel="categories", xlim=(0, 1.05))
            axes.bar(list(self.histogram), list(self.histogram.values()), 0.044, color="#2c7fb8")
            axes.axvline(self.mean, color="black", linestyle=":", label=f"mean {self.mean:.4f}")
            axes.yaxis.get_major_locator().set_params(integer=True)
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend(frameon=False, loc="upper left")
            return render(figure, format)

    def header(self) -> list[str]:
        return ["synset", "name", "size", "accuracy"]

    def rows(self) -> Iterator[Sequence[Any]]:
        for draw, accuracy in zip(self.draws, self.accuracies, strict=True):
            yield draw.synset, draw.name, draw.size, accuracy

    def _content(self) -> dict[str, Any]:
        both = zip(self.draws, self.accuracies, strict=True)
        return {
            "mean": self.mean,
            "deviation": self.deviation,
            "histogram": [list(bar) for bar in self.histogram.items()],
            "protocol": self.protocol,
            "seed": self.seed,
            "trials": [{**vars(draw), "accuracy": accuracy} for draw, accuracy in both],
        }


def wordnet_trial(
    index: Index,
    folder: str | os.PathLike[str],
    *,
    method: str | Method | None = None,
    unit: str | Unit | None = None,
    n: Total = None,
    trials: int = 100,
    min_documents: int = 10,
    seed: int = 0,
    progress: Callable[[], object] = lambda: None,
) -> WordnetTrial:
    """Learn random WordNet categories from 50 words each, and test on 20 more.

    The draws depend on the index and the seed, so every method gets the same words.
    """
    check_at_least("trials", trials, 1)
    check_at_least("min_documents", min_documents, 1)
    chosen = method_for(index, method, unit, n, job=CLASSIFYING)
    synsets = read_wordnet(folder)
    spelling = _attested(index, synsets, min_documents)
    dictionary = sorted(set(spelling.values()))
    categories = {}
    for key in sorted(synsets):
        members = {spelling[word] for word in category(synsets, key) if word in spelling}
        if _DRAWN <= len(members) <= len(dictionary) - _DRAWN:
            categories[key] = members
    if len(categories) < trials:
        raise NoEvidenceError(
            f"{trials:,} trials need as many categories with {_DRAWN} words that occur in at "
            f"least {min_documents:,} documents, and this index has {len(categories):,}"
        )

    random, draws = Random(seed), []
    for key in random.sample(list(categories), trials):
        inside = random.sample(sorted(categories[key]), _DRAWN)
        outside = random.sample([w for w in dictionary if w not in categories[key]], _DRAWN)
        parts = (slice(TRAINING), slice(TRAINING, -ANCHORS), slice(-ANCHORS, None))
        lists = (inside[part] + outside[part] for part in parts)
        draws.append(Draw(key, synsets[key].words[0], len(categories[key]), *lists))
    accuracies, repairs = _accuracies(chosen, draws, seed, progress)
    return WordnetTrial(
        draws=draws,
        accuracies=accuracies,
        seed=seed,
        min_documents=min_documents,
        categories=len(categories),
        words=len(dictionary),
        repairs=repairs,
        **chosen.provenance(),
    )


def _attested(index: Index, synsets: dict[str, Synset], min_documents: int) -> dict[str, str]:
    """WordNet's common enough words, each with one spelling for all that are counted alike."""
    spellings: dict[tuple[str, ...], list[str]] = {}
    for word in sorted({word for synset in synsets.values() for word in synset.words}):
        with suppress(QueryError):
            spellings.setdefault(tuple(index.analyze(word)), []).append(word)
    groups = list(spellings.values())
    common = index.frequencies([group[-1] for group in groups]) >= min_documents
    return {word: groups[at][-1] for at in np.flatnonzero(common) for word in groups[at]}


def _accuracies(
    method: Method, draws: list[Draw], seed: int, progress: Callable[[], object]
) -> tuple[list[float], Repairs]:
    words = [draw.training + draw.test for draw in draws]
    if isinstance(method, VectorMethod):  # one pass over the anchors' lists serves all trials
        tables = np.split(method.vectors([word for some in words for word in some]), len(draws))
    else:
        tables = [raw_features(method, w, d.anchors) for w, d in zip(words, draws, strict=True)]
    accuracies, unknown, apart = [], set(), []
    trials = zip(draws, words, tables, strict=True)
    for draw, terms, raw in tqdm(trials, "trials", len(draws), leave=False, disable=None, delay=1):
        unknown |= {terms[row] for row in np.flatnonzero(np.isnan(raw).all(axis=1))}
        apart += infinite_pairs(raw, terms, draw.anchors)
        training, test = np.split(finite_features(method, raw), [2 * TRAINING])
        svm = trainer(method)(training, np.repeat([1, 0], TRAINING), seed)
        accuracies.append(float(svm.model.score(test, np.repeat([1, 0], TEST))))
        progress()
    return accuracies, Repairs(_RULE, sorted(unknown), apart)
