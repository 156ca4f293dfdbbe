"""After any order of writes, an index is a build of the documents that are left."""

import itertools
import random

import pytest

import nwdindex
from nwdindex import Concept, Tag
from nwdindex.indexing import run, task
from nwdindex.lexicon import hits
from tests.sets.model import TAGS, WORDS, model_of, random_lexicon, random_record

UNITS = ["document", "paragraph", "sentence", "line", "passage:200", "passage:3", "window:4"]
READING = {"tag_fields": "tag", "keep_fields": "year", "jobs": 1}


class History:
    def __init__(self, seed, folder, text):
        self.rng, self.folder, self.text = random.Random(seed), folder, text
        self.path, self.numbers = folder / "index", itertools.count()
        self.records, self.lexicons = self.fresh(), {}
        nwdindex.build(self.records, self.path, text=text, **READING)

    def fresh(self):
        size = self.rng.randrange(3, 14)
        return [random_record(self.rng, f"d{next(self.numbers)}") for _ in range(size)]

    def some_ids(self):
        ids = [record["id"] for record in self.records]
        return self.rng.sample(ids, self.rng.randrange(len(ids)))

    def add(self):
        new = self.fresh()
        nwdindex.add(self.path, new, jobs=1)
        self.records += new

    def replace(self):
        new = [random_record(self.rng, id) for id in self.some_ids() + self.some_ids()[:2]]
        new += self.fresh()
        nwdindex.add(self.path, new, replace=True, jobs=1)
        for record in new:
            self.records = [old for old in self.records if old["id"] != record["id"]] + [record]

    def delete(self):
        ids = self.some_ids()
        nwdindex.delete(self.path, ids, jobs=1)
        self.records = [record for record in self.records if record["id"] not in ids]

    def delete_where(self):
        year = self.rng.randrange(2000, 2005)
        left = [record for record in self.records if record["year"] != year]
        if 0 < len(left) < len(self.records):
            nwdindex.delete(self.path, where={"year": year}, jobs=1)
            self.records = left

    def concepts(self):
        name, ignore_case = self.rng.choice("cd"), not self.text or self.rng.random() < 0.3
        self.lexicons[name] = random_lexicon(self.rng), ignore_case
        nwdindex.concepts(
            self.path, self.lexicons[name][0], name, ignore_case=ignore_case, force=True, jobs=1
        )

    def remove(self):
        if len(self.lexicons) > 1:
            nwdindex.concepts(self.path, remove=self.lexicons.popitem()[0])

    def compact(self):
        nwdindex.merge(self.path, self.path, jobs=1)

    def merge(self):
        new, other, target = self.fresh(), *(self.folder / f"{next(self.numbers)}" for _ in "ab")
        nwdindex.build(new, other, text=self.text, **READING)
        nwdindex.merge([other, self.path], target, jobs=1)
        self.records, self.path = new + self.records, target

    def leaves(self):
        placed = [
            Tag(name, f"C{n}") for name in self.lexicons for n in self.rng.sample(range(13), 3)
        ]
        names = self.rng.choice([*random_lexicon(self.rng).values()])
        placed += [Concept("own", names, ignore_case=not self.text)]
        placed += [nwdindex.Term(self.rng.choice(WORDS))]
        return placed, [Tag("tag", id) for id in self.rng.sample([*TAGS, "none"], 3)]

    def check_counts(self):
        rng, model = self.rng, model_of(self.records, self.lexicons)
        placed, tags = self.leaves()
        a, b, c = (rng.choice(placed + tags) for _ in range(3))
        terms = [*placed, *tags, a & ~b, (a | b) & c, rng.choice(placed).near(placed[0], 2)]
        year = rng.choice(self.records)["year"]
        chosen = {at for at, record in enumerate(self.records) if record["year"] == year}
        whole = nwdindex.open(self.path)
        for unit, (index, documents) in zip(
            ["document", "document", *rng.sample(UNITS[1:], 2)],
            [(whole, None), (whole.select(where={"year": year}), chosen)] * 2,
            strict=True,
        ):
            counting = {"unit": unit, "documents": documents}
            expected = [[model.count(x, y, **counting) for y in terms] for x in terms]
            assert index.count_matrix(terms, unit=unit).tolist() == expected
            assert [index.count(terms[0], y, unit=unit) for y in terms] == expected[0]
            assert index.frequencies(terms, unit=unit).tolist() == [
                model.count(x, **counting) for x in terms
            ]
            pairs = [(terms[-4], y) for y in terms]
            assert index.pair_counts(pairs, unit=unit).tolist() == expected[-4]
        found = whole._searcher.hits(placed)
        assert [(found.operands == at).sum() for at in range(len(placed))] == [
            sum(len({start for start, _ in text.occurrences(term)}) for text in model.texts)
            for term in placed
        ]

    def check_against_a_build(self):
        index = nwdindex.open(self.path)
        built = nwdindex.build(self.records, self.folder / "built", text=self.text, **READING)
        for key in ("fingerprint", "documents", "tokens", "terms"):
            assert index.info()[key] == built.info()[key]
        for unit in UNITS:
            assert list(index.terms(unit=unit).rows()) == list(built.terms(unit=unit).rows())
        for number in range(len(self.records) * self.text):
            assert index.document(number) == built.document(number)
        assert index.field_values("tag") == built.field_values("tag")
        assert len(list(self.path.iterdir())) == nwdindex.verify(self.path)["files"]


STEPS = [
    "add",
    "replace",
    "delete",
    "delete_where",
    "concepts",
    "concepts",
    "remove",
    "compact",
    "merge",
]


@pytest.mark.parametrize("seed", [0, 1, 3, 5])
def test_any_order_of_writes(seed, tmp_path, monkeypatch):
    if seed % 2:  # several sheets in a segment, and several blocks to match
        monkeypatch.setattr(hits, "BLOCK_POSITIONS", 150)
        monkeypatch.setattr(task, "_OVERFILL_BYTES", 400)
        monkeypatch.setattr(run, "_MAX_POSITIONS", 200)
    history = History(seed, tmp_path, text=seed % 6 != 5)
    for step in history.rng.sample(STEPS, len(STEPS)):
        getattr(history, step)()
        history.check_counts()
    history.check_against_a_build()
