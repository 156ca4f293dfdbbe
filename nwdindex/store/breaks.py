"""The flags that say what lies before a token of a tagged corpus, from its reading to its file."""

GLUED = 1
"""It is written without a space before it."""
SENTENCE, LINE, PARAGRAPH, DOCUMENT = 2, 4, 8, 16
"""It starts such a unit."""
VACANT = 32
"""It is no token and matches nothing, but holds the place of a document that has none."""
WORDLESS = 64
"""It has no word of the index in it, as punctuation has none."""

STARTING = {"sentence": SENTENCE, "line": LINE, "paragraph": PARAGRAPH, "document": DOCUMENT}
ALL_UNITS = SENTENCE | LINE | PARAGRAPH | DOCUMENT
