"""What a build makes of each document."""

from dataclasses import dataclass, field

from nwdindex.corpus.plan import FROM_FIELD
from nwdindex.segment import columns
from nwdindex.text.normalizer import Normalizer


@dataclass(frozen=True)
class Recipe:
    normalizer: Normalizer
    text: bool
    fields: tuple[str, ...]
    title: bool = True
    """Whether a title is counted, as its document's first paragraph. It is stored either way."""
    sets: dict[str, str] = field(default_factory=dict)
    """Where the tags of each set come from."""

    @property
    def tag_fields(self) -> list[str]:
        return [name for name, origin in self.sets.items() if origin == FROM_FIELD]

    def counted(self, titles: list[bytes]) -> list[bytes]:
        return titles if self.title else [b""] * len(titles)

    @property
    def columns(self) -> list[str]:
        text = [columns.TEXT] if self.text else []
        keys = [columns.ID, columns.OWNER, columns.FILE]
        return [*keys, columns.TITLE, *text, *map(columns.field_column, self.fields)]
