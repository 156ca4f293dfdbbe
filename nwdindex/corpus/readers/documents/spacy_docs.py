"""spaCy's `Doc`s. Nothing of spaCy is imported."""

import re
from typing import Any

from nwdindex.corpus import tokens
from nwdindex.corpus.model import ReadOptions
from nwdindex.corpus.readers.documents.annotated import TokenWriter, chosen_layers
from nwdindex.store.breaks import GLUED, LINE, PARAGRAPH, SENTENCE

_ATTRIBUTES = {
    "word": "text",
    "lemma": "lemma_",
    "upos": "pos_",
    "xpos": "tag_",
    "feats": "morph",
    "deprel": "dep_",
    "entity": "ent_type_",
}
"""The layers are named as in CoNLL-U."""
_LINE_BREAK = re.compile(r"\r\n?|\n")


def text_and_table(doc: Any, options: ReadOptions) -> tuple[bytes, bytes]:
    """spaCy makes tokens of unusual white space. Here it only parts the others."""
    layers = list(filter(None, chosen_layers(list(_ATTRIBUTES), options)))
    attributes, writer, space = [_ATTRIBUTES[name] for name in layers], TokenWriter(None), ""
    has_sentences = doc.doc.has_annotation("SENT_START")
    for token in doc:
        writer.part(SENTENCE if has_sentences and token.is_sent_start else 0)
        if token.text.isspace():
            space += token.text_with_ws
            continue
        breaks = len(_LINE_BREAK.findall(space))
        writer.part(PARAGRAPH if breaks > 1 else LINE if breaks else 0 if space else GLUED)
        writer.add(tokens.row([str(getattr(token, name)) for name in attributes]))
        space = token.whitespace_
    table = writer.table(tokens.header(layers))
    return tokens.text_of(table), table
