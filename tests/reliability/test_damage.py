"""A damaged index gives the right answer, or an error that names the file."""

import contextlib
import functools
import itertools
import json
import os
import random
import shutil
from collections import Counter

import numpy as np
import pytest

import nwdindex
from nwdindex.errors import DamagedIndexError, IndexTooNewError
from nwdindex.query.parser import parse_query
from nwdindex.search.searcher import Searcher
from nwdindex.segment.forward import Forward
from nwdindex.segment.reader import Segment
from nwdindex.store import manifest as manifests
from nwdindex.store.paged import FORMAT_VERSION, PAGE_SIZE, PagedFile
from tests.support import small
from tests.support.indexes import light

RARE = [f"w{number * 7919 % 10007}" for number in range(3000)]
WORDS = small.WORDS[:6] + RARE[::250]

WITHOUT_KERNELS = {
    "words": lambda index: index.count("bal", "ban", RARE[0]),
    "frequencies": lambda index: index.frequencies(WORDS[::2]),
    "members": lambda index: index.count("year:2019", "set:0", "bal"),
}
WITH_KERNELS = {
    **WITHOUT_KERNELS,
    "phrase": lambda index: index.count("bal ban"),
    "gap": lambda index: index.count("bal \ufffc ban"),
    "pairs": lambda index: index.pair_counts(itertools.pairwise(WORDS)),
    "matrix": lambda index: index.count_matrix(WORDS),
    "paragraphs": lambda index: index.frequencies(WORDS, unit="paragraph"),
    "lines": lambda index: index.count("bax", unit="line"),
    "sentences": lambda index: index.count("bato", unit="sentence"),
    "windows": lambda index: index.count_matrix(WORDS[4:], unit="window:9"),
    "expression": lambda index: index.count(parse_query("w12* AND NOT (baya NEAR/3 kol)")),
    "sets": lambda index: index.count_matrix(["year:2018", "set:7", "set:190"], unit="sentence"),
    "capitals": lambda index: index.count(nwdindex.Concept("", ["W0", "BAL"])),
    "label": lambda index: index.labels(["set:7"])["set:7"],
    "field": lambda index: index.select(where={"year": 2019}).count("kon"),
    "text": lambda index: [index.document(number) for number in (0, index.total() - 1)],
}
WHOLE_INDEX = {
    "vocabulary": lambda index: index.meetings("bara", min_count=0).joint,
    "positions": lambda index: index.meetings("bara", unit="passage:20", min_count=0).least,
    "suggest": lambda index: index.suggest("w12x"),
    "matches": lambda index: index.counted_spans(["bal"], "line", [700])[0],
    "meetings": lambda index: index.meetings(RARE[5], unit="sentence").joint,
    "stream": lambda index: np.concatenate([block.terms for block in index.blocks()]),
    "ids": lambda index: index.ids(range(index.total())),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("damage"), random.Random(1)

    def documents(count):
        for number in range(count):
            text = small.prose(chance, 40) + " ".join(chance.choices(RARE, k=12))
            yield nwdindex.Document(number, text, RARE[number], {"year": 2018 + number % 3})

    nwdindex.build(documents(1500), folder / "index", keep_fields="year", tag_fields="year")
    nwdindex.add(folder / "index", documents(300))
    nwdindex.add(folder / "index", small.write_wiki(folder / "wiki.xml", 2, range(1, 30)))
    names = {number: [word, f"bal {word}"] for number, word in enumerate(["ban", *RARE[:200]])}
    nwdindex.concepts(folder / "index", names, "set")
    return folder / "index"


def answers(folder, whole_index):
    """Each query's answer or error, from one newly opened index."""
    try:
        index = Searcher(folder)
    except DamagedIndexError as error:
        return {"open": error}
    found = {}
    for plain, queries in [(True, WITHOUT_KERNELS), (False, WITH_KERNELS), (False, whole_index)]:
        index._is_light = functools.partial(light(plain), index)
        for name, query in queries.items():
            try:
                found[name, plain] = query(index)
            except DamagedIndexError as error:
                found[name, plain] = error
    return found


@contextlib.contextmanager
def replaced(path, content):
    if os.name == "nt":
        pytest.skip("the errors that these tests keep hold the files open")
    sound = path.read_bytes()
    path.unlink()
    if content is not None:
        path.write_bytes(content)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)
        path.write_bytes(sound)


def try_each(folder, damages, whole_index=None):
    """Returns how often each query gave an error."""
    right, errors = answers(folder, whole_index or {}), Counter()
    assert not any(isinstance(answer, Exception) for answer in right.values())
    for path, content in damages:
        with replaced(path, content):
            for query, answer in answers(folder, whole_index or {}).items():
                if isinstance(answer, DamagedIndexError):
                    assert str(path) in str(answer)
                    errors[query] += 1
                else:
                    assert np.array_equal(answer, right[query]), (query, path)
            with pytest.raises(DamagedIndexError, match=path.name):
                nwdindex.verify(folder)
    return errors


def test_a_thousand_flipped_bits_and_truncations(folder):
    chance, files = random.Random(2), sorted(folder.iterdir())
    kinds = {".json": 1, ".pages": 1, ".segment": 3, ".lexicon": 1, ".hits": 3}
    kinds |= {".steps": 1, ".ids": 1}
    assert Counter(path.suffix for path in files) == kinds

    def damages():
        for trial in range(1000):
            path = files[trial % len(files)]
            content = bytearray(path.read_bytes())
            # The checksums and the footer are few bytes, so they get extra attention.
            at = chance.randrange(max(len(content) - 900, 0) * (trial % 7 == 0), len(content))
            if trial % 4:
                content[at] ^= 1 << chance.randrange(8)
            else:
                del content[at:]
            yield path, content

    errors = try_each(folder, damages())
    assert len(errors) == 1 + len(WITHOUT_KERNELS) + len(WITH_KERNELS)
    assert max(errors.values()) < 1000


