"""The layers that an index has, and what can be asked of them."""

import re
import string
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from nwdindex.errors import NwdIndexWarning, QueryError, UsageError, option, warn
from nwdindex.query.cql import WORD, Test, parse_pattern
from nwdindex.query.regexes import members_of
from nwdindex.query.regular import leaves_of
from nwdindex.segment.layers import Tokens
from nwdindex.segment.reader import Segment
from nwdindex.text.analyzer import find_tokens, has_token

_TAGGED_CORPUS = "build it from a tagged corpus, such as CoNLL-U, a vertical file or spaCy's Docs"
_OF_EVERY_WORD = ("lemma", "pos", "upos", "xpos")
_BARE_DOLLAR = re.compile(r"(?<!\\)\$")
_INSIDE_WORDS = "'’.,+#·\"．"
_PUNCTUATION = string.punctuation + "“”‘’«»–—…。、，！？"
_SOME_LETTERS = string.ascii_letters + string.digits + "éÉжЖαΑ中あアאا한"


class Schema:
    def __init__(self, segments: Sequence[Segment], rules: int) -> None:
        """`rules` are those of the index's own words."""
        tagged = list(filter(None, map(Tokens.of, segments)))
        names = {name for tokens in tagged for name in tokens.names}
        self.names = sorted(names, key=lambda name: (name != WORD, name))
        self.documents = sum(segment.documents for segment in segments)
        self.untagged = self.documents - sum(t.segment.documents - t.untagged for t in tagged)
        self._has_spellings = all(segment.has_stream for segment in segments)
        self._segments, self._rules = segments, rules
        self._lacking: dict[str, str | None] = {}

    def check_layer(self, name: str) -> None:
        if not self.names:
            raise QueryError(
                f"the index has no layer {name!r:.60}, as it is not tagged: {_TAGGED_CORPUS}"
            )
        if name not in self.names:
            is_unnamed = any(own.startswith("column") for own in self.names)
            advice = f". To name the columns, build with {option('layers')}" * is_unnamed
            known = ", ".join(self.names)
            raise QueryError(f"the index has no layer {name!r:.60}: it has {known}{advice}")
        if self.untagged:
            raise UsageError(
                f"{self.untagged:,} of the index's {self.documents:,} documents are not tagged, "
                f"such as {next(self._untagged_ids())!r:.80}, so a count by {name} would leave "
                "them out: delete them, or build the others alone"
            )
        if (id := self.document_without(name)) is not None:
            raise UsageError(
                f"the document {id!r:.80} has no {name}, so a count by {name} would leave it out. "
                f"Give all sources the same {option('layers')}, or build them apart"
            )

    def document_without(self, name: str) -> str | None:
        """One in which no token has a value of a layer that taggers give to every word."""
        if name in _OF_EVERY_WORD and name not in self._lacking:
            self._lacking[name] = next(self._ids_without(name), None)
        return self._lacking.get(name)

    def _ids_without(self, name: str) -> Iterator[str]:
        for tokens in filter(None, map(Tokens.of, self._segments)):
            first = np.fromiter(islice(tokens.documents_without(name), 1), np.int64)
            yield from (id.decode() for id in tokens.segment.values("id", first))

    def _untagged_ids(self) -> Iterator[str]:
        for segment in self._segments:
            tokens = Tokens.of(segment)
            first = np.flatnonzero(tokens.untagged_documents() if tokens else [True])[:1]
            yield from (id.decode() for id in segment.values("id", first))

    def check_pattern(self, text: str) -> None:
        pattern = parse_pattern(text)
        for test in pattern.tests:
            if test.layer != WORD:
                self.check_layer(test.layer)
            if _BARE_DOLLAR.search(test.text):
                self._warn_of_dollar(test)
        if not self.untagged:
            return
        if not self._has_spellings:
            raise UsageError(
                "a pattern needs to know how words are spelt, so the index must store text, "
                "in format version 2 or later (`merge` upgrades version 1)"
            )
        for test in pattern.tests:
            if self._asks_for_punctuation(test):
                raise QueryError(
                    f"{test.text:.60} asks for punctuation or for several words, and a token of "
                    'untagged text is one word: write each by itself, as in "well" "known", '
                    f"or else {_TAGGED_CORPUS}"
                )

    def _warn_of_dollar(self, test: Test) -> None:
        """The Penn tag PRP$ reads as PRP and then the end."""
        layers = [held.layer(test.layer) for held in map(Tokens.of, self._segments) if held]
        for value in test.regex.literals or ():
            if any(layer.find(f"{value}$".encode()) for layer in layers):
                advice = f"counts {value}, since $ is its end: write {value}\\$ for {value}$"
                warn(NwdIndexWarning(f"{test.text:.60} {advice}"))

    def _asks_for_punctuation(self, test: Test) -> bool:
        if test.regex.literals is not None:
            values = filter(None, test.regex.literals)
            return any(not has_token(v) or find_tokens(v, self._rules) != [v] for v in values)
        items = [leaf.item for leaf in leaves_of(test.regex.tree)]
        signs = list(filter(_is_punctuation, items))
        is_never_in_words = any(len(sign) == 1 and sign not in _INSIDE_WORDS for sign in signs)
        return is_never_in_words or 0 < len(signs) == len(items)


def _is_punctuation(item: str) -> bool:
    """Of a character or a class in a regular expression."""
    if len(item) <= 1:
        return bool(item) and item in _PUNCTUATION + " "
    members = members_of(item, False)
    return bool(members(_PUNCTUATION)) and not members(_SOME_LETTERS)
