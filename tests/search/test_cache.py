import shutil

import numpy as np
import Stemmer

import nwdindex
from nwdindex.search import cache
from nwdindex.store import derived
from nwdindex.text.lemmas import Lemmatizer


def test_no_flipped_bit_of_a_cached_file_changes_its_arrays(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "SMALLEST_BYTES", 0)
    path, values = tmp_path / "a.npz", np.arange(30_000.0).reshape(300, 100)
    cache._from_disk(path, lambda: {"values": values})
    assert np.array_equal(cache._from_disk(path, dict)["values"], values)
    sound = path.read_bytes()
    monkeypatch.setattr(cache, "SMALLEST_BYTES", 1 << 30)
    for place in (*range(200), len(sound) // 2, *range(len(sound) - 90, len(sound))):
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 1]) + sound[place + 1 :])
        assert np.array_equal(cache._from_disk(path, lambda: {"values": values})["values"], values)


def test_small_arrays_are_kept_if_they_come_from_much_text(tmp_path):
    for name, tokens in (("little", 1000), ("much", cache.FEWEST_TOKENS)):
        cache._from_disk(tmp_path / name, lambda: {"values": np.arange(3)}, tokens)
    assert [path.name for path in tmp_path.iterdir()] == ["much"]


def test_lemmas_outlast_an_add_and_not_a_deletion(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "SMALLEST_BYTES", 0)
    monkeypatch.setattr(derived, "folder", lambda: tmp_path / "cache")
    asked, lemmas_of, stem = set(), Lemmatizer.of, Stemmer.Stemmer("english").stemWord
    monkeypatch.setattr(Lemmatizer, "of", lambda *own: asked.update(own[1]) or lemmas_of(*own))
    first, second = "walks talked horse zebras runs", "walk walks talking horses secrets"

    def looked_up(path, text):
        asked.clear()
        index = nwdindex.open(path).in_language("english:snowball").inflected()
        index.count("walks")
        found, known = set(asked), sorted(set(text.split()))
        for word in f"{first} {second} talk running".split():
            forms = [other for other in known if stem(other) == stem(word)]
            assert index.analyze(word) == ["/".join(forms) or word]
        return found

    path, twin = tmp_path / "a.nwd", tmp_path / "b.nwd"
    nwdindex.build([nwdindex.Document("1", first)], path)
    shutil.copytree(path, twin)
    assert looked_up(path, first) == set(first.split())
    nwdindex.add(path, [nwdindex.Document("2", second)])
    assert looked_up(path, f"{first} {second}") == {"walk", "talking", "horses", "secrets"}
    looked_up(twin, first)
    looked_up(path, f"{first} {second}")
    assert any(b"secrets" in file.read_bytes() for file in derived.folder().iterdir())
    nwdindex.delete(path, ids=["2"])
    assert not any(b"secrets" in file.read_bytes() for file in derived.folder().iterdir())
    looked_up(path, first)
