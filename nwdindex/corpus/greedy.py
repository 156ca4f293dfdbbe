"""Reading with a library that unpacks without bound, in a process that has a limit."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from nwdindex import confinement
from nwdindex.confinement import Callback
from nwdindex.corpus.batches import BatchBuilder
from nwdindex.corpus.containers.stream import ByteStream
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk, ReadingMemoryError
from nwdindex.errors import InputError, option
from nwdindex.machine import format_size

_LEAST_MEMORY = 128 << 20
"""With the interpreter and the library."""
# Processor time between two chunks.
_SECONDS, _SECONDS_A_MEGABYTE = 10, 30

Reader = Callable[[Input], Iterator[Chunk]]


class UnpackingMemoryError(ReadingMemoryError):
    """How much the file would have needed is not known."""

    def __str__(self) -> str:
        return (
            f"{self.purpose} unpacks to more than the {format_size(self.allowed)} that reading may "
            f"use: raise {option('memory')}, or save the file again with only what it should hold"
        )


def read_confined(read: Reader, file: Input, is_one_record: bool = False) -> Iterator[Chunk]:
    """What `read` gives for a file on disk."""
    assert file.path
    reading = replace(
        file.reading, skip=Callback(file.reading.skip), note=Callback(file.reading.note)
    )
    sent = replace(file, stream=ByteStream(()), reading=reading, advance=Callback(file.advance))
    memory = max(reading.memory, _LEAST_MEMORY)
    seconds = _SECONDS + _SECONDS_A_MEGABYTE * file.path.stat().st_size / (1 << 20)
    try:
        yield from confinement.confined(partial(read, sent), memory, seconds)
        return
    except confinement.TooMuchMemoryError:
        raise UnpackingMemoryError(file.name, 0, memory) from None
    except confinement.TooLongError:
        cause = f"reading it was given up after {seconds:.0f} s, far longer than its size warrants"
    except confinement.CrashError:
        cause = "it is damaged or asks for too much memory: the library that reads it crashed"
    if not is_one_record:
        raise InputError(f"{file.name}: {cause}")
    builder = BatchBuilder(file.name, file.options)
    builder.reject_message(f"{file.name}: {cause}")
    yield builder.take()
