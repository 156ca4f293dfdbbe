import numpy as np

from nwdindex.search import cache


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
