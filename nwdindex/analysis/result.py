"""What all results have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from nwdindex.extras import require


@dataclass(frozen=True, kw_only=True, eq=False)
class Result(ABC):
    """An answer, with what is needed to get it again."""

    unit: str
    n: int | float
    fingerprint: str

    @abstractmethod
    def header(self) -> list[str]:
        """The names of the columns of `rows`."""

    @abstractmethod
    def rows(self) -> Iterable[Sequence[Any]]: ...

    @abstractmethod
    def _content(self) -> dict[str, Any]: ...

    def to_dict(self) -> dict[str, Any]:
        """Plain Python values, under the keys of `--json`."""
        return {**self._content(), **self._provenance()}

    def to_frame(self) -> Any:
        """A pandas frame of the rows, with the unit, N and the fingerprint in its `attrs`."""
        frame = self._frame(require("pandas", "frames", "A data frame"))
        frame.attrs.update(self._provenance())
        return frame

    @property
    def caption(self) -> str:
        return caption(self.unit, self.n, self.fingerprint)

    def _frame(self, pandas: Any) -> Any:
        return pandas.DataFrame(list(self.rows()), columns=self.header())

    def _records(self) -> list[dict[str, Any]]:
        header = self.header()
        return [dict(zip(header, row, strict=True)) for row in self.rows()]

    def _provenance(self) -> dict[str, Any]:
        return {"n": self.n, "unit": self.unit, "fingerprint": self.fingerprint}


def caption(unit: object, n: float, fingerprint: str) -> str:
    """A result's provenance, for people."""
    return f"by {unit}, N = {n:,}, index {fingerprint[:12]}"


def score_names(measure: str) -> list[str]:
    """The scores that a result lists: NWD always, then the chosen measure if it is another."""
    return ["nwd"] if measure == "nwd" else ["nwd", measure]
