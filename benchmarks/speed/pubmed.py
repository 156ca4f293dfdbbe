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
print(json.dumps(years))
"""


def pubmed(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    source, output = corpora.data / "pubmed" / "pubmed20n0014.xml.gz", corpora.work / "pubmed.nwd"
    options = ["--keep-field", "year", "--keep-field", "journal"]

    def build() -> None:
        shutil.rmtree(output, ignore_errors=True)
        python("-m", "nwdindex", "build", source, "-o", output, *options)

    build()
    times, answers, note = timer.interleave(
        {"nwdindex": build, "lxml": lambda: json.loads(python("-c", ITERPARSE, source))}
    )
    index, years = nwdindex.open(output), answers["lxml"]
    same("years", years == {year: index.select(where={"year": year}).total() for year in years})
    yield Row(
        "PubMed XML to an index", "lxml.iterparse", times["nwdindex"], times["lxml"], 2, note=note
    )
