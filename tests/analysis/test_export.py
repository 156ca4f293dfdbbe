import shutil

import numpy as np
import pandas as pd
import psutil
import pytest

from nwdindex import LimitError, UsageError
from nwdindex.analysis import matrix
from tests.support import farm

TERMS = ["horse", "the horse", "fox", "hermit", "unicorn"]


@pytest.mark.parametrize("block_cells", [1, 12, 1000])
def test_files_are_the_same_however_they_are_cut(index, tmp_path, monkeypatch, block_cells):
    expected = index.nwd_matrix(TERMS)
    monkeypatch.setattr(matrix, "BLOCK_CELLS", block_cells)
    for name in ("m.npy", "m.tsv", "m.csv"):
        index.write_matrix(tmp_path / name, TERMS)
    np.testing.assert_array_equal(np.load(tmp_path / "m.npy"), expected)
    for name, separator in (("m.tsv", "\t"), ("m.csv", ",")):
        frame = pd.read_csv(tmp_path / name, sep=separator, index_col=0)
        assert list(frame.index) == list(frame.columns) == TERMS
        np.testing.assert_allclose(frame, expected)

    counts = [[farm.count(farm.units(), x, y) for y in TERMS[:3]] for x in TERMS]
    index.write_matrix(tmp_path / "m.npy", TERMS, TERMS[:3], counts=True)
    assert np.load(tmp_path / "m.npy").tolist() == counts
    assert index.sparse_counts(TERMS, TERMS[:3]).toarray().tolist() == counts


def test_an_unknown_ending_writes_nothing(index, tmp_path):
    with pytest.raises(UsageError, match=r"\.npy"):
        index.write_matrix(tmp_path / "m.xlsx", TERMS)
    assert not list(tmp_path.iterdir())


def test_a_matrix_that_cannot_fit_is_refused(index, monkeypatch):
    memory = psutil.virtual_memory()._replace(available=1 << 20)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory)
    with pytest.raises(LimitError, match=r"3,000 × 3,000.*\.npy"):
        index.nwd_matrix(["horse"] * 3000)


def test_a_file_that_cannot_fit_is_refused(index, tmp_path, monkeypatch):
    disk = shutil.disk_usage(tmp_path)._replace(free=100)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: disk)
    with pytest.raises(LimitError, match="200 B"):
        index.write_matrix(tmp_path / "m.npy", TERMS)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("unit", farm.UNITS)
@pytest.mark.parametrize("year", [None, 2019])
def test_the_sparse_matrix_has_a_row_for_each_unit(index, unit, year):
    view = index.select(where={"year": year}) if year else index
    corpus = [d for d in farm.DOCUMENTS if year in (None, d.fields["year"])]
    expected = [[farm.count([text], term) for term in TERMS] for text in farm.units(unit, corpus)]
    assert view.sparse(TERMS, unit=unit).toarray().tolist() == expected


def test_document_ids(index):
    expected = [
        d.id for d in farm.DOCUMENTS if farm.count(farm.units("paragraph", [d]), "hay", "cow")
    ]
    assert index.document_ids("hay", "cow", unit="paragraph") == expected != []
