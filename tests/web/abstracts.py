"""Random PubMed records, which have sentences, inflections, two fields and headings with labels."""

import random
import re
from typing import NamedTuple

import nwdindex

WORDS = "the of horse war peace horses rider pony united states wars hay state secretary".split()  # noqa: SIM905
PHRASES = ["united states", "secretary of state", "the horse", "war and peace"]
HEADINGS = {"D1": "Hypertension", "D2": "Hypertension, Renal", "D3": "Aspirin", "D4": "Barn Owls"}
JOURNALS = ["Lancet", "Gut", "Brain, Mind"]
LONERS = ["alpha", "beta", "gamma", "delta", "omega"]
"""Each is in one record."""


class Record(NamedTuple):
    title: str
    sentences: list[str]
    year: int
    journal: str
    headings: list[str]

    @property
    def text(self):
        return " ".join(self.sentences)


def _records():
    chance = random.Random(3)
    weights = [1 / (rank + 2) for rank in range(len(WORDS))]

    def sentence(*more):
        words = chance.choices(WORDS, weights, k=chance.randint(2, 7))
        words.insert(chance.randrange(len(words)), chance.choice(PHRASES + WORDS))
        return " ".join([*words, *more]).capitalize() + "."

    made = []
    for number in range(90):
        sentences = [sentence(*LONERS[number : number + 1])]
        sentences += [sentence() for _ in range(chance.randint(1, 4))]
        headings = chance.sample(sorted(HEADINGS), chance.randint(1, 3))
        journal = chance.choice(JOURNALS)
        made.append(Record(f"Report {number}", sentences, 1900 + number, journal, headings))
    # Its words meet first far apart, and only much later side by side.
    filler = ["Lorem ipsum dolor sit amet consectetur."] * 300
    long = [
        "An otter slept.",
        *filler,
        "A heron met an otter.",
        *filler,
        "Last kite.",
        "Wren first.",
    ]
    return [*made, Record("Long", [*long, "Horse or pony.", *filler], 1990, "Gut", ["D4"])]


RECORDS = _records()


def hits(phrase, records=RECORDS):
    """Of plain words, within sentences."""
    sentences = (sentence for record in records for sentence in record.sentences)
    return sum(len(re.findall(rf"\b(?={phrase}\b)", own, re.IGNORECASE)) for own in sentences)


def _xml(number, record):
    headings = "".join(
        f'<MeshHeading><DescriptorName UI="{id}">{HEADINGS[id]}</DescriptorName></MeshHeading>'
        for id in record.headings
    )
    chemical = '<Chemical><NameOfSubstance UI="D3">Aspirin</NameOfSubstance></Chemical>'
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{number + 1}</PMID><Article><Journal><JournalIssue>"
        f"<PubDate><Year>{record.year}</Year></PubDate></JournalIssue>"
        f"<Title>{record.journal}</Title></Journal><ArticleTitle>{record.title}</ArticleTitle>"
        f"<Abstract><AbstractText>{record.text}</AbstractText></Abstract></Article>"
        f"<ChemicalList>{chemical * (number % 2)}</ChemicalList>"
        f"<MeshHeadingList>{headings}</MeshHeadingList></MedlineCitation></PubmedArticle>\n"
    )


def build(folder):
    source, path = folder / "pubmed.xml", folder / "abstracts.nwd"
    records = "".join(_xml(number, record) for number, record in enumerate(RECORDS))
    source.write_text(f"<PubmedArticleSet>\n{records}</PubmedArticleSet>", "utf-8")
    kept = {"keep_fields": ["year", "journal"], "tags": ["mesh", "chemical"]}
    with nwdindex.build(source, path, **kept) as index:
        index.concepts({"c1": ["pony", "the horse"], "c2": ["united states", "state"]}, "kind")
    return path
