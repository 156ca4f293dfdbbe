"""What a whole command costs. It needs Linux.

python -m benchmarks.costs [--cold INDEX] [--disk FOLDER] -- terms web.nwd --top 10
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple


class Cost(NamedTuple):
    cpu: float
    seconds: float
    memory: float
    """The peak of anonymous memory in MB, which leaves out mapped files."""
    read: float
    """MB that came from the disk."""
    disk: float
    """The peak size of a watched folder, in MB."""


def evict(index: Path) -> None:
    """Have the system forget what it holds of an index's files."""
    for path in index.iterdir():
        with path.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def _size(folder: Path) -> int:
    total = 0
    for home, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += Path(home, name).stat().st_size
    return total


def cost(*arguments: object, stdin: IO[bytes] | None = None, watched: Path | None = None) -> Cost:
    """Of Python with these arguments."""
    command, started, memory, disk = [sys.executable, *map(str, arguments)], time.monotonic(), 0, 0
    with tempfile.TemporaryFile() as errors:
        child = subprocess.Popen(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=errors)
        next_look = started
        while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
            status = Path(f"/proc/{child.pid}/status").read_text()
            memory = max([memory, *map(int, re.findall(r"RssAnon:\s*(\d+)", status))])
            if watched and time.monotonic() > next_look:
                disk, next_look = max(disk, _size(watched)), time.monotonic() + 3
            time.sleep(0.05 if watched else 0.005)
        child.returncode, usage = os.waitstatus_to_exitcode(ended[1]), ended[2]
        if child.returncode:
            errors.seek(0)
            sys.exit(f"{' '.join(command)[:300]} failed:\n{errors.read().decode()[-2000:]}")
    seconds, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    return Cost(cpu, seconds, memory * 1024 / 1e6, usage.ru_inblock * 512 / 1e6, disk / 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cold", type=Path, metavar="INDEX", help="evict this index first")
    parser.add_argument("--disk", type=Path, metavar="FOLDER", help="watch this folder's size")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    if args.cold:
        evict(args.cold)
    found = cost("-m", "nwdindex", *args.command, watched=args.disk)
    print(*(f"{name} {value:,.2f}" for name, value in found._asdict().items()), sep="  ")


if __name__ == "__main__":
    main()
