import functools
import operator
import random

import pytest

from nwdindex import And, Near, Not, Or, Prefix, QueryError, Term, parse_query
from nwdindex.query import parser
from nwdindex.query.expression import MAX_DEPTH


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("a OR b AND NOT c", Or("a", And("b", Not("c")))),
        ("(a OR b) AND c* NEAR/2 d", And(Or("a", "b"), Near(Prefix("c"), "d", 2))),
        ("a NOT b", And("a", Not("b"))),
        ('"pride AND prejudice" OR and', Or(Term("pride AND prejudice"), "and")),
        ("“civil war” OR C++ OR e-mail", Or("civil war", "C++", "e-mail")),
    ],
)
def test_precedence_and_leaves(query, expected):
    assert parse_query(query) == expected


@pytest.mark.parametrize(
    ("query", "column", "cause"),
    [
        ("", 1, "found the end"),
        ("a AND", 6, "found the end"),
        ("a AND OR b", 7, "found OR"),
        ("heart attack", 7, "operator is missing"),
        ("(a OR b", 8, r"\) is missing"),
        ("a) OR b", 2, "has no"),
        ('a OR "b c', 6, "never closed"),
        ("a NEAR b", 3, "distance"),
        ("a NEAR/0 b", 3, "distance"),
        ("a NEAR/2 b NEAR/2 c", 12, "cannot follow"),
        ("(a AND b) NEAR/2 c", 11, "each side"),
        ("a OR w*rd", 6, "only end"),
        ("a OR *", 6, "no letter"),
        ("a OR e-ma*", 6, "one token"),
        ("a AND -b", 7, "write NOT"),
        ("a AND !b", 7, "write NOT"),
        ("car|cars", 1, "OR between"),
        ("sodium&restriction", 1, "AND or OR between"),
        ("a OR wom?n", 6, "quote"),
        ("a OR aspirin[mesh]", 6, "quote"),
        ("roam~2", 1, "quote"),
        ("horse,pony", 1, "quote"),
        ('"secretary * state"', 1, "a slot"),
        ("a OR !!!", 6, "no letter"),
        ("(" * 100_000 + "a", MAX_DEPTH + 1, "nested"),
        ("NOT " * 100_000 + "a", 4 * MAX_DEPTH + 1, "nested"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_syntax_error_names_its_column_and_cause(query, column, cause):
    with pytest.raises(QueryError, match=f"column {column}: .*{cause}"):
        parse_query(query)


def test_a_plain_query_is_read_as_the_parser_reads_it():
    rng, plain = random.Random(0), 0
    terms = ["a", "B2", '"a b"', '"a"', '"a AND b"', '"a OR"', "ORE", "NOT", "NEAR", '""', "a*"]
    joints = [" AND ", " AND ", " OR ", " NEAR/3 ", " NEAR/0 ", " NOT ", " ", "  AND "]
    for _ in range(3000):
        more = (rng.choice(joints) + rng.choice(terms) for _ in range(rng.randrange(4)))
        query = rng.choice(terms) + "".join(more)
        if parser._PLAIN.fullmatch(query):
            assert parse_query(query) == parser._parsed(query)
            plain += 1
    assert plain > 300


def test_objects_compose_and_long_chains_stay_flat():
    assert ("a" | Term("b")) & ~Term("c").near("d", 2) == And(Or("a", "b"), Not(Near("c", "d", 2)))
    assert functools.reduce(operator.or_, map(Term, map(str, range(500)))).depth == 1
    with pytest.raises(QueryError, match="nested"):
        functools.reduce(lambda inner, _: ~inner, range(MAX_DEPTH + 1), Term("a"))
    with pytest.raises(QueryError, match="a prefix is a string"):
        Prefix(3)
    with pytest.raises(QueryError, match="not with and"):
        _ = Term("a") and Term("b")


@pytest.mark.parametrize("text", ["-ism", "a|b", "-5", "AT&T", "OR", "A*", "Why?", "3:16"])
def test_a_term_prints_as_a_query_for_itself(text):
    assert parse_query(str(Term(text))) == Term(text)
