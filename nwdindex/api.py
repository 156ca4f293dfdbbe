"""The verbs that make, open and check an index. Those that write load numba only when called."""

import dataclasses
import inspect
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from nwdindex.analysis.index import Index
from nwdindex.errors import NwdIndexWarning, UsageError, warn
from nwdindex.query.expression import Operand
from nwdindex.text.rules import RULES_VERSION

if TYPE_CHECKING:
    from nwdindex.analysis.changes import Ids
    from nwdindex.corpus.model import Document, ReadOptions
    from nwdindex.lists.lexicons import LexiconSource

Verb = TypeVar("Verb", bound=Callable[..., Any])
PathLike = str | os.PathLike[str]
if TYPE_CHECKING:
    # The frames of pandas and polars are iterable too.
    Sources = PathLike | Iterable[PathLike] | Iterable[Document] | Iterable[Any]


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
    title: bool = True,
    force: bool = False,
    keep_case: bool = False,
    fold_accents: bool = False,
    stem: str | None = None,
    token_rules: int = RULES_VERSION,
    scheduler: Any = None,
    progress: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    text_field: str | None = None,
    title_field: str | None = None,
    id_field: str | None = None,
    keep_fields: str | Iterable[str] = (),
    tag_fields: str | Iterable[str] = (),
    tags: str | Iterable[str] = (),
    html: bool | None = None,
    layers: str | Iterable[str] = (),
    record: str | None = None,
    split: str | None = None,
    dehyphenate: bool | None = None,
    namespaces: int | Iterable[int] = (0,),
    wikitext_policy: int | None = None,
    skip_bad: bool = False,
) -> Index:
    """Index files, folders, a frame or documents, and open the result.

    After an interruption, the same call goes on from finished work.

    Args:
        sources: A path or an iterable of paths, each a file, a pattern, an archive or a folder.
            Or the documents themselves: a frame or Series of pandas or polars, or an iterable of
            dicts, of `Document` or of strings that cannot be mistaken for paths.
        path: The folder to write.
        jobs: The number of cores to use; all by default.
        memory: The most memory to use, all workers together, in bytes or as "512M".
        text: Whether to store the documents' text, which `show` needs for its snippets.
        title: Whether a title counts, as the first paragraph. If not, it is only shown.
        force: Replace an index at `path`, once the new one is complete.
        keep_case: Tell Apple from apple.
        fold_accents: Count café as cafe.
        stem: A Snowball language such as "english", to count horses as horse.
        token_rules: 1, to find tokens and sentences as the first release did.
        scheduler: The address of a Dask scheduler, or a `distributed.Client`, to work on.
        progress: Show a progress bar.
        format: The format of every file, such as "csv"; by default each is recognised.
        encoding: The encoding of text files; by default it is detected.
        text_field: The key or column that holds the text; by default "text" or a like name.
        title_field: The key or column that holds the title; by default "title".
        id_field: The key or column that holds the id; by default "id" or a like name.
        keep_fields: Other keys or columns to store, for `select(where=...)` and `distance_by`.
            By default none, but all the fields of `Document`s.
        tag_fields: Keys or columns whose values, or lists of values, are tags: `Tag(field, value)`.
        tags: Sets of tags that the format has: "link" and "category" in a wiki, and "mesh",
            "chemical" and "keyword" in PubMed. For a file of postings, the name to give its set.
        layers: The names of the columns of a vertical file, such as ["word", "pos", "lemma"]. Of
            a format that names its layers, those to keep.
        record: The XML element that is a document, such as "item"; by default a file is one.
        split: "line" or "paragraph", to make each of those in a text file a document.
        html: Whether the texts of records are HTML; by default the first records of each file say.
        dehyphenate: Join the words that a hyphen divides at a line's end; by default only in PDF.
        namespaces: The wiki namespaces to read; 0 is the articles.
        wikitext_policy: 1, to read wikitext as the first release did; by default the newest.
        skip_bad: List bad records in `info()` and go on, instead of stopping at the first.
    """
    from nwdindex.indexing import operations
    from nwdindex.indexing.budget import Budget
    from nwdindex.text.normalizer import Normalizer, stemming_language

    language = stemming_language(stem) if stem else None
    operations.build(
        sources,
        Path(path),
        _read_options(locals()),
        Normalizer(bool(keep_case), bool(fold_accents), language, token_rules),
        text=bool(text),
        title=bool(title),
        force=force,
        budget=Budget.of(memory, jobs),
        scheduler=scheduler,
        progress=progress,
    )
    return Index(path)


def _explained_as_in_build(verb: Verb) -> Verb:
    """Complete a docstring's `Args` from `build`'s, where each parameter is explained once."""
    own, names = inspect.getdoc(verb) or "", inspect.signature(verb).parameters
    entries = re.findall(r"(?m)^(    (\w+): .*(?:\n {8}.*)*)", inspect.getdoc(build) or "")
    shared = (entry for entry, name in entries if name in names and f"    {name}: " not in own)
    verb.__doc__ = "\n".join([own.rstrip(), *shared])
    return verb


