"""The nearest 50 of every MeSH heading, beside scipy's XᵀX from a ready matrix and a partition."""

import itertools
import shutil
from collections.abc import Iterator

import numpy as np
from scipy import sparse

import nwdindex
from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, same

TOP = 50


def by_scipy(rows: sparse.csr_array, columns: sparse.csr_array) -> list[tuple[np.ndarray, ...]]:
    """Each heading's nearest and their distances, in no order."""
    joint, n = rows @ columns, columns.shape[0]
    logs, sizes = np.log(np.diff(rows.indptr)), np.diff(joint.indptr)
    x, y = logs.repeat(sizes), logs[joint.indices]
    nwd = (np.maximum(x, y) - np.log(joint.data)) / (np.log(n) - np.minimum(x, y))
    nwd[joint.indices == np.arange(len(sizes)).repeat(sizes)] = np.inf
    found, bounds = [], joint.indptr.tolist()
    for start, end in itertools.pairwise(bounds):
        own, others = nwd[start:end], joint.indices[start:end]
        best = np.argpartition(own, TOP)[:TOP] if end - start > TOP else slice(None)
        found.append((others[best], own[best]))
    return found


def nearest_headings(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    path = corpora.work / "headings.nwd"
    shutil.rmtree(path, ignore_errors=True)
    index = nwdindex.build(corpora.data / "pubmed" / "pubmed20n0014.xml.gz", path, tags=["mesh"])
    headings = index.network(among="mesh", top=1, min_count=1).nodes
    columns = index.sparse(headings).astype(np.int32)
    rows = columns.T.tocsr()
    times, answers, note = timer.interleave(
        {
            "nwdindex": lambda: index.network(among="mesh", top=TOP, min_count=1),
            "scipy": lambda: by_scipy(rows, columns),
        }
    )
    theirs = np.concatenate([np.sort(own[own < np.inf]) for _, own in answers["scipy"]])
    ours = answers["nwdindex"].values
    same("distances", len(ours) == len(theirs) and np.allclose(ours, theirs))
    work = f"the nearest {TOP} of each of {len(headings):,} MeSH headings"
    yield Row(work, "scipy XᵀX and a partition", times["nwdindex"], times["scipy"], 1, note=note)
