"""Fills the cache of compiled kernels, by a tiny build that uses all those of indexing."""

import subprocess
import sys
import tempfile
from pathlib import Path

from nwdindex.corpus.discovery import discover
from nwdindex.corpus.model import ReadOptions
from nwdindex.errors import NwdIndexError
from nwdindex.indexing.budget import Budget
from nwdindex.indexing.compaction import compact
from nwdindex.indexing.local import run_locally
from nwdindex.indexing.recipe import Recipe
from nwdindex.text.normalizer import Normalizer

_IN_A_CHILD = "import sys; sys.path = sys.argv[1:]; from {0} import warm_up; warm_up()"


def warm_up() -> None:
    words = " ".join(map(str, range(1 << 13)))  # enough to make the table of tokens grow
    page = f"<title>A</title><ns>0</ns><id>1</id><revision><text>{words}</text></revision>"
    recipe, budget = Recipe(Normalizer(), text=True, fields=()), Budget.of("2G", 1)
    with tempfile.TemporaryDirectory(prefix="nwdindex-") as name:
        work = Path(name)
        (work / "wiki.xml").write_text(f"<mediawiki><page>{page}</page></mediawiki>")
        (work / "lines.jsonl").write_text('{"text": "a"}')
        sources = [(0, "", source) for source in discover(work, ReadOptions()).sources]
        (receipt,) = run_locally(sources, recipe, budget, work, lambda amount: None)
        compact(receipt.runs * 2, recipe.columns, work, budget, progress=False)


def warm_up_apart() -> None:
    """The compiler's memory then goes when its process does."""
    command = [sys.executable, "-c", _IN_A_CHILD.format(__name__), *map(str, sys.path)]
    child = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if child.returncode:
        cause = child.stderr.strip().rpartition("\n")[2] or f"status {child.returncode}"
        raise NwdIndexError(f"compiling the kernels in another process failed: {cause}")