@_explained_as_in_build
def add(
    path: PathLike,
    sources: "Sources",
    *,
    replace: bool = False,
    jobs: int | None = None,
    memory: int | str = "2G",
    scheduler: Any = None,
    progress: bool = False,
    format: str | None = None,
    encoding: str | None = None,
    text_field: str | None = None,
    title_field: str | None = None,
    id_field: str | None = None,
    keep_fields: str | Iterable[str] = (),
    tag_fields: str | Iterable[str] = (),
    tags: str | Iterable[str] = (),
    html: bool | None = None,
    layers: str | Iterable[str] = (),
    record: str | None = None,
    split: str | None = None,
    dehyphenate: bool | None = None,
    namespaces: int | Iterable[int] = (0,),
    wikitext_policy: int | None = None,
    skip_bad: bool = False,
) -> Index:
    """Append sources to an index, all or nothing, with the settings it was built with.

    The keywords are those of `build`.

    Args:
        path: The folder of the index.
        replace: First delete the documents that have the ids of the new ones, and those that the
            sources declare deleted.
    """
    from nwdindex.indexing import operations
    from nwdindex.indexing.budget import Budget

    options, budget = _read_options(locals()), Budget.of(memory, jobs)
    operations.add(
        Path(path),
        sources,
        options,
        replacing=bool(replace),
        budget=budget,
        scheduler=scheduler,
        progress=progress,
    )
    return Index(path)


@_explained_as_in_build
def merge(
    paths: PathLike | Iterable[PathLike],
    path: PathLike,
    *,
    jobs: int | None = None,
    memory: int | str = "2G",
    force: bool = False,
    progress: bool = False,
) -> Index:
    """Join indexes, in order, into as few segments as possible.

    The keywords are those of `build`.

    Args:
        paths: The folders of the indexes.
        path: The folder to write, which may be one of `paths`.
    """
    from nwdindex.indexing import operations
    from nwdindex.indexing.budget import Budget

    inputs = [Path(paths)] if isinstance(paths, str | os.PathLike) else [Path(p) for p in paths]
    budget = Budget.of(memory, jobs)
    operations.merge(inputs, Path(path), force=force, budget=budget, progress=progress)
    return Index(path)


def delete(
    path: PathLike,
    ids: "Ids | None" = None,
    *,
    where: Mapping[str, object] | None = None,
    within: Operand | None = None,
    **settings: Any,
) -> Index:
    """`Index.delete` on the index at `path`, which is returned open."""
    index = Index(path)
    for note in index.delete(ids, where=where, within=within, **settings).notes:
        warn(NwdIndexWarning(note))
    return index


def concepts(
    path: PathLike,
    lexicon: "LexiconSource | None" = None,
    name: str | None = None,
    **settings: Any,
) -> Index:
    """`Index.concepts` on the index at `path`, which is returned open."""
    index = Index(path)
    index.concepts(lexicon, name, **settings)
    return index


def verify(path: PathLike, *, progress: bool = False) -> dict[str, Any]:
    """Check every byte of an index. Raises `DamagedIndexError`, which names the file."""
    from nwdindex.indexing import verification

    return verification.verify(Path(path), progress)


@_explained_as_in_build
def extract(
    sources: "Sources",
    *,
    jobs: int | None = None,
    memory: int | str = "2G",
    format: str | None = None,
    encoding: str | None = None,
    text_field: str | None = None,
    title_field: str | None = None,
    id_field: str | None = None,
    keep_fields: str | Iterable[str] = (),
    tag_fields: str | Iterable[str] = (),
    tags: str | Iterable[str] = (),
    html: bool | None = None,
    layers: str | Iterable[str] = (),
    record: str | None = None,
    split: str | None = None,
    dehyphenate: bool | None = None,
    namespaces: int | Iterable[int] = (0,),
    wikitext_policy: int | None = None,
    skip_bad: bool = False,
) -> "Iterator[Document]":
    """Exactly the documents that `build` would index, in its order.

    The keywords are those of `build`.

    Args:
    """
    from nwdindex.indexing import extraction
    from nwdindex.indexing.budget import Budget

    return extraction.extract(sources, _read_options(locals()), Budget.of(memory, jobs))


def _read_options(arguments: dict[str, Any]) -> "ReadOptions":
    """The options among a verb's arguments, which has a parameter for each."""
    from nwdindex.corpus.model import ReadOptions

    names = (field.name for field in dataclasses.fields(ReadOptions))
    given = {name: arguments[name] for name in names if arguments[name] is not None}
    for name, kind in {
        "keep_fields": str,
        "tag_fields": str,
        "tags": str,
        "layers": str,
        "namespaces": int,
    }.items():
        if name in given:
            value = given[name]
            is_single = isinstance(value, str) or not isinstance(value, Iterable)
            given[name] = (value,) if is_single else tuple(value)
            if not all(isinstance(item, kind) for item in given[name]):
                raise UsageError(f"{name} takes a list of {kind.__name__}, and not {value!r}")
    return ReadOptions(**given)
