"""A document's tags in one set, as readers hand them over: lines of `ID` or `ID TAB LABEL`.

Their order is of no account, and nor are repeats and empty lines.
"""

from collections.abc import Container, Iterable, Sequence

from nwdindex.corpus.batches import as_list
from nwdindex.corpus.model import Batch

_CONTROLS_AS_SPACES = bytes(max(byte, 32) for byte in range(256))
_BREAK = b"\xff"  # which UTF-8 lacks
_AS_LINES = _CONTROLS_AS_SPACES.replace(_BREAK, b"\n")


def tag_lines(ids: Sequence[bytes], labels: Iterable[bytes] | None = None) -> bytes:
    """Control characters become spaces, as they do in a question."""
    if labels is None:
        return _BREAK.join([*ids, b""]).translate(_AS_LINES)
    return b"".join(
        b"%b\t%b\n" % (id.translate(_CONTROLS_AS_SPACES), label.translate(_CONTROLS_AS_SPACES))
        for id, label in zip(ids, labels, strict=True)
    )


def ids_in(lines: bytes) -> list[bytes]:
    """Each once, in order."""
    return sorted({line.partition(b"\t")[0] for line in lines.split(b"\n")} - {b""})


def take_tags(batch: Batch, tag_fields: Iterable[str], kept: Container[str]) -> None:
    """Readers give a field's values in one way, whether it is to be kept or to give tags."""
    for name in tag_fields:
        values = batch.fields[name] if name in kept else batch.fields.pop(name)
        batch.tags[name] = list(map(_lines_of, values))


def _lines_of(value: bytes) -> bytes:
    if not value.startswith(b"["):
        return value and tag_lines([value])
    inner = value[2:-2]
    is_plain = value[1:2] == b'"' and value[2:].endswith(b'"]') and b"\\" not in inner
    if is_plain and inner.count(b'"') == 2 * inner.count(b'","'):
        return tag_lines(inner.split(b'","'))
    return tag_lines([item.encode(errors="replace") for item in as_list(value.decode())])
