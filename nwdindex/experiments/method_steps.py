"""The steps that any method can do."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from nwdindex.analysis.index import Index
from nwdindex.analysis.matrix import labelled_rows
from nwdindex.analysis.methods.base import Method, VectorMethod
from nwdindex.analysis.methods.registry import CLASSIFYING, CLUSTERING, COMPARING
from nwdindex.analysis.repairs import Repairs
from nwdindex.analysis.scope import Total
from nwdindex.commands.catalogue import COMMANDS
from nwdindex.commands.command import Arguments, Command
from nwdindex.commands.forms import SHAPES
from nwdindex.experiments.findings import (
    Exhibit,
    Finding,
    Listing,
    Picture,
    StepKind,
    Tabulation,
    Task,
    finding_of,
)
from nwdindex.kernels.arrays import Floats
from nwdindex.learn.matching import match_by
from nwdindex.learn.trees.drawing import draw
from nwdindex.learn.trees.tree import Tree
from nwdindex.parameters import P
from nwdindex.plot.heatmap import heatmap

# Dark enough for text, and told apart with the commoner kinds of colour blindness.
_GROUP_COLOURS = ("#0061a8", "#c24a00", "#00795a", "#a0408a", "#7a5c00", "#4b3fbf")


def _heat_map(distances: Floats, terms: Sequence[str], method: Method) -> Picture:
    legend = "NWD" if method.name == "nwd" else f"{method.name} distance"
    return Picture("Distances", partial(heatmap, distances, terms, format="svg", legend=legend))


def _ask(task: Task, **replaced: Any) -> Any:
    return task.call.run(method=task.methods[0], unit=None, n=None, **replaced)


def _distances(
    index: Index, terms: list[Any], method: Any = None, unit: str | None = None, n: Total = None
) -> Finding:
    method.require_distinct(terms)
    matrix, operands, terms = method.distances(terms), terms, list(map(str, terms))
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
        counts = labelled_rows(terms, [index.count_matrix(operands, unit=method.scope.unit)])
        exhibits.append(Tabulation(f"Counts, with N = {method.scope.n:,}", ["", *terms], counts))
    return Finding(
        nearest or "no distance is finite",
        {"terms": terms, "distances": matrix.tolist(), **method.provenance(), **repairs.to_dict()},
        repairs.lines(),
        exhibits,
    )


def _leaves(given: Arguments) -> Arguments:
    """In alphabetical order, so that not even a tie is broken in favour of the groups."""
    return {
        "terms": sorted(itertools.chain(*given.get("groups", {}).values(), given.get("terms", ())))
    }


def _cluster(task: Task) -> Finding:
    tree, terms, method = _ask(task), task.call.arguments["terms"], task.methods[0]
    asked = task.call.reader.read(task.given.get("groups", {}))
    groups = {name: [t for t in map(str, own) if t in tree.labels] for name, own in asked.items()}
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


def _examples(given: Arguments) -> Arguments:
    """A table has the terms of each label."""
    return {
        name: [(term, label) for label, terms in given[name].items() for term in terms]
        for name in ("train", "test")
        if isinstance(given.get(name), dict)
    }


def _classify(task: Task) -> Finding:
    result = _ask(task, **({"anchors": None} if isinstance(task.methods[0], VectorMethod) else {}))
    found = finding_of(result, "Test terms")
    named = [f"Anchors: {', '.join(result.anchors)}"] if result.anchors else []
    return replace(found, notes=named + found.notes)


def _sides(given: Arguments) -> Arguments:
    """`pairs` is the right answer. The search gets each side in alphabetical order."""
    sides = map(sorted, zip(*given.get("pairs", ()), strict=True))
    return dict(zip(("left", "right"), sides, strict=False))


def _match(task: Task) -> Finding:
    known, left, right = (task.call.arguments[name] or [] for name in ("known", "left", "right"))
    result = match_by(task.methods[0], task.methods[-1], known, left, right)
    if "pairs" not in task.given:
        return finding_of(result, "Pairs")
    answers = {str(x): str(y) for x, y in task.call.reader.read(task.given["pairs"])}
    correct = sum(answers[x] == y for x, y in result.pairs)
    rows = [[x, y, answers[x]] for x, y in result.pairs]
    return Finding(
        f"{correct} of {len(left)} right; {result.summary()}",
        {**result.to_dict(), "correct": correct},
        result.repairs.lines(),
        [Tabulation("Pairs", ["left", "matched with", "expected"], rows)],
    )


def _wordnet(task: Task) -> Finding:
    result = _ask(task)
    found = finding_of(result, "Categories", Picture("Accuracies", partial(result.picture, "svg")))
    return replace(found, notes=[result.protocol, *found.notes])


_Groups = dict[str, Annotated[list[str], Meta(min_length=1)]]
_DISTANCES = Command("distances", _distances, rows={"terms": P("term list", "", "the terms")})
KINDS = {
    "distances": StepKind(
        _DISTANCES,
        _ask,
        COMPARING,
        {"terms": Annotated[list[str], Meta(min_length=2, max_length=200)]},
    ),
    "cluster": StepKind(COMMANDS["cluster"], _cluster, CLUSTERING, {"groups": _Groups}, _leaves),
    "classify": StepKind(
        COMMANDS["classify"],
        _classify,
        CLASSIFYING,
        dict.fromkeys(["train", "test"], SHAPES["examples"] | _Groups),
        _examples,
    ),
    "match": StepKind(COMMANDS["match"], _match, COMPARING, {"pairs": SHAPES["pairs"]}, _sides),
    "evaluate": StepKind(COMMANDS["evaluate"], lambda t: finding_of(_ask(t), "Pairs"), COMPARING),
    "wordnet": StepKind(COMMANDS["wordnet"], _wordnet, CLASSIFYING),
}
