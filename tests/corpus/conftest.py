import sys

import pytest


def _patch_everywhere(monkeypatch, name, value):
    import nwdindex.corpus.readers.records.json_values
    import nwdindex.corpus.readers.records.tables
    import nwdindex.corpus.readers.wiki.zim
    import nwdindex.corpus.splits  # noqa: F401

    for path, module in list(sys.modules.items()):
        if path.startswith("nwdindex.corpus") and hasattr(module, name):
            monkeypatch.setattr(module, name, value)


@pytest.fixture
def small_chunks(monkeypatch):
    """Cuts every 300 bytes, so that small files meet every kind of boundary."""
    _patch_everywhere(monkeypatch, "CHUNK_BYTES", 300)


@pytest.fixture
def small_limit(monkeypatch):
    """A document may have 4 MB."""
    _patch_everywhere(monkeypatch, "MAX_DOCUMENT_BYTES", 4 << 20)
