import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest

from nwdindex.output import formats
from nwdindex.output.formats import delimited_lines, json_line, table_lines
from nwdindex.output.text import printable, shorten, width

HOSTILE = "a\x1b[2J\x07\x7f\x9b\u202eb\r\n\t"


def test_controls_become_visible():
    assert printable(HOSTILE) == r"a\x1b[2J\x07\x7f\x9b\u202eb   "
    assert printable("می\u200cخواهم 中國") == "می\u200cخواهم 中國"


def test_wide_and_combining_characters_align():
    lines = list(table_lines(["term", "f"], [["中國", 1234], ["e\u0301", 5]]))
    assert lines == ["term      f\n", "中國  1,234\n", "e\u0301         5\n"]


def test_shortening_counts_columns():
    assert shorten("中國人民", 6) == "中國…"
    assert width(shorten("x" * 99, 10)) == 10


def test_json_is_strict_and_keeps_text_exactly():
    data = {"t": HOSTILE, "a": np.array([[1.5, np.inf], [np.nan, 2]]).T, "x": -math.inf}
    line = json_line({**data, "p": Path("a"), "i": np.int64(3)})
    assert line[:-1].isprintable()
    expected = {"t": HOSTILE, "a": [[1.5, None], [None, 2]], "x": None, "p": "a", "i": 3}
    assert json.loads(line, parse_constant=pytest.fail) == expected


@pytest.mark.parametrize("delimiter", "\t,")
def test_spreadsheets_get_text_and_numbers_but_no_formula(delimiter):
    cells = ["=1+1", "\t@sum", "-2+3", "+x", '"a" OR b', "a,b", "-5", -0.25, math.inf, math.nan]
    (row,) = csv.reader(delimited_lines([cells], delimiter), delimiter=delimiter)
    assert row[:4] == ["'=1+1", "' @sum", "'-2+3", "'+x"]
    assert row[4:] == ['"a" OR b', "a,b", "-5", "-0.25", "inf", "nan"]


@pytest.mark.parametrize("delimiter", "\t,")
def test_whole_arrays_are_spelt_as_single_cells_are(delimiter, monkeypatch):
    monkeypatch.setattr(formats, "_BLOCK_CELLS", 7)
    chance = np.random.default_rng(0)
    edges = [0.0, -0.0, 1.0, 1e-4, 9.9e-5, 1e15, 1e16, 5e-324, math.inf, -math.inf, math.nan, 1e22]
    floats = np.append(edges, chance.normal(size=600) * 10.0 ** chance.integers(-20, 20, 600))
    labels = [HOSTILE, "=1", 'a"b', "", "中", "a,b"] * 102
    for numbers in floats, chance.integers(-(2**62), 2**62, len(floats)):
        columns = {"term": labels, "=x": numbers, "mixed": [None, True, 1.5] * 204}
        expected = delimited_lines([list(columns), *formats.rows_of(columns)], delimiter)
        assert "".join(formats.delimited_blocks([columns], delimiter)) == "".join(expected)
        matrix = numbers.reshape(-1, 3)
        rows = ([label, *row] for label, row in zip(labels, matrix.tolist(), strict=False))
        found = formats.delimited_matrix(iter(labels), matrix, delimiter)
        assert list(found) == list(delimited_lines(rows, delimiter))
