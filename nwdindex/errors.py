"""Every error that nwdindex raises on purpose."""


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
