"""lxml, set up for a piece of a file that is cut into chunks."""

import re
from typing import Any

from lxml import etree

Element = Any


class XmlError(Exception):
    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"malformed XML: {cause}")
        self.line = line


def parse_xml(*parts: bytes) -> Element:
    """The parts begin with the root's start tag, so there is no DOCTYPE to define an entity."""
    parser = etree.XMLParser(
        huge_tree=True,
        resolve_entities=False,
        remove_comments=True,
        remove_pis=True,
        collect_ids=False,
    )
    try:
        return etree.fromstring(b"".join(parts), parser)
    except etree.XMLSyntaxError as error:
        # The lines that libxml2 mentions are the chunk's, not the file's.
        cause = re.sub(r",? line \d+(, column \d+)?", "", str(error.msg)).strip()
        raise XmlError(error.lineno or 1, cause.splitlines()[0]) from None
