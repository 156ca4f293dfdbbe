"""What a word processor's styles say of a run of text, as far as it changes the words."""

from collections.abc import Mapping
from typing import NamedTuple

from nwdindex.corpus.readers.documents.symbols import signs_of

_LONGEST_CHAIN = 32


class Look(NamedTuple):
    """None leaves a property to what lies underneath."""

    hidden: bool | None = None
    level: str | None = None
    """`prose.RAISED`, `prose.LOWERED`, or empty on the line."""
    font: str | None = None

    @property
    def matters(self) -> bool:
        return bool(self.hidden or self.level or signs_of(self.font or ""))

    def over(self, under: "Look") -> "Look":
        return Look._make(b if a is None else a for a, b in zip(self, under, strict=True))


def inherited(styles: Mapping[str, tuple[Look, str | None]]) -> dict[str, Look]:
    """Each style over those that it is based on. It comes with the name of the next of them."""
    looks = {}
    for name, (look, base) in styles.items():
        for _ in range(_LONGEST_CHAIN):  # A damaged file may have a ring.
            if base is None or base not in styles:
                break
            under, base = styles[base]
            look = look.over(under)
        looks[name] = look
    return looks
