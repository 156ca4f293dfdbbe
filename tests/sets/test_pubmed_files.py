"""Tags, concepts and an update on PubMed's own files, beside a scan that shares no code."""

import gzip
import re
from collections import defaultdict

import numpy as np
import pytest
from lxml import etree

import nwdindex
from nwdindex import Tag
from nwdindex.analysis.base import searcher_of
from nwdindex.fields.order import ordered
from tests.support.model import found_tokens, normalize
from tests.support.shared import DATA, needs_shared

pytestmark = needs_shared
UPDATE, MESH = DATA / "pubmed" / "pubmed21n1298.xml.gz", DATA / "pubmed" / "mesh.tsv"
PATHS = {"mesh": "MeshHeadingList/*/DescriptorName", "chemical": "ChemicalList/*/NameOfSubstance"}


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return nwdindex.build(UPDATE, tmp_path_factory.mktemp("pubmed") / "index", tags=list(PATHS))


def test_headings_and_their_labels(index):
    root = etree.fromstring(gzip.decompress(UPDATE.read_bytes()))
    by_version = sorted(
        root.iter("MedlineCitation"), key=lambda c: int(c.find("PMID").get("Version"))
    )
    records = {citation.findtext("PMID"): citation for citation in by_version}
    for name, path in PATHS.items():
        holders, labels = defaultdict(set), {}
        for pmid, citation in records.items():
            for element in citation.iterfind(path):
                holders[element.get("UI")].add(pmid)
                labels[element.get("UI")] = element.text
        members = index._searcher.members(name)
        assert dict(zip(members.ids, members.labels, strict=True)) == labels
        assert {id: {*index.document_ids(Tag(name, id))} for id in labels} == holders


def test_all_of_mesh(index):
    index.concepts(MESH, "term")
    documents = range(0, index.total(), 60)
    paragraphs = [
        (number, [token for _, token in found_tokens(paragraph)])
        for number, document in zip(documents, map(index.document, documents), strict=True)
        for paragraph in f"{document.title or ''}\n\n{document.text}".split("\n\n")
    ]
    words = {normalize(token) for _, tokens in paragraphs for token in tokens}
    ids, names = [], defaultdict(list)
    for id, *own in (re.split(r"[\t|]", line) for line in MESH.read_text("utf-8").splitlines()):
        ids.append(id)
        for name in own:
            if name and ({*name.lower().split()} <= words or not name.replace(" ", "").isalpha()):
                key = tuple(normalize(token) for _, token in found_tokens(name))
                names[key].append((id, name.isupper()))
    expected = set()
    for number, tokens in paragraphs:
        folded = tuple(map(normalize, tokens))
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + 12, len(tokens)) + 1):
                for id, is_capitals in names.get(folded[start:end], ()):
                    if not (is_capitals and any(map(str.islower, "".join(tokens[start:end])))):
                        expected.add((number, id))
    values, placement = ordered(
        searcher_of(index).field("term"), np.isin(range(index.total()), documents)
    )
    numbers, places = placement.within(slice(0, index.total()))
    assert set(values) <= {*ids, ""}
    assert {
        (number, values[place])
        for number, place in zip(numbers, places, strict=True)
        if values[place]
    } == expected
    assert len(expected) > 500
