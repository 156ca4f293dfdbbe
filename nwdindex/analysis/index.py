"""The class that users hold. Each method hands over to the module that does its job.

A method that answers a command has that command's name, takes values that JSON can hold, and
returns a `Result`.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, overload

from nwdindex.analysis import analogies, changes, distances, export, likeness
from nwdindex.analysis.among import Among, settled
from nwdindex.analysis.analogies import Analogy, AnalogyChoices, AnalogyTest
from nwdindex.analysis.base import on_cluster
from nwdindex.analysis.breakdown import Breakdown, breakdown
from nwdindex.analysis.distances import Counts, Distance, Measures
from nwdindex.analysis.evidence import Evidence, evidence
from nwdindex.analysis.grouped import By, Grouped, for_each_group
from nwdindex.analysis.likeness import Attributes
from nwdindex.analysis.matrix import Matrix, MatrixPlan, Order
from nwdindex.analysis.members import commonest_among, nearest_among
from nwdindex.analysis.network import Network, Networks, Rule, network
from nwdindex.analysis.pairs import Pairs, score_pairs
from nwdindex.analysis.saturation import notes_on
from nwdindex.analysis.scope import Operand, Scope, Total, listed
from nwdindex.analysis.study.methods import StudyMethods
from nwdindex.analysis.topics import Coherence, Topic, coherence
from nwdindex.analysis.vocabulary import Neighbors, Terms, commonest, nearest, ranked_elsewhere
from nwdindex.distance.coherence import coherence_named
from nwdindex.distance.measures import MEASURES, measure_named
from nwdindex.distance.nwd import Floats
from nwdindex.errors import UsageError, option
from nwdindex.search.unit import Unit

if TYPE_CHECKING:
    from nwdindex.lists.lexicons import LexiconSource


class Index(StudyMethods):
    """An open index: exact counts, and all that follows from them.

    A term is a string, taken literally, or an expression. `unit` is what gets counted. `n` is N in
    the formulas: by default the number of units, else a number or "postings". `measure` is one of
    nwd, pmi, npmi, jaccard, dice, logdice, g2, conditional and fisher.
    """

    def nwd(self, *terms: Operand, unit: str | Unit = "document", n: Total = None) -> float:
        """The NWD of a pair or a set: `nan` if a term is unknown, `inf` if they never meet."""
        return distances.bare_nwd(Scope(self, unit, n), terms)

    def nwd_matrix(
        self,
        terms: Iterable[Operand],
        columns: Iterable[Operand] | None = None,
        *,
        unit: str | Unit = "document",
        n: Total = None,
    ) -> Floats:
        """The NWD of each of `terms` to each of `columns`, or to each other."""
        return MatrixPlan(Scope(self, unit, n), terms, columns, MEASURES["nwd"]).whole().values

    def counts(self, *terms: Operand, unit: str | Unit = "document", n: Total = None) -> Counts:
        """Each term's count, occurrences and tokens, with the joint count."""
        return distances.counts(Scope(self, unit, n), terms, occurrences=True)

    @overload
    def distance(self, *terms: Operand, by: None = None, **options: Any) -> Distance: ...
    @overload
    def distance(self, *terms: Operand, by: By, **options: Any) -> Breakdown: ...
    def distance(  # type: ignore[misc]
        self,
        *terms: Operand,
        unit: str | Unit = "document",
        n: Total = None,
        measure: str = "nwd",
        interval: bool = False,
        level: float = 0.95,
        seed: int = 0,
        by: By | None = None,
        smooth: int = 0,
    ) -> Distance | Breakdown:
        """A score with the counts behind it and, if asked, an interval from resampled documents.

        `by` and `smooth` give one for each group of documents, as for `frequency`.
        """
        scope, chosen = Scope(self, unit, n), measure_named(measure)
        sureness = level if interval else None
        if by is not None:
            return breakdown(scope, by, terms, n, chosen, sureness, seed, smooth)
        if smooth:
            raise UsageError(f"{option('smooth')} needs {option('by')}")
        found = distances.scored(scope, terms, chosen, sureness, seed)
        return replace(found, notes=notes_on(scope, terms, found.f))

    def distance_by(self, field: By, *terms: Operand, **options: Any) -> Breakdown:
        """`distance` in the documents of each value of a kept field."""
        return self.distance(*terms, by=field, **options)

    def measures(
        self, x: Operand, y: Operand, *, unit: str | Unit = "document", n: Total = None
    ) -> Measures:
        """Every measure of one pair."""
        return distances.measures(Scope(self, unit, n), x, y)

    def pairs(
        self,
        pairs: Iterable[Sequence[Operand]],
        *,
        unit: str | Unit = "document",
        n: Total = None,
        measure: str = "nwd",
        evidence: int = 0,
        scheduler: Any = None,
    ) -> Pairs:
        """The counts and scores of many pairs, or of a frame's rows, in one batch.

        Each row gets the ids of the first `evidence` documents in which its terms meet.
        `scheduler` is the address of a Dask scheduler, or a client, whose workers are to count.
        """
        with on_cluster(self, scheduler) as index:
            return score_pairs(Scope(index, unit, n), pairs, measure_named(measure), evidence)

    def matrix(
        self,
        terms: Iterable[Operand],
        columns: Iterable[Operand] | None = None,
        *,
        unit: str | Unit = "document",
        n: Total = None,
        measure: str = "nwd",
        scheduler: Any = None,
    ) -> Matrix:
        """A labelled matrix of counts and scores. One that cannot fit raises `LimitError`."""
        with on_cluster(self, scheduler) as index:
            plan = MatrixPlan(Scope(index, unit, n), terms, columns, measure_named(measure))
            return replace(plan.whole(), notes=plan.notes())

    def write_matrix(
        self,
        path: str | os.PathLike[str],
        terms: Iterable[Operand],
        columns: Iterable[Operand] | None = None,
        *,
        unit: str | Unit = "document",
        n: Total = None,
        measure: str = "nwd",
        counts: bool = False,
        order: Order = "given",
        scheduler: Any = None,
    ) -> None:
        """Write the scores, or the joint `counts`, as .tsv, .csv or .npy, or draw a .png or .svg.

        The first three are written a block of rows at a time, so they may exceed memory. A picture
        may have the `order` "similarity", which puts related terms side by side.
        """
        with on_cluster(self, scheduler) as index:
            plan = MatrixPlan(Scope(index, unit, n), terms, columns, measure_named(measure))
            export.write_matrix(plan, path, counts, order)

    @overload
    def neighbors(self, term: Operand, *, by: None = None, **options: Any) -> Neighbors: ...
    @overload
    def neighbors(self, term: Operand, *, by: By, **options: Any) -> Grouped[Neighbors]: ...
    def neighbors(  # type: ignore[misc]
        self,
        term: Operand,
        *,
        top: int = 20,
        method: str | None = None,
        min_count: int | None = None,
        unit: str | Unit | None = None,
        n: Total = None,
        measure: str | None = None,
        fdr: float | None = None,
        by: By | None = None,
        among: Among = None,
        evidence: int = 0,
    ) -> Neighbors | Grouped[Neighbors]:
        """The words nearest to a term, other than its own.

        `method` is "blend" for words that are used like the term and with it, "profile" for the
        first alone, and "nwd" for the second alone, which ranks the whole vocabulary by `measure`.
        It is "blend" unless an option after it is given, or the term is a tag, and then "nwd".

        By "nwd", a word must share `min_count` units with the term, a default that grows with the
        term's count, and `fdr` keeps the words whose q, from Fisher's test, is at most that
        false-discovery rate. `by` gives a listing for each group of documents, as for `frequency`.
        `among` is the name of a set, or a list of terms, to rank in place of the words, and each
        row gets the ids of its first `evidence` documents. By the others, `min_count` is a word's
        least f.
        """
        of_counts = {"fdr": fdr, "by": by, "among": among, "evidence": evidence or None}
        counting = any(x is not None for x in (min_count, unit, n, measure, *of_counts.values()))
        method = method or ("nwd" if counting or not self._searcher.placed_parts(term) else "blend")
        if method != "nwd":
            likeness.check_method(method, unit, measure, **of_counts)
            scope = Scope(self, unit or likeness.UNITS[method], n)
            ranked = likeness.alike(scope, term, method, top, min_count)
            return ranked_elsewhere(scope, term, method, ranked)

        chosen = None if among is None else settled(among)
        ranking = measure_named(measure or "nwd"), top, min_count, fdr, evidence

        def ask(index: Index) -> Neighbors:
            scope = Scope(index, unit or "document", n)
            if chosen is None:
                return nearest(scope, term, *ranking)
            return nearest_among(scope, term, chosen, *ranking)

        return ask(self) if by is None else for_each_group(self, by, unit or "document", ask)

    @overload
    def network(self, terms: Among = None, *, by: None = None, **options: Any) -> Network: ...
    @overload
    def network(self, terms: Among = None, *, by: By, **options: Any) -> Grouped[Network]: ...
    def network(  # type: ignore[misc]
        self,
        terms: Among = None,
        *,
        among: Among = None,
        top: int | None = None,
        threshold: float | None = None,
        min_count: int | None = None,
        fdr: float | None = None,
        unit: str | Unit = "document",
        n: Total = None,
        measure: str = "nwd",
        evidence: int = 0,
        by: By | None = None,
        scheduler: Any = None,
    ) -> Network | Grouped[Network]:
        """The edges between some `terms`, or `among` the members of a set.

        An edge shares `min_count` units, scores as near as `threshold`, and has a q of at most
        `fdr`. With `top`, each term lists its nearest; without, a pair is listed once. If none of
        the four is given, `top` is 10. `evidence` and `by` are as for `neighbors`. `scheduler` is
        the address of a Dask scheduler, or a client, whose workers are to count.
        """
        from nwdindex.workers import connected

        given = [settled(one) for one in (terms, among) if one is not None]
        if len(given) != 1:
            raise UsageError(f"a network needs either terms or {option('among')}, and not both")
        asked = given[0], measure_named(measure), Rule(top, threshold, min_count, fdr), evidence
        with connected(scheduler, self.path) as cluster:

            def ask(index: Index) -> Network:
                return network(Scope(index, unit, n), *asked, cluster)

            return ask(self) if by is None else for_each_group(self, by, unit, ask, Networks)

    def attributes(self, x: Operand, y: Operand, *, top: int = 10) -> Attributes:
        """The `top` contexts of each view that two terms share, and that make them alike."""
        return likeness.attributes(Scope(self, "document"), x, y, top)

    def analogy(
        self,
        *terms: Operand,
        choices: Iterable[Sequence[Operand]] | None = None,
        questions: analogies.Questions | None = None,
        top: int | None = None,
        vocabulary: int = analogies.VOCABULARY,
    ) -> Analogy | AnalogyChoices | AnalogyTest:
        """With three terms, the `top` words (10) that complete A : B :: C : ?

        With two, the pairs in `choices` by how much they are related as those two are. With none,
        the accuracy on `questions` of four words each, in a list or by section. An answer is one
        of the `vocabulary` commonest words.
        """
        return analogies.analogy(
            Scope(self, "document"), terms, questions, choices, top, vocabulary
        )

    def show(
        self, *terms: Operand, unit: str | Unit = "document", limit: int = 10, context: int = 60
    ) -> Evidence:
        """The first documents behind a joint count, with `context` characters around matches."""
        return evidence(Scope(self, unit), terms, limit, context)

    def coherence(
        self,
        topics: Iterable[Topic],
        measure: str = "npmi",
        *,
        unit: str | Unit | None = None,
        top: int | None = None,
    ) -> Coherence:
        """Score lists of words, or their `top` words, by npmi, uci, umass, c_v or c_p.

        Each measure has its customary unit, which `unit` overrides.
        """
        chosen = coherence_named(measure)
        return coherence(Scope(self, unit or chosen.unit), topics, chosen, top)

    def terms(
        self,
        *,
        top: int | None = None,
        min_count: int = 1,
        unit: str | Unit = "document",
        among: Among = None,
    ) -> Terms:
        """The vocabulary with its counts, the commonest first, or else a set or a list `among`."""
        if among is not None:
            return commonest_among(Scope(self, unit), settled(among), top, min_count)
        return commonest(Scope(self, unit), top, min_count)

    def concepts(
        self,
        lexicon: "LexiconSource | None" = None,
        name: str | None = None,
        *,
        ignore_case: bool = False,
        remove: str | None = None,
        encoding: str | None = None,
        jobs: int | None = None,
        memory: int | str = "2G",
        scheduler: Any = None,
        progress: bool = False,
    ) -> "changes.StoredConcepts | changes.Sets":
        """Store a `lexicon` as the set `name`, or `remove` a set; with neither, list the sets.

        The lexicon is a file of ids with their names, a wiki's dump, or a mapping from ids to lists
        of names. A name in capitals alone matches only capitals, unless `ignore_case`. With
        a `scheduler`, the workers of a Dask cluster match a segment each.
        """
        if lexicon is not None and remove is None:
            return changes.store(
                self, lexicon, name, ignore_case, encoding, memory, jobs, scheduler, progress
            )
        if lexicon is not None or name is not None or ignore_case:
            raise UsageError(f"give a lexicon to store, or else a set's name as {option('remove')}")
        if remove is not None:
            changes.remove(self, remove, memory, jobs, progress)
        return changes.listing(self)

    def delete(
        self,
        ids: changes.Ids | None = None,
        *,
        where: Mapping[str, object] | None = None,
        within: Operand | None = None,
        encoding: str | None = None,
        jobs: int | None = None,
        memory: int | str = "2G",
        progress: bool = False,
    ) -> changes.Deletion:
        """Delete the documents that have one of the `ids`, fit `where` and hold `within`.

        `ids` is a list, or a file with one a line. What is left equals a build of the others.
        """
        return changes.delete(self, ids, where, within, encoding, memory, jobs, progress)

    def sparse(self, terms: Iterable[Operand], *, unit: str | Unit = "document") -> Any:
        """A scipy CSR array of units × terms, with 1 where the unit holds the term."""
        return export.incidence(Scope(self, unit), listed(terms))

    def sparse_counts(
        self,
        terms: Iterable[Operand],
        columns: Iterable[Operand] | None = None,
        *,
        unit: str | Unit = "document",
    ) -> Any:
        """`count_matrix` as a scipy CSR array, for many terms that seldom meet."""
        return export.sparse_counts(MatrixPlan(Scope(self, unit), terms, columns, MEASURES["nwd"]))
