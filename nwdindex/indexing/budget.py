"""How a build shares out its memory. That limits how much runs at once, and never the result.

    memory = the process + what is held throughout + the workers + their queue + the reader

The workers' share is fixed for each. The reader gets the rest, because what it needs (a decoder's
window, one huge record) shows only as it reads. Steps that run while no worker does, such as a huge
document or the merge, may use the shares of both.

The costs are peaks of anonymous resident memory from benchmarks/memory.py, rounded up.
"""

import contextlib
import ctypes
import itertools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from numbers import Real
from typing import Self

from nwdindex import machine
from nwdindex.corpus.model import ReadingMemoryError
from nwdindex.errors import LimitError, option

_MB = 1 << 20
_PROCESS = 104 * _MB
"""The interpreter, the libraries and the loaded kernels."""
_COMPILER = 72 * _MB
"""What a process still holds after it has compiled kernels."""
_WITH_COMPILER = 512 * _MB
"""With less memory than this, another process has to compile the kernels."""
_WITH_ANY_KERNEL = 1024 * _MB
"""With less memory than this, it may compile only small ones beside its work."""
_WORKER = 136 * _MB
"""One worker: its task's input, and the fullest run that it can make of it."""
_TASK = 36 * _MB
"""The input of one task, which a reader holds until a worker is free."""
_QUEUE = 2 * _TASK
"""What is read ahead when there are several workers: a task, and a decoder's blocks."""
_READER = 100 * _MB
"""The least share that makes a further reader worth having: a task, and two threads of bzip2."""
_LEAST_READING = 16 * _MB
_MOST_READING = 2200 * _MB
"""No reader needs more than this, the largest zstd window."""
_MERGER = 32 * _MB
"""One thread of a merge, apart from the longest posting list that it may meet."""
_PYARROW = 64 * _MB
"""The library that reads Parquet, once it is loaded."""

# Bytes of memory for each...
_PARSING_COST = 8  # byte of a huge record, whose text Python may hold at 4 bytes a character
_TEXT_COST = 6  # byte of a huge document's text, while that is inverted
_BREAK_COST = 16  # line or sentence of a huge document
_FILE_COST = 560  # file in the list of sources
_TOKEN_COST = 150  # distinct token of a run

MINIMUM = _PROCESS + _WORKER + _LEAST_READING
USUAL_TOKENS = 1 << 19
"""The distinct tokens that a huge document is expected to have, until it has been scanned."""


