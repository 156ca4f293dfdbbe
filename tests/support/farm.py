"""A small random corpus of plain words, and counts of it made by looking at every unit."""

import math
import random

import nwdindex
from tests.support import chance as by_chance

WORDS = "the horse rider saddle barn hay cow milk hen egg pig mud fox moon".split()  # noqa: SIM905
UNITS = ["document", "paragraph", "passage:7", "window:4"]


def documents():
    chance = random.Random(7)
    weights = [1 / (rank + 1) for rank in range(len(WORDS))]
    made = []
    for number in range(80):
        paragraphs = [
            " ".join(chance.choices(WORDS, weights, k=chance.randint(1, 8)))
            for _ in range(chance.randint(1, 3))
        ]
        fields = {"year": 2018 + number % 3}
        made.append(nwdindex.Document(f"d{number}", "\n\n".join(paragraphs), fields=fields))
    return [*made, nwdindex.Document("last", "hermit", fields={"year": 2021})]


DOCUMENTS = documents()


def build(path, **options):
    return nwdindex.build(DOCUMENTS, path, keep_fields=("year",), **options)


def units(unit="document", corpus=DOCUMENTS):
    """Each unit as text in which a phrase, padded with spaces, can be searched for."""
    kind, _, size = unit.partition(":")
    found = []
    for document in corpus:
        paragraphs = [text.split() for text in document.text.split("\n\n")]
        # The last word of a paragraph is followed by two spaces, which no phrase holds.
        words = [word for *body, last in paragraphs for word in (*body, last + " ")]
        if kind == "passage":
            found += [words[at : at + int(size)] for at in range(0, len(words), int(size))]
        elif kind == "window":
            found += [
                words[at : at + int(size)] for at in range(max(1, len(words) - int(size) + 1))
            ]
        else:
            found += paragraphs if kind == "paragraph" else [words]
    return [f" {' '.join(words)} " for words in found]


def count(units, *terms):
    return sum(all(f" {term} " in unit for term in terms) for unit in units)


def tables(units, *terms):
    lengths = {number: len(unit.split()) for number, unit in enumerate(units)}
    held = ([n for n, unit in enumerate(units) if f" {term} " in unit] for term in terms)
    return by_chance.tables(lengths, *held)


def nwd(units, *terms, n=None):
    f, joint = [count(units, term) for term in terms], count(units, *terms)
    if not joint:
        return math.inf if min(f) else math.nan
    if joint == max(f):
        return 0
    scale = (math.log(n or len(units)) - math.log(min(f))) * (len(terms) - 1)
    return (math.log(max(f)) - math.log(joint)) / scale
