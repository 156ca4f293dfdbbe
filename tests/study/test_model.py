"""Each command of a study against the brute-force model."""

import math
import os
import random
import re
from collections import Counter, defaultdict

import pytest

import nwdindex
from nwdindex import parse_query
from nwdindex.analysis.study import collocates
from nwdindex.search import commonest_phrases, ngrams, slots, stream
from tests.study.conftest import Corpus
from tests.support import hits as model
from tests.support.model import GAP, Model
from tests.support.shared import DATA, needs_shared

UNITS = ["document", "paragraph", "sentence", "passage:5", "window:4"]
GROUPINGS = {
    "party": lambda fields: [fields["party"]],
    "year:5": lambda fields: [str(int(fields["year"]) // 5 * 5)],
    "date:month": lambda fields: [fields["date"][:7]],
    "topics": lambda fields: fields["topics"] or [""],
}


def questions(corpus, count):
    chance = random.Random(count)
    return [(model.random_query(chance, corpus.words), chance) for _ in range(count)]


def check_frequency(corpus, query, by, unit="document"):
    expected = defaultdict(Counter)
    for document, text in zip(corpus.documents, corpus.texts, strict=True):
        keys, found = [()], len(model.hits(text, query, unit))
        for name in by:
            keys = [(*key, value) for key in keys for value in GROUPINGS[name](document.fields)]
        for key in keys:
            tokens = len(text.tokens) - text.tokens.count(GAP)
            expected[key].update(occurrences=found, documents=bool(found), tokens=tokens)
    rows = corpus.index.frequency(query, by=by, unit=unit).to_dict()["rows"]
    assert len(rows) == len(expected)
    for row in rows:
        own = expected[tuple(row["group"])]
        assert {name: row[name] for name in own} == own, query
        assert row["per_million"] == pytest.approx(1e6 * own["occurrences"] / own["tokens"])


def test_frequency(corpus):
    for query, chance in questions(corpus, 60):
        by, unit = chance.sample(list(GROUPINGS), chance.randint(0, 2)), chance.choice(UNITS)
        check_frequency(corpus, query, by, unit)
        total = sum(len(model.hits(text, query, unit)) for text in corpus.texts)
        assert corpus.index.counts(query, unit=unit).occurrences == [total]
        assert parse_query(str(query)) == query or isinstance(query, nwdindex.Phrase)
        assert corpus.index.counts(parse_query(str(query)), unit=unit).occurrences == [total]
    terms = corpus.index.terms()
    assert dict(zip(terms.terms, terms.occurrences, strict=True)) == model.words(corpus.texts)


def check_concordance(corpus, query, context):
    lines = []
    for document, text in zip(corpus.documents, corpus.texts, strict=True):
        for start, end in model.hits(text, query):
            cuts = (max(start - context, 0), start), (start, end), (end, end + context)
            pieces = ([token for token in text.tokens[a:b] if token != GAP] for a, b in cuts)
            lines.append((document.id, start, *pieces, str(document.fields["year"])))
    found = corpus.index.concordance(query, context=context).to_dict()
    assert found["total"] == len(lines)
    assert lines == [
        (
            hit["id"],
            hit["position"],
            *(model.tokens_of(hit[side]) for side in ("left", "match", "right")),
            hit["fields"]["year"],
        )
        for hit in found["hits"]
    ]


def test_concordance(corpus):
    for query, chance in questions(corpus, 12):
        check_concordance(corpus, query, chance.randint(0, 4))


def test_a_sample_is_drawn_then_sorted_then_cut(corpus):
    texts = {d.id: text.tokens for d, text in zip(corpus.documents, corpus.texts, strict=True)}

    def lines(**options):
        found = corpus.index.concordance(parse_query('b OR "b a"'), **options)
        sizes = [len(model.tokens_of(match)) for match in found.match]
        return list(zip(found.ids, found.positions, sizes, found.fields["year"], strict=True))

    def key(line):
        id, at, size, year = line
        padded = ["", "", *(token.replace(GAP, "").replace("é", "e") for token in texts[id]), ""]
        return padded[at + 2 + size], year, size, padded[at]

    every, drawn = lines(), lines(sample=40, seed=3)
    assert [line for line in every if line in drawn] == drawn
    assert len(drawn) == 40
    assert drawn == lines(sample=40, seed=3) != lines(sample=40, seed=4)
    assert lines(sort="R1,year,match,l2") == sorted(every, key=key)
    assert lines(sort="R1,year,match,L2", sample=40, seed=3, limit=9) == sorted(drawn, key=key)[:9]


@pytest.mark.parametrize("unit", UNITS)
def test_a_line_for_each_counted_unit(corpus, unit):
    for texts in (["cab", "é"], ['"a b" OR dog'], ["cab NEAR/2 b", "NOT dog"], ["NOT a"]):
        queries, expected = list(map(parse_query, texts)), []
        for document, text in zip(corpus.documents, corpus.texts, strict=True):
            units = text.units(unit)
            held = set.intersection(*(text.holding(query, units) for query in queries))
            size = len(text.tokens)
            expected += [(document.id, units[n][0], min(units[n][1], size)) for n in sorted(held)]
        found = corpus.index.concordance(*queries, unit=unit, context=2)
        assert found.total == corpus.index.count(*queries, unit=unit)
        assert list(zip(found.ids, *found.units.T, strict=True)) == expected
        assert (found.units[:, 0] <= found.positions).all()
        assert (found.positions < found.units[:, 1]).all()
        for match in found.match if len(texts[0]) == 3 else ():
            assert {model.tokens_of(match)[0], model.tokens_of(match)[-1]} == set(texts)


def check_collocates(corpus, query, left, right, unit="document"):
    by_offset = model.neighbours(corpus.texts, query, left, right, unit)
    words, size = model.words(corpus.texts), by_offset.total()
    hits = sum(len(model.hits(text, query, unit)) for text in corpus.texts)
    found = corpus.index.collocates(query, left=left, right=right, top=None, unit=unit)
    assert sorted(found.terms) == sorted({word for word, _ in by_offset})
    assert list(found.values) == sorted(found.values, reverse=True)
    for row in found.to_dict()["collocates"]:
        before = [by_offset[row["term"], -n] for n in range(1, left + 1)]
        after = [by_offset[row["term"], n] for n in range(1, right + 1)]
        total, count = sum(before + after), words[row["term"]]
        expected = count * size / words.total()
        inside = min(total, count)
        spans = min(size, words.total() - count + inside)
        assert row == pytest.approx(
            {
                "term": row["term"],
                "left": sum(before),
                "right": sum(after),
                "total": total,
                "occurrences": count,
                "logdice": 14 + math.log2(2 * total / (hits + count)),
                "mi": math.log2(total / expected),
                "tscore": (total - expected) / math.sqrt(total),
                "g2": model.signed_g2(inside, count - inside, spans, words.total() - spans),
                **{f"L{n}": own for n, own in enumerate(before, 1)},
                **{f"R{n}": own for n, own in enumerate(after, 1)},
            },
            abs=1e-6,
        )
    return found


def test_collocates(corpus, monkeypatch):
    for query, chance in questions(corpus, 15):
        monkeypatch.setattr(collocates, "POSITIONS_AT_ONCE", chance.choice([200, 1 << 20]))
        span = dict(zip(("left", "right"), chance.sample([0, 1, 3, 4], 2), strict=True))
        span["unit"] = chance.choice(UNITS)
        found = check_collocates(corpus, query, **span)
        listed = corpus.index.collocates(query, among=sorted(model.words(corpus.texts)), **span)
        assert list(listed.rows()) == list(found.rows())


def test_a_phrase_is_a_collocate_by_its_nearer_end(corpus):
    expected = Counter()
    for text in corpus.texts:
        for start, end in model.hits(text, "cab"):
            for first, last in model.hits(text, "a b"):
                expected.update(left=0 <= start - last < 2, right=0 <= first - end < 3)
    (row,) = corpus.index.collocates("cab", left=2, right=3, among=["a b"]).to_dict()["collocates"]
    assert {side: row[side] for side in expected} == expected


def check_keywords(found, target, reference):
    here, there = model.words(target), model.words(reference)
    assert (found.target_tokens, found.reference_tokens) == (here.total(), there.total())
    assert sorted(found.terms) == sorted(here | there)
    assert list(found.g2) == sorted(found.g2, reverse=True)
    for term, a, b, g2, ratio, simple, *_ in found.rows():
        assert (a, b) == (here[term], there[term])
        assert math.isclose(g2, model.signed_g2(a, b, here.total(), there.total()), abs_tol=1e-6)
        rates = (a or 0.5) / here.total(), (b or 0.5) / there.total()
        assert math.isclose(ratio, math.log2(rates[0] / rates[1]), abs_tol=1e-9)
        assert math.isclose(simple, (1e6 * a / here.total() + 1) / (1e6 * b / there.total() + 1))


def test_keywords(corpus, tmp_path):
    def texts(keep):
        return corpus.narrowed(keep).texts

    index, red = corpus.index, texts(lambda fields: fields["party"] == "red")
    rest = texts(lambda fields: fields["party"] != "red")
    check_keywords(index.keywords("party=red", top=None), red, rest)
    check_keywords(index.keywords(by="party", top=None).groups["red"], red, rest)
    found = index.keywords({"party": "red"}, "year=2000..", top=None)
    check_keywords(found, red, texts(lambda fields: fields["year"] >= 2000))
    assert "share" in found.notes[0]
    others = ["a zebra and a dog", "ab aardvark"]
    other = nwdindex.build(others, tmp_path / "other.nwd", jobs=1)
    found = index.keywords(reference=other, top=None)
    check_keywords(found, corpus.texts, Model(others).texts)
    assert index.keywords(reference=other, rarer=True, top=1).g2[0] == found.g2[-1]
    (row,) = index.keywords("party=red", among=["a b"]).rows()
    assert row[1:3] == (model.ngrams(red, 2)["a b"], model.ngrams(rest, 2)["a b"])


def listed(found):
    return dict(zip(found.terms, found.occurrences.tolist(), strict=True))


@pytest.mark.parametrize("room", [40, 1 << 20])
def test_phrases(corpus, monkeypatch, room):
    monkeypatch.setattr(ngrams, "KEYS_AT_ONCE", room)
    monkeypatch.setattr(stream, "_BLOCK_POSITIONS", 10 * room)
    index, expected = corpus.index, Counter()
    for size in range(1, 5):
        expected += model.ngrams(corpus.texts, size)
    common = {phrase: count for phrase, count in expected.items() if count >= 2}
    assert listed(index.phrases(size="1..4", top=None, min_count=2)) == common
    assert listed(index.phrases(size=3, top=None)) == model.ngrams(corpus.texts, 3)
    for phrase, count in listed(index.phrases(top=8)).items():
        assert index.counts(phrase).occurrences == [count] == [expected[phrase]]


@pytest.mark.parametrize("unit", ["sentence", "passage:5", "window:2"])
def test_no_phrase_leaves_its_unit(corpus, unit):
    index, pairs, triples = corpus.index, *(model.ngrams(corpus.texts, n, unit) for n in (2, 3))
    assert listed(index.phrases(size="2..3", top=None, unit=unit)) == pairs + triples
    fitting = {phrase: count for phrase, count in triples.items() if phrase.split()[1] == "a"}
    assert listed(index.phrases(pattern="* a *", top=None, unit=unit)) == fitting
    (row,) = index.keywords("party=red", among=["a b"], unit=unit).rows()
    assert row[1] + row[2] == pairs["a b"]


def test_the_context_of_a_line_stays_in_its_unit(corpus):
    found = corpus.index.concordance("cab", unit="sentence", context=99)
    texts = {d.id: text.tokens for d, text in zip(corpus.documents, corpus.texts, strict=True)}
    for id, (start, end), *line in zip(
        found.ids, found.units, found.left, found.match, found.right, strict=True
    ):
        assert model.tokens_of(" ".join(line)) == [t for t in texts[id][start:end] if t != GAP]


@pytest.mark.parametrize("tokens", [0, 10**5, 10**7])
def test_the_top_phrases_whatever_the_first_guess(whole, monkeypatch, tokens):
    monkeypatch.setattr(type(whole.index._searcher), "total_tokens", lambda _: tokens)
    every = model.ngrams(whole.texts, 3) + model.ngrams(whole.texts, 4)
    kept = [p for p in every if not {p.split()[0], p.split()[-1]} & {"a", "b"}]
    expected = sorted(kept, key=lambda p: (-every[p], p.count(" "), p.split()))
    for top in (0, 1, 25):
        assert (
            whole.index.phrases(size=(3, 4), top=top, stop_words=["A", "b"]).terms == expected[:top]
        )


@pytest.mark.parametrize("bits", [1, 6, 24])
@pytest.mark.parametrize("unit", ["document", "sentence", "window:3"])
def test_the_top_phrases_by_their_hashes(corpus, monkeypatch, bits, unit):
    """With few cells, a second count is needed, or the passes for each length take over."""
    monkeypatch.setattr(commonest_phrases, "MOST_CELL_BITS", bits)
    monkeypatch.setattr(stream, "_BLOCK_POSITIONS", 400)
    for least, most, top, min_count in ((1, 3, 40, 1), (2, 2, 3, 1), (5, 12, 9, 1), (3, 3, 999, 3)):
        every = sum(
            (model.ngrams(corpus.texts, n, unit) for n in range(least, most + 1)), Counter()
        )
        ranked = sorted(every.items(), key=lambda p: (-p[1], p[0].count(" "), p[0].split()))
        found = corpus.index.phrases(size=(least, most), top=top, min_count=min_count, unit=unit)
        assert list(listed(found).items()) == [row for row in ranked[:top] if row[1] >= min_count]


def test_cohesion_is_that_of_the_weakest_cut(corpus):
    counts = sum((model.ngrams(corpus.texts, size) for size in range(1, 5)), Counter())
    tokens = model.words(corpus.texts).total()
    found = corpus.index.phrases(measure="pmi", top=None, min_count=2)
    assert set(found.terms) == {p for p, count in counts.items() if count >= 2 and " " in p}
    assert list(found.values) == sorted(found.values, reverse=True)
    for phrase, value in zip(found.terms, found.values, strict=True):
        cuts = [at for at, character in enumerate(phrase) if character == " "]
        product = max(counts[phrase[:at]] * counts[phrase[at + 1 :]] for at in cuts)
        assert value == pytest.approx(math.log2(counts[phrase] * tokens / product))


@pytest.mark.parametrize("pattern", ["a b *", "* cab", "* * dog *", "a* * b a*", "b* *", "yeti *"])
def test_patterns(corpus, monkeypatch, pattern):
    fits = re.compile(pattern.replace("*", r"\S*")).fullmatch
    every = model.ngrams(corpus.texts, len(pattern.split()))
    for room in (30, 1 << 20):
        monkeypatch.setattr(slots, "POSITIONS_AT_ONCE", room)
        found = corpus.index.phrases(pattern=pattern, top=None)
        assert listed(found) == {phrase: count for phrase, count in every.items() if fits(phrase)}
        assert found.total == found.occurrences.sum()


@needs_shared
def test_on_the_speeches(tmp_path):
    source, fields = DATA / "text" / "sotu.jsonl.zst", ["year", "date", "party"]
    index = nwdindex.build(source, tmp_path / "sotu.nwd", keep_fields=fields)
    assert index.counts("freedom").to_dict()["occurrences"] == [816]
    # The model takes minutes for all of them.
    numbers = range(245) if os.environ.get("NWDINDEX_ALL_SPEECHES") else [4, 172, 225, 234]
    documents = list(map(index.document, numbers))
    corpus = Corpus(index.select(documents=numbers), documents, Model(documents).texts, [])
    for query in map(parse_query, ["freedom", '"united stat*" OR union', "war NEAR/9 peace"]):
        check_frequency(corpus, query, ["year:5", "party"])
        check_concordance(corpus, query, 5)
        check_collocates(corpus, query, 4, 2)
    sides = {True: [], False: []}
    for document, text in zip(documents, corpus.texts, strict=True):
        sides[document.fields["party"] == "Democratic"].append(text)
    check_keywords(corpus.index.keywords("party=Democratic", top=None), *sides.values())
    assert listed(corpus.index.phrases(size=3, top=None)) == model.ngrams(corpus.texts, 3)
