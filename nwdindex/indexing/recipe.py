"""What a build makes of each document, and the memory it has to do so."""

from dataclasses import dataclass
from typing import Self

from nwdindex import machine
from nwdindex.errors import LimitError, UsageError
from nwdindex.segment import columns
from nwdindex.text.normalizer import Normalizer

TASK_BYTES = 32 << 20
"""The input of one task. It is fixed, so that the index does not depend on jobs or memory."""

# Peaks of anonymous memory, rounded up: the interpreter with its compiler and the reader; a worker
# on a task of text with no repeated word, or on the longest list that a merge can meet.
_BASE_MEMORY = 288 << 20
_WORKER_MEMORY = 224 << 20
# What a document far larger than a chunk adds: for each of its bytes, and each distinct token.
_BYTE_COST = 6
_TOKEN_COST = 160


@dataclass(frozen=True)
class Recipe:
    normalizer: Normalizer
    text: bool
    fields: tuple[str, ...]
    skip_bad: bool = False

    @property
    def columns(self) -> list[str]:
        text = [columns.TEXT] if self.text else []
        return [columns.ID, columns.TITLE, *text, *map(columns.field_column, self.fields)]


@dataclass(frozen=True)
class Budget:
    """Memory limits how much runs at once, and nothing else."""

    memory: int
    jobs: int

    @classmethod
    def of(cls, memory: int | str, jobs: int | None) -> Self:
        if jobs is not None and jobs < 1:
            raise UsageError("--jobs must be at least 1")
        size = machine.parse_size(memory)
        fitting = (size - _BASE_MEMORY) // _WORKER_MEMORY
        if fitting < 1:
            raise _too_little("indexing", _BASE_MEMORY + _WORKER_MEMORY, size)
        return cls(size, min(jobs or machine.cores(), fitting))

    @property
    def for_reading(self) -> int:
        return self.memory - _BASE_MEMORY

    def distinct_tokens(self, chunk_size: int) -> int:
        """How many distinct tokens fit beside an oversized chunk."""
        return (self.memory - _BASE_MEMORY - _BYTE_COST * chunk_size) // _TOKEN_COST

    def require(self, source: str, chunk_size: int, distinct_tokens: int = 0) -> None:
        tokens = max(_TOKEN_COST * distinct_tokens, _WORKER_MEMORY // 2)
        need = _BASE_MEMORY + _BYTE_COST * chunk_size + tokens
        if need > self.memory:
            work = f"{source}: a document of {machine.format_size(chunk_size)}"
            raise _too_little(work, need, self.memory)


def _too_little(work: str, need: int, memory: int) -> LimitError:
    return LimitError(
        f"{work} needs --memory {-(-need >> 20)}M, and has {machine.format_size(memory)}"
    )
