"""The options of a step: their record, and those that `add` takes over from the build."""

import dataclasses
import hashlib
import logging
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from nwdindex.corpus.model import ReadOptions
from nwdindex.corpus.plan import Plan
from nwdindex.corpus.precedent import Place, Precedent, suffix_of
from nwdindex.errors import InputError, option
from nwdindex.indexing.contents import Corpus
from nwdindex.indexing.older import Presumptions
from nwdindex.store.steps import File, Step, files_in

KEPT_BY_THE_INDEX = ("keep_fields", "tag_fields", "tags", "wikitext_policy")
"""The manifest has these, for all steps together."""


def chosen(options: ReadOptions) -> dict[str, Any]:
    plain = ReadOptions()
    given = {field.name: getattr(options, field.name) for field in dataclasses.fields(options)}
    return {name: value for name, value in given.items() if value != getattr(plain, name)}


def _names_files(name: str, value: object) -> bool:
    return name == "fields_from" or (name == "format" and str(value).lower().endswith(".toml"))


def side_file(path: Path, kind: str, folder: str = "") -> File:
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
            return File(path.name, kind, file.tell(), digest, folder=folder)
    except OSError as error:
        raise InputError(f"cannot read {path.name}: {error.strerror}") from None


def step_of(kind: str, plan: Plan, replace: bool = False) -> Step:
    """A file that an option names is recorded by its name and checksum, and never its place."""
    options, side_files = chosen(plan.asked), {}
    options.pop("wikitext_policy", None)  # which the recipe has once, for all steps
    for name, value in options.items():
        if _names_files(name, value):
            is_several = isinstance(value, tuple)
            own = [side_file(Path(path), name) for path in (value if is_several else [value])]
            side_files[name] = own
            options[name] = [file.name for file in own] if is_several else own[0].name
    plain = msgspec.json.decode(msgspec.json.encode(options))
    return Step(kind, replace, plain, list(plan.fields), dict(plan.sets), side_files=side_files)


def options_of(
    step: Step, locate: Callable[[File], Path], but: Collection[str] = ()
) -> dict[str, Any]:
    """As `ReadOptions` takes them, without those that the index keeps."""
    options = {}
    for name, value in step.options.items():
        if name in KEPT_BY_THE_INDEX or name in but:
            continue
        if paths := [str(locate(file)) for file in step.side_files.get(name, ())]:
            value = paths if isinstance(value, list) else paths[0]
        options[name] = tuple(value) if isinstance(value, list) else value
    return options


def precedent_of(index: Path, corpus: Corpus, told: Collection[str], afresh: bool) -> Precedent:
    """The options that were `told` come before the build's. A corpus's size is not repeated."""

    def locate(file: File) -> Path:
        for path in (Path(file.name), index.absolute().parent / file.name):
            if path.is_file():
                return path
        raise InputError(
            f"the build read with {option(file.format, file.name)}, which is neither here nor "
            "beside the index: say where it is, or leave the build's options aside with "
            + option("afresh", True)
        )

    build = corpus.steps[0]
    return Precedent(
        {} if afresh else options_of(build, locate, but={*told, "corpus_size"}),
        {suffix_of(file.name) for file in build.sources},
        {source["folder"] for source in corpus.sources if "folder" in source},
        cache(lambda: {path.decode() for _, path in Presumptions(corpus).paths()}),
        sorted(
            {
                Place(file.folder, file.name, listed=True)
                for file in files_in(corpus.steps)
                if file.describes and file.folder and not file.read
            }
        ),
    )


def report(plan: Plan) -> None:
    if usual := ", ".join(option(name, getattr(plan.asked, name)) for name in plan.usual):
        logging.getLogger("nwdindex").info("Reading as the build did, with %s", usual)
