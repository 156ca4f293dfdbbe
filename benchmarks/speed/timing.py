"""Interleaved timing, and the rows of the result."""

import gc
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

SLOW_SECONDS = 60


@dataclass
class Row:
    work: str
    beside: str
    ours: float
    theirs: float
    target: float | None
    """The least `theirs / ours` that is aimed at."""
    unit: str = "s"
    note: str = ""
    is_bound: bool = False
    """Whether the aim is to stay within `1 / target` of the other side, and not to beat it."""

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


class Timer:
    def __init__(self, runs: int, patient: bool) -> None:
        self.runs = runs
        self.patient = patient

    def interleave(
        self, sides: Mapping[str, Callable[[], Any]]
    ) -> tuple[dict[str, float], dict[str, Any], str]:
        """Each side's median time and its answer, and a note on the sides that ran only once."""
        times: dict[str, list[float]] = {name: [] for name in sides}
        answers = {}
        for _ in range(self.runs):
            for name, run in sides.items():
                if times[name] and times[name][0] > SLOW_SECONDS and not self.patient:
                    continue
                answers[name] = None
                gc.collect()
                started = time.perf_counter()
                answers[name] = run()
                times[name].append(time.perf_counter() - started)
        print({name: [float(f"{t:.3g}") for t in own] for name, own in times.items()}, flush=True)
        once = [name for name, own in times.items() if len(own) < self.runs]
        medians = {name: statistics.median(own) for name, own in times.items()}
        return medians, answers, f"{' and '.join(once)} timed once" if once else ""


def python(*arguments: object, cores: Sequence[int] | None = None) -> str:
    """Run a whole process, and return what it printed."""
    command = [sys.executable, *map(str, arguments)]
    pin = None if cores is None else lambda: os.sched_setaffinity(0, cores)
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=pin)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def same(what: str, agreed: object) -> None:
    if not agreed:
        sys.exit(f"The two sides did not do the same work: {what}")
