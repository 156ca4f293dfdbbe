"""CoNLL-U: the words as they were written, a sentence a line, with their tokens and layers."""

import re
from collections.abc import Iterator

from nwdindex.corpus import tokens
from nwdindex.corpus.batches import BadRecordError
from nwdindex.corpus.fields import unclear_text
from nwdindex.corpus.inputs import Input
from nwdindex.corpus.model import Chunk
from nwdindex.corpus.readers.documents.annotated import (
    SENTENCE_LINE,
    WORD,
    TaggedFile,
    chosen_layers,
)
from nwdindex.corpus.readers.documents.files import text_pieces
from nwdindex.corpus.readers.documents.text import BLANK_LINE
from nwdindex.errors import InputError, option
from nwdindex.store.breaks import GLUED, PARAGRAPH

_SENTENCE = re.compile(r"(?:^[ \t]*+\S[^\n]*+\n?)++", re.MULTILINE)
_DECLARED = re.compile(r"\s*# global\.columns = (.+)")
_COLUMNS = "id form lemma upos xpos feats head deprel deps misc"
_NO_LAYERS = ("id", "head", "deps", "misc")
_OF_WORDS = ("form", "lemma", "upos", "xpos")
_OF_SENTENCES = ("text", "sent_id", "newpar", "newdoc", "global.")
_PLACE = re.compile(r"([0-9]{1,9})(?:([-.])([0-9]{1,9}))?")
_WIDE_SPACE = re.compile(r"\t| {2,}")


def read(file: Input) -> Iterator[Chunk]:
    declared = _DECLARED.match(file.stream.peek(1 << 12).decode(errors="replace"))
    columns = (declared[1].lower() if declared else _COLUMNS).split()
    written = (file.options.text_field or "form").lower()
    if written not in _OF_WORDS or not {written, "form"} <= {*columns}:
        raise unclear_text(
            file.name, [c for c in columns if c in _OF_WORDS], file.options, "column"
        )
    kept = [name for name in columns if name not in _NO_LAYERS]
    layers = [WORD if name == "form" else name for name in kept]
    for name in file.options.layers:
        if name not in layers:
            raise InputError(
                f"{file.name} has no layer {name!r}, which {option('layers')} names: "
                f"it has {', '.join(layers)}"
            )
    text = TaggedFile(file, chosen_layers(layers, file.options), kept.index(written))
    places = list(map(columns.index, kept))
    for line, piece in text_pieces(file, BLANK_LINE):
        done = 0
        for block in _SENTENCE.finditer(piece):
            line += piece.count("\n", done, block.start())
            done = block.start()
            lines = list(map(str.strip, tokens.as_rows(block[0]).rstrip().split("\n")))
            _follow_comments([own for own in lines if own.startswith("#")], text, line)
            try:
                words = [own for own in lines if not own.startswith("#")]
                if rows := _rows(words, columns, places, as_written=written == "form"):
                    text.writer.part(SENTENCE_LINE)
                    text.writer.add(rows)
            except BadRecordError as error:
                text.builder.reject(f"the sentence at line {line}", error)
        yield from text.chunks()
    yield from text.chunks(at_end=True)


def _follow_comments(lines: list[str], text: TaggedFile, line: int) -> None:
    pairs = (comment[1:].partition("=") for comment in lines)
    comments = {key.strip().removeprefix("meta::"): value.strip() for key, _, value in pairs}
    own = {key: value for key, value in comments.items() if value}
    if "newdoc" in comments or "newdoc id" in comments or "newdoc_id" in comments:
        fields = {key: value for key, value in own.items() if not key.startswith(_OF_SENTENCES)}
        text.start_document(line, own.get("newdoc id") or own.get("newdoc_id"), fields)
    elif "newpar" in comments or "newpar id" in comments:
        text.writer.part(PARAGRAPH)
    text.restate(own)


def _rows(lines: list[str], columns: list[str], places: list[int], as_written: bool) -> str:
    """A contraction such as `du` has a line of its own, before the lines of `de` and `le`."""
    id, form, misc = (columns.index(n) if n in columns else None for n in ("id", "form", "misc"))
    rows, covered, glue = [], 0, ""
    for line in lines:
        cells = line.split("\t")
        if len(cells) < len(columns) and len(cells := _WIDE_SPACE.split(line)) < len(columns):
            raise BadRecordError(f"a word has fewer than {len(columns)} columns")
        if not (place := _PLACE.fullmatch("1" if id is None else cells[id])):
            raise BadRecordError(f"{cells[id or 0]!r:.40} is not the number of a word")
        if place[2] == "." or (place[2] and not as_written):
            continue
        if as_written and int(place[1]) > covered:
            rows.append(glue)
            is_closed_up = misc is not None and "SpaceAfter=No" in cells[misc].split("|")
            glue = tokens.mark(GLUED) if is_closed_up else ""
        if place[2]:
            covered = int(place[3])
            rows.append(tokens.form(cells[form or 0], covered - int(place[1]) + 1))
        else:
            rows.append("\t".join([cells[at] for at in places]) + "\n")
    return "".join(rows)
