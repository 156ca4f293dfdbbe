"""RTF, through striprtf."""

import re
from collections.abc import Iterator

from striprtf.striprtf import rtf_to_text

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.files import Content, one_document, whole_text
from nwdindex.corpus.readers.documents.prose import LEVEL, RAISED, finished

_RAISED_NUMBER = re.compile(r"(\\super(?:\s*+\\(?!nosupersub)[a-z]++-?\d*+){0,20}+ )(\d[\d,-]*+)")
_PARAGRAPH_END = re.compile(r"\\(?<!\\\\)(?:(?:par|cell)(?![a-z]) ?|\n)")


def read(file: Input) -> Iterator[Chunk]:
    return one_document(file, _text)


def _text(file: Input) -> Content:
    source = whole_text(file).strip("\0 \t\n")
    if not source.startswith("{\\rtf"):
        raise BadRecordError("it does not start as RTF does")
    bare = source.replace("\\\\", "").replace("\\{", "").replace("\\}", "")
    if bare.count("{") > bare.count("}"):
        raise BadRecordError("the RTF file is truncated: a group does not end")
    # striprtf would print a link's address, part cells by a bar, and end a paragraph as a line.
    source = _PARAGRAPH_END.sub(r"\\par\\par ", source.replace('HYPERLINK "', 'LINK "'))
    source = _RAISED_NUMBER.sub(lambda number: number[1] + RAISED + number[2] + LEVEL, source)
    try:
        text = rtf_to_text(source).encode("utf-16", "surrogatepass").decode("utf-16")
    except (LookupError, TypeError, ValueError) as error:
        raise BadRecordError(f"the RTF file is damaged ({error})") from None
    return Content("", finished(text))
