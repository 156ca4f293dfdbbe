"""The documents behind a count, with the matches in their context."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from nwdindex.analysis.result import Result
from nwdindex.analysis.scope import Operand, Scope, check_at_least
from nwdindex.analysis.snippet import Span, anchors, excerpt
from nwdindex.errors import UsageError, option
from nwdindex.search.expression import And, Near, operands_of

if TYPE_CHECKING:
    from nwdindex.corpus.model import Document


class Hit(NamedTuple):
    number: int
    id: str
    title: str | None
    text: str
    """An excerpt on one line."""
    spans: list[Span]
    """Where the matches are in `text`."""

    @property
    def snippet(self) -> str:
        return self.marked()

    def marked(self, mark: Callable[[str], str] = "«{}»".format) -> str:
        """The excerpt with each match passed through `mark`."""
        line, done = "", 0
        for start, end in self.spans:
            line += self.text[done:start] + mark(self.text[start:end])
            done = end
        return line + self.text[done:]


@dataclass(frozen=True, kw_only=True)
class Evidence(Result):
    """`joint` units, in `documents` documents, hold all the terms. `hits` are the first few."""

    terms: list[str]
    joint: int
    documents: int
    hits: list[Hit]

    def header(self) -> list[str]:
        return ["id", "title", "snippet"]

    def rows(self) -> Iterator[Sequence[Any]]:
        return ([hit.id, hit.title, hit.snippet] for hit in self.hits)

    def _content(self) -> dict[str, Any]:
        hits = [{**hit._asdict(), "snippet": hit.snippet} for hit in self.hits]
        return {"terms": self.terms, "joint": self.joint, "documents": self.documents, "hits": hits}


def evidence(scope: Scope, operands: Sequence[Operand], limit: int, context: int) -> Evidence:
    if not operands:
        raise UsageError("name at least one term")
    check_at_least("limit", limit, 0)
    check_at_least("context", context, 0)
    searcher = scope.searcher
    documents = searcher.documents(*operands, unit=scope.unit)
    numbers = list(islice(documents, limit))
    if searcher.has_text:
        hits = list(_hits(scope, operands, numbers, context))
    else:
        logging.getLogger("nwdindex").warning(
            "there are no snippets, since this index was built with %s", option("text", False)
        )
        hits = [_hit(searcher.document(number), number, "", []) for number in numbers]
    return Evidence(
        terms=[str(operand) for operand in operands],
        joint=searcher.count(*operands, unit=scope.unit),
        documents=len(documents),
        hits=hits,
        **scope.provenance(),
    )


def _hit(document: "Document", number: int, text: str, spans: list[Span]) -> Hit:
    return Hit(number, str(document.id), document.title, text, spans)


def _hits(
    scope: Scope, operands: Sequence[Operand], numbers: list[int], context: int
) -> Iterator[Hit]:
    def matches(*held: Operand) -> list[list[Span]]:
        return [scope.searcher.matches(number, *held, unit=scope.unit) for number in numbers]

    # Term by term, since the searcher evaluates a query once for all the documents.
    parts = [part for operand in operands for part in _required_parts(operand)]
    together = matches(*operands)
    apart = [matches(part) for part in parts] if len(parts) > 1 else [together]
    for number, spans, *by_part in zip(numbers, together, *apart, strict=True):
        counted = set(spans)
        candidates = [[span for span in found if span in counted] for found in by_part]
        # The closest matches may lie in two neighbouring units; the first ones share a unit.
        chosen = anchors(candidates, closest=scope.unit.kind == "document")
        document = scope.searcher.document(number)
        text = f"{document.title}\n\n{document.text}" if document.title else document.text
        yield _hit(document, number, *excerpt(text, chosen, spans, context))


def _required_parts(operand: Operand) -> list[Operand]:
    """What a snippet should show one match of."""
    if isinstance(operand, And | Near):
        return [part for inner in operands_of(operand) for part in _required_parts(inner)]
    return [operand]
