"""The AND-and-popcount kernel: its instructions, and its speed beside that of memory."""

import re
from collections import Counter
from collections.abc import Iterator

import numba
import numpy as np

from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer
from nwdindex.kernels import bitmap_matrix, intersect

TERMS, WORDS = 1000, 1024


def _vector_instructions(
    kernel: numba.core.dispatcher.Dispatcher, *arguments: object
) -> Counter[str]:
    fresh = numba.njit(nogil=True, error_model="numpy")(
        kernel.py_func
    )  # a cached one has no assembly
    fresh(*arguments)
    (assembly,) = fresh.inspect_asm().values()
    return Counter(
        re.findall(r"^\s+(\w+)\s.*(?:%[yz]mm|\bv\d+\.\d+[bhsd])", assembly, re.MULTILINE)
    )


def dense_kernel(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    bits = np.random.default_rng(0).integers(-(2**63), 2**63, (TERMS, WORDS))
    terms, none = np.arange(TERMS), np.arange(0)
    arguments = (terms, terms, bits, terms, bits, True, np.zeros((TERMS, TERMS), np.int64))
    print(
        "dense_pairs:", _vector_instructions(bitmap_matrix.dense_pairs, *arguments).most_common(8)
    )
    pair_arguments = (none, none, none, none, none, none.astype(np.uint8), none)
    print(
        "count_pairs:", _vector_instructions(intersect.count_pairs, *pair_arguments).most_common(8)
    )
    bitmap_matrix.dense_pairs(*arguments)
    memory = np.ones(1 << 27, np.int64)
    times, _, _ = timer.interleave(
        {"kernel": lambda: bitmap_matrix.dense_pairs(*arguments), "memory": memory.max}
    )
    operands = TERMS * (TERMS - 1) * WORDS * 8
    kernel_rate, memory_rate = operands / times["kernel"], memory.nbytes / times["memory"]
    rates = f"{kernel_rate / 1e9:.0f} against {memory_rate / 1e9:.0f} GB/s"
    reading = operands / memory_rate
    work = "dense kernel, 499,500 pairs of 8 KB, one core"
    yield Row(work, "reading its operands from memory", times["kernel"], reading, None, note=rates)
