"""Tags and concepts on PubMed's records: storing a lexicon, and a daily update."""

import re
import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import ahocorasick
from pyroaring import BitMap

import nwdindex
from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, same

TOKEN = re.compile(
    r"[^\W_]+(?:(?<=\d)[.,](?=\d)[^\W_]+)*(?:(?<=[nN])'[tT]\b)?(?:(?<=[^\W\d])(?:\+\+|#)(?!\w))?"
)


def scanned(lexicon: Path, documents: Sequence[str]) -> dict[str, BitMap]:
    """Names in capitals have an automaton of their own, which sees the text as it is written."""
    names: list[dict[str, set[str]]] = [defaultdict(set), defaultdict(set)]
    for line in lexicon.read_text("utf-8").splitlines():
        id, *own = re.split(r"[\t|]", line)
        for name in filter(None, own):
            key = " ".join(TOKEN.findall(name))
            names[name.isupper()][f" {key if name.isupper() else key.lower()} "].add(id)
    any_case, capitals = automata = ahocorasick.Automaton(), ahocorasick.Automaton()
    for automaton, keys in zip(automata, names, strict=True):
        for key, ids in keys.items():
            automaton.add_word(key, tuple(ids))
        automaton.make_automaton()
    found = defaultdict(list)
    for number, document in enumerate(documents):
        text = " " + " | ".join(" ".join(TOKEN.findall(p)) for p in document.split("\n\n")) + " "
        held = {id for _, ids in any_case.iter(text.lower()) for id in ids}
        for id in held.union(*(ids for _, ids in capitals.iter(text))):
            found[id].append(number)
    return {id: BitMap(numbers) for id, numbers in found.items()}


def sets(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    folder, path = corpora.data / "pubmed", corpora.work / "sets.nwd"
    source, lexicon = folder / "pubmed20n0014.xml.gz", folder / "mesh.tsv"
    records = list(nwdindex.extract(source, tags="mesh"))
    texts = [f"{record.title or ''}\n\n{record.text}" for record in records]

    def build() -> nwdindex.Index:
        return nwdindex.build(source, path, tags="mesh", force=True)

    index = build()
    index.concepts(lexicon, "term")
    times, answers, note = timer.interleave(
        {
            "nwdindex": lambda: index.concepts(lexicon, "term"),
            "pyahocorasick": lambda: scanned(lexicon, texts),
        }
    )
    concepts = {f"term:{id}": bitmap for id, bitmap in answers["pyahocorasick"].items()}
    same("concepts", answers["nwdindex"].found == len(concepts))
    same("concepts", all(index.documents(term) == bitmap for term, bitmap in concepts.items()))
    work = "storing all of `mesh.tsv` on 30,000 records"
    yield Row(work, "pyahocorasick", times["nwdindex"], times["pyahocorasick"], 3, note=note)
    index.close()

    revised, copy = records[::300], corpora.work / "revised.nwd"

    def update() -> None:
        shutil.rmtree(copy, ignore_errors=True)
        nwdindex.add(shutil.copytree(path, copy), revised, replace=True).close()

    build().close()
    update()
    times, _, note = timer.interleave({"update": update, "build": lambda: build().close()})
    work = f"`add --replace` of {len(revised)} scattered records"
    yield Row(work, "building again", times["update"], times["build"], None, note=note)
