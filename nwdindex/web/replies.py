"""A result, or a failure, as an HTTP response."""

import json
from collections.abc import Iterable
from typing import Any

from starlette.responses import Response

from nwdindex.analysis.result import Table
from nwdindex.analysis.tabular import Tabular
from nwdindex.errors import LimitError, LiteralTermWarning, UsageError, option
from nwdindex.machine import format_size
from nwdindex.output.formats import json_line
from nwdindex.output.text import shorten
from nwdindex.web import limits

FORMATS = {"json": "application/json", "csv": "text/csv", "tsv": "text/tab-separated-values"}
_MOST_WARNINGS = 5


def failure(status: int, message: str) -> Response:
    return Response(json.dumps({"error": message}) + "\n", status, media_type=FORMATS["json"])


def success(result: Any, format: str, warnings: Iterable[Warning] = ()) -> Response:
    """The body is what the command prints, so what it says on standard error goes in a header."""
    if isinstance(result, Table):
        limits.check_rows(len(result))
    body = (_json(result) if format == "json" else _table(result, format)).encode()
    if len(body) > limits.ANSWER_BYTES:
        raise LimitError(
            f"an answer has at most {format_size(limits.ANSWER_BYTES)}, and this one would have "
            f"{format_size(len(body))}: ask for less, or use the command line"
        )
    said = list(dict.fromkeys(map(_worded, warnings)))[:_MOST_WARNINGS]
    headers = {"nwdindex-warnings": json.dumps([shorten(s, 400) for s in said])} if said else None
    return Response(body, headers=headers, media_type=FORMATS[format])


def _worded(warning: Warning) -> str:
    if isinstance(warning, LiteralTermWarning):
        return f"{warning.term!r:.60} is taken literally: {option('query', True)} reads expressions"
    return str(warning)


def _json(result: Any) -> str:
    return result.to_json() if isinstance(result, Tabular) else json_line(result)


def _table(result: Any, format: str) -> str:
    if not isinstance(result, Tabular):
        raise UsageError("this answer is no table, and comes only as JSON")
    return "".join(result.delimited("," if format == "csv" else "\t"))
