"""The dictionaries of LIWC, WordStat and quanteda, whose categories may be nested."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from nwdindex.errors import InputError
from nwdindex.lists.rows import ListPath, text_of

Category = tuple[str, ...]
"""The names of its ancestors, and then its own."""
Listed = Iterator[tuple[Category, str]]

_LIWC_CATEGORY = re.compile(r"(\d+)[\s,;]+(.+?)(?:\s+\(.*\))?")
_LIWC_ENTRY = re.compile(r"([^\t]+?) *\t(.*)|(.+?)((?:[ ,;]+\d+)+)")
_LIWC_CONDITION = re.compile(r"(?:\([^)]*\)|<[^>]*>)[\d/]*")
_EMOTICON_OR_CONDITION = re.compile(r"[():;<>=^]")
_WEIGHT = re.compile(r"\s*\(-?[\d.,]+\)$")
_WORDSTAT_RULE = re.compile(r"^@|[#\[]")
_MOST_LEVELS = 32


def read_dictionary(path: ListPath, encoding: str | None) -> dict[Category, list[str]] | None:
    """Each category's names, with those of the categories in it. None for other kinds of file."""
    kinds = {".dic": _liwc, ".cat": _wordstat, ".yml": _yaml, ".yaml": _yaml}
    if (kind := kinds.get(Path(path).suffix.lower())) is None:
        return None
    lines = [line.rstrip() for line in re.split(r"\r\n|\r|\n", text_of(path, encoding))]
    if kind is _liwc and not any(map(_is_percent, lines)):
        return None
    left_out: list[int] = []
    names: dict[Category, dict[str, None]] = {}
    for category, name in kind(str(path), lines, left_out):
        for level in range(len(category)):
            names.setdefault(category[: level + 1], {})[" ".join(name.lower().split())] = None
    if not names:
        raise InputError(f"{path} has no category with a word")
    if left_out:
        logging.getLogger("nwdindex").warning(
            "%s: conditions, rules and emoticons are left out: %d in all, from line %d on",
            *(path, len(left_out), left_out[0]),
        )
    return {category: list(own) for category, own in names.items()}


def _error(file: str, line: int, cause: str) -> InputError:
    return InputError(f"{file}, line {line}: {cause}")


def _is_percent(line: str) -> bool:
    return line.strip(' \t,;"') == "%"


class _Outline:
    """The categories that are open, by their indentation."""

    def __init__(self) -> None:
        self._open: list[tuple[int, str]] = []

    def around(self, line: str) -> Category:
        self._indent = len(line.expandtabs()) - len(line.expandtabs().lstrip())
        self._open = [item for item in self._open if item[0] < self._indent][:_MOST_LEVELS]
        return tuple(name for _, name in self._open)

    def opened(self, line: str, name: str) -> Category:
        parents = self.around(line)
        self._open.append((self._indent, " ".join(name.split())))
        return (*parents, self._open[-1][1])


def _liwc(file: str, lines: list[str], left_out: list[int]) -> Listed:
    """Numbered categories between two lines of `%`, and then words with their numbers."""
    categories: dict[int, Category] = {}
    section, outline = 0, _Outline()
    is_nested = any(line.startswith("\t") for line in lines)
    for number, line in enumerate(lines, 1):
        if _is_percent(line):
            section += 1
        elif not section or not line.strip(" \t,;"):
            continue
        elif section == 1:
            if not (found := _LIWC_CATEGORY.fullmatch(line.strip(" \t,;"))):
                raise _error(file, number, "expected a category's number and its name, or a %")
            categories[int(found[1][:18])] = outline.opened(line * is_nested, found[2])
        else:
            found = _LIWC_ENTRY.fullmatch(line.strip(" \t").rstrip(",;"))
            listed, conditions = _LIWC_CONDITION.subn(" ", found[2] or found[4] if found else "?")
            if not found or re.search(r"[^\d\s,;]", listed):
                raise _error(file, number, "expected a word and the numbers of its categories")
            word = found[1] or found[3]
            is_word = not _EMOTICON_OR_CONDITION.search(word)
            left_out += [number] * bool(conditions or not is_word)
            for category in map(int, re.findall(r"\d{1,18}", listed) if is_word else ()):
                if category not in categories:
                    raise _error(file, number, f"there is no category {category} above")
                yield categories[category], word


def _wordstat(file: str, lines: list[str], left_out: list[int]) -> Listed:
    """An indented outline, in which a word has a weight in brackets and a category has none."""
    if not any(map(_WEIGHT.search, lines)):
        raise InputError(f"{file} has no word with a weight, such as WORD (1), as WordStat writes")
    outline = _Outline()
    for number, line in enumerate(lines, 1):
        word, weights = _WEIGHT.subn("", line.strip())
        if word and not weights:
            outline.opened(line, word)
        elif _WORDSTAT_RULE.search(word):
            left_out.append(number)
        elif word and (category := outline.around(line)):
            yield category, word.replace("_", " ")
        elif word:
            raise _error(file, number, f"{word!r:.60} is not indented under a category")


def _yaml(file: str, lines: list[str], left_out: list[int]) -> Listed:
    """Nested mappings with lists of words. Nodes keep `no` and `null` as the words they are."""
    import yaml

    seen: set[int] = set()

    def listed(node: Any, category: Category) -> Listed:
        if id(node) in seen or len(category) > _MOST_LEVELS:
            raise _error(file, node.start_mark.line + 1, "aliases and such depths are not read")
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            for item in node.value:
                yield from listed(item, category)
        elif isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                name = " ".join(str(key.value).split())
                # quanteda puts a category's own words under a key that is empty or __.
                yield from listed(value, (*category, name) if name.strip("_") else category)
        elif node.value and not category:
            raise _error(file, node.start_mark.line + 1, "expected a category, a colon and words")
        elif node.value:
            yield category, node.value

    try:
        for document in yaml.compose_all("\n".join(lines), yaml.BaseLoader):
            yield from listed(document, ())
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        cause = f"this is not YAML: {problem}. A word that starts with * needs quotation marks"
        raise _error(file, mark.line + 1 if mark else 1, cause) from None
