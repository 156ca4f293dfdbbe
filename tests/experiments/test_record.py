"""What a check makes of lexicons and lemmas, and what the paragraph for a paper says."""

import lxml.html
import pytest

import nwdindex
from tests.support.corpus import write

STEP = '[[step]]\ntitle = "S"\nkind = "distance"\nterms = ["horse", "dog"]\n'


@pytest.fixture
def letters(tmp_path):
    for year in range(1900, 1906):
        write(tmp_path / "letters" / f"{year}.txt", "The horses met a dog. A horse and a cat ran.")
    return nwdindex.build(tmp_path / "letters", tmp_path / "index", fields_from_name="{year}.txt")


def paragraph(tmp_path, indexes, text):
    nwdindex.run_experiment(write(tmp_path / "e.toml", f'title = "T"\n{text}'), indexes, tmp_path)
    assert nwdindex.check_experiment(tmp_path / "e.toml", indexes, tmp_path) == []
    return lxml.html.parse(tmp_path / "report.html").xpath("//p")[-1].text


@pytest.mark.parametrize(
    "step",
    [
        'kind = "count"\nterms = ["pet:dog"]',
        'kind = "count"\nterms = ["horse"]\nwithin = "pet:dog"',
        'kind = "frequency"\nterms = ["horse"]\nby = "pet"',
        'kind = "terms"\namong = "pet"',
        'kind = "distances"\nterms = ["pet:dog", "horse"]',
        'kind = "growth"\npairs = [["pet:dog", "horse"]]\nshares = [1.0]',
        'kind = "sensitivity"\npairs = [["pet:dog", "horse"]]\nfactors = [2.0]',
    ],
)
def test_a_changed_lexicon_fails_the_check_though_the_counts_stay(tmp_path, letters, step):
    letters.concepts({"dog": ["dog"]}, "pet")
    assert "the lexicon pet (" in paragraph(tmp_path, letters, f'[[step]]\ntitle = "S"\n{step}')
    letters.concepts({"dog": ["dog", "hound"]}, "pet", force=True)
    assert "pet: was" in nwdindex.check_experiment(tmp_path / "e.toml", letters, tmp_path)[0]


def test_another_version_of_the_lemmatizer_is_only_mentioned(
    tmp_path, letters, monkeypatch, caplog
):
    said = paragraph(tmp_path, letters, STEP + 'inflections = true\nlanguage = "english"')
    assert "stood for all its English inflections, as given by simplemma" in said
    monkeypatch.setattr("nwdindex.text.lemmas._versioned", lambda _: "simplemma 99.0")
    monkeypatch.setattr("importlib.metadata.version", lambda _: "99.0")
    with nwdindex.open(letters.path) as index:
        assert nwdindex.check_experiment(tmp_path / "e.toml", index, tmp_path) == []
    assert "versions.simplemma: was" in caplog.text


def test_a_folder_is_one_source_and_a_sub_corpus_is_named(tmp_path, letters):
    other = nwdindex.build(write(tmp_path / "news.csv", "text\nA dog.\n"), tmp_path / "other")
    both = nwdindex.merge([letters.path, other.path], tmp_path / "both")
    both.delete(where={"year": 1900})
    said = paragraph(tmp_path, both, f'where = "year=1902.."\n{STEP}{STEP}within = "cat"')
    assert "built from 5 files in the folder letters and news.csv." in said
    assert "After the deletion of 1 document, it has 6 documents and 57 tokens" in said
    assert "sub-corpus of 4 documents (year=1902..)." in said
    assert "One step was restricted to a sub-corpus of its own" in said


def test_two_corpora_that_were_treated_alike(tmp_path, letters):
    other = nwdindex.build(write(tmp_path / "news.csv", "text\nA dog.\n"), tmp_path / "other")
    step = '[[step]]\ntitle = "S"\nkind = "keywords"\ntwo_indexes = true'
    said = paragraph(tmp_path, [letters, other], step)
    assert "The first corpus was built from 6 files" in said
    assert "The second corpus was built from news.csv. It has 1 document and 2 tokens" in said
    assert said.count("token rules") == 1


def test_postings_have_a_size_and_no_text(tmp_path):
    postings = write(tmp_path / "p.tsv", "horse\t1\ndog\t1\n")
    index = nwdindex.build(postings, tmp_path / "index", format="postings", corpus_size=1000)
    said = paragraph(tmp_path, index, STEP.replace('"horse", "dog"', '"tag:horse", "tag:dog"'))
    assert "N = 1,000" in said
    assert "token" not in said
