import bz2
import hashlib
import io
import json
import lzma
import pickle
import random
import sys
import tracemalloc
import types

import pytest
import zstandard

from nwdindex.corpus.discovery import discover
from nwdindex.corpus.model import ReadOptions
from nwdindex.errors import InputError, LimitError
from tests.support.corpus import COMPRESSORS, read, write

each_compression = pytest.mark.parametrize("suffix", COMPRESSORS)


def lines(count, seed=0, size=20):
    rng = random.Random(seed)
    return "".join(
        json.dumps({"text": rng.randbytes(size).hex()}) + "\n" for _ in range(count)
    ).encode()


@each_compression
def test_chunks_depend_on_the_content_alone(tmp_path, suffix):
    data = lines(1500, size=1000)
    plain = read(write(tmp_path / "a" / "corpus", data))
    streams = b"".join(
        COMPRESSORS[suffix](data[at : at + 700_001]) for at in range(0, len(data), 700_001)
    )
    packed = read(write(tmp_path / "b" / "corpus", streams), jobs=2, memory=200 << 20)
    assert len(plain.chunks) > 1
    assert pickle.dumps(packed.chunks) == pickle.dumps(plain.chunks)
    assert packed.ids == [str(number) for number in range(1, 1501)]


@each_compression
def test_progress_and_hash_cover_the_stored_bytes(tmp_path, suffix):
    stored = COMPRESSORS[suffix](lines(50))
    plan = discover(write(tmp_path / f"c.jsonl.{suffix}", stored), ReadOptions())
    steps = []
    list(plan.sources[0].chunks(1, steps.append, 1 << 30))
    record = plan.sources[0].record()
    assert sum(steps) == plan.total_bytes == record.bytes == len(stored)
    assert (record.format, record.sha256) == ("jsonl", hashlib.sha256(stored).hexdigest())
    assert plan.sources[0].digest() == record


@each_compression
def test_standard_input(monkeypatch, tmp_path, suffix):
    stored = COMPRESSORS[suffix](lines(3)) + COMPRESSORS[suffix](lines(3, seed=1))
    monkeypatch.setattr(sys, "stdin", types.SimpleNamespace(buffer=io.BytesIO(stored)))
    piped = read("-")
    assert piped.documents == read(write(tmp_path / "c", stored)).documents
    assert len(piped.ids) == 6
    assert piped.plan.total_bytes is None
    assert piped.plan.sources[0].splits(1) == []


@each_compression
def test_every_cut_and_flip_is_an_error_or_harmless(tmp_path, suffix):
    first, second = COMPRESSORS[suffix](lines(2)), COMPRESSORS[suffix](lines(2, seed=1))
    stored, path = first + second, tmp_path / f"c.jsonl.{suffix}"
    whole = read(write(path, stored)).documents
    for size in set(range(len(stored))) - {len(first)}:
        with pytest.raises(InputError, match=path.name):
            read(write(path, stored[:size]))
    for at in range(len(stored)):
        damaged = bytearray(stored)
        damaged[at] ^= 1 << at % 8
        try:
            assert read(write(path, bytes(damaged))).documents == whole, at
        except (InputError, LimitError) as error:
            assert path.name in str(error)


@pytest.mark.parametrize("offset", [0, 3, 5, 12, -1, -8])
def test_the_threaded_bzip2_decoder_loses_no_stream(tmp_path, offset):
    big, small = bz2.compress(lines(1100, size=1000), 1), bz2.compress(lines(5))
    stored = bytearray(big + small + small)
    stored[len(big) + offset] ^= 0x80
    with pytest.raises(InputError, match="damaged"):
        read(write(tmp_path / "c.jsonl.bz2", bytes(stored)), jobs=2)


def test_empty_bzip2_streams(tmp_path):
    empty, big = bz2.compress(b""), bz2.compress(lines(1100, size=1000), 1)
    stored = empty + big + 2 * empty + bz2.compress(lines(5)) + empty
    assert len(read(write(tmp_path / "c.jsonl.bz2", stored), jobs=2).ids) == 1105


def test_a_plain_file_under_a_compressed_name(tmp_path):
    assert len(read(write(tmp_path / "c.jsonl.gz", lines(3))).ids) == 3


def test_skippable_zstd_frames(tmp_path):
    skippable = b"\x50\x2a\x4d\x18\x03\0\0\0abc"
    assert len(read(write(tmp_path / "c.zst", skippable + zstandard.compress(lines(3)))).ids) == 3


def test_a_long_window_is_read_or_says_what_it_needs(tmp_path):
    parameters = zstandard.ZstdCompressionParameters(window_log=31, hash_log=6, chain_log=6)
    compressor = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    path = write(tmp_path / "c.zst", compressor.compress(lines(3)) + compressor.flush())
    assert len(read(path, memory=3 << 30).ids) == 3
    with pytest.raises(LimitError, match="zstd window needs 2 GB"):
        read(path, memory=1 << 30)
    with pytest.raises(LimitError, match="xz dictionary needs 9 MB"):
        read(write(tmp_path / "c.xz", lzma.compress(lines(3))), memory=4 << 20)


@each_compression
@pytest.mark.parametrize("start", [b"", b'{"text": "', b'[{"text": "', b'id,text\n1,"'])
def test_a_bomb_is_refused_in_bounded_memory(tmp_path, small_limit, suffix, start):
    stored = COMPRESSORS[suffix](start) + COMPRESSORS[suffix](b"a" * (1 << 20)) * 500
    path = write(tmp_path / f"bomb.{suffix}", stored)
    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match=r"bomb.*one document may have 4 MB"):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < 40 << 20
    finally:
        tracemalloc.stop()


def test_a_record_too_large_for_the_memory_says_how_much_it_needs(tmp_path):
    path = write(tmp_path / "c.jsonl", lines(2) + lines(1, size=5 << 20) + lines(2))
    with pytest.raises(LimitError, match=r"line 3: a record of 10 MB needs 40 MB"):
        read(path, memory=16 << 20)
    assert len(read(path, memory=41 << 20).ids) == 5
