"""Text and tokens by position: from the forward stream, and recovered where there is none."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nwdindex
from nwdindex import Document, Or, Term
from nwdindex.analysis.base import searcher_of
from nwdindex.segment import recovered
from tests.search.test_counts import corpora, sides
from tests.support.indexes import index_of
from tests.support.model import GAP, Model

PIECES = [
    "a",
    "Bc",
    "WHO",
    "é",
    "中",
    "3.5",
    "c++",
    "n't",
    " ",
    " ",
    "  ",
    ", ",
    "\n\n",
    "\0",
    "\xad",
]
PIECES += ["\u200e", "\u0651", "\u0301", "\ufffc", "😀", "-" * 200, "x y " * 40]
texts = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("stream")


@given(st.lists(st.tuples(texts, texts), max_size=12))
@settings(max_examples=40)
def test_text_comes_back_to_the_byte_after_a_merge(folder, pairs):
    documents = [Document(i, *pair) for i, pair in enumerate([("first", ""), *pairs])]
    path = nwdindex.build(documents, folder / "exact", force=True, jobs=1).path
    nwdindex.add(path, [Document("last", " A\xadb! ", "WHO")], jobs=1)
    index = nwdindex.merge(path, path, jobs=1)
    kept = [(d.text, d.title or None) for d in documents if Model([d]).texts] + [
        (" A\xadb! ", "WHO")
    ]
    assert [(d.text, d.title) for d in map(index.document, range(index.total()))] == kept


@given(corpora, sides, st.booleans(), st.integers(0, 3), st.integers(0, 3))
@settings(max_examples=40)
def test_hits_and_the_tokens_around_them(folder, segments, operand, text, left, right):
    index, model = index_of(folder, *segments, text=text), Model(itertools.chain(*segments))
    chosen = range(0, len(model.texts), 2)
    searcher = searcher_of(index.select(documents=chosen))
    operands = [operand, Or("a", "a b", "b")]
    expected, first = [], 0
    for number, one in enumerate(model.texts):
        padded = [GAP] * 3 + one.tokens + [GAP] * 3
        for place, query in enumerate(operands if number in chosen else ()):
            for start, end in dict(sorted(one.occurrences(query))).items():
                context = padded[start + 3 - left : start + 3] + padded[end + 3 : end + 3 + right]
                expected.append((place, first + start, first + end, number, context))
        first += len(one.tokens)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recovered, "_PIECE_SHIFT", 5)
        hits = searcher.hits(operands)
        rows, words = searcher.stream.around(hits.starts, hits.ends, left, right)
        blocks = list(searcher.blocks())
    tokens = np.array([*words.tokens(range(len(words))), GAP])
    assert list(zip(*hits, tokens[rows].tolist(), strict=True)) == sorted(expected)

    tokens = np.array([*model.vocabulary(), GAP])
    read = {
        number: tokens[block.terms[start:end]].tolist()
        for block in blocks
        for number, (start, end) in zip(
            block.documents, itertools.pairwise(block.starts), strict=True
        )
    }
    assert read == {number: model.texts[number].tokens for number in chosen}


def test_only_words_phrases_and_prefixes_have_hits(tmp_path):
    with pytest.raises(nwdindex.UsageError, match="no places"):
        searcher_of(index_of(tmp_path, ["a b"])).hits([Term("a") & "b"])


@pytest.mark.parametrize("text", [True, False])
def test_whatever_is_printed_counts_the_same_when_typed(tmp_path, text):
    documents = [
        "They agreed. Agreed! defensive universities ﷺ",
        "agree agre defense",
        "agreeing agr",
    ]
    index = index_of(tmp_path, documents[:2], documents[2:], stem="english", text=text)
    listed = index.terms()
    typed = [term.encode().decode() for term in listed.terms]
    assert index.frequencies(typed).tolist() == listed.f.tolist()
    assert listed.terms[0] == ("agreed" if text else "agre_")
    assert index.pair_counts([(listed.terms[0], "they"), ("agre", "they")]).tolist() == [1, 0]
    assert index.count(" ".join(index.analyze("They agreed"))) == 1
    near = index.neighbors("they", unit="document", min_count=1)
    assert index.frequencies(near.terms).tolist() == near.f.tolist()
    assert "they" not in near.terms and index.count(index.suggest("defesn")[0]) == 2
