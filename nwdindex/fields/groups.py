"""Documents grouped by their values in some fields. One with a list is in a group for each item."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from nwdindex.errors import UsageError, option
from nwdindex.fields.field import Field
from nwdindex.fields.order import Ordered, ordered
from nwdindex.fields.steps import Steps, steps_between, steps_named
from nwdindex.fields.survey import sample_of
from nwdindex.fields.types import Misfit, Survey
from nwdindex.kernels import range_sets
from nwdindex.kernels.arrays import Flags, I32s, I64s, offsets_of

_MOST_FIELDS = 2
_MOST_NAMED = 5
_FAR = 1 << 24
_AT_ONCE = 1 << 16


class Documents(Protocol):
    """An index or a sub-corpus."""

    @property
    def flags(self) -> Flags | None: ...
    def numbers(self) -> I64s: ...
    def has_field(self, name: str) -> bool: ...
    def field(self, name: str) -> Field: ...
    def titles(self, name: str, ids: Sequence[str]) -> dict[str, str]: ...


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
    numbers: list[int]
    """If it has steps, that of each label but the empty one."""
    survey: Survey
    titles: dict[str, str]
    """For a set, what people call its ids."""

    @cached_property
    def timeline(self) -> Timeline | None:
        """None if the labels are neither numbers nor dates."""
        labels = list(filter(None, self.labels))
        if not labels:
            return None
        found = (self.steps, self.numbers) if self.steps else steps_between(labels, self.survey)
        if not found:
            return None
        steps, numbers = found
        strides = [min(b - a, _FAR) for a, b in itertools.pairwise(numbers)]
        places = list(map(steps.place, numbers, labels))
        return Timeline(places, offsets_of(np.array(strides, np.int64)))

    def notes(self) -> list[str]:
        if not self.steps:
            return []
        gaps = [(a + 1, b - 1) for a, b in itertools.pairwise(self.numbers) if b - a > 1]
        named = [
            " to ".join(map(self.steps.label, dict.fromkeys(gap))) for gap in gaps[:_MOST_NAMED]
        ]
        more = f", or in {len(gaps) - _MOST_NAMED:,} more gaps" * (len(gaps) > _MOST_NAMED)
        notes = [f"no document has its {self.field} in {', '.join(named)}{more}"] * bool(gaps)
        if "" in self.labels:
            notes.append(f"the documents with no value for {self.name} are a group of their own")
        return notes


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
        if self._has_each_once and documents.max(initial=0) < len(self.documents):
            return np.arange(len(documents)), self.homes[documents]
        ranges = np.column_stack([np.searchsorted(self.documents, documents + i) for i in (0, 1)])
        places = np.arange(len(documents)).repeat(ranges[:, 1] - ranges[:, 0])
        return places, self.homes[range_sets.members(ranges.ravel())]

    @cached_property
    def _has_each_once(self) -> bool:
        """Whether the `documents` are 0, 1, 2 and so on."""
        own = self.documents
        return len(own) > 0 and own[-1] == len(own) - 1 and bool((own[1:] > own[:-1]).all())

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


def grouped(view: Documents, by: str | Sequence[str] | None) -> Groups:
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
    return crossed(first, *others) if others else first


def members_of(view: Documents, conditions: Sequence[str]) -> I64s:
    """The documents of the group that has these `Groups.conditions`."""
    documents = view.numbers()
    for condition in conditions:
        name, equals, label = condition.partition("=")
        if not equals:
            raise UsageError(f"{condition!r:.60} is no group: write party=Whig or year:10=1990")
        groups = _by_field(view, name)
        if label not in groups.labels[0]:
            known = ", ".join(map(repr, groups.labels[0][:_MOST_NAMED])) or "none"
            raise UsageError(f"{name} has no group {label!r:.60} here. Its first are: {known}")
        documents = np.intersect1d(documents, groups.members(groups.labels[0].index(label)), True)
    return documents


def crossed(one: Groups, other: Groups) -> Groups:
    """A group for each two that share a document. Its members are in the order of `other.of`."""
    places, homes = other.of(one.documents)
    pairs = one.homes[places].astype(np.int64) * len(other) + homes
    present = np.unique(pairs)
    homes = np.searchsorted(present, pairs).astype(np.int32)
    codes = np.array(np.divmod(present, max(len(other), 1)))
    return Groups([*one.scales, *other.scales], codes, one.documents[places], homes)


def _by_field(view: Documents, name: str) -> Groups:
    own, step = name, None
    if ":" in name and not view.has_field(name):
        own, _, step = name.rpartition(":")
    field, steps = view.field(own), None if step is None else steps_named(step)
    try:
        found, numbers = (
            _in_steps(field, view.flags, steps) if steps else (ordered(field, view.flags), [])
        )
    except Misfit as misfit:
        raise field.refusal(misfit, view.flags) from None
    labels, documents, homes = found
    if not (documents[1:] > documents[:-1]).all():  # two items of a list may be in one step
        pairs = np.unique(documents * len(labels) + homes)
        documents, homes = pairs // len(labels), (pairs % len(labels)).astype(np.int32)
    titles = view.titles(own, labels) if field.is_set else {}
    scale = Scale(name, own, labels, steps, numbers, field.survey, titles)
    return Groups([scale], np.arange(len(labels))[None], documents, homes)


def _in_steps(field: Field, selected: Flags | None, steps: Steps) -> tuple[Ordered, list[int]]:
    known: dict[int | None, int] = {}
    documents, homes = [np.empty(0, np.int64)], [np.empty(0, np.int32)]
    for held in field.held(selected):
        if field.survey.leaning == "text":  # A sample is refused sooner than all its shapes.
            steps.of(held.values.take(sample_of(len(held.values))), field.survey)
        own, places = steps.of(held.values, field.survey)
        home_of = np.zeros(len(own), np.int32)
        for place in np.flatnonzero(np.bincount(places)).tolist():
            home_of[place] = known.setdefault(own[place], len(known))
        documents.append(held.documents)
        homes.append(home_of[places][held.places])
    numbers = sorted(number for number in known if number is not None)
    place_of = np.argsort([known[n] for n in [*numbers, None] if n in known]).astype(np.int32)
    labels = [*map(steps.label, numbers), *[""] * (None in known)]
    return Ordered(labels, np.concatenate(documents), place_of[np.concatenate(homes)]), numbers
