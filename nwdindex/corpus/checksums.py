"""`SHA256SUMS`, which lists the parts of a dump."""

import re
from pathlib import Path

from nwdindex.corpus.containers.compression import plain_name
from nwdindex.corpus.containers.decoding import decode
from nwdindex.errors import InputError

_SUM = re.compile(r"^([0-9a-fA-F]{64})[ \t]+\*?(?:\./)?(.+?)\s*$", re.MULTILINE)


def listed_sums(text: str) -> dict[str, str]:
    return {part: digest.lower() for digest, part in _SUM.findall(text)}


def promised_sums(path: Path, name: str) -> dict[str, str]:
    """The checksums in the file at `path`. Each part must be beside it, packed or not."""
    sums = listed_sums(decode(path.read_bytes(), name, None))
    present = {plain_name(entry.name) for entry in path.parent.iterdir()}
    missing = [
        part
        for part in sums
        if plain_name(part.rpartition("/")[2]) not in present and not (path.parent / part).exists()
    ]
    if missing:
        more = f" and {len(missing) - 5} more" if len(missing) > 5 else ""
        raise InputError(f"{name} lists parts that are missing: {', '.join(missing[:5])}{more}")
    return sums
