"""Whatever is done to an index, it holds what a dict of keys does, and its recipe leads there."""

import gzip
import json
import re

import pytest

import nwdindex
from tests.support import small
from tests.support.corpus import COMPRESSORS, write
from tests.support.histories import History


def words_of(index):
    found = (re.search(r"w\d+x", f"{d.title} {d.text}") for d in small.stored(index))
    return [word[0] for word in found]


def scrambled(history, folder):
    """The sources as a reviewer might have them: renamed, and packed otherwise."""
    for number, path in enumerate(sorted(history.sources.rglob("*.*"))):
        content = path.read_bytes()
        if path.suffix != ".tsv" and history.chance.random() < 0.4:
            content = gzip.decompress(content) if path.suffix == ".gz" else content
            content = COMPRESSORS.get(history.chance.choice(["zst", "bz2", ""]), bytes)(content)
        write(folder / "deep" / f"{number}.dat", content)
    return folder


@pytest.mark.parametrize("seed", range(12))
def test_a_random_history(tmp_path, seed):
    history = History(seed, tmp_path)
    for _ in range(14):
        history.step()
        with nwdindex.open(history.path) as index:
            assert words_of(index) == history.words
            assert len(set(index.ids(range(index.total())))) == len(history.words)

    index = nwdindex.open(history.path)
    info = json.loads(json.dumps(index.info()))
    assert tmp_path.name not in json.dumps(info)
    again = nwdindex.build(scrambled(history, tmp_path / "new"), tmp_path / "again", recipe=info)
    assert words_of(again) == history.words
    for key in ("fingerprint", "concepts", "tags", "fields", "recipe"):
        assert again.info()[key] == info[key]
    everything = range(index.total())
    assert again.ids(everything) == index.ids(everything)
