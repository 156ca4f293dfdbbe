"""The kernel for flat JSON Lines gives what the library gives, or declines."""

import json
import random

import msgspec
from hypothesis import given
from hypothesis import strategies as st

from nwdindex.corpus.readers.records.flat_json import flat_columns

KEYS = ("id", "extra", "text")
FAULTS = [
    *(
        bytes([byte])
        for byte in b'"\\\n\r\t\0 {}[],:.-eu019\x7f\x80\xbf\xc0\xc2\xe0\xed\xf0\xf4\xff'
    ),
    *(rb"\ud83d", rb"\ude00", rb"\u00", rb"\u0000", b"\xed\xa0\x80", b"\xe0\x9f\xbf", b"\xc1\xbf"),
    *(b"\xf4\x90\x80\x80", b"\xf0\x8f\xbf\xbf", b"\xf4\x8f\xbf\xbf", b"null", b"true", b""),
]
strings = st.text(st.characters(codec="utf-8"))
numbers = st.integers(0, 10**18 - 1)
records = st.tuples(strings | numbers | st.none(), strings | st.booleans() | st.just(0.25), strings)


def cut(data):
    return flat_columns(data, KEYS, {"id", "text"}, "text")


def by_library(data):
    rows = [msgspec.json.decode(line) for line in data.splitlines()]
    assert all(tuple(row) == KEYS for row in rows)
    return {
        "id": [b"" if row["id"] is None else str(row["id"]).encode() for row in rows],
        "text": [row["text"].encode() for row in rows],
    }


@given(st.lists(records, min_size=1), st.booleans(), st.booleans(), st.sampled_from(["\n", "\r\n"]))
def test_plain_lines_are_taken(rows, escaped, tight, line_end):
    style = {"ensure_ascii": escaped, "separators": (",", ":") if tight else None}
    lines = [json.dumps(dict(zip(KEYS, row, strict=True)), **style) for row in rows]
    for data in (line_end.join(lines).encode(), line_end.join([*lines, ""]).encode()):
        assert cut(data) == by_library(data)


def test_damaged_lines_are_declined_or_read_as_the_library_reads_them():
    rng = random.Random(0)
    rows = [(10, False, 'a "long" é 中 😀\n\\ text'), ("x", 1.5, ""), (None, "é😀", "/")]
    lines = (
        json.dumps(dict(zip(KEYS, row, strict=True)), ensure_ascii=i == 2)
        for i, row in enumerate(rows)
    )
    whole = "\n".join(lines).encode()
    taken = 0
    for _ in range(20_000):
        at = rng.randrange(len(whole))
        data = whole[:at] + rng.choice(FAULTS) + whole[at + rng.choice([0, 1, 2, 999]) :]
        if data and (columns := cut(data)) is not None:
            taken += 1
            assert columns == by_library(data), data
    assert 500 < taken < 10_000
