"""Progress bars on standard error."""

import contextlib
from collections.abc import Callable, Iterator

from tqdm import tqdm

Advance = Callable[[int], None]


@contextlib.contextmanager
def progress_bar(shown: bool, label: str, total: int | None, unit: str = "B") -> Iterator[Advance]:
    if not shown:
        yield lambda amount: None
        return
    with tqdm(desc=label, total=total, unit=unit, unit_scale=True, dynamic_ncols=True) as bar:

        def advance(amount: int) -> None:
            bar.update(amount)

        yield advance
