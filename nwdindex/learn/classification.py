"""Labelling terms from labelled examples."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import Learned, Method, VectorMethod
from nwdindex.analysis.methods.registry import CLASSIFYING, method_for
from nwdindex.analysis.repairs import NoEvidenceError, Repairs, infinite_pairs, some_of
from nwdindex.analysis.scope import Operand, Total, listed
from nwdindex.errors import InputError
from nwdindex.kernels.arrays import Floats, I64s
from nwdindex.learn.features import (
    AnchorChoice,
    finite_features,
    raw_features,
    trainer,
    usable_anchors,
)
from nwdindex.learn.svm import Svm, validated
from nwdindex.query.expression import Expression
from nwdindex.search.unit import Unit

Examples = Mapping[Operand, Any] | Iterable[Operand | tuple[Operand, Any]]

_RULE = (
    "Unknown examples and anchors are left out. An unknown test term gets no label, which counts "
    "as wrong. A term is at distance 1 from an anchor that it never meets."
)


@dataclass(frozen=True, kw_only=True, eq=False)
class Classification(Learned):
    """For each test term its predicted label, and the expected one if that was given."""

    terms: list[str]
    labels: list[Any]
    expected: list[Any]
    anchors: list[str]
    svm: Svm

    @property
    def _marks(self) -> list[bool]:
        both = zip(self.labels, self.expected, strict=True)
        return [bool(label == expected) for label, expected in both if expected is not None]

    @property
    def accuracy(self) -> float | None:
        """The share of right labels among the test terms that came with one."""
        return sum(self._marks) / len(self._marks) if self._marks else None

    def summary(self) -> str:
        if not self._marks:
            return f"{sum(label is not None for label in self.labels):,} terms labelled"
        return f"accuracy {sum(self._marks):,}/{len(self._marks):,} = {self.accuracy:.4f}"

    def footer(self) -> list[str]:
        svm = self.svm
        kernel = "a linear kernel" if svm.gamma is None else f"gamma {svm.gamma:.4g}"
        return [
            self.summary(),
            f"cost {svm.cost:.3g} and {kernel}; accuracy {svm.validation_accuracy:.4f} "
            f"in {svm.folds}-fold cross-validation",
            f"anchors: {some_of(self.anchors)}" if self.anchors else "",
        ]

    def header(self) -> list[str]:
        return ["term", "label", "expected"][: 3 if self._marks else 2]

    def rows(self) -> Iterator[Sequence[Any]]:
        columns = [self.terms, self.labels, self.expected][: len(self.header())]
        return zip(*columns, strict=True)

    def _content(self) -> dict[str, Any]:
        settings = {name: value for name, value in vars(self.svm).items() if name != "model"}
        found = {"predictions": self._records(), "accuracy": self.accuracy}
        return {**found, "anchors": self.anchors, "svm": settings}


def classify(
    index: Index,
    train: Examples,
    test: Examples,
    *,
    anchors: Iterable[Operand] | None = None,
    method: str | Method | None = None,
    unit: str | Unit | None = None,
    n: Total = None,
    seed: int = 0,
) -> Classification:
    """Label terms with a support vector machine that learns from labelled terms.

    The method is profile, or nwd if `unit`, `n` or `anchors` is given. If it needs anchors
    and has none, they are chosen from the training terms' neighbourhoods.
    """
    if method is None and anchors is not None:
        method = "nwd"
    examples, labels = _columns(train)
    terms, expected = _columns(test)
    chosen = method_for(index, method, unit, n, job=CLASSIFYING, terms=examples + terms)
    _check(chosen, examples, labels, terms, expected)
    known = chosen.knows(examples)
    unknown = list(compress(examples, ~known))
    _require_examples(labels, list(compress(labels, known)))
    examples, labels = list(compress(examples, known)), list(compress(labels, known))

    choice = None
    if isinstance(chosen, VectorMethod):
        columns = []
        if anchors is not None:
            _warn(f"the {chosen.name} method has its own anchors, so those given are not used")
    elif anchors is None:
        choice = AnchorChoice(chosen, examples)
        columns = choice.anchors(labels)
    else:
        given = listed(anchors)
        columns = usable_anchors(chosen, given)
        unknown += [anchor for anchor in given if anchor not in columns]

    raw = raw_features(chosen, examples + terms, columns)
    features = finite_features(chosen, raw)
    classes = sorted(set(labels), key=str)
    svm = _train(
        chosen, features[: len(labels)], np.array([classes.index(x) for x in labels]), choice, seed
    )
    blank = np.flatnonzero(np.isnan(raw[len(labels) :]).all(axis=1)).tolist()
    predicted = [classes[guess] for guess in svm.model.predict(features[len(labels) :])]
    for row in blank:
        predicted[row] = None
        unknown.append(terms[row])
    names = [str(anchor) for anchor in columns]
    return Classification(
        terms=[str(term) for term in terms],
        labels=predicted,
        expected=expected,
        anchors=names,
        svm=svm,
        repairs=Repairs(
            _RULE,
            [str(term) for term in dict.fromkeys(unknown)],
            infinite_pairs(raw, [str(term) for term in examples + terms], names),
        ),
        **chosen.provenance(),
    )


def _train(
    method: Method, features: Floats, classes: I64s, choice: AnchorChoice | None, seed: int
) -> Svm:
    train = trainer(method)

    def predict(kept: I64s, held: I64s) -> I64s:
        # Anchors that the held-out labels helped to choose would give those labels away.
        own = (
            features
            if choice is None
            else choice.features[:, choice.columns(kept, classes[kept].tolist())]
        )
        return np.asarray(train(own[kept], classes[kept], seed).model.predict(own[held]))

    return validated(train(features, classes, seed), predict, classes, seed)


def _columns(examples: Examples) -> tuple[list[Operand], list[Any]]:
    items: Any = examples.items() if isinstance(examples, Mapping) else examples
    pairs: list[Any] = [(x, None) if isinstance(x, str | Expression) else x for x in listed(items)]
    return listed(term for term, _ in pairs), [label for _, label in pairs]


def _check(
    method: Method,
    examples: list[Operand],
    labels: list[Any],
    terms: list[Operand],
    expected: list[Any],
) -> None:
    if None in labels:
        raise InputError(f"the training term {str(examples[labels.index(None)])!r} has no label")
    if len(set(labels)) < 2:
        raise InputError("the training terms need at least two different labels")
    if not terms:
        raise InputError("there are no terms to label")
    method.require_distinct(examples)
    seen = {tuple(method.index.analyze(term)) for term in examples}
    if repeated := [str(term) for term in terms if tuple(method.index.analyze(term)) in seen]:
        _warn(f"these test terms are training terms too: {some_of(repeated)}")
    if strange := sorted(map(repr, set(expected) - {None, *labels})):
        _warn(f"no training term has these labels of the test terms: {some_of(strange)}")


def _require_examples(labels: list[Any], usable: list[Any]) -> None:
    sizes = Counter(usable)
    for label in dict.fromkeys(labels):
        if sizes[label] < 2:
            raise NoEvidenceError(
                f"the label {label!r} needs at least 2 training terms that occur in the index, "
                f"and has {sizes[label]}"
            )


def _warn(message: str) -> None:
    logging.getLogger("nwdindex").warning(message)
