"""Token patterns as expressions."""

from dataclasses import dataclass

from nwdindex.errors import QueryError
from nwdindex.query.cql import parse_pattern
from nwdindex.query.expression import Expression, Translation
from nwdindex.query.regular import lengths


@dataclass(frozen=True)
class Pattern(Expression):
    """Tokens by their layers, in the Corpus Query Language: `[pos="JJ.*"] [lemma="economy"]`."""

    text: str
    label: str | None = None
    """What results call it, in place of its text."""

    may_share_starts = True

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise QueryError(f"a pattern is a string, and {self.text!r:.60} is not")
        parse_pattern(self.text)

    def __str__(self) -> str:
        return self.label or self.text

    def atoms(self, index: Translation) -> str:
        return index.pattern(self.text)

    def words(self, index: Translation) -> list[str]:
        tests = parse_pattern(self.text).tests
        literals = ((test.layer, test.regex.literals or ()) for test in tests)
        return [word for layer, values in literals for word in index.words_for(layer, values)]

    def check_is_bracket(self) -> None:
        if lengths(parse_pattern(self.text).tree) != (1, 1):
            raise QueryError(
                f'candidates are chosen by one bracket, such as [upos="NOUN"], and {self.text:.60} '
                "can match more than a token: `phrases` lists what such a pattern matches"
            )


@dataclass(frozen=True)
class Fitting(Expression):
    """A word, wherever it fits a bracket."""

    word: str
    bracket: Pattern

    may_share_starts = True

    def __str__(self) -> str:
        return self.word

    def atoms(self, index: Translation) -> str:
        return index.pattern(self.bracket.text, self.word)

    def words(self, index: Translation) -> list[str]:
        return [self.word]
