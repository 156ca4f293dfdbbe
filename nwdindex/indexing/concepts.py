"""An index's sets of concepts. Every commit matches them in the segments that are new."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from nwdindex.errors import InputError, UsageError, option
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.recipe import Recipe
from nwdindex.kernels.arrays import I32s, I64s
from nwdindex.lexicon.hits import Matcher
from nwdindex.lexicon.names import Lexicon
from nwdindex.progress import progress_bar
from nwdindex.segment.reader import Segment
from nwdindex.segment.writer import Part
from nwdindex.store.manifest import ConceptsEntry, Manifest
from nwdindex.store.paged import PagedFile
from nwdindex.workers import Cluster

BYTES_A_NAME = 320
"""Of memory, while a lexicon is read and matched."""


@dataclass(frozen=True)
class ConceptSet:
    lexicon: Path
    digest: str
    members: int
    names: int
    ignore_case: bool
    hits: Mapping[str, Path] = field(default_factory=dict)
    """By the name of the segment, which stands for its content."""

    @classmethod
    def all_of(cls, index: Path, manifest: Manifest) -> dict[str, Self]:
        return {
            name: cls(
                index / entry["lexicon"],
                entry["digest"],
                entry["members"],
                entry["names"],
                entry["ignore_case"],
                {s: index / h for s, h in zip(manifest["segments"], entry["hits"], strict=True)},
            )
            for name, entry in manifest.get("concepts", {}).items()
        }

    @classmethod
    def written(cls, lexicon: Lexicon, ignore_case: bool, folder: Path) -> Self:
        path = lexicon.write(folder)
        digest = PagedFile(path).meta["digest"]
        return cls(path, digest, len(lexicon.labels), lexicon.names, ignore_case)

    def entry(self, parts: Sequence[Part]) -> ConceptsEntry:
        return ConceptsEntry(
            digest=self.digest,
            members=self.members,
            names=self.names,
            ignore_case=self.ignore_case,
            lexicon=self.lexicon.name,
            hits=[self.hits[part.path.name].name for part in parts],
        )


def united(
    ours: Mapping[str, ConceptSet], theirs: Mapping[str, ConceptSet]
) -> dict[str, ConceptSet]:
    for name in ours.keys() & theirs.keys():
        if ours[name].digest != theirs[name].digest:
            raise InputError(
                f"the indexes have different lexicons under the name {name!r}: store the same one "
                "in each, or remove the set from all but one"
            )
    return {**theirs, **ours}


def both_kinds(name: str) -> InputError:
    return InputError(f"{name!r} cannot be the name of both a set of tags and a set of concepts")


def matcher_for(name: str, lexicon: Lexicon, recipe: Recipe, budget: Budget) -> Matcher:
    if name in recipe.sets:
        raise both_kinds(name)
    if lexicon.capitals.any() and not recipe.text:
        raise InputError(
            f"{lexicon.capitals.sum():,} of the names in {name!r} are in capitals, so they match "
            "only capitals, and an index without text does not know where those are: store the "
            f"set with {option('ignore_case', True)}, or build with the text"
        )
    held = BYTES_A_NAME * len(lexicon.lengths)

    def reserve(size: int) -> None:
        budget.require(f"matching the names in {name!r}", held + budget.jobs * size)

    reserve(0)

    def match_patterns(segment: Segment, texts: list[str]) -> list[I32s]:
        from nwdindex.patterns.matcher import matches_among_words

        try:
            return matches_among_words(segment, texts, recipe.normalizer.rules)
        except UsageError as error:
            raise InputError(f"a pattern in the set {name!r}: {error}") from None

    return Matcher(lexicon, recipe.normalizer, reserve, match_patterns)


def matched(
    concepts: ConceptSet,
    matcher: Matcher,
    parts: Sequence[Part],
    work: Path,
    budget: Budget,
    progress: bool,
) -> ConceptSet:
    """The set, with its hits in these parts too."""
    with progress_bar(progress, "Matching", sum(p.positions for p in parts), " tokens") as advance:
        hits = {
            p.path.name: matcher.write(Segment(p.path), work, budget.jobs, advance) for p in parts
        }
    return replace(concepts, hits={**concepts.hits, **hits})


def matched_on(
    cluster: Cluster,
    name: str,
    concepts: ConceptSet,
    matcher: Matcher,
    parts: Sequence[Part],
    recipe: Recipe,
    budget: Budget,
) -> ConceptSet:
    """As `matched`, with a worker for each part. The hits are written beside the lexicon."""
    lexicon = concepts.lexicon.resolve()
    calls = ((name, lexicon, part.path.resolve(), recipe, budget.memory) for part in parts)
    hits = dict(concepts.hits)
    for part, done in zip(parts, cluster.map(_match_on_worker, calls), strict=True):
        hits[part.path.name], name_hits, concept_hits = done
        matcher.name_hits += name_hits
        matcher.concept_hits += concept_hits
    return replace(concepts, hits=hits)


def _match_on_worker(
    name: str, lexicon: Path, segment: Path, recipe: Recipe, memory: int
) -> tuple[Path, I64s, I64s]:
    budget = Budget.of(memory, None)
    matcher = matcher_for(name, Lexicon.read(lexicon), recipe, budget)
    hits = matcher.write(Segment(segment), lexicon.parent, budget.jobs, lambda amount: None)
    return hits, matcher.name_hits, matcher.concept_hits


def completed(
    name: str,
    concepts: ConceptSet,
    parts: Sequence[Part],
    recipe: Recipe,
    work: Path,
    budget: Budget,
    progress: bool,
) -> ConceptSet:
    """The set with hits in just these parts, and its files in `work` or the index around that."""
    is_foreign = concepts.lexicon.parent not in (work, work.parent)
    known = {} if is_foreign else concepts.hits
    missing = [part for part in parts if part.path.name not in known]
    concepts = replace(
        concepts, hits={p.path.name: known[p.path.name] for p in parts if p not in missing}
    )
    if not missing:
        return concepts
    lexicon = Lexicon.read(concepts.lexicon)
    if is_foreign:
        concepts = replace(concepts, lexicon=lexicon.write(work))
    matcher = matcher_for(name, lexicon, recipe, budget)
    return matched(concepts, matcher, missing, work, budget, progress)
