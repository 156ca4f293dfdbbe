"""Runs the exercises of `nwdindex.warm_up` side by side.

numba compiles one function at a time, so using several cores takes several processes. The
compiler's memory then also goes when they do.
"""

import logging
import subprocess
import sys
import tempfile
import threading
from collections.abc import Sequence

from nwdindex import machine

WRITING = ("building", "wikitext", "adding")
EXERCISES = ("evaluator", *WRITING, "tables", "counts")
"""The longest come first, so that the cores finish together."""
_ASKING = ("evaluator", "building")
_AWAITED = {"adding": ("building",), "tables": _ASKING, "counts": _ASKING}
"""Those that compile an exercise's other kernels, or make its index."""

_CHILD_BYTES = 280 << 20
_CHILD = """
import gc, os, pathlib, sys
gc.set_threshold(200_000)
exercise, folder, *sys.path = sys.argv[1:]
from nwdindex import warm_up
from nwdindex.kernels import first_run
first_run.is_child = True
getattr(warm_up, exercise)(pathlib.Path(folder))
os._exit(0)  # Freeing the compiler's objects one by one takes a while.
"""

is_child = False


def report(kernel: str) -> None:
    """Tell the parent, if there is one, that a kernel has been compiled."""
    if is_child:
        print(kernel, flush=True)


def run(exercises: Sequence[str], memory: int | None, jobs: int | None, progress: bool) -> None:
    """`memory` is for all the processes together."""
    from tqdm import tqdm

    if getattr(sys, "frozen", False) or not sys.executable:  # there is no Python to start
        return
    fitting = min(memory or sys.maxsize, machine.free_memory()) // _CHILD_BYTES
    done = {name: threading.Event() for name in exercises}
    hidden = not (progress and sys.stderr and sys.stderr.isatty())
    with (
        tempfile.TemporaryDirectory(prefix="nwdindex-", ignore_cleanup_errors=True) as folder,
        tqdm(total=len(exercises), unit=" part", disable=hidden, leave=False) as bar,
    ):

        def start(exercise: str) -> None:
            for needed in done.keys() & _AWAITED.get(exercise, ()):
                done[needed].wait()
            command = [sys.executable, "-c", _CHILD, exercise, folder, *map(str, sys.path)]
            quiet = subprocess.DEVNULL
            try:
                with subprocess.Popen(
                    command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet
                ) as child:
                    for line in child.stdout or ():
                        bar.set_postfix_str(line.decode(errors="replace").strip())
            finally:
                done[exercise].set()
            if child.returncode:
                logging.getLogger("nwdindex").debug("The warm-up of %s failed.", exercise)
            bar.update()

        machine.on_threads(start, exercises, max(min(jobs or machine.cores(), fitting), 1))
