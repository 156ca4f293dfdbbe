"""What all results have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, ClassVar

from nwdindex.extras import require
from nwdindex.output.formats import Columns, rows_of
from nwdindex.output.text import shorten


@dataclass(frozen=True, kw_only=True, eq=False)
class Result(ABC):
    """An answer, with what is needed to get it again. `Scope.provenance` fills these fields."""

    n: int | float
    unit: str
    fingerprint: str
    selection: dict[str, Any] | None
    """None for the whole index; else the sub-corpus's `conditions`, `documents` and `digest`."""
    concepts: dict[str, str]
    """The digest of each concept set that was used, by its name."""
    version: str
    """The version of nwdindex."""

    @abstractmethod
    def header(self) -> list[str]:
        """The names of the columns of `rows`."""

    @abstractmethod
    def rows(self) -> Iterable[Sequence[Any]]:
        """The rows of `--tsv`."""

    @abstractmethod
    def _content(self) -> dict[str, Any]: ...

    def provenance(self) -> dict[str, Any]:
        """What was counted, where, and by which version."""
        return {field.name: getattr(self, field.name) for field in fields(Result)}

    def to_dict(self) -> dict[str, Any]:
        """Plain Python values, under the keys of `--json`."""
        return {**self._content(), **self._provenance()}

    def to_frame(self) -> Any:
        """A pandas frame of the rows, with the provenance in its `attrs`."""
        frame = self._frame(require("pandas", "frames", "A data frame"))
        frame.attrs.update(self._provenance())
        return frame

    @property
    def caption(self) -> str:
        """The provenance in a line, for people."""
        return caption(self.provenance())

    def _frame(self, pandas: Any) -> Any:
        return pandas.DataFrame(list(self.rows()), columns=self.header())

    def _records(self) -> list[dict[str, Any]]:
        header = self.header()
        return [dict(zip(header, row, strict=True)) for row in self.rows()]

    def _provenance(self) -> dict[str, Any]:
        """The provenance as it is written out, to which a subclass may add."""
        return self.provenance()


@dataclass(frozen=True, kw_only=True, eq=False)
class Table(Result):
    """A result with a row for each of many things. `named_columns` gives it every output form."""

    key: ClassVar[str]
    """The key of `--json` under which the rows are listed."""

    @abstractmethod
    def named_columns(self) -> Columns:
        """Each column as a list or an array, by its name."""

    def _facts(self) -> dict[str, Any]:
        """The keys of `--json` that stand beside the rows."""
        return {}

    def header(self) -> list[str]:
        return list(self.named_columns())

    def rows(self) -> Iterable[Sequence[Any]]:
        return rows_of(self.named_columns())

    def _content(self) -> dict[str, Any]:
        return {**self._facts(), self.key: self._records()}

    def _frame(self, pandas: Any) -> Any:
        return pandas.DataFrame(dict(self.named_columns()))


def caption(provenance: Mapping[str, Any]) -> str:
    """A result's provenance, for people."""
    parts = [
        f"by {provenance['unit']}, N = {provenance['n']:,}",
        f"index {provenance['fingerprint'][:12]}",
        *([selection_caption(provenance["selection"])] if provenance["selection"] else []),
        *(f"set {name} {digest[:12]}" for name, digest in provenance["concepts"].items()),
        f"nwdindex {provenance['version']}",
    ]
    return ", ".join(parts)


def selection_caption(selection: Mapping[str, Any]) -> str:
    conditions = "; ".join(shorten(condition, 80) for condition in selection["conditions"])
    size = f"{selection['documents']:,} document{'s' * (selection['documents'] != 1)}"
    return f"sub-corpus {selection['digest'][:12]} ({conditions}: {size})"
