"""Documents that are stored as a zip of XML files."""

import posixpath
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import unquote

from lxml import etree

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.containers.archives import FAULTS, zip_blocks, zip_name
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.readers.xml_parser import Element

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


class Package:
    def __init__(self, file: Input, archive: zipfile.ZipFile) -> None:
        self._file = file
        self._archive = archive
        self._entries = {zip_name(entry): entry for entry in archive.infolist()}

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    def bytes_of(self, name: str) -> bytes:
        if name not in self._entries:
            raise ValueError(f"it has no {name}")
        self._file.reading.check_size(self._entries[name].file_size, f"{self._file.name}, {name}")
        return b"".join(zip_blocks(self._archive, self._entries[name]))

    def tree_of(self, name: str) -> Element:
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        return etree.fromstring(self.bytes_of(name), parser)


def linked(part: str, target: str) -> str:
    """The name of the part that a link in `part` leads to."""
    path = posixpath.join(posixpath.dirname(part), unquote(target.partition("#")[0]))
    return posixpath.normpath(path).lstrip("/")


@contextmanager
def opened(file: Input, kind: str) -> Iterator[Package]:
    """Damage that is met inside the block makes the file a bad record."""
    assert file.path
    with file.path.open("rb") as handle:
        if handle.read(4) == _COMPOUND_FILE:
            raise BadRecordError(f"it has a password, or is in an older format: save it as {kind}")
        try:
            with zipfile.ZipFile(handle) as archive:
                yield Package(file, archive)
        except (*FAULTS, etree.XMLSyntaxError) as error:
            raise BadRecordError(f"the {kind} file is damaged or truncated ({error})") from None
