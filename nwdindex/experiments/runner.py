"""Running an experiment: its steps in order, then results.json and report.html."""

import hashlib
import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from nwdindex.analysis.base import searcher_of
from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import Ledger, Method
from nwdindex.analysis.methods.registry import METHODS, method_for
from nwdindex.analysis.repairs import NoEvidenceError
from nwdindex.analysis.unknown import unknown_parts
from nwdindex.commands.command import Arguments
from nwdindex.commands.reading import Call, File, conditions
from nwdindex.commands.reports import Report
from nwdindex.errors import (
    InputError,
    NwdIndexWarning,
    StorageError,
    UsageError,
    option,
    unknown_set,
    warn,
)
from nwdindex.experiments import record, schema
from nwdindex.experiments.comparison import Comparison, differing_lines
from nwdindex.experiments.findings import Finding, Task
from nwdindex.experiments.report import checksum, overview, report, without_pictures
from nwdindex.extras import require
from nwdindex.learn.wordnet import data_files
from nwdindex.output.files import replacing
from nwdindex.output.formats import plain_lines
from nwdindex.query.expression import MEMBER, And
from nwdindex.query.parser import parse_query
from nwdindex.search.unit import Unit
from nwdindex.version import __version__

_MOST_DIFFERENCES = 30
RESULTS, REPORT = "results.json", "report.html"
_REPORT_KEY = "report_sha256"
_CIRCUMSTANCES = ("versions", "recipe", "other_recipes")
"""What may differ in a rerun: other steps can lead to the same fingerprint."""
AnyPath = str | os.PathLike[str]

logger = logging.getLogger("nwdindex")


def run(
    experiment: AnyPath,
    indexes: list[str],
    output: AnyPath,
    *,
    check: bool = False,
    data: AnyPath | None = None,
    wordnet: AnyPath | None = None,
    unit: str | None = None,
    seed: int | None = None,
) -> Report:
    """Run an experiment file, and write results.json and report.html.

    With `check` nothing is written, and the status is 1 if a result differs from the stored one.
    """
    asked = experiment, list(map(Index, indexes)), output
    options: dict[str, Any] = {"data": data, "wordnet": wordnet, "unit": unit, "seed": seed}
    if check:
        found = check_experiment(*asked, **options)
        more = [f"and {len(found) - _MOST_DIFFERENCES:,} more"] * (len(found) > _MOST_DIFFERENCES)
        lines = found[:_MOST_DIFFERENCES] + more or ["The rerun equals the stored results."]
        verdict, rows = {"same": not found, "differences": found}, [[line] for line in found]
        return Report(verdict, ["difference"], rows, plain_lines(lines), failed=bool(found))
    results = run_experiment(*asked, **options)
    logger.info("wrote %s and %s in %s", RESULTS, REPORT, output)
    return Report(results, ["step", "method", "result"], overview(results))


def run_experiment(
    path: AnyPath, index: Index | Sequence[Index], output: AnyPath, **options: Any
) -> dict[str, Any]:
    """Write the results and the report into the folder `output`, and return the results.

    The options are `data`, the folder of the files that the experiment names; `wordnet`, WordNet's
    folder; and a `unit` or a `seed` to use instead of the experiment's.
    """
    plan = _Plan.of(path, index, **options)
    require("matplotlib", "plot", "A report")
    folder = Path(output)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"cannot make the folder {folder}: {error.strerror}") from error
    results, findings = plan.run()
    page = report(plan.experiment, results, findings)
    results[_REPORT_KEY] = checksum(page)
    with replacing(folder / RESULTS) as first, replacing(folder / REPORT) as second:
        first.write(record.encode(results))
        second.write(page.encode())
    return results


def check_experiment(
    path: AnyPath, index: Index | Sequence[Index], output: AnyPath, **options: Any
) -> list[str]:
    """Rerun without writing, and say what differs from the results and report in `output`.

    Other versions of the software are logged, but are no difference in themselves.
    """
    plan = _Plan.of(path, index, **options)
    stored = record.read(Path(output, RESULTS))
    results, findings = plan.run()
    versions = stored.get("versions", {})
    for line in Comparison().differences(versions, results["versions"], "versions"):
        logger.warning("%s", line)
    is_older = not isinstance(versions, dict) or versions.get("nwdindex") != __version__
    promised, theirs = stored.pop(_REPORT_KEY, None), {}
    for key in _CIRCUMSTANCES:
        theirs[key] = stored.pop(key, results.get(key, []))
        results.pop(key, None)
    if is_older:  # Another release spells out other settings, and lays its report out otherwise.
        stored["settings"] = results["settings"]
    if found := list(Comparison(is_older).differences(stored, results)):
        return found
    try:
        page = Path(output, REPORT).read_text("utf-8", "replace")
    except OSError as error:
        return [f"{REPORT} cannot be read: {error.strerror}"] if promised or not is_older else []
    if (promised or not is_older) and checksum(page) != promised:
        return [f"{REPORT} is not the one that was written with {RESULTS}"]
    if is_older:
        return []
    fresh = report(plan.experiment, stored | theirs, findings, drawn=False)
    return list(differing_lines(without_pictures(page), fresh, REPORT))


