"""Progress bars on standard error."""

import contextlib
import logging
import sys
from collections.abc import Callable, Iterator

Advance = Callable[[int], None]

PATIENCE = 0.5
"""Seconds before a question shows a bar."""
_LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


@contextlib.contextmanager
def progress_bar(shown: bool, label: str, total: int | None, unit: str = "B") -> Iterator[Advance]:
    """For the work of writing, which has an option that says whether to show it."""
    if not shown:
        yield lambda amount: None
        return
    from tqdm import tqdm

    with tqdm(desc=label, total=total, unit=unit, unit_scale=True, dynamic_ncols=True) as bar:

        def advance(amount: int) -> None:
            bar.update(amount)

        yield advance


@contextlib.contextmanager
def waiting(label: str, total: int) -> Iterator[Advance]:
    """For a question. The bar shows only on a terminal and if it is slow, and leaves no trace."""
    with contextlib.ExitStack() as stack:
        bar, done = None, 0
        if sys.stderr and sys.stderr.isatty():
            from tqdm import tqdm

            bar = tqdm(desc=label, total=total, bar_format=_LAYOUT, leave=False, delay=PATIENCE)
            stack.enter_context(bar)

        def advance(amount: int) -> None:
            nonlocal done
            done += amount
            if bar is not None:
                bar.update(amount)
            report = {"share": done / max(total, 1)}  # for a server, which has no terminal
            logging.getLogger("nwdindex.progress").debug("%s…", label, extra=report)

        yield advance
