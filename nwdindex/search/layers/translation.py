"""Terms that are read in a layer, and terms that stand for their lemma in the index."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from nwdindex.errors import QueryError, option
from nwdindex.query.cql import WORD
from nwdindex.query.expression import Operand, Term
from nwdindex.search.inflections import InflectingTranslator, Stems
from nwdindex.search.layers.atoms import Patterns
from nwdindex.search.program import KnownSet, Query, Translator, word_atom
from nwdindex.segment.layer_stream import LayerStream
from nwdindex.segment.layers import Layer
from nwdindex.text.normalizer import Normalizer

LEMMA = "lemma"
_NOT_IN_VALUES = re.compile("[\0-\2\t\n\r\ud800-\udfff]")
_PUNCTUATION = r' [word="\W+"]* '


class LayerTranslator(Translator):
    """A term is a value just as it is typed, or several with spaces between them."""

    _is_literal = False

    def __init__(
        self, plain: Translator, name: str, layers: Sequence[Layer], sets: Mapping[str, KnownSet]
    ) -> None:
        super().__init__(Normalizer(keep_case=True), layers, sets)
        self.schema, self._name = plain.schema, name

    def tokens(self, term: str) -> list[str]:
        term = unicodedata.normalize("NFC", _NOT_IN_VALUES.sub(" ", term)).strip(" ")
        if not term:
            raise QueryError("a term in a layer is one of its values, and this one is empty")
        return [term] if " " not in term or self._is_token(term) else re.split(" +", term)

    def prefix(self, text: str) -> str:
        return " ".join(self.tokens(text))

    def name_tokens(self, name: str) -> list[str]:
        return self.tokens(name)

    def name(self, name: str, ignore_case: bool) -> str:
        flags = "%c" * ignore_case
        wild = (re.escape(t).replace(r"\*", ".*").replace('"', r"\"") for t in self.tokens(name))
        if not ignore_case and not re.search(r"\w\*|\*\w", name):
            return self.term(name)
        text = " ".join(f'[{self._name}="{token}"{flags}]' for token in wild) + " within p"
        return self.pattern(text)

    def words_for(self, layer: str, values: Sequence[str]) -> list[str]:
        return list(values) if layer == self._name else []

    def _positions(self, text: str) -> list[str]:
        return list(map(word_atom, self.tokens(text)))

    def _member(self, name: str, id: str) -> str:
        if self._sets[name][2]:
            raise QueryError(
                f"the concepts of {name!r} were found among the words, and not in the layer "
                f"{self._name}: leave out {option('layer')}"
            )
        return super()._member(name, id)


class LemmaTranslator(InflectingTranslator):
    """Takes a word for the tokens with its lemma. The dictionary has words that are no token."""

    def __init__(self, plain: Translator, stems: Stems, words: Sequence[Patterns]) -> None:
        """`words` has a member for each segment's layer of words."""
        super().__init__(plain, stems)
        self._words = words

    def query(self, operand: Operand) -> Query:
        is_word = isinstance(operand, str) and operand.isalnum()
        return super().query(Term(str(operand)) if is_word else operand)

    def term(self, text: str) -> str:
        pattern = None if self.member(text) is not None else self.by_lemma(text)
        return self.pattern(pattern) if pattern else super().term(text)

    def name(self, name: str, ignore_case: bool) -> str:
        is_special = name.isupper() or "*" in name or "?" in name
        return super().name(name, ignore_case) if is_special else self.term(name)

    def by_lemma(self, text: str) -> str | None:
        """A pattern for a word or a phrase, unless some of it is neither a lemma nor a token."""
        brackets = list(map(self._lemma_of, _NOT_IN_VALUES.sub(" ", text).split()))
        if not brackets or not all(brackets):
            return None
        return _PUNCTUATION.join(brackets) + " within p" * (len(brackets) > 1)

    def _bracket(self, layer: str, value: str) -> str:
        flags = "c" * (not self._normalizer.keep_case) + "d" * self._normalizer.fold_accents
        escaped = re.sub(r'["\\]', r"\\\g<0>", value)
        return f'[{layer}="{escaped}"%l{flags}]'

    def _lemma_of(self, word: str) -> str:
        """A word that is a lemma stands for itself, and any other for its commonest lemma."""
        own = self._bracket(LEMMA, word)
        if any(len(patterns.found(own).spans) for patterns in self._words):
            return own
        lemmas: Counter[str] = Counter()
        for patterns in self._words:
            stream = LayerStream(patterns.layer(LEMMA))
            spans = patterns.found(self._bracket(WORD, word)).spans
            codes, counts = np.unique(stream.terms(spans.ravel()), return_counts=True)
            lemmas.update(dict(zip(stream.spell(codes), counts.tolist(), strict=True)))
        known = sorted((-count, lemma) for lemma, count in lemmas.items() if lemma.strip("_"))
        return self._bracket(LEMMA, known[0][1]) if known else ""
