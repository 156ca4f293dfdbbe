"""Running an experiment: its steps in order, then results.json and report.html."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from nwdindex.analysis.index import Index
from nwdindex.analysis.methods.base import Ledger
from nwdindex.analysis.methods.registry import COMPARING, method_for
from nwdindex.analysis.repairs import NoEvidenceError
from nwdindex.errors import InputError, QueryError, StorageError, UsageError, option
from nwdindex.experiments import counting_steps, method_steps, record, schema, study_steps
from nwdindex.experiments.findings import Finding, Inputs
from nwdindex.experiments.report import report
from nwdindex.extras import require
from nwdindex.learn.wordnet import data_files
from nwdindex.output.files import replacing
from nwdindex.search.unit import Unit

RESULTS, REPORT = "results.json", "report.html"
AnyPath = str | os.PathLike[str]

logger = logging.getLogger("nwdindex")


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
    page = report(results, findings)
    with replacing(folder / RESULTS) as first, replacing(folder / REPORT) as second:
        first.write(record.encode(results))
        second.write(page.encode())
    return results


def check_experiment(
    path: AnyPath, index: Index | Sequence[Index], output: AnyPath, **options: Any
) -> list[str]:
    """Rerun without writing, and say what differs from the results stored in `output`.

    Other versions of the software are logged, but are no difference in themselves.
    """
    plan = _Plan.of(path, index, **options)
    stored = record.read(Path(output, RESULTS))
    results, _ = plan.run()
    versions = record.differences(stored.pop("versions", {}), results.pop("versions"), "versions")
    for line in versions:
        logger.warning("%s", line)
    return list(record.differences(stored, results))


@dataclass(frozen=True)
class _Plan:
    """An experiment whose inputs are all at hand."""

    name: str
    experiment: schema.Experiment
    inputs: Inputs
    files: dict[str, str]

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
        if unit is not None:
            experiment = schema.with_unit(experiment, unit)
        if seed is not None:
            experiment = msgspec.structs.replace(experiment, seed=seed)
        indexes = [index] if isinstance(index, Index) else list(index)
        needed = 1 + any(getattr(step, "two_indexes", False) for step in experiment.steps)
        if len(indexes) != needed:
            wanted = "one index" if needed == 1 else "two indexes"
            raise UsageError(f"{os.fspath(path)} takes {wanted}")
        inputs = Inputs(
            [index.select(**experiment.selection()) for index in indexes],
            Path(path).parent if data is None else Path(data),
            None if wordnet is None else Path(wordnet),
            experiment.seed,
        )
        return cls(os.fspath(path), experiment, inputs, _checksums(experiment, inputs))

    def run(self) -> tuple[dict[str, Any], list[list[Finding]]]:
        steps, findings = [], []
        for number, step in enumerate(self.experiment.steps, 1):
            try:
                indexes = [index.select(**step.selection()) for index in self.inputs.indexes]
                done = list(self._step(step, replace(self.inputs, indexes=indexes)))
            except (InputError, QueryError) as error:
                raise InputError(f"{self.name}, step {number}: {error}") from error
            entries, selection = [entry for entry, _ in done], indexes[0].selection
            steps.append({"title": step.title, "selection": selection, "findings": entries})
            findings.append([found for _, found in done])
        results = {
            "title": self.experiment.title,
            "seed": self.experiment.seed,
            "fingerprint": self.inputs.index.fingerprint,
            "indexes": [record.describe(index) for index in self.inputs.indexes],
            "files": self.files,
            "versions": record.versions(),
            "settings": msgspec.to_builtins(self.experiment),
            "steps": steps,
        }
        return record.plain(results), findings

    def _step(
        self, step: schema.AnyStep, inputs: Inputs
    ) -> Iterator[tuple[dict[str, Any], Finding]]:
        if isinstance(step, schema.StudyStep):
            kind = str(step.__struct_config__.tag)
            yield _attempt(step.title, kind, partial(study_steps.run, step, inputs))
            return
        if isinstance(step, schema.CountingStep):
            task = partial(counting_steps.RUNNERS[type(step)], step, inputs)
            yield _attempt(step.title, f"by {Unit.parse(step.unit)}", task)
            return
        job = method_steps.JOBS.get(type(step), COMPARING)
        indexes = inputs.indexes if getattr(step, "two_indexes", False) else [inputs.index]
        for settings in step.methods:
            ledgers = [Ledger() for _ in indexes]
            methods = [
                method_for(index, settings.name, settings.unit, ledger=ledger, job=job)
                for index, ledger in zip(indexes, ledgers, strict=True)
            ]
            used = [methods[0], methods[-1]] if isinstance(step, schema.Match) else methods
            task = partial(method_steps.RUNNERS[type(step)], step, inputs, *used)
            entry, found = _attempt(step.title, f"{settings.name} by {methods[0].scope.unit}", task)
            yield {**entry, "counts": [ledger.to_dict() for ledger in ledgers]}, found


def _attempt(title: str, label: str, task: Callable[[], Finding]) -> tuple[dict[str, Any], Finding]:
    """That a corpus lacks the terms is a finding too, and must not cost the other steps."""
    logger.info("%s: %s", title, label)
    try:
        found = task()
    except NoEvidenceError as error:
        found = Finding(f"no result: {error}", None)
    return {"label": label, "summary": found.summary, "result": found.result}, found


def _checksums(experiment: schema.Experiment, inputs: Inputs) -> dict[str, str]:
    """Of the files that the steps will read, so that a missing one stops the run at its start."""
    paths: dict[str, Path] = {}
    for step in experiment.steps:
        if isinstance(step, schema.Evaluate):
            paths[step.file] = inputs.data / step.file
            if not paths[step.file].is_file():
                raise InputError(
                    f"{paths[step.file]} is missing: name its folder with {option('data')}"
                )
        elif isinstance(step, schema.Wordnet):
            if inputs.wordnet is None:
                raise UsageError(f"this experiment needs {option('wordnet')}, WordNet's folder")
            paths |= {f"wordnet/{path.name}": path for path in data_files(inputs.wordnet).values()}
    return {name: hashlib.sha256(path.read_bytes()).hexdigest() for name, path in paths.items()}