def test_each_page_overwritten(folder):
    """A flipped bit is seldom one that a query reads. Here every byte of a page is wrong."""
    chance = random.Random(3)

    def damages():
        hits = max(folder.glob("*.hits"), key=lambda path: path.stat().st_size)
        for path in [*sorted(folder.glob("*.segment")), hits, *folder.glob("*.lexicon")]:
            sound, size = path.read_bytes(), PagedFile(path).data_size
            for start in range(0, size, PAGE_SIZE):
                end = min(start + PAGE_SIZE, size)
                for noise in (chance.randbytes(end - start), bytes(end - start)):
                    yield path, sound[:start] + noise + sound[end:]

    errors = try_each(folder, damages(), WHOLE_INDEX)
    assert len(errors) == len(WITHOUT_KERNELS) + len(WITH_KERNELS) + len(WHOLE_INDEX)
    # Checking is by page: most damage does not stop a query that reads elsewhere.
    assert errors["words", True] < sum(1 for _ in damages()) / 2


def test_a_long_list_is_checked_wherever_it_is_probed(tmp_path):
    """Only the pages near a rare word's positions are checked, so those have to be all it reads."""
    words = random.Random(4).choices(["the", "of"], k=400_000)
    for at in (0, 70_001, 233_333, 399_998):
        words[at : at + 2] = "saddle", "the"
    folder = nwdindex.build(
        [nwdindex.Document(0, " ".join(words))], tmp_path / "i", text=False
    ).path
    (path,) = folder.glob("*.segment")
    sound, size = path.read_bytes(), PagedFile(path).data_size
    queries = ["saddle the", parse_query("the NEAR/3 saddle"), parse_query("saddle AND of")]
    outcomes, right = Counter(), Searcher(folder).frequencies(queries, unit="window:4").tolist()
    for start, filler in itertools.product(range(0, size - PAGE_SIZE, PAGE_SIZE), b"\0\xff"):
        with replaced(
            path, sound[:start] + bytes([filler]) * PAGE_SIZE + sound[start + PAGE_SIZE :]
        ):
            for query, count in zip(queries, right, strict=True):
                try:
                    assert Searcher(folder).count(query, unit="window:4") == count
                    outcomes["answered"] += 1
                except DamagedIndexError:
                    outcomes["refused"] += 1
    assert outcomes["answered"] > outcomes["refused"] > 0


def test_a_long_range_of_the_stream_is_checked(tmp_path):
    """It is decoded in fours of blocks, whose pages are checked beforehand."""
    words = [f"w{n}" for n in random.Random(5).choices(range(3000), k=70_001)]
    folder = nwdindex.build([nwdindex.Document(0, " ".join(words))], tmp_path / "i").path
    (path,) = folder.glob("*.segment")
    sound, size = path.read_bytes(), PagedFile(path).data_size
    right, refused = np.unique(words, return_inverse=True)[1][3:], 0
    for start in range(0, size - PAGE_SIZE, PAGE_SIZE):
        with replaced(path, sound[:start] + b"\1" * PAGE_SIZE + sound[start + PAGE_SIZE :]):
            try:
                found = Forward(Segment(path)).terms(np.array([3, 99, 99, len(words)], np.int32))
                assert np.array_equal(found, right)
            except DamagedIndexError:
                refused += 1
    assert 0 < refused < size // PAGE_SIZE - 1


def test_missing_empty_longer_and_swapped_files(folder):
    files = {path: path.read_bytes() for path in folder.iterdir()}
    damages = [
        (path, content)
        for path, sound in files.items()
        for content in (None, b"", sound + b"\n", sound * 2, *files.values())
        if content != sound
    ]
    assert try_each(folder, damages)["open"] == sum(p.suffix != ".pages" for p, _ in damages)


def test_verify_names_every_damaged_file(folder):
    first, second, third = sorted(folder.glob("*.segment"))
    with (
        replaced(first, None),
        replaced(second, b"X" + second.read_bytes()[1:]),
        pytest.raises(DamagedIndexError) as caught,
    ):
        nwdindex.verify(folder)
    assert [path.name in str(caught.value) for path in (first, second, third)] == [1, 1, 0]
    assert nwdindex.verify(folder)["bytes"] == sum(p.stat().st_size for p in folder.iterdir())


def test_a_merge_does_not_give_damage_a_new_checksum(folder, tmp_path):
    path = max(folder.glob("*.segment"), key=lambda path: path.stat().st_size)
    sound = path.read_bytes()
    for at in range(100, PagedFile(path).data_size, PAGE_SIZE):
        with (
            replaced(path, sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :]),
            pytest.raises(DamagedIndexError, match=path.name),
        ):
            nwdindex.merge(folder, tmp_path / "merged")
        assert not (tmp_path / "merged").exists()


def test_a_newer_format_says_so(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "index")
    newer = {"version": FORMAT_VERSION + 1, "all else": "may have changed"}
    (copy / manifests.MANIFEST).write_bytes(manifests.encode(newer))
    assert json.loads((copy / manifests.MANIFEST).read_text()).items() > newer.items()
    before = small.contents(copy)
    for use in (
        nwdindex.open,
        nwdindex.verify,
        lambda path: nwdindex.add(path, small.documents(1, 1)),
        lambda path: nwdindex.merge(path, path),
    ):
        with pytest.raises(IndexTooNewError, match="upgrade"):
            use(copy)
    assert small.contents(copy) == before
