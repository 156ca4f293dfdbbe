"""How tokens are shown, so that whatever is printed counts the same when it is typed again.

A stem can shrink again (`agreed` is stored as `agre`, and `agre` asks for `agr`), so it is shown as
its commonest word. Where the index has no text to find that in, it is marked as exact: `agre_`.
"""

import contextlib
import dataclasses
from collections import Counter, defaultdict
from collections.abc import Sequence

from nwdindex.errors import QueryError
from nwdindex.search.program import EXACT, Translator
from nwdindex.segment.reader import Segment
from nwdindex.text.analyzer import GAP
from nwdindex.text.normalizer import Normalizer


class Speller:
    def __init__(
        self, segments: Sequence[Segment], normalizer: Normalizer, translator: Translator
    ) -> None:
        self._segments = segments
        self._normalizer = normalizer
        self._translator = translator
        self._has_words = bool(normalizer.stem) and all(segment.has_stream for segment in segments)

    def spell(self, tokens: list[str]) -> list[str]:
        words = self._commonest_words(tokens) if self._has_words and tokens else {}
        return [self._first_that_reads_back(token, words.get(token, ())) for token in tokens]

    def as_counted(self, tokens: list[str]) -> list[str]:
        """As `spell`, but a token stays as it is wherever it can."""
        return [t if t == GAP or self._reads_back(t, t) else self.spell([t])[0] for t in tokens]

    def _first_that_reads_back(self, token: str, words: Sequence[str]) -> str:
        for word in (*map(self._as_written, (*words, token)), token, token + EXACT):
            if self._reads_back(word, token):
                return word
        return token

    def _as_written(self, word: str) -> str:
        """Folding case turns the Greek final sigma into the other."""
        is_folded = word.endswith("σ") and word[-2:-1].isalpha() and not self._normalizer.keep_case
        return word[:-1] + "ς" if is_folded else word

    def _reads_back(self, term: str, token: str) -> bool:
        if term == token and not self._normalizer.stem and token.isascii() and token.isalnum():
            return True
        with contextlib.suppress(QueryError):
            return self._translator.tokens(term) == [token]
        return False

    def _commonest_words(self, stems: list[str]) -> dict[str, list[str]]:
        """Each stem's words, the commonest first, and otherwise by the alphabet."""
        from nwdindex.kernels.strings import Strings
        from nwdindex.segment import dictionary
        from nwdindex.segment.forward import Forward

        wanted = Strings.from_lines("\n".join([*stems, ""]).encode())
        spelt: Counter[tuple[str, bytes]] = Counter()
        for segment in self._segments:
            ordinals = dictionary.locate(segment, wanted)[1]
            stem_of = dict(zip(ordinals.tolist(), stems, strict=True))
            for ordinal, spelling, count in Forward(segment).spellings(ordinals[ordinals >= 0]):
                spelt[stem_of[ordinal], spelling] += count
        # A stemmer reads accents, so a word has to keep them.
        folding = dataclasses.replace(self._normalizer, stem=None, fold_accents=False)
        folded = folding.fold(b"\n".join(spelling for _, spelling in spelt).decode()).split("\n")
        words: dict[str, Counter[str]] = defaultdict(Counter)
        for ((stem, _), count), word in zip(spelt.items(), folded, strict=False):
            words[stem][word] -= count
        return {stem: sorted(own, key=lambda w: (own[w], w)) for stem, own in words.items()}
