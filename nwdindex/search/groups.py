"""Documents grouped by their values in some fields. One with a list is in a group for each item."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from nwdindex.errors import InputError, UsageError, option
from nwdindex.kernels import range_sets
from nwdindex.kernels.arrays import I32s, I64s, offsets_of
from nwdindex.search import fields
from nwdindex.search.steps import Misfit, Steps, steps_between, steps_named

if TYPE_CHECKING:
    from nwdindex.search.view import View

_MOST_FIELDS = 2
_MOST_NAMED = 5
_FAR = 1 << 24
_AT_ONCE = 1 << 16


class Timeline(NamedTuple):
    """Where the labels of a scale lie, but for the empty one."""

    places: list[float | date]
    steps: I64s
    """Neighbouring steps have consecutive numbers."""


@dataclass(frozen=True)
class Scale:
    """One field, and the values or steps that it has, in order. The empty label is for none."""

    name: str
    """As it was asked for, such as year:10."""
    field: str
    labels: list[str]
    steps: Steps | None
    titles: dict[str, str]
    """For a set, what people call its ids."""

    @cached_property
    def timeline(self) -> Timeline | None:
        """None if the labels are neither numbers nor dates."""
        labels = list(filter(None, self.labels))
        if not labels or not (steps := self.steps or steps_between(labels)):
            return None
        strides = [min(b - a, _FAR) for a, b in itertools.pairwise(_numbers(steps, labels))]
        return Timeline(list(map(steps.place, labels)), offsets_of(np.array(strides, np.int64)))

    def notes(self) -> list[str]:
        if not self.steps:
            return []
        numbers = _numbers(self.steps, list(filter(None, self.labels)))
        gaps = [(a + 1, b - 1) for a, b in itertools.pairwise(numbers) if b - a > 1]
        named = [
            " to ".join(map(self.steps.label, dict.fromkeys(gap))) for gap in gaps[:_MOST_NAMED]
        ]
        more = f", or in {len(gaps) - _MOST_NAMED:,} more gaps" * (len(gaps) > _MOST_NAMED)
        notes = [f"no document has its {self.field} in {', '.join(named)}{more}"] * bool(gaps)
        if "" in self.labels:
            notes.append(f"the documents with no value for {self.name} are a group of their own")
        return notes


def _numbers(steps: Steps, labels: list[str]) -> list[int]:
    return [number or 0 for number in steps.numbers(labels)]


class Windows(NamedTuple):
    """For each group, itself and its neighbours in time: `order[first:end]`."""

    order: I64s
    first: I64s
    end: I64s

    def sums(self, by_group: np.ndarray) -> np.ndarray:
        """Along the last axis."""
        through = np.insert(np.cumsum(by_group[..., self.order], axis=-1), 0, 0, axis=-1)
        pooled: np.ndarray = through[..., self.end] - through[..., self.first]
        return pooled

    def groups(self, group: int) -> I64s:
        return self.order[self.first[group] : self.end[group]]


@dataclass(frozen=True, eq=False)
class Groups:
    """Those that have a document, in the order of their labels. With no scale there is one."""

    scales: list[Scale]
    codes: I64s
    """A row for each scale, with the place of each group's label."""
    documents: I64s
    """They ascend, and one that is in several groups is repeated."""
    homes: I32s
    """The group of each of those."""

    def __len__(self) -> int:
        return int(self.codes.shape[1])

    @cached_property
    def labels(self) -> list[list[str]]:
        """For each scale, the label of each group."""
        rows = zip(self.scales, self.codes.tolist(), strict=True)
        return [[scale.labels[code] for code in codes] for scale, codes in rows]

    @cached_property
    def keys(self) -> list[tuple[str, ...]]:
        """For each group, its label on each scale."""
        return list(zip(*self.labels, strict=True)) if self.scales else [()]

    def conditions(self, group: int) -> list[str]:
        return [f"{s.name}={label}" for s, label in zip(self.scales, self.keys[group], strict=True)]

    @property
    def titles(self) -> dict[str, str]:
        return {id: title for scale in self.scales for id, title in scale.titles.items()}

    def notes(self) -> list[str]:
        return [note for scale in self.scales for note in scale.notes()]

    def sums(self, by_document: I64s | I32s, squared: bool = False) -> I64s:
        """Each group's sum of a count that is given for every document of the index."""
        sums = np.zeros(len(self), np.int64)
        for at in range(0, len(self.documents), _AT_ONCE):
            values = by_document[self.documents[at : at + _AT_ONCE]].astype(np.int64)
            np.add.at(sums, self.homes[at : at + _AT_ONCE], values * values if squared else values)
        return sums

    def of(self, documents: I64s) -> tuple[I64s, I32s]:
        """The memberships of some documents: for each, the place of its document, and its group."""
        ranges = np.column_stack([np.searchsorted(self.documents, documents + i) for i in (0, 1)])
        places = np.arange(len(documents)).repeat(ranges[:, 1] - ranges[:, 0])
        return places, self.homes[range_sets.members(ranges.ravel())]

    @cached_property
    def _by_group(self) -> tuple[I64s, list[int]]:
        order = np.argsort(self.homes.astype(np.min_scalar_type(len(self))), kind="stable")
        return self.documents[order], offsets_of(
            np.bincount(self.homes, minlength=len(self))
        ).tolist()

    def members(self, group: int) -> I64s:
        """A group's documents, ascending."""
        documents, starts = self._by_group
        return documents[starts[group] : starts[group + 1]]

    @property
    def time(self) -> int | None:
        """The first scale that is one of numbers or dates."""
        return next((at for at, scale in enumerate(self.scales) if scale.timeline), None)

    def windows(self, reach: int) -> Windows:
        """Each group with those up to `reach` steps either side that share its other label."""
        if self.time is None or not (timeline := self.scales[self.time].timeline):
            raise UsageError(
                f"{option('smooth')} needs {option('by')} with a field of numbers or dates, "
                "such as year or date:month"
            )
        scale, reach = self.scales[self.time], min(reach, _FAR - 1)
        steps = timeline.steps
        if "" in scale.labels:
            steps = np.append(steps, steps[-1] + _FAR)
        others = self.codes.sum(axis=0) - self.codes[self.time]
        line = others * (steps[-1] + _FAR) + steps[self.codes[self.time]]
        order = np.argsort(line, kind="stable")
        first, end = (np.searchsorted(line[order], line + by) for by in (-reach, reach + 1))
        return Windows(order, first, end)


