"""Counts past 2^32 positions and 2^31 windows, on indexes that are constructed and not built."""

import itertools

import numpy as np
import pytest

import nwdindex
from nwdindex.analysis.base import searcher_of
from nwdindex.kernels.strings import Strings
from nwdindex.query.parser import parse_query
from nwdindex.segment import layout, slab
from nwdindex.segment.writer import Contents, write_segment
from nwdindex.store import manifest as manifests

LENGTH = layout.MAX_POSITIONS // 2
COPIES = 2**32 // layout.MAX_POSITIONS + 1
DOCUMENTS = 2 * COPIES
# Each segment is two documents of LENGTH positions. Only these places have a term.
PLACES = {"first": [0], "horse": [1000, LENGTH - 2], "rider": [1003, LENGTH - 1]}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scale") / "index"
    nwdindex.build([nwdindex.Document(0, "first horse rider")], folder, text=False)
    starts = np.array([0, LENGTH, 2 * LENGTH], np.int32)
    positions = [np.add.outer(starts[:2], places).ravel() for places in PLACES.values()]
    postings = slab.Postings(
        Strings.from_lines("".join(term + "\n" for term in PLACES).encode()),
        np.array([len(places) for places in positions]),
        np.concatenate(positions).astype(np.int32),
        np.full(len(PLACES), 2),
        np.array([0, 1] * len(PLACES), np.int32),
    )
    contents = Contents(
        starts,
        [slab.encode(postings, 2, 2 * LENGTH)],
        lambda name: starts[: 0 if name == layout.GAPS else 2],
        [bytes(2 * layout.DIGEST_SIZE)],
        {},
    )
    name = write_segment(folder, contents, durable=False).path.name
    manifest = manifests.read(folder)
    manifest.update(segments=[name] * COPIES, documents=DOCUMENTS, tokens=DOCUMENTS * LENGTH)
    (folder / manifests.MANIFEST).write_bytes(manifests.encode(manifest))
    return nwdindex.open(folder)


def windows_holding(size, *terms):
    """In one document. Whether a window holds the terms changes only next to their places."""
    edges = {0, LENGTH - size + 1}
    edges |= {p + step for term in terms for p in PLACES[term] for step in (1 - size, 1)}
    edges = sorted(edge for edge in edges if 0 <= edge <= LENGTH - size + 1)
    return sum(
        end - start
        for start, end in itertools.pairwise(edges)
        if all(any(start <= p < start + size for p in PLACES[term]) for term in terms)
    )


@pytest.mark.parametrize("size", [1, 10, LENGTH // 2 - 7])
def test_windows(index, size):
    unit, terms = f"window:{size}", list(PLACES)
    total = DOCUMENTS * (LENGTH - size + 1)
    matrix = [[DOCUMENTS * windows_holding(size, x, y) for y in terms] for x in terms]
    assert index.total(unit=unit) == total > 2**31
    assert index.count("horse", "rider", unit=unit) == matrix[1][2]
    assert index.pair_counts([("first", "rider")], unit=unit).tolist() == [matrix[0][2]]

    counts = (matrix[1][1], matrix[2][2], matrix[1][2])
    assert index.nwd("horse", "rider", unit=unit) == nwdindex.nwd_from_counts(*counts, n=total)

    absent, neither = parse_query("NOT horse"), parse_query("NOT rider")
    both_absent = total - matrix[1][1] - matrix[2][2] + matrix[1][2]
    assert index.count(absent, unit=unit) == total - matrix[1][1] > 2**31
    assert index.frequencies([absent], unit=unit).tolist() == [total - matrix[1][1]]
    assert index.pair_counts([(absent, neither)], unit=unit).tolist() == [both_absent]
    if size > LENGTH // 4:  # a matrix sweeps all the windows, so it gets the fewest
        counted = index.count_matrix([*terms, absent, neither], unit=unit)
        assert (counted[:3, :3].tolist(), counted[3, 4]) == (matrix, both_absent)
    assert index.counts_by_document(absent, unit=unit).sum() == total - matrix[1][1]
    assert index.postings(unit=unit) == np.trace(matrix)
    met = searcher_of(index).meetings("horse", unit=unit, min_count=0)
    assert (met.least.tolist(), met.joint.tolist()) == (np.diag(matrix).tolist(), matrix[1])
    later = index.select(documents=range(1, DOCUMENTS))
    assert later.count(absent, unit=unit) == (total - matrix[1][1]) // DOCUMENTS * (DOCUMENTS - 1)


def test_positions(index):
    last = searcher_of(index).unit_ids("rider", unit="passage:1")[-1]
    assert last == DOCUMENTS * LENGTH - 1 > 2**32
    assert index.count("horse rider") == index.count("horse rider", unit="sentence") == DOCUMENTS
    assert index.count("rider first") == 0
    assert index.count(parse_query("horse NEAR/3 rider"), unit="passage:65536") == 2 * DOCUMENTS
    assert index.total(unit="passage:65536") == DOCUMENTS * LENGTH // 65536
