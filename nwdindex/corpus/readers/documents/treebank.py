"""CoNLL-U, through conllu: the words as they were written, a sentence a line."""

import re
from collections.abc import Iterator

from conllu.exceptions import ParseException
from conllu.models import TokenList
from conllu.parser import DEFAULT_FIELDS, parse_token_and_metadata

from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.fields import unclear_text
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.annotated import RunningText
from nwdindex.corpus.readers.documents.files import text_pieces
from nwdindex.corpus.readers.documents.prose import PARAGRAPH
from nwdindex.corpus.readers.documents.text import BLANK_LINE

_SENTENCE = re.compile(r"(?:^[ \t]*+\S[^\n]*+\n?)++", re.MULTILINE)
_COLUMNS = re.compile(r"\s*# global\.columns = (.+)")
_OF_WORDS = ("form", "lemma", "upos", "xpos")
_UNPARSED = dict.fromkeys(("feats", "head", "deps", "misc", "xpos"), lambda cells, n: cells[n])
_OF_SENTENCES = ("text", "sent_id", "newpar", "newdoc", "global.")


def read(file: Input) -> Iterator[Chunk]:
    column = (file.options.text_field or "form").lower()
    if column not in _OF_WORDS:
        raise unclear_text(file.name, _OF_WORDS, file.options, "column")
    declared = _COLUMNS.match(file.stream.peek(1 << 12).decode(errors="replace"))
    columns = declared[1].lower().split() if declared else DEFAULT_FIELDS
    text = RunningText(file)
    for line, piece in text_pieces(file, BLANK_LINE):
        done = 0
        for block in _SENTENCE.finditer(piece):
            line += piece.count("\n", done, block.start())
            done = block.start()
            try:
                sentence = parse_token_and_metadata(block[0], columns, _UNPARSED)
                _follow_comments(sentence, text, line)
                if any(len(token) < len(columns) for token in sentence):
                    raise BadRecordError(f"a word has fewer than {len(columns)} columns")
                if sentence:
                    text.add(_words(sentence, column))
                    text.part("\n")
            except (BadRecordError, ParseException) as error:
                text.builder.reject(f"the sentence at line {line}", error)
        yield from text.chunks()
    yield from text.chunks(at_end=True)


def _follow_comments(sentence: TokenList, text: RunningText, line: int) -> None:
    comments = sentence.metadata
    if "newdoc" in comments or "newdoc id" in comments or "newdoc_id" in comments:
        fields = {
            key.removeprefix("meta::"): value
            for key, value in comments.items()
            if not key.startswith(_OF_SENTENCES)
        }
        text.start_document(line, comments.get("newdoc id") or comments.get("newdoc_id"), fields)
    elif "newpar" in comments or "newpar id" in comments:
        text.part(PARAGRAPH)


def _words(sentence: TokenList, column: str) -> str:
    """A contraction such as `du` has a line of its own, before the lines of `de` and `le`."""
    parts, covered, as_written = [], 0, column == "form"
    for token in sentence:
        place = token.get("id")
        if isinstance(place, tuple):
            if place[1] != "-" or not as_written:
                continue
            covered = place[2]
        elif place and place <= covered:
            continue
        is_closed_up = as_written and "SpaceAfter=No" in token.get("misc", "").split("|")
        parts += [token.get(column, ""), "" if is_closed_up else " "]
    return "".join(parts[:-1])
