"""A machine's first build compiles the kernels that it needs at once, in other processes."""

import subprocess
import sys

import numpy as np
import pytest

import nwdindex
from benchmarks import memory
from nwdindex.kernels import cache, first_run
from tests.support import corpus, small

SCRIPT = """
import gc, pathlib, sys, numba, nwdindex
from nwdindex import warm_up
from nwdindex.kernels import first_run
def loaded():
    kernels = (x for x in gc.get_objects() if type(x) is numba.core.registry.CPUDispatcher)
    own = (k for k in kernels if k.__module__.startswith("nwdindex") and k.stats.cache_path)
    return {(k.__module__, k.__name__, types) for k in own for types in k.signatures}
def after(exercises):
    for exercise in exercises:
        getattr(warm_up, exercise)(pathlib.Path("warm"))
    return loaded()

before = after(first_run.WRITING)
nwdindex.build(["a.xml", "b.txt"], "index", stem="english", keep_fields="file")
nwdindex.add("index", "c.jsonl")
index = nwdindex.merge("index", "index")
assert before and loaded() == before, loaded() - before

before = after(e for e in first_run.EXERCISES if e not in first_run.WRITING)
index.distance("bal ban", "bara")
index.matrix(["bal", "ban bal", "suya"], unit="passage:200")
index.neighbors("suya", unit="passage:200")
assert loaded() == before, loaded() - before
"""


def test_the_exercises_leave_nothing_to_compile_for_builds_and_the_demo(tmp_path):
    small.write_wiki(tmp_path / "a.xml", 1, [1, 2, 3, 2])
    corpus.write(tmp_path / "b.txt", "Año 中國 " + memory.words(np.arange(9000), 12).decode())
    small.write_jsonl(tmp_path / "c.jsonl", small.documents(1, 300))
    (tmp_path / "warm").mkdir()
    subprocess.run([sys.executable, "-c", SCRIPT], cwd=tmp_path, check=True)


def test_they_run_once_and_a_failed_one_holds_up_no_other(tmp_path, monkeypatch):
    monkeypatch.setenv("NWDINDEX_CACHE", str(tmp_path))
    log = tmp_path / "log"
    child = f"import sys; open({str(log)!r}, 'a').write(sys.argv[1] + ' '); sys.exit(1)"
    monkeypatch.setattr(first_run, "_CHILD", child)
    for exercises in (["building"], first_run.EXERCISES[:3], first_run.EXERCISES[:3]):
        cache.fill(exercises, jobs=1)
    assert log.read_text().split() == ["building", "evaluator", "wikitext"]


@pytest.mark.parametrize(
    ("source", "options", "exercises"),
    [
        ("a.jsonl", {}, ["building"]),
        ("a.xml", {}, ["building", "wikitext"]),
        ("a.jsonl", {"memory": "512M"}, list(first_run.WRITING)),
        ("a.jsonl", {"memory": "256M"}, list(first_run.WRITING)),
    ],
)
def test_a_build_waits_only_for_what_it_may_need(tmp_path, monkeypatch, source, options, exercises):
    small.write_wiki(tmp_path / "a.xml", 1, [1, 2])
    small.write_jsonl(tmp_path / "a.jsonl", small.documents(1, 3))
    asked = []
    monkeypatch.setattr(cache, "fill", lambda names, *_, **__: asked.extend(names))
    nwdindex.build(tmp_path / source, tmp_path / "index", **options).close()
    assert asked == exercises
