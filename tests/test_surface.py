"""What the package promises to those who call it."""

import dataclasses
import inspect
import re
import warnings

import pytest

import nwdindex
from nwdindex import Term
from nwdindex.commands.flags import as_flags
from nwdindex.corpus.model import ReadOptions
from nwdindex.errors import option
from tests.support.indexes import index_of
from tests.support.shared import REPOSITORY

DOCS = "".join(path.read_text("utf-8") for path in (REPOSITORY / "docs").rglob("*.md"))


def test_every_member_of_an_index_is_documented():
    for name in dir(nwdindex.Index):
        if not name.startswith("_"):
            assert inspect.getdoc(getattr(nwdindex.Index, name)), name
            assert re.search(rf"(`|index\.){name}[`(]", DOCS), name


def test_every_result_of_an_index_is_exported():
    exported = [getattr(nwdindex, name) for name in nwdindex.__all__]
    for _, method in inspect.getmembers(nwdindex.Index, inspect.isfunction):
        kind = method.__annotations__.get("return")
        if isinstance(kind, type) and issubclass(kind, nwdindex.Result):
            assert kind in exported


@pytest.mark.parametrize("verb", ["build", "add", "extract", "merge"])
def test_every_parameter_is_explicit_and_explained(verb):
    function = getattr(nwdindex, verb)
    names = list(inspect.signature(function).parameters)
    assert sorted(re.findall(r"(?m)^    (\w+): ", inspect.getdoc(function))) == sorted(names)
    if verb != "merge":
        assert {field.name for field in dataclasses.fields(ReadOptions)} <= set(names)


@pytest.mark.parametrize(
    ("arguments", "flag"),
    [
        (["text_field"], "--text-field"),
        (["skip_bad", True], "--skip-bad"),
        (["text", False], "--no-text"),
        (["split", "line"], "--split line"),
        (["keep_fields", ["first name"]], "--keep-field 'first name'"),
    ],
)
def test_the_command_line_names_flags(arguments, flag):
    assert as_flags(f"use {option(*arguments)}.") == f"use {flag}."


def test_a_string_that_looks_like_an_expression_gets_a_warning(tmp_path):
    index = index_of(tmp_path, ["cats or dogs", "cats", "cat", "not dogs"])
    for text, count in {"cats OR dogs": 1, "cat*": 1, "NOT dogs": 1, "cats|dogs": 0}.items():
        for call in (
            index.count,
            index.select,
            lambda term: index.nwd("dogs", term),
            lambda term: index.frequencies(["dogs", term]),
            lambda term: index.pairs([("dogs", term)]),
            lambda term: index.matrix(["dogs"], [term]),
            lambda term: Term("dogs") | term,
        ):
            with pytest.warns(nwdindex.LiteralTermWarning, match=r"parse_query.*Term") as caught:
                call(text)
            assert {warning.filename for warning in caught} == {__file__}
        with warnings.catch_warnings(action="error"):
            assert index.count(Term(text)) == index.count(f'"{text}"') == count
            assert index.count(index.counts(Term(text)).terms[0]) == count
            assert index.count("cats or dogs") == 1
