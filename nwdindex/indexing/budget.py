"""How `--memory` is shared out. It limits how much runs at once, and never changes the result.

The costs are peaks of anonymous resident memory from benchmarks/memory.py, rounded up.
"""

import contextlib
import ctypes
import itertools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import Self

from nwdindex import machine
from nwdindex.corpus.model import ReadingMemoryError
from nwdindex.errors import LimitError, UsageError

_MB = 1 << 20
_PROCESS = 104 * _MB  # the interpreter, the libraries and the loaded kernels
_COMPILER = 72 * _MB  # stays in the process that compiled the kernels
_WORKER = 136 * _MB  # a task's input, and the fullest run that it can make
_QUEUE = 72 * _MB  # the two tasks that wait when there are several workers
_LEAST_READING = 16 * _MB
_MOST_READING = 2200 * _MB  # the largest zstd window
_MERGER = 32 * _MB  # a thread of a merge, beside its longest list
_BYTE_COST = 6  # for each byte of a document far larger than a chunk
_TOKEN_COST = 150  # for each distinct token of a run

MINIMUM = _PROCESS + _WORKER + _LEAST_READING


@dataclass(frozen=True)
class Budget:
    memory: int
    cores: int

    @classmethod
    def of(cls, memory: object, jobs: object) -> Self:
        if jobs is not None and not (isinstance(jobs, Integral) and int(jobs) >= 1):
            raise UsageError(f"--jobs must be a whole number, at least 1, and not {jobs!r}")
        size = machine.parse_size(f"{memory:.0f}" if isinstance(memory, Real) else str(memory))
        if size < MINIMUM:
            raise _too_little("indexing", MINIMUM, size)
        return cls(size, machine.cores() if jobs is None else int(jobs))

    @property
    def can_compile(self) -> bool:
        """Whether the compiler fits beside the work. If not, another process has to run first."""
        return self.memory >= MINIMUM + _COMPILER

    @property
    def _spare(self) -> int:
        return self.memory - _PROCESS - _COMPILER * self.can_compile

    @property
    def jobs(self) -> int:
        """Workers past the first leave half to the reader, whose needs show only as it reads."""
        rest = self._spare - _WORKER - _QUEUE
        return min(self.cores, 1 + max(rest // 2, rest - _MOST_READING, 0) // _WORKER)

    @property
    def for_reading(self) -> int:
        return self._spare - self.jobs * _WORKER - _QUEUE * (self.jobs > 1)

    def distinct_tokens(self, huge_chunk: int = 0) -> int:
        """How many fit in a run: beside the other workers, or alone with a huge chunk."""
        if huge_chunk:
            return (self._spare - _BYTE_COST * huge_chunk) // _TOKEN_COST
        return (self.for_reading + _WORKER) // _TOKEN_COST

    def require_tokens(self, work: str, tokens: int, huge_chunk: int = 0) -> None:
        self._require(work, lambda budget: budget.distinct_tokens(huge_chunk) >= tokens)

    def mergers(self, list_bytes: int, shared_bytes: int) -> int:
        """How many threads can merge, if each may meet the longest list."""

        def fitting(budget: Budget) -> int:
            return (budget._spare - shared_bytes) // (_MERGER + list_bytes)

        self._require("merging this much", lambda budget: fitting(budget) >= 1)
        return min(self.cores, fitting(self))

    @contextlib.contextmanager
    def reading(self) -> Iterator[None]:
        """A reader knows only its share, so its refusal is restated in terms of the whole."""
        try:
            yield
        except ReadingMemoryError as error:
            # If this is a record, which readers hold four times, it has to be indexed next.
            needed, record = error.needed, error.needed // 4
            self._require(
                error.purpose,
                lambda b: b.for_reading >= needed and b.distinct_tokens(record) >= USUAL_TOKENS,
            )
            raise

    def _require(self, work: str, fits: Callable[["Budget"], bool]) -> None:
        if not fits(self):
            sizes = itertools.count(-(-self.memory // (64 * _MB)) * 64 * _MB, 64 * _MB)
            enough = next(size for size in sizes if fits(replace(self, memory=size)))
            raise _too_little(work, enough, self.memory) from None


USUAL_TOKENS = 1 << 19
"""The distinct tokens that a huge document is expected to have, until it has been scanned."""


def _too_little(work: str, need: int, memory: int) -> LimitError:
    return LimitError(
        f"{work} needs --memory {-(-need // _MB)}M, and has {machine.format_size(memory)}"
    )


def release_freed_memory() -> None:
    """glibc keeps what is freed for the same thread's later use, and that counts as resident."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
