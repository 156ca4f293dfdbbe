"""SubRip, WebVTT and SubStation subtitles, through pysubs2: what is said, a cue a line."""

import re
from collections.abc import Iterator
from html import unescape
from itertools import pairwise

import pysubs2

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.files import Content, check_tree, one_document, whole_text

# pysubs2 reads WebVTT as it does SubRip, and would take comments and cue names for speech.
_VTT_BLOCK_OR_NAME = re.compile(
    r"\n\n(?:(?:NOTE|STYLE|REGION)(?=\s)(?:[^\n]++|\n(?!\n))*+|[^\n]++(?=\n[\d:.]++[ \t]++-->))"
)
_VTT_TIME_OR_RUBY = re.compile(r"<(?:\d[\d:.]*+>|rt>[^<]*+)")
_VTT_CUE = re.compile(r"\n(?=[\d:.]++[ \t]++-->)")
_LONGEST_CUE = 20_000
_UNREAD_TIMES = re.compile(r"\\N(?:\s*\d[\d:.,]*+\s*-->|\\N\d+\s*\\N\d\d?:\d)")


def read(file: Input) -> Iterator[Chunk]:
    return one_document(file, _speech)


def _speech(file: Input) -> Content:
    source = whole_text(file)
    check_tree(file, len(source))
    try:
        events = _events(source)
    except (pysubs2.exceptions.Pysubs2Error, ValueError, IndexError, KeyError) as error:
        raise BadRecordError(f"the subtitles are damaged ({error})") from None
    cues = [[*filter(None, map(str.strip, event.plaintext.split("\n")))] for event in events]
    return Content("", unescape("\n".join(map(" ".join, _said_once([*filter(None, cues)])))))


def _events(source: str) -> list[pysubs2.SSAEvent]:
    """By content, since a converted file often keeps its name."""
    start = source.lstrip()
    if start.startswith("[Script Info]"):
        return pysubs2.SSAFile.from_string(source).get_text_events()
    # pysubs2 drops a cue's last line if it is a number, as the next cue's: so give each one.
    if is_vtt := start.startswith("WEBVTT"):
        source = _VTT_TIME_OR_RUBY.sub("", _VTT_BLOCK_OR_NAME.sub("\n", source))
        source = _VTT_CUE.sub("\n\n0\n", source)
    _check_length(source.rstrip().partition("-->")[2])
    events = pysubs2.SSAFile.from_string(
        source.rstrip() + "\n\n0", "vtt" if is_vtt else "srt"
    ).events
    if start and not events and not is_vtt:
        raise BadRecordError("it has no cue, which starts with a line of two times")
    for number, event in enumerate(events, 1):
        if _UNREAD_TIMES.search(event.text):
            raise BadRecordError(f"the times of cue {number + 1} are damaged or truncated")
    return events


def _check_length(cues: str) -> None:
    """pysubs2 can take the square of a cue's length."""
    if max(map(len, cues.split("-->"))) > _LONGEST_CUE:
        raise BadRecordError(f"a cue has more than {_LONGEST_CUE:,} characters")


def _said_once(cues: list[list[str]]) -> list[list[str]]:
    """Automatic captions roll: most cues start with the line that the one before ended with."""
    repeats = [False, *(cue[0] == last[-1] for last, cue in pairwise(cues))]
    rolls = any(repeat and len(cue) > 1 for repeat, cue in zip(repeats, cues, strict=False))
    if not rolls or 2 * sum(repeats) < len(cues):
        return cues
    return [new for repeat, cue in zip(repeats, cues, strict=True) if (new := cue[repeat:])]
