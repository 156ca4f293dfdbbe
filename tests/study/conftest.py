import random
from dataclasses import dataclass

import pytest

import nwdindex
from tests.cli.conftest import cli  # noqa: F401
from tests.support.model import Model

WORDS = ["a", "ab", "b", "ba", "cab", "é", "dog"]
_BETWEEN = [" "] * 12 + [", ", ". ", "\n", "\n\n", " \ufffc ", " «"]


@dataclass
class Corpus:
    index: nwdindex.Index
    documents: list
    texts: list
    words: list

    def narrowed(self, keep):
        numbers = [number for number, one in enumerate(self.documents) if keep(one.fields)]
        own = ([items[number] for number in numbers] for items in (self.documents, self.texts))
        return Corpus(self.index.select(documents=numbers), *own, self.words)


def _document(chance, number):
    words = chance.choices(
        [*WORDS, "Dog", f"rare{number % 9}"], range(9, 0, -1), k=chance.randint(1, 70)
    )
    year = chance.choice([1995, 1999, 2000, 2001, 2004, 2021])
    fields = {
        "year": year,
        "date": f"{year}-{chance.choice(['01', '02', '11'])}-{chance.randint(10, 12)}",
        "party": chance.choice(["red", "red", "blue", ""]),
        "topics": chance.sample(["sea", "sky", "soil"], chance.randint(0, 2)),
    }
    text = "".join(word + chance.choice(_BETWEEN) for word in words)
    return nwdindex.Document(f"d{number}", text, chance.choice([None, "A dog"]), fields)


@pytest.fixture(scope="session")
def corpora(tmp_path_factory):
    """The same documents in three segments with their text, and in one without."""
    chance, folder = random.Random(14), tmp_path_factory.mktemp("study")
    documents = [_document(chance, number) for number in range(45)]
    options = {"keep_fields": ["year", "date", "party", "topics"], "jobs": 1}
    nwdindex.build(documents[:30], folder / "text.nwd", **options)
    nwdindex.add(folder / "text.nwd", documents[30:41], jobs=1)
    indexes = {
        "whole": nwdindex.add(folder / "text.nwd", documents[41:], jobs=1),
        "bare": nwdindex.build(documents, folder / "bare.nwd", text=False, **options),
    }
    texts = Model(documents).texts
    found = {name: Corpus(index, documents, texts, WORDS) for name, index in indexes.items()}
    return {**found, "part": found["whole"].narrowed(lambda fields: fields["party"] != "blue")}


@pytest.fixture(params=["whole", "bare", "part"])
def corpus(request, corpora):
    return corpora[request.param]


@pytest.fixture
def whole(corpora):
    return corpora["whole"]
