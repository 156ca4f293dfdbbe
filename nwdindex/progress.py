"""Progress bars on standard error."""

import contextlib
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from typing import TypeVar

Advance = Callable[[int], None]
T = TypeVar("T")

checkpoint: ContextVar[Callable[[], None] | None] = ContextVar("checkpoint", default=None)
"""Called after each step of a question. A server raises from it once the asker has left."""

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
            if check := checkpoint.get():
                check()

        yield advance


def waited_for(label: str, steps: Sequence[T]) -> Iterator[T]:
    """`waiting` as a loop."""
    with waiting(label, len(steps)) as advance:
        for step in steps:
            yield step
            advance(1)


@contextlib.contextmanager
def to_the_end() -> Iterator[None]:
    """For work whose result is kept, and so is worth finishing even if nobody waits for it."""
    before = checkpoint.set(None)
    try:
        yield
    finally:
        checkpoint.reset(before)
