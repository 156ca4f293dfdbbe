"""What every way of measuring the distance between terms offers, and the paper's own way."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from nwdindex.analysis.base import IndexBase
from nwdindex.analysis.matrix import Matrix, MatrixPlan
from nwdindex.analysis.methods.resampling import Resampling
from nwdindex.analysis.pairs import Batch, Pairs
from nwdindex.analysis.repairs import Repairs, require_distinct
from nwdindex.analysis.result import Result
from nwdindex.analysis.scope import Operand, Scope, Total
from nwdindex.distance.measures import MEASURES
from nwdindex.distance.nwd import nwd
from nwdindex.errors import UsageError, option
from nwdindex.kernels.arrays import Flags, Floats, I64s
from nwdindex.profiles.similarity import cosine_distance
from nwdindex.search.unit import Unit

Pair = tuple[Operand, Operand]
# Terms are this far apart when they meet just as often as chance has it.
INDEPENDENT = 1.0


class Ledger:
    """The counts behind a result. Those against thousands of anchors are kept as a checksum."""

    MOST_LISTED = 1000

    def __init__(self) -> None:
        self._units: dict[str, dict[str, Any]] = {}

    def _page(self, scope: Scope) -> dict[str, Any]:
        return self._units.setdefault(str(scope.unit), {"n": scope.n, "f": {}, "joint": {}})

    def single(self, scope: Scope, terms: Iterable[Operand], f: I64s) -> None:
        self._page(scope)["f"].update(zip(map(str, terms), f.tolist(), strict=True))

    def joint(self, scope: Scope, pairs: Iterable[Pair], counts: I64s) -> None:
        joint = self._page(scope)["joint"]
        for (x, y), count in zip(pairs, counts.ravel().tolist(), strict=True):
            joint.setdefault(str(x), {})[str(y)] = count

    def bulk(self, scope: Scope, counts: I64s) -> None:
        page = self._page(scope)
        digest = hashlib.sha256(page.get("sha256", "").encode())
        digest.update(np.ascontiguousarray(counts, "<i8").data)
        page |= {"unlisted": page.get("unlisted", 0) + counts.size, "sha256": digest.hexdigest()}

    def to_dict(self) -> dict[str, dict[str, Any]]:
        """By unit: N, each f, each joint count, and the number and checksum of the others."""
        return self._units


class Method(ABC):
    """Distances in one index: `nan` for an unknown term, `inf` if the method finds no link."""

    name: ClassVar[str]
    default_unit: ClassVar[str]
    takes_unit = True

    def __init__(
        self,
        index: IndexBase,
        unit: str | Unit | None = None,
        n: Total = None,
        ledger: Ledger | None = None,
    ) -> None:
        if unit is not None and not self.takes_unit:
            raise UsageError(
                f"the {self.name} method reads nine words each way, and takes no {option('unit')}: "
                f"leave that out, or take {option('method', 'lsa')}"
            )
        self.index, self.ledger = index, ledger
        self.scope = Scope(index, unit or self.default_unit, n)

    @abstractmethod
    def distances(
        self, terms: Sequence[Operand], columns: Sequence[Operand] | None = None
    ) -> Floats:
        """From each of `terms` to each of `columns`, or to each other."""

    @abstractmethod
    def pair_distances(self, pairs: Sequence[Pair]) -> Floats: ...

    @abstractmethod
    def resampled(self, terms: Sequence[Operand], resampling: Resampling) -> Iterator[Floats]:
        """The distances between the terms in each resample."""

    def knows(self, terms: Sequence[Operand]) -> Flags:
        return self._frequencies(self.scope, terms) > 0

    def require_distinct(self, terms: Sequence[Operand]) -> None:
        """Refuse a list that has a term twice, however it is spelt."""
        require_distinct([str(t) for t in terms], [tuple(self.index.analyze(t)) for t in terms])

    def provenance(self) -> dict[str, Any]:
        return {"method": self.name, **self.scope.provenance()}

    def beside_counts(self) -> dict[str, Any]:
        """The fields of a result that lists this method's distances beside counts and NWD."""
        return {"measure": self.name, "method_unit": str(self.scope.unit)}

    def _frequencies(self, scope: Scope, terms: Sequence[Operand]) -> I64s:
        f = scope.frequencies(list(terms))
        if self.ledger:
            self.ledger.single(scope, terms, f)
        return f


