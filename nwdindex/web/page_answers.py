"""A result as the page needs it: with its names, its notes, and a lead for each of its numbers.

A lead is a whole request for the page's `concordance`, whose total is that number.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from nwdindex.analysis.base import searcher_of
from nwdindex.analysis.questions import Question, questions_of
from nwdindex.analysis.result import LABEL_COLUMNS, Result
from nwdindex.analysis.study.phrases import Phrases
from nwdindex.analysis.tabular import Tabular
from nwdindex.commands.command import Arguments
from nwdindex.commands.reading import Call
from nwdindex.learn.trees.tree import Tree
from nwdindex.parameters import SCOPE
from nwdindex.query.expression import Exact, Expression, Operand
from nwdindex.web import command_line
from nwdindex.web.names import Json, described, listed
from nwdindex.web.typed import Typed, as_typed

_CUT = "concordance", "limit"


class PageAnswer:
    def __init__(
        self, call: Call, typed: Arguments, plain: Arguments, terms: dict[str, list[Typed]]
    ) -> None:
        """The arguments are as the page sent them, and as `plain_arguments` gave them."""
        self._call, self._typed, self._plain = call, typed, plain
        self._searcher = searcher_of(call.indexes[0])
        self._terms: dict[str, Typed] = {}
        """By the names that results give them."""
        for name, own in terms.items():
            read = call.arguments[name]
            for term, operand in zip(own, read if isinstance(read, list) else [read], strict=True):
                self._terms[str(operand)] = term

    def json(self, result: Tabular) -> Json:
        command, path = self._call.command, self._call.indexes[0].path
        questions = questions_of(result) if isinstance(result, Result) else {}
        leads = {key: self._leads(own, result) for key, own in questions.items()}
        found = [term for own in questions.values() for term in _found(own)]
        if isinstance(result, Phrases):  # A pattern's are found by their spelling.
            found += map(Exact, result.terms)
        terms = {_name(term): listed(self._searcher, term) for term in found} | self._terms
        names = dict(zip(terms, described(self._searcher, [*terms.values()]), strict=True))
        content = result.to_dict()
        if isinstance(result, Tree):
            labels = [names[t]["name"] if "id" in names[t] else t for t in result.labels]
            content["newick"] = replace(result, labels=labels).newick
        # What is downloaded is the whole listing, however much of it is on the screen.
        whole = {n: v for n, v in self._plain.items() if (command.name, n) != _CUT}
        asked = [names[name]["name"] for name in self._terms]
        return content | {
            "leads": leads,
            "names": names,
            "notes": [_with_labels(note, names) for note in (*result.notes, *result.asides())],
            "caption": result.caption,
            "command": command_line.command_words(command, path, whole),
            "listed": command_line.listed_terms(command, whole),
            "file": command_line.file_name(command, path, whole, asked),
        }

    def _leads(self, nested: Any, result: Any) -> Any:
        if not isinstance(nested, Question):
            return [self._leads(one, result) for one in nested]
        lead = {name: self._typed[name] for name in SCOPE if name in self._typed}
        lead |= {
            "terms": [*map(self._text, nested.terms)],
            "each": nested.each,
            "unit": result.unit,
        }
        for name, value in nested.options.items():
            if name == "side":
                lead |= self._side(value)
            elif name == "group":
                lead[name] = list(dict.fromkeys([*lead.get(name, ()), *value]))
            else:
                lead[name] = self._text(value) if name == "beside" else value
        return lead

    def _text(self, term: Operand) -> str:
        if isinstance(term, Expression):
            return as_typed(self._searcher, term)
        return self._terms[term].text if term in self._terms else term

    def _side(self, side: str) -> Json:
        typed = self._typed
        if side == "reference" and "reference" in typed:
            return {"only": typed["reference"]}
        names = {"target": "only", "target_within": "only_within"}
        target = {own: typed[name] for name, own in names.items() if name in typed}
        return target | ({"rest": True} if side == "reference" else {})


def _found(nested: Any) -> Iterator[Expression]:
    if isinstance(nested, Question):
        yield from (term for term in nested.terms if isinstance(term, Expression))
    else:
        yield from chain.from_iterable(map(_found, nested))


def _name(term: Expression) -> str:
    return str(getattr(term, "text", term))


def _with_labels(note: str, names: dict[str, Json]) -> str:
    for entry in (entry for entry in names.values() if "id" in entry and entry["id"] in note):
        note = entry["name"].join(re.split(re.escape(entry["id"]) + r"(?!\w)", note))
    return note


def labelled(result: Tabular) -> Tabular:
    """For a download. Most tables leave the labels of members to their JSON."""
    if isinstance(result, Result) and result.member_labels:
        return result if {*LABEL_COLUMNS} & {*result.header()} else _Labelled(result)
    return result


class _Labelled(Tabular):
    def __init__(self, result: Result) -> None:
        self._result = result

    def header(self) -> list[str]:
        return [*map(self._result.labelled, self._result.header())]

    def rows(self) -> Iterator[list[Any]]:
        return ([*map(self._result.labelled, row)] for row in self._result.rows())

    def to_dict(self) -> Json:
        return self._result.to_dict()