def grouped(view: "View", by: str | Sequence[str] | None) -> Groups:
    """The documents of a view by some fields, each given as FIELD or FIELD:STEP."""
    names = [by] if isinstance(by, str) else [] if by is None else by
    if not isinstance(names, Sequence) or not all(isinstance(name, str) for name in names):
        raise UsageError(f"{option('by')} is a field such as 'year:10', or a list, not {by!r:.60}")
    if len(names) > _MOST_FIELDS or len(set(names)) < len(names):
        raise UsageError(f"{option('by')} takes one field or two different ones")
    if not names:
        documents = view.numbers()
        return Groups([], np.empty((0, 1), np.int64), documents, np.zeros(len(documents), np.int32))
    first, *others = (_by_field(view, name) for name in names)
    return _crossed(first, *others) if others else first


def _crossed(one: Groups, other: Groups) -> Groups:
    places, homes = other.of(one.documents)
    pairs = one.homes[places].astype(np.int64) * len(other) + homes
    present = np.unique(pairs)
    homes = np.searchsorted(present, pairs).astype(np.int32)
    codes = np.array(np.divmod(present, max(len(other), 1)))
    return Groups([*one.scales, *other.scales], codes, one.documents[places], homes)


def _by_field(view: "View", name: str) -> Groups:
    field, steps = name, None
    if ":" in name and name not in (*view.field_names, *view.sets):
        field, _, step = name.rpartition(":")
    values, documents, places = view.memberships(field)
    if field != name:
        steps = steps_named(step)
    is_present = np.zeros(len(values), np.bool_)
    is_present[places] = True
    present = list(itertools.compress(values, is_present.tolist()))
    try:
        label_of, labels = _labels(list(filter(None, present)), steps)
    except Misfit as misfit:
        (holder,) = view.ids(documents[places == values.index(misfit.value)][:1])
        raise InputError(
            f"document {holder!r:.60} has {field}={misfit.value!r:.60}, which {misfit.problem}"
        ) from None
    labels += [""] * (len(label_of) < len(present))
    place_of = {label: place for place, label in enumerate(labels)}
    home_of = np.zeros(len(values), np.int32)
    home_of[is_present] = [place_of[label_of.get(value, "")] for value in present]
    homes = home_of[places]
    if not (documents[1:] > documents[:-1]).all():  # two items of a list may be in one step
        pairs = np.unique(documents * len(labels) + homes)
        documents, homes = pairs // len(labels), (pairs % len(labels)).astype(np.int32)
    titles = {}
    if field not in view.field_names:
        named = zip(labels, view.members(field).labels_of(labels), strict=True)
        titles = {id: title for id, title in named if title and title != id}
    scale = Scale(name, field, labels, steps, titles)
    return Groups([scale], np.arange(len(labels))[None], documents, homes)


def _labels(values: list[str], steps: Steps | None) -> tuple[dict[str, str], list[str]]:
    """The label of each value that has one, and the labels in order."""
    if steps is None:
        return {value: value for value in values}, sorted(values, key=fields.sort_key)
    numbers = dict(zip(values, steps.numbers(values), strict=True))
    named = {n: steps.label(n) for n in sorted({n for n in numbers.values() if n is not None})}
    return {value: named[n] for value, n in numbers.items() if n is not None}, list(named.values())