class Nwd(Method):
    """The Normalized Web Distance."""

    name, default_unit = "nwd", "document"

    def distances(
        self, terms: Sequence[Operand], columns: Sequence[Operand] | None = None
    ) -> Floats:
        return self.matrix(terms, columns).values

    def pair_distances(self, pairs: Sequence[Pair]) -> Floats:
        return self.pairs(pairs).nwd

    def resampled(self, terms: Sequence[Operand], resampling: Resampling) -> Iterator[Floats]:
        for joint, n in self.resampled_counts(terms, resampling):
            yield nwd(joint.diagonal()[:, None], joint.diagonal(), joint, np.array(n))

    def resampled_counts(
        self, terms: Sequence[Operand], resampling: Resampling
    ) -> Iterator[tuple[Floats, float]]:
        """Each resample's joint counts, and its N, which follows its number of units."""
        unit = self.scope.unit
        n_per_unit = self.scope.n / self.index.total(unit=unit)

        def count(lot: IndexBase) -> I64s:
            return np.append(lot.count_matrix(terms, unit=unit), lot.total(unit=unit))

        for sums in resampling.sums(self.index, count):
            joint = sums[:-1].reshape(len(terms), -1)
            yield joint, max(sums[-1] * n_per_unit, joint.max())

    def matrix(self, terms: Sequence[Operand], columns: Sequence[Operand] | None) -> Matrix:
        found = MatrixPlan(self.scope, terms, columns, MEASURES["nwd"]).whole()
        if self.ledger:
            self.ledger.single(self.scope, terms, found.f)
            if len(found.columns) > Ledger.MOST_LISTED:
                self.ledger.bulk(self.scope, np.vstack([found.column_f, found.counts]))
            else:
                self.ledger.single(self.scope, found.columns, found.column_f)
                cells = ((x, y) for x in found.terms for y in found.columns)
                self.ledger.joint(self.scope, cells, found.counts)
        return found

    def pairs(self, pairs: Sequence[Pair]) -> Pairs:
        found = Batch(self.scope, pairs).scored(self.scope, MEASURES["nwd"])
        if self.ledger:
            self.ledger.single(self.scope, found.x + found.y, np.append(found.fx, found.fy))
            self.ledger.joint(self.scope, pairs, found.fxy)
        return found


class VectorMethod(Method):
    """The distance is 1 minus the cosine of two vectors."""

    @abstractmethod
    def vectors(self, terms: Sequence[Operand]) -> Floats:
        """A row for each term, which is `nan` if the term has no context."""

    def distances(
        self, terms: Sequence[Operand], columns: Sequence[Operand] | None = None
    ) -> Floats:
        rows = self.vectors(terms)
        return cosine_distance(rows @ (rows if columns is None else self.vectors(columns)).T)

    def pair_distances(self, pairs: Sequence[Pair]) -> Floats:
        terms = list(dict.fromkeys(term for pair in pairs for term in pair))
        vectors = dict(zip(terms, self.vectors(terms), strict=True))
        return cosine_distance(np.array([vectors[x] @ vectors[y] for x, y in pairs]))

    def knows(self, terms: Sequence[Operand]) -> Flags:
        return ~np.isnan(self.vectors(terms)[:, 0])


@dataclass(frozen=True, kw_only=True, eq=False)
class Learned(Result):
    """A result that also says what was done about missing evidence."""

    repairs: Repairs

    @abstractmethod
    def summary(self) -> str:
        """The outcome in a line, for people."""

    def footer(self) -> list[str]:
        return [self.summary()]

    def asides(self) -> list[str]:
        return self.repairs.lines()

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), **self.repairs.to_dict()}
