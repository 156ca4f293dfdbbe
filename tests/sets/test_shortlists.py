"""Listings among a set's members, counted as arrays, against the same members given one by one."""

import json
import random

import pytest

import nwdindex
from nwdindex import Tag
from nwdindex.analysis.among import Roster

IDS = [f"m{number:03}" for number in range(120)]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("members"), random.Random(5)
    for part, size in enumerate([150, 3, 60]):
        with (folder / f"{part}.jsonl").open("w") as file:
            for number in range(size):
                own = rng.choices(IDS[:-1], [1 / n for n in range(1, 120)], k=rng.randrange(9))
                text = " ".join(f"{id} x{rng.choice('.,')} A" for id in own) or "none"
                record = {"id": f"{part}.{number}", "text": text, "t": own, "odd": number % 2}
                print(json.dumps(record), file=file)
    path = folder / "i.nwd"
    nwdindex.build(folder / "0.jsonl", path, tag_fields="t", keep_fields="odd", jobs=1)
    nwdindex.add(path, folder / "1.jsonl", jobs=1)
    index = nwdindex.add(path, folder / "2.jsonl", jobs=1)
    index.concepts({id: [f"{id} x", id] for id in IDS}, "c", jobs=1)
    return index


@pytest.mark.parametrize("name", ["t", "c"])
@pytest.mark.parametrize("unit", ["document", "sentence"])
def test_a_set_gives_what_the_list_of_its_members_does(index, name, unit):
    listed = [Tag(name, id) for id in IDS]
    for view in (index, index.select(where={"odd": 1})):
        for asked in ({"top": 7, "min_count": 1}, {"min_count": 9}, {"top": 0}):
            one, other = (view.terms(among=a, unit=unit, **asked) for a in (name, listed))
            assert list(one.rows()) == list(other.rows())
        for asked in ({"min_count": 1}, {"min_count": 6}, {"measure": "fisher", "min_count": 1}):
            one, other = (
                view.neighbors(listed[1], among=among, unit=unit, top=50, **asked).to_dict()
                for among in (name, listed)
            )
            assert one["neighbors"] == other["neighbors"] != []
            assert one.get("candidates") == other.get("candidates")


def test_only_the_members_that_are_listed_become_objects(index, monkeypatch):
    made, of_members = [], Roster.of_members
    monkeypatch.setattr(
        Roster, "of_members", lambda *given: made.append(len(given[2])) or of_members(*given)
    )
    assert len(index.neighbors("t:m001", among="t", top=3, min_count=1)) == max(made) == 3


def test_concepts_are_a_field_of_their_ids(index):
    assert index.field_values("c") == index.field_values("t")
    assert index.select(where={"c": IDS[-1]}).total() == 0


def test_every_term_of_a_list_is_given(index):
    found = index.terms(among=["yeti", "M000", "m000"])
    assert found.terms == ["M000", "m000", "yeti"]
    assert found.f.tolist() == [index.count("m000")] * 2 + [0]
    assert len(index.terms(among="c", min_count=0)) == len(IDS)
