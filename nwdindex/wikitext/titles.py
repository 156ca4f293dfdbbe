"""The pages and categories that wikitext links to, by their titles as MediaWiki spells them."""

import functools
import html
import itertools
import re
import unicodedata
from typing import Self
from urllib.parse import unquote

import numpy as np

from nwdindex.kernels.arrays import Flags
from nwdindex.wikitext import links
from nwdindex.wikitext.policy import POLICY_VERSION
from nwdindex.wikitext.stripper import laid_out
from nwdindex.wikitext.tags import TAG_COUNT
from nwdindex.wikitext.targets import MAX_TITLE_BYTES, find_targets
from nwdindex.wikitext.wiki import (
    CANONICAL_NAMESPACES,
    EXTENSIONS,
    SCHEMES,
    SISTERS,
    build_tables,
    read_table,
)

_FILE, _CATEGORY = 6, 14
_LONGEST_TO_NORMALISE = 4 * MAX_TITLE_BYTES  # A heap of marks takes the square of its length.
_ALIASES = {"image": 6, "image talk": 7}
_WIKIPEDIA_ALIASES = {"wp": 4, "wt": 5}
_DOTTED_I = ("az", "kaa", "kk", "tr")
_ENTITY = re.compile(r"&#?\w+;")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_SPACES = re.compile("[ _\xa0\u1680\u180e\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]+")
_ILLEGAL = re.compile(r"[\x00-\x1f\x7f<>\[\]{}|\ufffd]|^:")


class Titles:
    """The titles of one wiki. It serves any number of threads."""

    def __init__(
        self,
        namespaces: tuple[tuple[int, str], ...],
        language: str,
        cased: tuple[int, ...],
        prefix: str | None,
    ) -> None:
        self._trie = build_tables(namespaces, language, POLICY_VERSION)[0]
        self._language, self._cased = language, cased
        self._own_prefix = f"{prefix or language}:"
        self._names = CANONICAL_NAMESPACES | {key: name for key, name in namespaces if name}
        words = read_table("languages.toml")
        self._elsewhere = {*words["languages"], *SISTERS, *words["interwiki"]}
        # A dump lists no aliases, so beyond English those of all languages are taken.
        aliases = () if namespaces and language == "en" else words["category"]
        self._pooled = {word.lower() for word in aliases}
        self._keys = _ALIASES | (_WIKIPEDIA_ALIASES if self._names[4] == "Wikipedia" else {})
        for names in (CANONICAL_NAMESPACES, self._names):
            self._keys |= {name.lower(): key for key, name in names.items()}
        firsts = (self._capitalised(chr(code), 0) for code in range(0x800))
        self._capitals = np.array(
            [
                ord(first) if len(first.encode()) == 1 + (code >= 0x80) else 0
                for code, first in enumerate(firsts)
            ],
            np.int32,
        )

    @classmethod
    @functools.lru_cache(maxsize=16)
    def for_wiki(
        cls,
        namespaces: tuple[tuple[int, str], ...],
        language: str,
        cased: tuple[int, ...] = (),
        prefix: str | None = None,
    ) -> Self:
        """`cased` are the namespaces in which a title may start with a small letter."""
        return cls(namespaces, language, cased, prefix)

    def linked_from(self, pages: list[bytes], own: list[bytes]) -> tuple[list[bytes], list[bytes]]:
        """For each page, given its own title, a line for each link, and one for each category."""
        source, starts = laid_out(pages)
        out, rows = np.empty(len(source), np.uint8), np.empty((len(source) // 5, 2), np.int32)
        closings = np.zeros(TAG_COUNT, np.int64)
        count, size = find_targets(self._trie, self._capitals, source, starts, closings, out, rows)
        titles = np.array(out[:size].tobytes().split(b"\n")[:-1], object)
        owners, kinds = rows[:count, 0], rows[:count, 1] * links.ORDINARY
        for row in np.flatnonzero(kinds == 0).tolist():
            kinds[row], titles[row] = self._read(titles[row].decode())

        def by_page(chosen: Flags) -> list[bytes]:
            lines = titles[chosen].tolist()
            bounds = np.searchsorted(owners[chosen], np.arange(len(pages) + 1)).tolist()
            return [b"\n".join([*lines[i:j], b""]) for i, j in itertools.pairwise(bounds)]

        leads_away = titles != np.array(own, object)[owners]
        return by_page((kinds == links.ORDINARY) & leads_away), by_page(kinds == links.CATEGORY)

    def of_target(self, target: str) -> str:
        """The title that a redirect names; empty if that is no page of this wiki."""
        return self._read(":" + target.lstrip(" :"))[1].decode()

    def _read(self, target: str) -> tuple[int, bytes]:
        """A link's kind (0 if it leads to no page of this wiki) and title."""
        if "%" in target or "&" in target:
            target = _ENTITY.sub(lambda entity: html.unescape(entity[0]), unquote(target))
            target = target.partition("#")[0]
            if len(target) <= _LONGEST_TO_NORMALISE:
                target = unicodedata.normalize("NFC", target)
        title = target.partition("#")[0]
        if not title.isascii() or "_" in title or "  " in title:
            title = _SPACES.sub(" ", _DIRECTION_MARKS.sub("", title))
        title = title.strip(" ")
        if title.lower().startswith(SCHEMES):
            return 0, b""
        forced, title = title.startswith(":"), title.removeprefix(":").lstrip(" ")
        if title.lower().startswith(self._own_prefix):
            forced, title = True, title.partition(":")[2].lstrip(" ")
        key, title = self._split(title)
        if key is None or key < 0 or (key == _FILE and not forced):
            return 0, b""
        if not title or len(title.encode()) > MAX_TITLE_BYTES or _ILLEGAL.search(title):
            return 0, b""
        title = self._capitalised(title, key)
        if key == _CATEGORY and not forced:
            return links.CATEGORY, title.encode()
        return links.ORDINARY, (f"{self._names[key]}:{title}" if key else title).encode()

    def _split(self, title: str) -> tuple[int | None, str]:
        """The namespace, which is None on another wiki, and the rest."""
        prefix, colon, rest = title.partition(":")
        prefix = prefix.rstrip(" ").lower()
        if not colon:
            return 0, title
        if prefix in self._keys:
            return self._keys[prefix], rest.lstrip(" ")
        if prefix in self._elsewhere:
            return None, rest
        if rest.rpartition(".")[2].lower() in EXTENSIONS and "." in rest:
            return _FILE, rest.lstrip(" ")
        # "Class: A Guide" is a title.
        if prefix in self._pooled and not (prefix.isascii() and rest.startswith(" ")):
            return _CATEGORY, rest.lstrip(" ")
        return 0, title

    def _capitalised(self, title: str, namespace: int) -> str:
        first = "İ" if title[0] == "i" and self._language in _DOTTED_I else title[0].upper()
        # Georgian has capitals only for headings, and ß has none of one letter.
        stays = namespace in self._cased or len(first) > 1 or "ა" <= title[0] <= "ჿ"
        return title if stays else first + title[1:]
