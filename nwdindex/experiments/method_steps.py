"""The steps that any method can do."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from nwdindex.analysis.matrix import labelled_rows
from nwdindex.analysis.methods.base import Method, VectorMethod
from nwdindex.analysis.methods.registry import CLASSIFYING, CLUSTERING, Job
from nwdindex.analysis.repairs import Repairs
from nwdindex.experiments import schema
from nwdindex.experiments.findings import (
    Exhibit,
    Finding,
    Inputs,
    Listing,
    Picture,
    Tabulation,
    finding_of,
)
from nwdindex.kernels.arrays import Floats
from nwdindex.learn.classification import classify
from nwdindex.learn.clustering import cluster
from nwdindex.learn.evaluation import evaluate
from nwdindex.learn.matching import match_by
from nwdindex.learn.trees.drawing import draw
from nwdindex.learn.trees.tree import Tree
from nwdindex.learn.trial import wordnet_trial
from nwdindex.lists.files import read_rated
from nwdindex.plot.heatmap import heatmap

# Dark enough for text, and told apart with the commoner kinds of colour blindness.
_GROUP_COLOURS = ("#0061a8", "#c24a00", "#00795a", "#a0408a", "#7a5c00", "#4b3fbf")


def _heat_map(distances: Floats, terms: Sequence[str], method: Method) -> Picture:
    legend = "NWD" if method.name == "nwd" else f"{method.name} distance"
    return Picture("Distances", partial(heatmap, distances, terms, format="svg", legend=legend))


def _distances(step: schema.Distances, inputs: Inputs, method: Method) -> Finding:
    terms = step.terms
    method.require_distinct(terms)
    matrix = method.distances(terms)
    cells = [
        (terms[x], terms[y], matrix[x, y]) for x, y in itertools.combinations(range(len(terms)), 2)
    ]
    repairs = Repairs(
        "Their distances are not finite, and are left so.",
        list(itertools.compress(terms, np.isnan(matrix.diagonal()))),
        [(x, y) for x, y, distance in cells if np.isinf(distance)],
    )
    finite = sorted((cell for cell in cells if np.isfinite(cell[2])), key=lambda cell: cell[2])
    nearest = "; ".join(f"{x} – {y} {distance:.3f}" for x, y, distance in finite[:6])
    exhibits: list[Exhibit] = [
        Tabulation("Distances", ["", *terms], labelled_rows(terms, [matrix]))
    ]
    if len(terms) > 2:
        exhibits.append(_heat_map(matrix, terms, method))
    if method.name == "nwd":
        counts = labelled_rows(terms, [inputs.index.count_matrix(terms, unit=method.scope.unit)])
        exhibits.append(Tabulation(f"Counts, with N = {method.scope.n:,}", ["", *terms], counts))
    return Finding(
        nearest or "no distance is finite",
        {"terms": terms, "distances": matrix.tolist(), **method.provenance(), **repairs.to_dict()},
        repairs.lines(),
        exhibits,
    )


def _cluster(step: schema.Cluster, inputs: Inputs, method: Method) -> Finding:
    terms = [*itertools.chain(*step.groups.values()), *step.terms]
    # In alphabetical order, so that not even a tie is broken in favour of the groups.
    tree = cluster(inputs.index, sorted(terms), method=method, seed=inputs.seed)
    groups = {name: [t for t in group if t in tree.labels] for name, group in step.groups.items()}
    apart = _on_their_own_branch(tree, groups)
    coloured = zip(groups.values(), itertools.cycle(_GROUP_COLOURS))
    colours = {term: colour for group, colour in coloured for term in group}
    ring = [tree.labels[leaf] for leaf in tree.ring]
    shown = tree.distances[np.ix_(tree.ring, tree.ring)]
    for x, y in tree.repairs.never_together:
        shown[ring.index(x), ring.index(y)] = shown[ring.index(y), ring.index(x)] = np.inf
    rows = [[name, ", ".join(group), apart.get(name)] for name, group in groups.items()]
    return Finding(
        _verdict(tree, len(terms), apart),
        {**tree.to_dict(), "own_branch": apart},
        tree.repairs.lines(),
        [
            Picture("Quartet tree", partial(draw, tree, "svg", colours)),
            _heat_map(shown, ring, method),
            *(
                [Tabulation("Groups", ["group", "terms that occur", "own branch"], rows)]
                if rows
                else []
            ),
            Listing("The tree as text", f"{tree}\n\n{tree.newick}"),
        ],
    )


def _verdict(tree: Tree, asked: int, apart: dict[str, bool]) -> str:
    n = len(tree.labels)
    parts = [f"S(T) = {tree.score:.4f} with {n} of {asked} terms"]
    if strangers := len(tree.repairs.never_together):  # which flatter S(T): any tree fits them
        parts.append(f"{strangers:,} of {n * (n - 1) // 2:,} pairs never meet")
    if apart:
        parts.append(f"{sum(apart.values())} of {len(apart)} groups on a branch of their own")
    return "; ".join(parts)


def _on_their_own_branch(tree: Tree, groups: dict[str, list[str]]) -> dict[str, bool]:
    """Whether one branch parts each group from the others. A lone leaf would prove nothing."""
    grouped = set(itertools.chain(*groups.values()))
    rivals = {
        name: (grouped if len(groups) > 1 else set(tree.labels)) - set(group)
        for name, group in groups.items()
    }
    return {
        name: tree.separates(group, rivals[name])
        for name, group in groups.items()
        if len(group) > 1 and len(rivals[name]) > 1
    }


def _classify(step: schema.Classify, inputs: Inputs, method: Method) -> Finding:
    train, test = (
        [(term, label) for label, terms in groups.items() for term in terms]
        for groups in (step.train, step.test)
    )
    anchors = None if isinstance(method, VectorMethod) else step.anchors
    result = classify(inputs.index, train, test, anchors=anchors, method=method, seed=inputs.seed)
    found = finding_of(result, "Test terms")
    named = [f"Anchors: {', '.join(result.anchors)}"] if result.anchors else []
    return replace(found, notes=named + found.notes)


def _match(step: schema.Match, inputs: Inputs, method: Method, second: Method) -> Finding:
    left, right = (sorted(side) for side in zip(*step.pairs, strict=True))
    result = match_by(method, second, step.known, left, right)
    answers = dict(step.pairs)
    correct = sum(answers[x] == y for x, y in result.pairs)
    rows = [[x, y, answers[x]] for x, y in result.pairs]
    return Finding(
        f"{correct} of {len(left)} right; {result.summary()}",
        {**result.to_dict(), "correct": correct},
        result.repairs.lines(),
        [Tabulation("Pairs", ["left", "matched with", "expected"], rows)],
    )


def _evaluate(step: schema.Evaluate, inputs: Inputs, method: Method) -> Finding:
    rated = read_rated(inputs.data / step.file, columns=list(map(str, step.columns)))
    return finding_of(evaluate(inputs.index, rated, method=method), "Pairs")


def _wordnet(step: schema.Wordnet, inputs: Inputs, method: Method) -> Finding:
    assert inputs.wordnet is not None
    result = wordnet_trial(
        inputs.index,
        inputs.wordnet,
        method=method,
        trials=step.trials,
        min_documents=step.min_documents,
        seed=inputs.seed,
    )
    found = finding_of(result, "Categories", Picture("Accuracies", partial(result.picture, "svg")))
    return replace(found, notes=[result.protocol, *found.notes])


JOBS: dict[type[Any], Job] = {
    schema.Cluster: CLUSTERING,
    schema.Classify: CLASSIFYING,
    schema.Wordnet: CLASSIFYING,
}
RUNNERS: dict[type[Any], Callable[..., Finding]] = {
    schema.Distances: _distances,
    schema.Cluster: _cluster,
    schema.Classify: _classify,
    schema.Match: _match,
    schema.Evaluate: _evaluate,
    schema.Wordnet: _wordnet,
}
