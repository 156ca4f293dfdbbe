"""Fuzzes the stripper, with numba's bounds checks on. It needs `pip install atheris`.

    python -m tests.wikitext.fuzz -max_total_time=300

atheris cannot see inside compiled code. So every page also goes through an interpreted copy of
the kernels, whose coverage guides the search and whose result must be the same.
"""

import ctypes
import importlib
import os
import sys

import atheris

_INTERPRETED = ("nwdindex.wikitext", "nwdindex.kernels.utf8")


def interpret_instructions():
    memory = importlib.import_module("nwdindex.kernels.memory")

    def among(members, address):
        window = ctypes.string_at(int(address), memory.LANES)
        return sum(1 << lane for lane, byte in enumerate(window) if byte in members)

    memory.address_of = lambda array: array.ctypes.data
    memory.byte_matcher = lambda members: lambda address: among(members, address)
    memory.equal8 = lambda address, byte: among([byte], address)
    memory.copy = lambda *operands: ctypes.memmove(*map(int, operands))
    memory.store8 = lambda base, i, byte: ctypes.memset(int(base + i), int(byte) & 0xFF, 1)
    memory.trailing_zeros = lambda bits: int(bits & -bits).bit_length() - 1


def interpreted_stripper():
    def leave_uncompiled(function):
        function.targetoptions = {}
        return function

    jit = importlib.import_module("nwdindex.kernels.jit")
    jit.kernel = jit.helper = jit.inline = leave_uncompiled
    interpret_instructions()
    for name in [name for name in sys.modules if name.startswith(_INTERPRETED)]:
        del sys.modules[name]
    with atheris.instrument_imports():
        return importlib.import_module("nwdindex.wikitext.stripper").Stripper.for_wiki((), "en")


def main():
    os.environ["NUMBA_BOUNDSCHECK"] = "1"
    support = importlib.import_module("tests.support.wikitext")
    compiled = support.Stripper.for_wiki((), "en")
    titles = importlib.import_module("nwdindex.wikitext.titles").Titles.for_wiki((), "en")
    compiled.strip([b""])
    titles.linked_from([b""], [b""])
    interpreted = interpreted_stripper()
    fragments = [fragment.encode() for fragment in support.FRAGMENTS]

    def run(data):
        pieces = [fragments[byte % len(fragments)] for byte in data]
        page = b"".join(pieces)
        assert compiled.strip([page]) == interpreted.strip([page])
        # Cut short, or repeated until it outgrows the first buffers.
        pages = [b"".join(pieces[:count]) for count in range(len(pieces))] + [page * 64]
        for page, text in zip(pages, compiled.strip(pages), strict=True):
            support.check_well_formed(page, text)
        titles.linked_from(pages, pages)
        # Invalid UTF-8 has no right result, but must stay in bounds.
        compiled.strip([data])

    atheris.Setup([sys.argv[0], "-max_len=48", *sys.argv[1:]], run)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
