"""Lexicons: lines of an id and then its names, between tabs or `|`."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

from nwdindex.errors import InputError, UsageError
from nwdindex.lists.aliases import folded
from nwdindex.lists.dictionaries import read_dictionary
from nwdindex.lists.labelled import label_and_names, names_in
from nwdindex.lists.rows import COMMENT, ListPath, name_of, text_of

LexiconSource = ListPath | Mapping[str, Iterable[str]] | Iterable[tuple[str, Iterable[str]]]

_CONTROLS = re.compile("[\0-\x1f]")
_CONTROLS_IN_LINES = re.compile("[\0-\x08\x0b-\x1f]")
_ID_HEADING = re.compile(r"(concept|term|descriptor|gene|mesh)?(id|ui|cui|code)|concept|label")
_NAME_HEADING = re.compile(r".*(names?|labels?|terms?|synonyms?|alias|aliases|symbol|heading)")
_DUMP = re.compile(r"\.xml(-p\d+p\d+)?(\.\w+)?$|\.bz2$", re.IGNORECASE)


@dataclass
class Entries:
    """Each entry has an id and the next `counts[i]` names. Ids may repeat, and names be blank."""

    source: str
    ids: list[str] = field(default_factory=list)
    counts: list[int] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """Of each entry, if they are a file's."""
    wildcards: bool = True
    """Whether `*` and `?` in the names are wildcards."""
    categories: dict[str, str] | None = None
    """The label of each id, if they are a dictionary's. Its names match in any case."""

    def error(self, entry: int, cause: str) -> InputError:
        place = f"line {self.lines[entry]}" if self.lines else f"concept {self.ids[entry]!r:.80}"
        return InputError(f"{self.source}, {place}: {cause}")


def read_lexicon(source: LexiconSource, encoding: str | None = None) -> Entries:
    """From a file, a dictionary, a wiki's dump, or the names of each id."""
    if not isinstance(source, str | PathLike):
        return _from_pairs("the lexicon", source.items() if isinstance(source, Mapping) else source)
    if _DUMP.search(str(source)) or Path(source).is_dir():
        from nwdindex.lists.wiki_titles import titles

        return replace(_from_pairs(str(source), titles(Path(source))), wildcards=False)
    if dictionary := read_dictionary(source, encoding):
        entries = _from_pairs(str(source), ((".".join(c), dictionary[c]) for c in dictionary))
        labels = (_cleaned(category[-1]) for category in dictionary)
        return replace(entries, categories=dict(zip(entries.ids, labels, strict=True)))
    entries = Entries(name_of(source))
    for number, (id, *names) in _rows(entries.source, text_of(source, encoding)):
        entries.ids.append(unquoted(id))
        entries.counts.append(len(names))
        entries.names += names
        entries.lines.append(number)
        if not entries.ids[-1]:
            raise entries.error(-1, "the id is missing")
        if not any(map(str.strip, names)):
            raise entries.error(
                -1, f"{id!r:.60} has no name: expected an id and its names, between tabs or |"
            )
    if not entries.ids:
        raise InputError(f"{entries.source} is empty")
    return entries


def _rows(name: str, text: str) -> Iterator[tuple[int, list[str]]]:
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = [
        (number, line)
        for number, line in enumerate(_CONTROLS_IN_LINES.sub(" ", text).split("\n"), 1)
        if line.strip(" \t,;") and not (line[0] in '# s"' and COMMENT.match(line))
    ]
    texts: Iterable[str] = (line for _, line in lines)
    if lines and "\t" not in text and name.lower().endswith(".csv"):
        delimiter = min(",;|", key=(lines[0][1] + ",;|").index)
        texts = ("\t".join(next(csv.reader([line], delimiter=delimiter))) for line in texts)
    elif all(label_and_names(line) for _, line in lines):
        concepts = filter(None, map(label_and_names, texts))
        texts = ("\t".join([label, *names]) for label, names in concepts)
    for place, line in enumerate(texts):
        cells = "\t".join(names_in(line)).split("\t")
        if place or not _is_header(name, cells):
            yield lines[place][0], cells


def _is_header(name: str, cells: list[str]) -> bool:
    id, *names = (folded(cell) for cell in cells)
    found = bool(names and _ID_HEADING.fullmatch(id) and _NAME_HEADING.fullmatch(names[0]))
    if found:
        logging.getLogger("nwdindex").info("%s: the first line is taken for a header", name)
    return found


def unquoted(cell: str) -> str:
    """A spreadsheet puts quotes around any cell with a comma, even between tabs."""
    cell = cell.strip()
    if len(cell) > 2 and cell[0] == '"' == cell[-1] and '"' not in cell[1:-1].replace('""', ""):
        return cell[1:-1].replace('""', '"')
    return cell


def _from_pairs(source: str, pairs: Iterable[Any]) -> Entries:
    entries = Entries(source)
    for pair in pairs:
        try:
            id, given = [pair] if isinstance(pair, str) else pair  # Or "ab" would be a pair.
            names = [_cleaned(name) for name in ([given] if isinstance(given, str) else given)]
            entries.ids.append(_cleaned(str(id)))
        except (TypeError, ValueError):
            raise UsageError(
                f"a concept is an id and a list of names, and {pair!r:.80} is not"
            ) from None
        entries.counts.append(len(names))
        entries.names += names
        if not (names and entries.ids[-1]):
            raise entries.error(-1, "it needs an id and at least one name")
    if not entries.ids:
        raise InputError(f"{source} has no concept")
    return entries


def _cleaned(text: str) -> str:
    return _CONTROLS.sub(" ", text).encode().decode()  # which refuses half a surrogate pair
