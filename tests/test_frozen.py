"""An index of each format version, as its release wrote it, must open whole for ever."""

import shutil

import pytest

import nwdindex
from nwdindex.analysis.base import searcher_of
from nwdindex.store.paged import FORMAT_VERSION
from tests.support.model import Model
from tests.support.shared import REPOSITORY

FINGERPRINTS = {
    1: "714b8bd1df77a26c170d1b2f4faecdb3",
    2: "107d9919e09a621333aed82ca4ee152c",
    3: "05d9b506ddbba010957ad3c0d22fb1bf",
}
TERMS = ["note", "horse", "rider", "año", "中。國", "c++", "abraham lincoln", "note horse"]


@pytest.fixture(params=FINGERPRINTS)
def frozen(request, tmp_path):
    source = REPOSITORY / "tests" / "frozen" / f"version-{request.param}.nwd"
    index = nwdindex.open(shutil.copytree(source, tmp_path / "frozen.nwd"))
    assert nwdindex.verify(index.path)["fingerprint"] == FINGERPRINTS[request.param]
    return index


def test_its_counts_are_those_of_its_stored_text(frozen):
    documents = [frozen.document(number) for number in range(frozen.total())]
    rules = frozen.info()["settings"]["token_rules"]
    model = Model(documents, rules)
    vocabulary = searcher_of(frozen).vocabulary
    shown = vocabulary.take(range(len(vocabulary)))
    assert [word.casefold() for word in shown] == model.vocabulary()  # for the final sigma
    for unit in ("document", "paragraph", "line", "sentence", "passage:4", "window:3"):
        expected = [[model.count(x, y, unit=unit) for y in TERMS] for x in TERMS]
        assert frozen.count_matrix(TERMS, unit=unit).tolist() == expected
    assert frozen.select(where={"year": 1}).total() == 1400
    for name in [own["set"] for own in frozen.concepts().to_dict()["sets"]]:
        frozen.concepts(remove=name)  # A document comes back without its tags.
    rebuilt = nwdindex.build(
        documents, frozen.path.with_name("new.nwd"), keep_fields=["year"], token_rules=rules
    )
    assert rebuilt.fingerprint == frozen.fingerprint


def test_version_3_has_its_layers():
    frozen = nwdindex.open(REPOSITORY / "tests" / "frozen" / "version-3-tagged.nwd")
    assert nwdindex.verify(frozen.path)["fingerprint"] == "a0ba356028dea9681c1d001038c57b42"
    sentences = sum(range(1, 21))
    pattern = nwdindex.Pattern('[pos="NNS"] [lemma="run"] "\\." </s>')
    assert frozen.count(pattern, unit="sentence") == sentences
    assert frozen.in_layer("lemma").count("horse run", unit="sentence") == sentences


@pytest.mark.parametrize("version", [2, 3])
def test_it_has_its_tags_and_concepts(tmp_path, version):
    frozen = nwdindex.open(REPOSITORY / "tests" / "frozen" / f"version-{version}.nwd")
    fresh = nwdindex.build(
        REPOSITORY / "data" / "sample.xml", tmp_path / "new.nwd", tags=["link", "category"]
    )
    for name in ("link", "category"):
        stored, expected = (index.terms(top=1000, among=name) for index in (frozen, fresh))
        assert len(stored.terms) > 5
        assert (stored.terms, stored.f.tolist()) == (expected.terms, expected.f.tolist())
    for member, names in {"thing:mount": "horse OR pony", "thing:abe": "lincoln"}.items():
        spelt = nwdindex.parse_query(names)
        assert frozen.count(member, unit="sentence") == frozen.count(spelt, unit="sentence") > 0


def test_it_grows_and_merges_and_remembers_its_wiki_pages(frozen):
    before = frozen.count("horse")
    with pytest.raises(nwdindex.InputError, match="already in"):
        nwdindex.add(frozen.path, REPOSITORY / "data" / "sample.xml")
    nwdindex.add(frozen.path, [nwdindex.Document("new", "another horse")])
    assert nwdindex.merge([frozen.path], frozen.path).count("horse") == before + 1


def test_merge_upgrades_version_1_and_changes_no_answer(tmp_path):
    old = nwdindex.open(REPOSITORY / "tests" / "frozen" / "version-1.nwd")
    new = nwdindex.merge(old.path, tmp_path / "new.nwd")
    assert (new.info()["version"], new.fingerprint) == (FORMAT_VERSION, old.fingerprint)
    assert all(segment.has_stream for segment in searcher_of(new)._snapshot.segments)

    def answers(index):
        return [
            [index.document(number) for number in range(0, index.total(), 97)],
            index.show("horse", "rider", unit="sentence", context=20).to_dict(),
            index.show("中。國", nwdindex.Not("abraham lincoln")).to_dict(),
            index.neighbors("lincoln", unit="passage:200").to_dict(),
            index.terms(unit="line").to_dict(),
        ]

    assert answers(new) == answers(old)
