"""Every error and warning that nwdindex gives on purpose, and how a message names an option."""

import sys
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


def option(keyword: str, value: object = ...) -> str:
    """An option in a message: `text_field=`, `split='line'` or `skip_bad=True`.

    The command line prints these as --text-field, --split line and --skip-bad. That is done on
    printing, so a message can be made on another machine, or be stored in an index.
    """
    return f"`{keyword}={'' if value is ... else repr(value)}`"


class NwdIndexError(Exception):
    """The base of all errors. Its message is written for the user."""


class UsageError(NwdIndexError, ValueError):
    """An argument makes no sense whatever the data is. The command line exits with 2."""


class QueryError(UsageError):
    """A term has no token, or an expression does not parse."""


class InputError(NwdIndexError):
    """A corpus, list or table cannot be used. The message names the file, place and cause."""


class LimitError(NwdIndexError):
    """The work is past a stated limit, or needs more memory than it may use."""


class MissingExtraError(NwdIndexError, ImportError):
    """An optional dependency is not installed."""


class StorageError(NwdIndexError):
    """An index cannot be opened or written."""


class DamagedIndexError(StorageError):
    """A file of an index is missing, short or fails its checksum."""


class IndexTooNewError(StorageError):
    """An index has a format version that this release does not know."""


class IndexLockedError(StorageError):
    """Another process is writing the index."""


class NwdIndexWarning(UserWarning):
    """The answer is that of the question as it was put, which may not be what was meant."""


class LiteralTermWarning(NwdIndexWarning):
    """A string that looks like an expression was counted as plain words."""

    def __init__(self, term: str) -> None:
        super().__init__(term)
        self.term = term

    def __str__(self) -> str:
        shown = f"{self.term!r:.60}"
        return (
            f"{shown} is taken literally, as plain words, so this is NOT the count of an "
            f"expression: write parse_query({shown}) for that, or Term({shown}) for the words"
        )


class NamesLeftOutWarning(NwdIndexWarning):
    """Its argument is the number of names of concepts that have no token."""

    def __str__(self) -> str:
        return f"{self.args[0]:,} of the names have no letter or digit, and are left out"


class SameNumberWarning(NwdIndexWarning):
    """A condition such as `section=1.1` also took another spelling, which may be another code."""


_PASSING_ON = ("nwdindex.", "contextlib")
collected_warnings: ContextVar[list[NwdIndexWarning] | None] = ContextVar("warnings", default=None)
"""Where this thread's warnings go instead. Python's own filters are shared by all threads."""


@contextmanager
def warnings_collected() -> Iterator[list[NwdIndexWarning]]:
    collected: list[NwdIndexWarning] = []
    before = collected_warnings.set(collected)
    try:
        yield collected
    finally:
        collected_warnings.reset(before)


def syntax_error(text: str, at: int, problem: str) -> QueryError:
    first = max(at - 40, 0)
    shown = "".join(sign if sign.isprintable() else " " for sign in text[first : at + 40])
    pointer = " " * (at - first) + "^"
    return QueryError(f"syntax error at column {at + 1}: {problem}\n  {shown}\n  {pointer}")


def similar_set(name: str, known: Collection[str]) -> str | None:
    from difflib import get_close_matches

    names = {other.casefold(): other for other in known}
    return next(map(names.get, get_close_matches(name.casefold(), names, 1)), None)


def unknown_set(name: str, names: Collection[str]) -> QueryError:
    meant = similar_set(name, names)
    advice = f"did you mean {meant!r}? It has" if meant else "it has"
    return QueryError(
        f"the index has no set {name!r:.60}: {advice} {', '.join(names)}"
        if names
        else f"the index has no set {name!r:.60}, nor any other: they come from `concepts`, or "
        f"from a build with {option('tag_fields')} or {option('tags')}"
    )


def warn(warning: NwdIndexWarning) -> None:
    """Blame the caller's own line: Python shows a warning only once for each line."""
    if (collected := collected_warnings.get()) is not None:
        collected.append(warning)
        return
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(_PASSING_ON):
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)
