import shutil
from pathlib import Path

import pytest

import nwdindex
from nwdindex.learn.wordnet import category, read_wordnet
from tests.support.topics import words

DEBIAN = Path("/usr/share/wordnet")


@pytest.mark.skipif(not (DEBIAN / "data.noun").is_file(), reason="wordnet-base is not installed")
def test_the_real_wordnet_is_read_whole():
    synsets = read_wordnet(DEBIAN)
    assert len(synsets) == 117_659
    (planet,) = (key for key, synset in synsets.items() if "major planet" in synset.words)
    assert {"Jupiter", "gas giant"} <= category(synsets, planet)
    assert not any(word.endswith(")") for synset in synsets.values() for word in synset.words)


def test_the_trial_follows_the_protocol(index, wordnet):
    result = nwdindex.wordnet_trial(index, wordnet.parent, trials=3, seed=4)
    assert len({draw.synset for draw in result.draws}) == 3
    for draw in result.draws:
        members = set(words(draw.name.rstrip("0")))
        assert draw.size == len(members)  # with neither the unattested nor the capitalised words
        for drawn, half in ((draw.training, 25), (draw.test, 10), (draw.anchors, 3)):
            assert [word in members for word in drawn] == [True] * half + [False] * half
        everything = draw.training + draw.test + draw.anchors
        assert len(set(everything)) == 76
        assert index.frequencies(everything).min() >= 10
    assert sum(result.histogram.values()) == 3
    assert sum(a * count for a, count in result.histogram.items()) / 3 == pytest.approx(result.mean)

    by_profile = nwdindex.wordnet_trial(index, wordnet, trials=3, seed=4, method="profile")
    assert by_profile.draws == result.draws
    assert by_profile.mean > 0.9
    assert nwdindex.wordnet_trial(index, wordnet, trials=1, seed=5).draws[0] != result.draws[0]


def test_too_few_categories_and_bad_files_are_explained(index, wordnet, tmp_path):
    with pytest.raises(nwdindex.InputError, match="this index has 8"):
        nwdindex.wordnet_trial(index, wordnet)
    with pytest.raises(nwdindex.InputError, match=r"data\.noun is missing"):
        read_wordnet(tmp_path)
    nouns = shutil.copytree(wordnet, tmp_path / "copy") / "data.noun"
    lines = nouns.read_text().splitlines()
    for kept, message in ((lines[:2], "cut short"), ([*lines[:2], lines[2][:40]], "line 3")):
        nouns.write_text("\n".join(kept))
        with pytest.raises(nwdindex.InputError, match=message):
            read_wordnet(nouns.parent)
