"""Files of analogy questions, as word2vec's is written or as a spreadsheet saves one."""

import re

from nwdindex.lists.aliases import folded
from nwdindex.lists.rows import ListFile, ListPath

_HEADER = re.compile(r"(word|term|)[a1]\1[b2]\1[c3]")


def read_analogies(path: ListPath, encoding: str | None = None) -> dict[str, list[list[str]]]:
    """Four words a line, by section. A line that starts with a colon names the next section."""
    file = ListFile(path, encoding)
    sections: dict[str, list[list[str]]] = {}
    section = ""
    for row in file.rows(file.delimiter(4) or " "):
        cells = row.filled
        if cells and cells[0].startswith(":"):
            section = " ".join(cells)[1:].strip()
        elif len(cells) != 4:
            raise file.error(row.line, f"expected four words, and found {len(cells)}")
        elif sections or not _HEADER.fullmatch(folded("".join(cells[:3]))):
            sections.setdefault(section, []).append(cells)
    return sections