@dataclass(frozen=True)
class _Plan:
    """An experiment whose inputs are all at hand."""

    name: str
    experiment: schema.Experiment
    indexes: list[Index]
    data: Path
    wordnet: Path | None
    unit: str | None
    seed: int

    @classmethod
    def of(
        cls,
        path: AnyPath,
        index: Index | Sequence[Index],
        *,
        data: AnyPath | None = None,
        wordnet: AnyPath | None = None,
        unit: str | Unit | None = None,
        seed: int | None = None,
    ) -> "_Plan":
        experiment = schema.read_experiment(path)
        indexes = [index] if isinstance(index, Index) else list(index)
        needed = 1 + any(step.two_indexes for step in experiment.steps)
        if len(indexes) != needed:
            wanted = "one index" if needed == 1 else "two indexes"
            raise UsageError(f"{os.fspath(path)} takes {wanted}")
        return cls(
            os.fspath(path),
            experiment,
            [_narrowed(index, experiment.table) for index in indexes],
            Path(path).parent if data is None else Path(data),
            None if wordnet is None else Path(wordnet),
            None if unit is None else str(Unit.parse(unit)),
            experiment.seed if seed is None else seed,
        )

    def run(self) -> tuple[dict[str, Any], list[list[Finding]]]:
        files, steps, findings = self._checksums(), [], []
        for number, step in enumerate(self.experiment.steps, 1):
            try:
                call = Call(step.kind.command, self._given(step))
                _require_sets(call)
                done = list(self._findings(step, call))
            except (InputError, UsageError) as error:  # the file is at fault in either case
                raise InputError(f"{self.name}, step {number}: {error}") from error
            entries, selection = [e for e, _ in done], (call.indexes or self.indexes)[0].selection
            steps.append({"title": step.title, "selection": selection, "findings": entries})
            findings.append([found for _, found in done])
        results = {
            "title": self.experiment.title,
            "seed": self.seed,
            "fingerprint": self.indexes[0].fingerprint,
            "indexes": [record.describe(index) for index in self.indexes],
            "files": files,
            "versions": record.versions(),
            "settings": {**msgspec.to_builtins(self.experiment.table), "unit": self.unit},
            "steps": steps,
            "recipe": self.indexes[0].info()["recipe"],
        }
        if others := [index.info()["recipe"] for index in self.indexes[1:]]:
            results["other_recipes"] = others
        return record.plain(results), findings

    def _given(self, step: schema.Step) -> Arguments:
        """The step's arguments, with those that the run supplies."""
        command, given = step.kind.command, step.kind.arguments(step.given)
        first, second = [*command.indexes, ""][:2]
        given[first] = self.indexes[0]
        if step.two_indexes:
            is_whole = command.slots[second].row.kind == "whole index"
            given[second] = _narrowed(self.indexes[1], step.given if is_whole else {})
        if step.file is not None:
            given[str(schema.listed_in_file(step.kind))] = File(self.data / step.file)
        if "seed" in command.slots:
            given.setdefault("seed", self.seed)
        if command.name == "wordnet":
            given["folder"] = self.wordnet
        # A unit would turn a concordance of hits into one of units.
        lists_hits = command.name == "concordance" and "unit" not in given
        lists_hits &= isinstance(terms := given.get("terms", ""), str) or len(terms) < 2
        if self.unit and "unit" in command.slots and not (lists_hits or step.kind.job):
            given["unit"] = self.unit
        return given

    def _findings(self, step: schema.Step, call: Call) -> Iterator[tuple[dict[str, Any], Finding]]:
        if step.kind.job is None:
            by = f"by {Unit.parse(call.arguments.get('unit') or 'document')}"
            yield _attempt(step, by if step.kind.by_unit else call.command.name, call)
            return
        chosen = [(method["name"], method.get("unit")) for method in step.methods]
        if self.unit:
            names = dict.fromkeys(name for name, _ in chosen)
            chosen = [(name, self.unit if METHODS[name].takes_unit else None) for name in names]
        for name, unit in chosen:
            ledgers, n = [Ledger() for _ in call.indexes], call.arguments.get("n")
            methods = [
                method_for(index, name, unit, n, ledger, job=step.kind.job)
                for index, ledger in zip(call.indexes, ledgers, strict=True)
            ]
            entry, found = _attempt(step, f"{name} by {methods[0].scope.unit}", call, *methods)
            yield {**entry, "counts": [ledger.to_dict() for ledger in ledgers]}, found

    def _checksums(self) -> dict[str, str]:
        """Of the files that the steps will read, so that a missing one stops the run at once."""
        paths: dict[str, Path] = {}
        for step in self.experiment.steps:
            if step.file is not None:
                path = paths[step.file] = self.data / step.file
                if not path.is_file():
                    raise InputError(f"{path} is missing: name its folder with {option('data')}")
            elif step.kind.command.name == "wordnet":
                if self.wordnet is None:
                    raise UsageError(f"this experiment needs {option('wordnet')}, WordNet's folder")
                paths |= {f"wordnet/{p.name}": p for p in data_files(self.wordnet).values()}
        return {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in paths.items()}


def _narrowed(index: Index, keys: Arguments) -> Index:
    within = parse_query(keys["within"]) if "within" in keys else None
    for note in unknown_parts(searcher_of(index), [] if within is None else [And(within)]):
        warn(NwdIndexWarning(note))
    return index.select(within, conditions(keys.get("where", [])))


def _require_sets(call: Call) -> None:
    """Nobody watches an experiment run, so a member of a missing set cannot pass as a phrase."""
    searchers = list(map(searcher_of, call.indexes))
    for term in call.operands() if searchers else ():
        named = isinstance(term, str) and MEMBER.fullmatch(term)
        if named and all(searcher.member(term) is None for searcher in searchers):
            raise unknown_set(named[1], searchers[0].sets)


def _attempt(
    step: schema.Step, label: str, call: Call, *methods: Method
) -> tuple[dict[str, Any], Finding]:
    """That a corpus lacks the terms is a finding too, and must not cost the other steps."""
    logger.info("%s: %s", step.title, label)
    try:
        found = step.kind.find(Task(step.title, call, step.given, methods))
    except NoEvidenceError as error:
        found = Finding(f"no result: {error}", None)
    found.notes.extend(call.unknown_parts)
    return {"label": label, "summary": found.summary, "result": found.result}, found