@dataclass(frozen=True)
class Budget:
    memory: int
    cores: int
    held: int = 0
    """Bytes that are taken up for the whole build, such as by the list of files."""
    ceiling: int | None = None
    """The limit of the container or SLURM job, if it is that which keeps `memory` down."""

    @classmethod
    def of(cls, memory: object, jobs: object) -> Self:
        cores = machine.checked_jobs(jobs) or machine.cores()
        size = machine.parse_size(f"{memory:.0f}" if isinstance(memory, Real) else str(memory))
        if size < MINIMUM:
            raise cls(size, cores)._too_little("indexing", MINIMUM)
        return cls(size, cores).on_this_machine()

    def on_this_machine(self) -> Self:
        """The budget, cut down to what the process may take without being killed."""
        limit = machine.memory_limit()
        if limit is None or limit >= self.memory:
            return self
        return replace(self, memory=max(limit, MINIMUM), ceiling=limit)

    @property
    def can_compile(self) -> bool:
        """Whether the compiler fits beside the work. If not, another process has to run first."""
        return self.memory >= _WITH_COMPILER

    @property
    def can_compile_any(self) -> bool:
        return self.memory >= _WITH_ANY_KERNEL

    @property
    def for_children(self) -> int:
        """What other processes may take while this one waits for them."""
        return self.memory - _PROCESS

    @property
    def _spare(self) -> int:
        """What the workers and the reader have between them."""
        # The compiler's share is set aside only from `_WITH_COMPILER` on. Just below that, the
        # rest is capped to match, or a user who gave more memory would have less to work in.
        usable = min(self.memory, max(self.memory, _WITH_COMPILER) - _COMPILER)
        return usable - _PROCESS - self.held

    @property
    def jobs(self) -> int:
        """How many workers run. Of what the first leaves, others take half: the rest is to read."""
        rest = self._spare - _WORKER - _QUEUE
        return min(self.cores, 1 + max(rest // 2, rest - _MOST_READING, 0) // _WORKER)

    @property
    def for_reading(self) -> int:
        return self._spare - self.jobs * _WORKER - _QUEUE * (self.jobs > 1)

    @property
    def readers(self) -> int:
        """How many sources may be read at once."""
        return max(min(self.jobs, self.for_reading // _READER), 1)

    def for_each_reader(self, readers: int) -> int:
        return self.for_reading // readers - _TASK * (readers > 1)

    @property
    def is_tight(self) -> bool:
        """Whether workers must hand freed memory back to the system, which slows them down."""
        return self.for_reading < self.jobs * _WORKER

    def beside(self, files: int, parquet: bool) -> "Budget":
        """What is left beside the list of files to read, and the library that reads Parquet."""
        rest = replace(self, held=_FILE_COST * files + _PYARROW * parquet)
        work = "reading Parquet" if parquet else f"a list of {files:,} files"
        rest._require(work, lambda budget: budget.for_reading >= _LEAST_READING // 2)
        return rest

    def distinct_tokens(self, huge: int = 0) -> int:
        """How many distinct tokens a run has room for.

        `huge` is the cost of a huge document's text. Such a run has the memory to itself.
        """
        return (self._spare - huge if huge else self.for_reading + _WORKER) // _TOKEN_COST

    def require_tokens(self, work: str, tokens: int, huge: int = 0) -> None:
        self._require(work, lambda budget: budget.distinct_tokens(huge) >= tokens)

    def require_parsing(self, work: str, size: int) -> None:
        self._require(work, lambda budget: budget._can_index(size))

    def _can_index(self, size: int) -> bool:
        parses = _PARSING_COST * size <= self._spare
        return parses and self.distinct_tokens(_TEXT_COST * size) >= USUAL_TOKENS

    def require(self, work: str, size: int) -> None:
        """Refuse a step that takes `size` bytes while no worker runs, if they do not fit."""
        self._require(work, lambda budget: budget._spare >= size)

    def at_once(self, size: int) -> int:
        """How many things of some size a pass may hold while no worker runs."""
        return max(self._spare // size, 1 << 18)

    def mergers(self, list_bytes: int, shared_bytes: int) -> int:
        """How many threads can merge, if each may need `list_bytes` beside what they share."""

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
            needed, record = error.needed, error.record  # a record has to be indexed next
            self._require(error.purpose, lambda b: b.for_reading >= needed and b._can_index(record))
            raise

    def _require(self, work: str, fits: Callable[["Budget"], bool]) -> None:
        """Refuse work that does not fit, naming the least multiple of 64 MB in which it would."""
        if not fits(self):
            sizes = itertools.count(-(-self.memory // (64 * _MB)) * 64 * _MB, 64 * _MB)
            enough = next(size for size in sizes if fits(replace(self, memory=size)))
            raise self._too_little(work, enough) from None

    def _too_little(self, work: str, need: int) -> LimitError:
        has = f"has {machine.format_size(self.memory)}"
        if self.ceiling is not None:
            has = f"its container or job is limited to {machine.format_size(self.ceiling)}"
        return LimitError(f"{work} needs {option('memory', f'{-(-need // _MB)}M')}, and {has}")


def cost_of_texts(texts: list[bytes]) -> int:
    """What inverting a huge document takes, apart from its distinct tokens."""
    breaks = sum(text.count(mark) for text in texts for mark in (b"\n", b". "))
    # `_TEXT_COST` already pays for one break in every 16 bytes, which is more than prose has.
    size = sum(map(len, texts))
    return max(_TEXT_COST * size + _BREAK_COST * max(breaks - size // 16, 0), 1)


def release_freed_memory() -> None:
    """glibc keeps what is freed for the same thread's later use, and that counts as resident."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
