"""The real text as plain tokens, and a corpus of Wikipedia's size generated from it.

Each generated part is the whole real text, cut into new documents at random sentences, with a
share of its rare words replaced by words that no other part has. The vocabulary thus keeps growing.
"""

import itertools
from collections.abc import Iterable
from pathlib import Path

import numba
import numpy as np

from nwdindex import Document
from nwdindex.kernels.arrays import Bytes, Flags, I32s, I64s
from nwdindex.kernels.strings import Strings
from nwdindex.text import scan
from nwdindex.text.analyzer import GAP, analyze
from nwdindex.text.normalizer import Normalizer
from nwdindex.text.scanner import Scanner

PARTS = 20
DOCUMENTS_A_PART = 360_000
RARE = 3
RENAMED_SHARE = 0.5

_OPENING = np.frombuffer(b'"}\n{"text": "', np.uint8)
_PARAGRAPH = np.frombuffer(b"\\n\\n", np.uint8)


@numba.njit
def _render(
    terms: I32s, paragraphs: Flags, documents: Flags, data: Bytes, starts: I64s, sizes: I64s
) -> Bytes:
    out = np.empty(sizes[terms].sum() + len(terms) + 16 * (paragraphs | documents).sum(), np.uint8)
    at = 0
    for i, term in enumerate(terms):
        if documents[i] or paragraphs[i]:
            for byte in _OPENING if documents[i] else _PARAGRAPH:
                out[at] = byte
                at += 1
        else:
            out[at] = 32
            at += 1
        for j in range(sizes[term]):
            out[at + j] = data[starts[term] + j]
        at += sizes[term]
    return out[:at]


class TokenCorpus:
    def __init__(self, documents: Iterable[Document]) -> None:
        scanner, documents = Scanner(Normalizer()), iter(documents)
        scanned = []
        while batch := list(itertools.islice(documents, 1000)):
            titles = [(document.title or "").encode() for document in batch]
            scanned.append(scanner.scan(titles, [document.text.encode() for document in batch]))
        self._stream, lengths = (np.concatenate(column) for column in zip(*scanned, strict=True))
        self._firsts = np.cumsum(lengths) - lengths
        terms, term_of = scanner.terms()
        self._terms = term_of[self._stream & scan.NUMBER_MASK]
        words = (terms[i].decode() for i in range(len(terms)))
        # A few normalised tokens would split if they were read again.
        self._words = [
            w if w and analyze("x" + w, Normalizer())[1:] in ([], [w]) else GAP for w in words
        ]

    def _write(self, path: Path, words: list[str], firsts: I64s) -> None:
        documents = np.zeros(len(self._stream), np.bool_)
        documents[firsts] = True
        paragraphs = self._stream & scan.NEW_PARAGRAPH != 0
        spelt = Strings.from_lines("\n".join([*words, ""]).encode())
        text = _render(self._terms, paragraphs, documents, spelt.data, spelt.starts, spelt.sizes)
        with path.open("wb") as out:
            out.writelines([text[3:].data, _OPENING[:3].data])

    def write(self, path: Path) -> None:
        self._write(path, self._words, self._firsts)

    def write_variation(self, path: Path, part: int) -> None:
        rng = np.random.default_rng(part)
        words = list(self._words)
        rare = np.bincount(self._terms, minlength=len(words)) <= RARE
        for term in np.flatnonzero(rare & (rng.random(len(words)) < RENAMED_SHARE)):
            if words[term].isascii() and words[term].isalpha():
                words[term] += f"q{part}"
        sentences = np.flatnonzero(self._stream & scan.NEW_SENTENCE)
        cuts = rng.choice(sentences[1:], DOCUMENTS_A_PART - 1, replace=False)
        self._write(path, words, np.append(cuts, 0))
        path.write_bytes(path.read_bytes().replace(b'"}\n', b'", "year": %d}\n' % (2000 + part)))
