import bz2
import pickle
import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nwdindex.corpus.batches import joined
from nwdindex.corpus.discovery import discover
from nwdindex.corpus.model import ReadOptions
from nwdindex.errors import InputError
from tests.support.corpus import documents_of, dump, page, read, write
from tests.support.shared import DATA, needs_shared


def read_in_splits(path, target_bytes):
    plan = discover(path, ReadOptions())
    splits = [pickle.loads(pickle.dumps(s)) for s in plan.sources[0].splits(target_bytes)]
    steps = []
    batch = joined(c.parse() for split in splits for c in split.chunks(1, steps.append, 1 << 30))
    return splits, batch, sum(steps)


def multistream(data, sizes):
    streams = []
    while data:
        size = next(sizes)
        streams.append(bz2.compress(data[:size], 1))
        data = data[size:]
    return streams


XML = dump(*(page(id, f"P{id}", "é word " * (id % 7 * 9)) for id in range(1, 13))).encode()


@pytest.mark.parametrize("longest", [4, 30, 200, 1500])
@pytest.mark.parametrize("target_bytes", [1, 500])
def test_streams_may_end_anywhere(tmp_path, longest, target_bytes):
    rng = random.Random(longest)
    data = XML if longest > 4 else dump(*(page(id, "P", "a") for id in (1, 2, 3))).encode()
    stored = b"".join(multistream(data, iter(lambda: rng.randint(1, longest), 0)))
    path = write(tmp_path / "w.xml.bz2", stored)
    splits, batch, progress = read_in_splits(path, target_bytes)
    assert len(splits) > 1
    assert batch == read(path).batch
    assert progress == len(stored)


def test_splits_notice_a_lost_end_and_a_damaged_stream(tmp_path):
    streams = multistream(XML, iter(lambda: 500, 0))
    for count in range(2, len(streams)):
        with pytest.raises(InputError, match="truncated"):
            read_in_splits(write(tmp_path / "w.xml.bz2", b"".join(streams[:count])), 1)
        damaged = [*streams[:count], b"x" + streams[count][1:], *streams[count + 1 :]]
        with pytest.raises(InputError, match="damaged"):
            read_in_splits(write(tmp_path / "w.xml.bz2", b"".join(damaged)), 1)


def test_row_groups(tmp_path):
    path = tmp_path / "c.parquet"
    pq.write_table(pa.table({"text": [f"w{n}" for n in range(50)]}), path, row_group_size=8)
    splits, batch, _ = read_in_splits(path, 1)
    assert len(splits) == 7
    assert documents_of(batch) == [(str(n + 1), "", f"w{n}") for n in range(50)]


def test_a_folder_of_small_files(tmp_path):
    for number in range(10):
        write(tmp_path / f"{number}.txt", "word")
    splits, batch, progress = read_in_splits(tmp_path, 16)
    assert (len(splits), batch, progress) == (3, read(tmp_path).batch, 40)


def test_other_files_are_one_split(tmp_path):
    for name, content in (("w.xml.bz2", bz2.compress(XML)), ("c.bz2", bz2.compress(b"a\n") * 3)):
        splits, batch, _ = read_in_splits(write(tmp_path / name, content), 1)
        assert (len(splits), batch) == (1, read(tmp_path / name).batch)


@needs_shared
def test_a_real_multistream_dump():
    path = DATA / "dumps" / "enwiki-2022-multistream.xml.bz2"
    splits, batch, _ = read_in_splits(path, 100_000)
    assert len(splits) == 4
    assert batch == read(path).batch
