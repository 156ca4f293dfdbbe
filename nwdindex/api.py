"""The verbs that make, open and check an index. Those that write load numba only when called."""

import dataclasses
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nwdindex.analysis.index import Index
from nwdindex.errors import UsageError

if TYPE_CHECKING:
    from nwdindex.corpus.model import Document, ReadOptions

PathLike = str | os.PathLike[str]
if TYPE_CHECKING:
    Sources = PathLike | Iterable[PathLike] | Iterable[Document]


def open(path: PathLike) -> Index:
    """Open an index. It can be shared between threads and sent to other processes."""
    return Index(path)


def build(
    sources: "Sources",
    path: PathLike,
    *,
    jobs: int | None = None,
    memory: int | str = "2G",
    text: bool = True,
    force: bool = False,
    keep_case: bool = False,
    fold_accents: bool = False,
    stem: str | None = None,
    scheduler: Any = None,
    progress: bool = False,
    **reading: Any,
) -> Index:
    """Index files, folders or an iterable of `Document`, and open the result.

    `scheduler` is the address of a Dask scheduler, or a `distributed.Client`. `reading` takes
    `format`, `encoding`, `text_field`, `title_field`, `id_field`, `keep_fields`, `split`,
    `namespaces` and `skip_bad`. After an interruption, the same call goes on from finished work.
    """
    from nwdindex.indexing import operations
    from nwdindex.indexing.budget import Budget
    from nwdindex.text.normalizer import Normalizer, stemming_language

    operations.build(
        sources,
        Path(path),
        _read_options(reading),
        Normalizer(bool(keep_case), bool(fold_accents), stemming_language(stem) if stem else None),
        text=bool(text),
        force=force,
        budget=Budget.of(memory, jobs),
        scheduler=scheduler,
        progress=progress,
    )
    return Index(path)


def add(
    path: PathLike,
    sources: "Sources",
    *,
    jobs: int | None = None,
    memory: int | str = "2G",
    scheduler: Any = None,
    progress: bool = False,
    **reading: Any,
) -> Index:
    """Append sources to an index, all or nothing, with the settings it was built with."""
    from nwdindex.indexing import operations
    from nwdindex.indexing.budget import Budget

    options, budget = _read_options(reading), Budget.of(memory, jobs)
    operations.add(
        Path(path), sources, options, budget=budget, scheduler=scheduler, progress=progress
    )
    return Index(path)


def merge(
    paths: PathLike | Iterable[PathLike],
    path: PathLike,
    *,
    jobs: int | None = None,
    memory: int | str = "2G",
    force: bool = False,
    progress: bool = False,
) -> Index:
    """Join indexes, in order, into as few segments as possible. `path` may be one of them."""
    from nwdindex.indexing import operations
    from nwdindex.indexing.budget import Budget

    inputs = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(p) for p in paths]
    budget = Budget.of(memory, jobs)
    operations.merge(inputs, Path(path), force=force, budget=budget, progress=progress)
    return Index(path)


def verify(path: PathLike, *, progress: bool = False) -> dict[str, Any]:
    """Check every byte of an index. Raises `DamagedIndexError`, which names the file."""
    from nwdindex.indexing import verification

    return verification.verify(Path(path), progress)


def extract(
    sources: "Sources", *, jobs: int | None = None, memory: int | str = "2G", **reading: Any
) -> "Iterator[Document]":
    """Exactly the documents that `build` would index, in its order."""
    from nwdindex.indexing import extraction
    from nwdindex.indexing.budget import Budget

    return extraction.extract(sources, _read_options(reading), Budget.of(memory, jobs))


def _read_options(given: dict[str, Any]) -> "ReadOptions":
    from nwdindex.corpus.model import ReadOptions

    known = [field.name for field in dataclasses.fields(ReadOptions)]
    for name in given.keys() - known:
        raise UsageError(f"there is no option {name!r}; those for reading are {', '.join(known)}")
    given = {name: value for name, value in given.items() if value is not None}
    for name, kind in {"keep_fields": str, "namespaces": int}.items():
        if name in given:
            value = given[name]
            is_single = isinstance(value, str) or not isinstance(value, Iterable)
            given[name] = (value,) if is_single else tuple(value)
            if not all(isinstance(item, kind) for item in given[name]):
                raise UsageError(f"{name} takes a list of {kind.__name__}, and not {value!r}")
    return ReadOptions(**given)
