"""Storing a lexicon in an index, and removing a set from it."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nwdindex.corpus.model import LINK
from nwdindex.errors import InputError, UsageError, option, unknown_set
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.commit import commit
from nwdindex.indexing.compaction import compact
from nwdindex.indexing.concepts import BYTES_A_NAME, ConceptSet, matched, matched_on, matcher_for
from nwdindex.indexing.contents import Corpus
from nwdindex.indexing.operations import editing
from nwdindex.indexing.options import side_file
from nwdindex.indexing.recipe import Recipe
from nwdindex.indexing.renaming import other_tags
from nwdindex.indexing.rewrite import upgraded
from nwdindex.lexicon.hits import Matcher
from nwdindex.lexicon.names import Lexicon
from nwdindex.lists.lexicons import LexiconSource, read_lexicon, unquoted
from nwdindex.segment.reader import Segment
from nwdindex.segment.writer import Part, with_tags
from nwdindex.store.steps import PIPE, PYTHON, File, Step, without_lexicon
from nwdindex.workers import connected

_SET_NAME = re.compile(r"\w[\w.-]*")
_MOST_ALIASES = 1000


class Alias(NamedTuple):
    """A name that has most of the hits of a concept with other names."""

    id: str
    label: str
    name: str
    hits: int
    concept_hits: int


class Stored(NamedTuple):
    concepts: int
    names: int
    wordless: int
    """The names that were left out, for having no token."""
    found: int
    """The concepts that occur."""
    hits: int
    aliases: list[Alias]


def store(
    index: Path,
    source: LexiconSource,
    name: str,
    *,
    ignore_case: bool,
    force: bool,
    encoding: str | None,
    budget: Budget,
    scheduler: object,
    progress: bool,
) -> Stored:
    if not (isinstance(name, str) and _SET_NAME.fullmatch(name)):
        raise UsageError(f"a set's name has letters, digits, _, - and . only, unlike {name!r:.60}")
    with editing(index, budget) as (work, manifest, corpus, recipe):
        entries = read_lexicon(source, encoding)
        ignore_case |= entries.categories is not None
        budget.require(f"{entries.source}: this lexicon", BYTES_A_NAME * len(entries.names))
        lexicon, places = Lexicon.of(entries, recipe.normalizer, ignore_case)
        matcher = matcher_for(name, lexicon, recipe, budget)
        parts = upgraded(corpus.parts, recipe, work.folder, budget.jobs, progress)
        if parts != corpus.parts:
            parts = compact(parts, recipe.columns, work.folder, budget, progress)
        concepts = ConceptSet.written(lexicon, ignore_case, work.folder)
        if not force and corpus.concepts.get(name, concepts).digest != concepts.digest:
            raise InputError(
                f"the index has a set {name!r} from another lexicon: give this one another "
                f"{option('name')}, or overwrite that with {option('force', True)}"
            )
        with connected(scheduler, work.folder) as cluster:
            if cluster:
                concepts = matched_on(cluster, name, concepts, matcher, parts, recipe, budget)
            else:
                concepts = matched(concepts, matcher, parts, work.folder, budget, progress)
        corpus = replace(corpus, parts=parts, concepts={**corpus.concepts, name: concepts})
        steps = [*without_lexicon(corpus.steps, name), _step(name, source, concepts, encoding)]
        corpus = replace(corpus, steps=steps)
        commit(work, corpus, recipe, manifest["wikitext_policy"], budget, progress, manifest)
    labels, hits = list(lexicon.labels.items()), matcher.concept_hits
    aliases = []
    for alias in _dominant(matcher):
        concept = lexicon.concepts[alias]
        id, label = (text.decode() for text in labels[concept])
        spelt = unquoted(entries.names[places[alias]])
        aliases.append(Alias(id, label, spelt, int(matcher.name_hits[alias]), int(hits[concept])))
    wordless = 0
    if lexicon.names < len(entries.names):
        wordless = sum(map(bool, map(str.strip, entries.names))) - lexicon.names
    found = int(np.count_nonzero(hits))
    return Stored(len(labels), lexicon.names, wordless, found, int(hits.sum()), aliases)


def _step(name: str, source: LexiconSource, concepts: ConceptSet, encoding: str | None) -> Step:
    if not isinstance(source, str | os.PathLike):
        files = [File("lexicon", "lexicon", 0, "", given_by=PYTHON)]
    elif (path := Path(source)).is_dir():
        files = [
            side_file(own, "lexicon", path.absolute().name)
            for own in sorted(path.iterdir())
            if own.is_file()
        ]
    elif path.is_file():
        files = [side_file(path, "lexicon")]
    else:
        files = [File("lexicon", "lexicon", 0, "", given_by=PIPE)]
    options = {"ignore_case": concepts.ignore_case, "encoding": encoding}
    return Step(
        "concepts",
        options={option: value for option, value in options.items() if value},
        side_files={"lexicon": files},
        name=name,
        digest=concepts.digest,
    )


def _dominant(matcher: Matcher) -> list[int]:
    """The names with most of their concept's hits, though it has others; the commonest first."""
    concepts, hits = matcher.lexicon.concepts, matcher.name_hits
    choices = np.bincount(concepts[matcher.trie.names], minlength=len(matcher.concept_hits))
    names = np.flatnonzero((2 * hits > matcher.concept_hits[concepts]) & (choices[concepts] > 1))
    names = names[np.argsort(-hits[names], kind="stable")]
    best = np.sort(np.unique(concepts[names], return_index=True)[1])
    dominant: list[int] = names[best[:_MOST_ALIASES]].tolist()
    return dominant


def remove(index: Path, name: str, *, budget: Budget, progress: bool) -> None:
    with editing(index, budget) as (work, manifest, corpus, recipe):
        if name not in corpus.concepts and name not in recipe.sets:
            raise unknown_set(name, [*recipe.sets, *corpus.concepts])
        if name in recipe.sets:
            corpus, recipe = untagged(
                corpus.then(Step("remove", name=name)), recipe, name, work.folder
            )
        else:
            concepts = {other: kept for other, kept in corpus.concepts.items() if other != name}
            corpus = replace(corpus, concepts=concepts, steps=without_lexicon(corpus.steps, name))
        commit(work, corpus, recipe, manifest["wikitext_policy"], budget, progress, manifest)


def untagged(corpus: Corpus, recipe: Recipe, name: str, work: Path) -> tuple[Corpus, Recipe]:
    parts = [_untagged(part, name, work) for part in corpus.parts]
    sets = {other: origin for other, origin in recipe.sets.items() if other != name}
    namings = () if name == LINK else corpus.namings
    return replace(corpus, parts=parts, namings=namings), replace(recipe, sets=sets)


def _untagged(part: Part, name: str, work: Path) -> Part:
    segment = Segment(part.path)
    return with_tags(work, segment, other_tags(segment, name)) if name in segment.tags else part
