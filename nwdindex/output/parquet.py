"""Tables as Parquet."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, BinaryIO

from nwdindex.extras import require
from nwdindex.output.formats import Columns, json_line


def write_parquet(out: BinaryIO, blocks: Iterable[Columns], provenance: Mapping[str, Any]) -> None:
    """A row group for each block. The first block settles the type of each column."""
    arrow = require("pyarrow", "parquet", "Writing Parquet")
    parquet = require("pyarrow.parquet", "parquet", "Writing Parquet")

    def uniform(cells: Any) -> Any:
        """A column that mixes numbers and text becomes text."""
        try:
            return arrow.array(cells, from_pandas=getattr(cells, "dtype", None) == "O")
        except (arrow.ArrowInvalid, arrow.ArrowTypeError):
            return [cell if cell is None else str(cell) for cell in cells]

    def kind(name: str, cells: Any) -> Any:
        if name == "evidence":
            return arrow.list_(arrow.string())
        found = arrow.array(cells, from_pandas=True).type
        return arrow.string() if arrow.types.is_null(found) else found

    first = next(rest := ({name: uniform(c) for name, c in block.items()} for block in blocks))
    fields = [(name, kind(name, cells)) for name, cells in first.items()]
    schema = arrow.schema(fields, {"nwdindex": json_line(provenance)})
    with parquet.ParquetWriter(out, schema, compression="zstd") as writer:
        for block in chain([first], rest):
            writer.write_table(arrow.table(block, schema))
