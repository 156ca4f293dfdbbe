"""What all results have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields
from itertools import compress, islice
from typing import TYPE_CHECKING, Any, ClassVar

from nwdindex.analysis.tabular import Tabular
from nwdindex.extras import require
from nwdindex.output.formats import (
    Columns,
    Row,
    aligned_lines,
    as_probability,
    delimited_blocks,
    given,
    json_line,
    json_records,
    rows_of,
    table_lines,
)
from nwdindex.output.text import printable, shorten

if TYPE_CHECKING:
    from nwdindex.analysis.questions import Questions

LABEL_COLUMNS = ("label", "x_label", "y_label")
"""For programs. People read the same from `Result.labelled`."""

_OF_FISHERS_P = ("fisher", "low", "high", "smoothed", "smoothed_low", "smoothed_high")
_REMARKS = {"member_labels": "labels", "notes": "notes"}
"""The fields that `--json` has only if they hold something, and their keys there."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Result(Tabular):
    """The base of all answers, with the provenance that is needed to get one again."""

    n: int | float
    unit: str
    fingerprint: str
    selection: dict[str, Any] | None
    """None for the whole index; else the sub-corpus's `conditions`, `documents` and `digest`."""
    concepts: dict[str, str]
    """The digest of each concept set that was used, by its name."""
    inflections: str | None
    """The language by which a word stood for all its forms, or None if it stood for itself."""
    lemmatizer: str | None
    """What told those forms, with its version."""
    layer: str | None
    """The layer in which terms were read and words were listed, if any."""
    version: str
    """The version of nwdindex."""
    method: str | None = None
    """How distances were measured, if the result has any: nwd, blend, profile, context or lsa."""
    method_unit: str | None = None
    """The unit that the method used, if its distances stand beside counts by another."""
    hidden: Sequence[str] = ()
    """The columns that people are spared."""
    notes: list[str] = field(default_factory=list)
    member_labels: dict[str, str] = field(default_factory=dict)
    """The label of each term that is a tag or a concept, and has one."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # `dataclass` would give each subclass a repr that lists every cell.
        cls.__repr__ = cls.__repr__  # type: ignore[method-assign]

    @abstractmethod
    def _content(self) -> dict[str, Any]: ...

    def _questions(self) -> "Questions":
        return {}

    def provenance(self) -> dict[str, Any]:
        """What was counted, where, and by which version."""
        method = given(method=self.method, method_unit=self.method_unit)
        return method | self._named(*_PROVENANCE)

    def to_dict(self) -> dict[str, Any]:
        return self._with_record(self._content())

    def _with_record(self, content: dict[str, Any]) -> dict[str, Any]:
        remarks = {key: value for name, key in _REMARKS.items() if (value := getattr(self, name))}
        return {**content, **self.provenance(), **remarks}

    def to_frame(self) -> Any:
        """A pandas frame of the rows, with the provenance in its `attrs`."""
        frame = self._frame(require("pandas", "frames", "A data frame"))
        frame.attrs.update(self.provenance())
        return frame

    @property
    def caption(self) -> str:
        return caption(self.provenance())

    def table(self) -> Iterable[str]:
        return table_lines([*map(self.labelled, self.header())], self._shown_rows())

    def _probabilities(self, header: Sequence[str]) -> list[bool]:
        """Which columns hold a p or a q."""
        names = _OF_FISHERS_P * ("fisher" in header) + ("q",) * ("log10_p" in header)
        return [name in names for name in header]

    def _shown_rows(self) -> Iterator[Row]:
        shown = [as_probability if p else self.labelled for p in self._probabilities(self.header())]
        return ([show(cell) for show, cell in zip(shown, row, strict=True)] for row in self.rows())

    def __repr__(self) -> str:
        table = "".join(table_lines(*self._preview(rows=5, columns=10, size=24)))
        footer = "\n".join(map(printable, [*self.notes, self.caption]))
        return f"{type(self).__name__}\n{table}{footer}"

    def _repr_html_(self) -> str:
        from nwdindex.output.markup import for_notebook

        preview = self._preview(rows=20, columns=21, size=300)
        return for_notebook(type(self).__name__, *preview, [*self.notes, self.caption])

    def labelled(self, cell: Any) -> Any:
        """A cell for people, in which a member of a set has its label beside its id."""
        label = self.member_labels.get(cell) if isinstance(cell, str) else None
        return f"{cell} ({label})" if label else cell

    def _bars(
        self, ax: Any, names: Iterable[str], values: Any, legend: str, about: str = ""
    ) -> Any:
        from nwdindex.plot.charts import bars

        caption = ", ".join(filter(None, [about, self.caption]))
        return bars(ax, list(map(self.labelled, names)), values, legend, caption)

    def _preview(self, rows: int, columns: int, size: int) -> tuple[Row, list[Row]]:
        """The header and the first rows, with an ellipsis wherever something is left out."""

        def brief(row: Row) -> Row:
            cells = [
                shorten(printable(c), size) if isinstance(c, str) else c for c in row[:columns]
            ]
            return cells + [...] * (len(row) > columns)

        header = brief([*map(self.labelled, self.header())])
        first = list(map(brief, islice(self._shown_rows(), rows + 1)))
        return header, first[:rows] + [[...] * len(header)] * (len(first) > rows)

    def _frame(self, pandas: Any) -> Any:
        return pandas.DataFrame(list(self.rows()), columns=self.header())

    def _records(self) -> list[dict[str, Any]]:
        header = self.header()
        return [dict(zip(header, row, strict=True)) for row in self.rows()]

    def _named(self, *names: str) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}


_PROVENANCE = [own.name for own in fields(Result) if own.default is own.default_factory is MISSING]
"""The fields that have no default, and that `Scope.provenance` fills."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Table(Result):
    """A result with a row for each of many things. `named_columns` gives it every output form."""

    key: ClassVar[str]
    """The key of `--json` under which the rows are listed."""

    @abstractmethod
    def named_columns(self) -> Columns:
        """Each column as a list or an array, by its name."""

    def blocks(self) -> Iterator[Columns]:
        yield self.named_columns()

    def delimited(self, delimiter: str = "\t") -> Iterator[str]:
        return delimited_blocks(self.blocks(), delimiter)

    def __len__(self) -> int:
        return sum(max(map(len, block.values()), default=0) for block in self.blocks())

    def shown_columns(self) -> Columns:
        """The columns as people see them."""
        hidden = {*self.hidden, *(LABEL_COLUMNS if self.member_labels else ())}
        columns = {name: own for name, own in self.named_columns().items() if name not in hidden}
        grouping = getattr(self, "grouping", None)
        for name in list(columns)[: len(grouping.scales)] if grouping else ():
            columns[name] = [self.labelled(label) or "(none)" for label in columns[name]]
        for name in {"term", "x", "y"} & set(columns) if self.member_labels else ():
            columns[name] = list(map(self.labelled, columns[name]))
        for name in list(compress(columns, self._probabilities(list(columns)))):
            columns[name] = list(map(as_probability, columns[name]))
        return columns

    def table(self) -> Iterable[str]:
        columns = self.shown_columns()
        return aligned_lines(list(columns), columns.values())

    def _json_columns(self) -> Columns:
        """JSON may nest what a table spreads over several columns."""
        return self.named_columns()

    def _facts(self) -> dict[str, Any]:
        """The keys of `--json` that stand beside the rows."""
        return {}

    def header(self) -> list[str]:
        return list(self.named_columns())

    def rows(self) -> Iterable[Sequence[Any]]:
        return rows_of(self.named_columns())

    def to_json(self) -> str:
        rows = json_records(self._json_columns())
        return json_line(self._with_record({**self._facts(), self.key: rows}))

    def _content(self) -> dict[str, Any]:
        columns = self._json_columns()
        records = [dict(zip(columns, row, strict=True)) for row in rows_of(columns)]
        return {**self._facts(), self.key: records}

    def _frame(self, pandas: Any) -> Any:
        return pandas.DataFrame(dict(self.named_columns()))


def caption(provenance: Mapping[str, Any]) -> str:
    """A result's provenance, for people."""
    method = f"method {provenance['method']} " if provenance.get("method") else ""
    if provenance.get("method_unit"):
        method += f"by {provenance['method_unit']}, counts "
    parts = [
        f"{method}by {provenance['unit']}, N = {provenance['n']:,}",
        f"index {provenance['fingerprint'][:12]}",
        *([selection_caption(provenance["selection"])] if provenance["selection"] else []),
        *(f"set {name} {digest[:12]}" for name, digest in provenance["concepts"].items()),
        *([f"layer {provenance['layer']}"] if provenance["layer"] else []),
        *([f"inflections: {provenance['inflections']}"] if provenance["inflections"] else []),
        *([f"by {provenance['lemmatizer']}"] if provenance["lemmatizer"] else []),
        f"nwdindex {provenance['version']}",
    ]
    return ", ".join(parts)


def selection_caption(selection: Mapping[str, Any]) -> str:
    conditions = "; ".join(shorten(condition, 80) for condition in selection["conditions"])
    size = f"{selection['documents']:,} document{'s' * (selection['documents'] != 1)}"
    return f"sub-corpus {selection['digest'][:12]} ({conditions}: {size})"
