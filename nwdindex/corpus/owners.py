"""Whose a document's id is. The owner and the id together are the document's key."""

OWN = b"own"
"""The record brought its id along, in a field of the user's."""
PIECE = b"piece"
"""The id is the own id of the record that `split` divided, a colon and a line's number."""
PATH = b"path"
"""The id is the path of the file, which is one document."""
PART = b"part"
"""The id is the path of the file, a colon and a place in it."""
PLACE = b"place"
"""The id is only the number of a line, a message or an element in its file."""
ROW = b"row"
"""The same for a record that might have had an id, and has none."""
UNKNOWN = b""
"""Format versions 1 and 2 do not say."""

NUMBERED = (PLACE, ROW)
OF_A_FILE = (PATH, PART, PLACE, ROW)
"""Such documents are replaced a whole file at a time."""

AT = " @ "
"""Between a wiki's database name and its address."""
_WIKI = b"@"


def of_wiki(wiki: str) -> bytes:
    """The owner of a wiki's page ids, or of PubMed's PMIDs."""
    return _WIKI + wiki.encode()


def wiki_of(owner: bytes) -> str | None:
    return owner[1:].decode() if owner.startswith(_WIKI) else None


def short_name(wiki: str) -> str:
    return wiki.partition(AT)[0]


class MadeUp(str):
    """An id that a reader gives to a document without one. Any other value is an own id."""

    __slots__ = ()
    owner: bytes


class PieceId(MadeUp):
    __slots__ = ()
    owner = PIECE


class PathId(MadeUp):
    __slots__ = ()
    owner = PATH


class PartId(MadeUp):
    __slots__ = ()
    owner = PART


class PlaceId(MadeUp):
    __slots__ = ()
    owner = PLACE


class RowId(MadeUp):
    __slots__ = ()
    owner = ROW
