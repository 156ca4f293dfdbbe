"""The counts of CQP, and those of four treebanks."""

import re
import statistics
import tarfile
from collections import Counter

import pytest

import nwdindex
from nwdindex.analysis.base import searcher_of
from tests.support.shared import DATA, SHARED, needs_shared

pytestmark = needs_shared


def test_the_hits_are_those_of_cqp(tmp_path):
    source, layers = DATA / "tagged/sotu-spacy.vrt.xz", ["word", "pos", "lemma", "upos"]
    index = searcher_of(nwdindex.build(source, tmp_path / "a.nwd", layers=layers))
    for row in (SHARED / "cases/patterns.tsv").read_text().splitlines()[1:]:
        text, hits, tokens = row.split("\t")
        found = index.in_layer("word").hits_of(nwdindex.Pattern(text))
        assert (len(found.starts), (found.ends - found.starts).sum()) == (int(hits), int(tokens))
        assert index.occurrences(nwdindex.Pattern(text)) == int(hits)


@pytest.fixture(scope="module")
def treebanks(tmp_path_factory):
    folder = tmp_path_factory.mktemp("treebanks")
    with tarfile.open(DATA / "tagged/ud-treebanks.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return {path.name[:2]: path for path in (folder / "ud").iterdir()}


def lines_of(source):
    files = source.rglob("*.conllu") if source.is_dir() else [source]
    return [line for file in files for line in file.read_text("utf-8").split("\n")]


def words_of(source):
    return [line.split("\t") for line in lines_of(source) if re.match(r"\d+\t", line)]


@pytest.mark.parametrize("language", ["en", "fi", "ja", "uk"])
def test_lemma_counts_are_those_of_the_treebank(treebanks, language, tmp_path):
    index = nwdindex.build(treebanks[language], tmp_path / "a.nwd").in_layer("lemma")
    words, found = words_of(treebanks[language]), index.terms()
    expected = Counter(word[2] for word in words)
    assert dict(zip(found.terms, found.occurrences.tolist(), strict=True)) == expected
    assert index.total(unit="sentence") == sum(word[0] == "1" for word in words)


def test_inflections_find_finnish_lemmas_in_plain_text(treebanks, tmp_path):
    lines = lines_of(treebanks["fi"])
    texts = [{"text": line[9:]} for line in lines if line.startswith("# text = ")]
    index = nwdindex.build(texts, tmp_path / "a.nwd").inflected()
    words = [(w[1].lower(), w[2].replace("#", ""), w[3]) for w in words_of(treebanks["fi"])]
    content = Counter(lemma for _, lemma, tag in words if tag in ("NOUN", "VERB", "ADJ", "ADV"))
    shares = []
    for lemma, _ in content.most_common(100):
        forms = index.analyze(lemma)[0].split("/")
        shares.append(statistics.mean(form in forms for form, own, _ in words if own == lemma))
    assert statistics.median(shares) >= 0.9
