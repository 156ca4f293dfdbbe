"""Token patterns beside CQP, on the tagged addresses and on twenty times that text.

CWB's programs are looked for on the PATH, or in the folders that CWB_PATH lists.
"""

import itertools
import lzma
import os
import re
import shutil
import subprocess
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import nwdindex
from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, python, same
from nwdindex.analysis.base import searcher_of

LAYERS = ("word", "pos", "lemma", "upos")
PATTERNS = {
    "a rare word": '"US"',
    "a lemma": '[lemma="go"]',
    "a word in any case": '"us"%c',
    "a suffix": '[word=".*ness"%c]',
    "two layers of a token": '[lemma="state" & upos!="NOUN"]',
    "adjective and lemma": '[pos="JJ.*"] [lemma="economy"]',
    "three words": r'"war" "\." "The"',
    "a gap of any length": '"not" "only" []* "but" within s',
    "the passive": '[lemma="be"] [pos="RB"]{0,2} [pos="VBN"] []{0,3} "by" within s',
    "prepositional phrases": '[pos="IN"] [pos="DT"]? [pos="JJ.*"]* [pos="NNS?"]',
    "the longest noun phrases": '(?longest) [pos="DT"] [pos="JJ"]* [pos="NNS?"]+ within s',
    "the start of a sentence": '<s> [pos="CC"]',
}
_LEAST_SECONDS = 0.05
"""A quick pattern is repeated for so long, which leaves CQP's pipe out of its time."""


class _Cqp:
    def __init__(self, program: str, registry: Path) -> None:
        command = [program, "-c", "-r", str(registry)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        self._ask("ADDRESSES;")

    def _ask(self, commands: str) -> list[str]:
        self._process.stdin.write(f"{commands}\n.EOL.;\n")
        self._process.stdin.flush()
        return list(iter(self._process.stdout.readline, "-::-EOL-::-\n"))

    def hits(self, pattern: str, times: int) -> int:
        bounded = pattern if " within " in pattern else f"{pattern} within text"
        return int(self._ask(f"A = {bounded};\n" * times + "size A;")[-1])

    def close(self) -> None:
        self._process.communicate("exit;\n")


def _source(corpora: Corpora, copies: int) -> Path:
    def write(path: Path) -> None:
        text = lzma.decompress((corpora.data / "tagged/sotu-spacy.vrt.xz").read_bytes())
        with path.open("wb") as out:
            for copy in range(copies):
                out.write(re.sub(rb'(?<=<text id=")', b"c%d" % copy, text))

    return corpora._made(f"addresses-{copies}.vrt", write)


def beside_cqp(corpora: Corpora, timer: Timer, copies: int) -> Iterator[Row]:
    names = ("cqp", "cwb-encode", "cwb-makeall")
    programs = [shutil.which(name, path=os.environ.get("CWB_PATH")) for name in names]
    if not all(programs):
        print(f"Skipped: {', '.join(names)} are not all on the PATH, or in CWB_PATH")
        return
    cqp, encode, make_all = programs
    source, path, folder = (
        _source(corpora, copies),
        corpora.work / "tagged.nwd",
        corpora.work / "cwb",
    )
    text = "the addresses" if copies == 1 else f"{copies} times the addresses"

    def encoded() -> None:
        shutil.rmtree(folder, ignore_errors=True)
        (folder / "data").mkdir(parents=True)
        columns = [part for name in LAYERS[1:] for part in ("-P", name)]
        structures = ["-S", "text:0+id+year+president+party", "-S", "p:0", "-S", "s:0"]
        files = ["-d", folder / "data", "-f", source, "-R", folder / "addresses"]
        subprocess.run([encode, *files, "-c", "utf8", "-xsB", *columns, *structures], check=True)
        subprocess.run([make_all, "-r", folder, "ADDRESSES"], check=True, capture_output=True)

    def built() -> None:
        options = ["--layers", ",".join(LAYERS), "--keep-field", "year,president,party", "--force"]
        python("-m", "nwdindex", "build", source, "-o", path, *options)

    built()  # which compiles any kernels that are missing
    times, _, note = timer.interleave({"ours": built, "theirs": encoded})
    beside = "cwb-encode and cwb-makeall"
    yield Row(f"index {text} with four layers", beside, *times.values(), 1, note=note)

    peer, spaces = _Cqp(cqp, folder), itertools.count()
    with nwdindex.open(path) as index:

        def hits(pattern: str, times: int) -> int:
            for _ in range(times):
                # With other white space after it, nothing is remembered of the last time.
                padding = f"{next(spaces):b}".translate({48: " ", 49: "\t"})
                count = searcher_of(index).occurrences(nwdindex.Pattern(pattern + padding))
            return count

        for name, pattern in PATTERNS.items():
            same(name, hits(pattern, 1) == peer.hits(pattern, 1))
            started = time.perf_counter()
            peer.hits(pattern, 1)
            repeats = int(_LEAST_SECONDS / (time.perf_counter() - started)) + 1
            sides = {"ours": hits, "theirs": peer.hits}
            times, _, note = timer.interleave(
                {side: partial(run, pattern, repeats) for side, run in sides.items()}
            )
            each = (seconds / repeats for seconds in times.values())
            yield Row(f"match {name} in {text}", "CQP", *each, 2, note=note)
    peer.close()
