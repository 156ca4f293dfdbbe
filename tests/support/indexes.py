"""Small indexes for tests."""

import tempfile
from pathlib import Path

import nwdindex


def index_of(folder, *segments, **options):
    """An index under `folder` with one segment for each list of texts."""
    path = Path(tempfile.mkdtemp(dir=folder), "index.nwd")
    numbered = [
        [nwdindex.Document(f"{part}.{i}", text) for i, text in enumerate(texts)]
        for part, texts in enumerate(segments)
    ]
    index = nwdindex.build(numbered[0], path, jobs=1, **options)
    for documents in numbered[1:]:
        index = nwdindex.add(path, documents, jobs=1)
    return index


def light(wanted):
    """In place of `Searcher._is_light`, to choose between plain Python and the kernels."""
    return lambda self, queries: wanted
