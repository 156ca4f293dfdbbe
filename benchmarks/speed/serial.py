"""How much of a build one thread has to do. As a program it builds, and prints that share:

python -m benchmarks.speed.serial OUTPUT SOURCE...
"""

import gc
import sys
import time
from collections.abc import Iterator

from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, python


def serial_share(corpora: Corpora, timer: Timer) -> Iterator[Row]:
    inputs = {"a multistream dump": [corpora.dump(True)], "many gzip files": corpora.many_files}
    for name, sources in inputs.items():
        share = float(python("-m", __name__, corpora.work / "built.nwd", *sources))
        yield Row(f"serial share of the CPU time, {name}", "the limit", share, 5, 1, "%", "", True)


def _main_threads_share(output: str, sources: list[str]) -> float:
    """It starts up, reads a lone source, writes what is merged, and commits."""
    import nwdindex

    gc.set_threshold(200_000)  # as the command does
    # Kernels load one at a time. A small build moves that from the workers to this thread.
    nwdindex.build("data/sample.xml", output, force=True, jobs=1).close()
    nwdindex.build(sources, output, force=True, jobs=2).close()
    return 100 * time.thread_time() / time.process_time()


if __name__ == "__main__":
    print(_main_threads_share(sys.argv[1], sys.argv[2:]))
