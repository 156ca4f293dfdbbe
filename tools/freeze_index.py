"""Write the frozen index of a new format version into tests/frozen. Never redo a released one."""

import random
from pathlib import Path

import nwdindex
from nwdindex.store.paged import FORMAT_VERSION

ROOT = Path(__file__).parents[1]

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
