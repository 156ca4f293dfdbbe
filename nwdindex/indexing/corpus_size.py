"""How many documents a corpus of postings has, counting those that no posting names."""

from collections.abc import Sequence
from typing import Any

from nwdindex.errors import InputError, option
from nwdindex.store.manifest import Manifest
from nwdindex.store.steps import Step, in_order

_OPTION = "corpus_size"


def size_of_corpus(steps: Sequence[Step], manifest: Manifest) -> int | None:
    """The size that was last stated, less the documents that were deleted since."""
    size: Any = None
    for step in steps:
        merged = (own.options.get(_OPTION) for index in step.indexes for own in in_order(index))
        if step.indexes and (size or any(merged)):
            raise InputError(
                f"an index with {option(_OPTION)} cannot be merged with another, since they may or "
                "may not be of one corpus: build from all the postings, or add them"
            )
        if stated := step.options.get(_OPTION):
            size = stated
        elif size and step.step == "delete":
            size -= step.documents
    if size is None:
        return None
    if manifest["tokens"]:
        raise InputError(f"{option(_OPTION)} is for postings, and this index would have text")
    if size < manifest["documents"]:
        raise InputError(
            f"the postings name {manifest['documents']:,} documents, but the corpus is to have "
            f"only {size:,}: give a larger {option(_OPTION)}"
        )
    return int(size)
