"""All that a command prints: results on standard output, messages on standard error."""

import errno
import io
import logging
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from nwdindex.commands.flags import as_flags
from nwdindex.errors import LiteralTermWarning, NwdIndexWarning, StorageError
from nwdindex.output.text import printable


class ReaderLeft(Exception):
    """Standard output was closed, as `head` does once it has seen enough."""


def write(pieces: Iterable[str]) -> None:
    """Print text that is already safe for a terminal."""
    if sys.stdout is None:
        raise ReaderLeft
    for piece in pieces:
        try:
            sys.stdout.write(piece)
        except OSError as error:
            raise _lost_output(error) from error


def flush() -> None:
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError as error:
        raise _lost_output(error) from error


def _lost_output(error: OSError) -> Exception:
    # Python would try the buffered rest again on exit, and complain.
    with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), sys.stdout.fileno())
    # Windows calls a closed pipe an invalid argument.
    if isinstance(error, BrokenPipeError) or (sys.platform, error.errno) == ("win32", errno.EINVAL):
        return ReaderLeft()
    return StorageError(f"cannot write to standard output: {error.strerror}")


def note(message: str) -> None:
    """Print a message, which may have several lines, on standard error."""
    text = "\n".join(map(printable, as_flags(message).split("\n")))
    if sys.stderr is None:
        return
    with suppress(OSError):
        if bars := sys.modules.get("tqdm"):
            bars.tqdm.write(text, file=sys.stderr)
        else:
            print(text, file=sys.stderr)


def interactive() -> bool:
    """Whether somebody is watching, so that a progress bar is of use."""
    return sys.stderr is not None and sys.stderr.isatty()


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


@contextmanager
def _warnings_as_notes() -> Iterator[None]:
    said: set[object] = set()

    def show(warning: Warning | str, *place: Any) -> None:
        # One hint does for a whole file of terms.
        subject = LiteralTermWarning if isinstance(warning, LiteralTermWarning) else str(warning)
        if subject in said:
            return
        said.add(subject)
        if isinstance(warning, LiteralTermWarning):
            note(f"{warning.term!r:.60} is taken literally: --query reads it as an expression")
        else:
            note(str(warning))

    with warnings.catch_warnings(action="always", category=NwdIndexWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield


@contextmanager
def attached() -> Iterator[None]:
    """Speak UTF-8 whatever the locale, and pass the library's messages on."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    logger, handler = logging.getLogger("nwdindex"), _Notes()
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with _warnings_as_notes():
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        flush()
