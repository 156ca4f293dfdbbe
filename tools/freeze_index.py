"""Write the frozen indexes of a new format version into tests/frozen. Never redo a released one."""

import random
import tempfile
from pathlib import Path

import nwdindex
from nwdindex.store.paged import FORMAT_VERSION

ROOT = Path(__file__).parents[1]
SENTENCE = "<s>\nHorses\tNNS\thorse\nran\tVBD\trun\n<g/>\n.\t.\t.\n</s>\n"
TAGGED = "".join(f'<text id="t{n}">\n{SENTENCE * n}</text>\n' for n in range(1, 21))

if __name__ == "__main__":
    path = ROOT / "tests" / "frozen" / f"version-{FORMAT_VERSION}.nwd"
    nwdindex.build(ROOT / "data" / "sample.xml", path, tags=["link", "category"])
    # Enough documents for a bitmap container and for skips in a position list.
    rng = random.Random(0)
    words = ["horse", "rider", "año", "中。國", "C++", "\n", "\n\n", "end."]
    notes = (
        nwdindex.Document("", " ".join(["note", *rng.choices(words, k=2)]), fields={"year": i % 3})
        for i in range(4200)
    )
    nwdindex.add(path, notes, keep_fields=["year"])
    lexicon = {"mount": ["horse", "pony"], "abe": ["Abraham Lincoln", "Lincoln"]}
    print(nwdindex.concepts(path, lexicon, "thing").fingerprint)
    with tempfile.TemporaryDirectory() as folder:
        (tagged := Path(folder, "tagged.vrt")).write_text(TAGGED, "utf-8")
        layered = path.with_stem(f"{path.stem}-tagged")
        print(nwdindex.build(tagged, layered, layers=["word", "pos", "lemma"]).fingerprint)
