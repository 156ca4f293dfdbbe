"""PubMed's XML to an index, beside lxml only pulling out the same fields."""

import json
import shutil
from collections.abc import Iterator

import nwdindex
from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, python, same

ITERPARSE = """
import collections, gzip, json, sys
from lxml import etree

def text(element):
    return "".join(element.itertext())

records, years = [], collections.Counter()
with gzip.open(sys.argv[1]) as file:
    for _, article in etree.iterparse(file, tag="PubmedArticle"):
        citation = article.find("MedlineCitation")
        date = citation.find("Article/Journal/JournalIssue/PubDate")
        year = (date.findtext("Year") or date.findtext("MedlineDate"))[:4]
        years[year] += 1
        records.append((
            citation.findtext("PMID"),
            text(citation.find("Article/ArticleTitle")),
            [text(part) for part in citation.iterfind("Article/Abstract/AbstractText")],
            citation.findtext("Article/Journal/Title"),
            [(e.get("UI"), e.text) for e in citation.iterfind("MeshHeadingList/*/DescriptorName")],
            [(e.get("UI"), e.text) for e in citation.iterfind("ChemicalList/*/NameOfSubstance")],
            [text(keyword) for keyword in citation.iterfind("KeywordList/Keyword")],
        ))
        article.clear()
headings = collections.Counter(ui for record in records for ui in dict(record[4]))
print(json.dumps([years, dict(headings.most_common(100))]))
"""


def pubmed(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    source, output = corpora.data / "pubmed" / "pubmed20n0014.xml.gz", corpora.work / "pubmed.nwd"
    options = ["--keep-field", "year", "--keep-field", "journal", "--tags", "mesh,chemical,keyword"]

    def build() -> None:
        shutil.rmtree(output, ignore_errors=True)
        python("-m", "nwdindex", "build", source, "-o", output, *options)

    build()
    times, answers, note = timer.interleave(
        {"nwdindex": build, "lxml": lambda: json.loads(python("-c", ITERPARSE, source))}
    )
    index, (years, headings) = nwdindex.open(output), answers["lxml"]
    same("headings", headings == {ui: index.count(nwdindex.Tag("mesh", ui)) for ui in headings})
    same("years", years == {year: index.select(where={"year": year}).total() for year in years})
    yield Row(
        "PubMed XML to an index with tags",
        "lxml.iterparse",
        times["nwdindex"],
        times["lxml"],
        2,
        note=note,
    )
