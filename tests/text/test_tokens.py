import itertools
import random
import subprocess
import sys
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nwdindex
from nwdindex.analysis.base import searcher_of
from nwdindex.text import analyzer, characters, scan
from nwdindex.text.normalizer import Normalizer
from nwdindex.text.scanner import Scanner
from tests.support import model
from tests.support.indexes import index_of
from tests.support.shared import DATA, REPOSITORY, needs_shared

FLAGS = {"paragraph": scan.NEW_PARAGRAPH, "line": scan.NEW_LINE, "sentence": scan.NEW_SENTENCE}
PIECES = [
    *"abnNtTZ019 .,'’+#-!?:\n\r\t\"",
    *"éßİıςǅⅨ٣३中々あーｶﾞก้ำ한\u0301\u0307\xad\u200b\u200d\ufeff\ufe0f\u064e\u0640\u05b4\ufb2a",
    *"\ufffc\xa0\u3000\u2028\x1c\x00™ﬁ²。…।😀𠀀𝐀",
    *["n't", "++", "\r\n", "\n\n", ". ", "Dr", "No", "The", "abcdefgh", "ABCDEFGHIJKLMNOP"],
    *'ʼ´₂³·lאב״"．[]',
    *["\xad\n", "\xad \r\n ", "l·l", "я", "Е", "к", "\u0300"],
]
PROSE = [
    *[
        "Dr",
        "No",
        "The",
        "owl",
        "Owl",
        "mRNA",
        "ms",
        "K",
        "s",
        "S",
        "et al",
        "al",
        "etc",
        "am",
        "Juni",
        "9",
        "50",
        "1990",
        "é",
        "中",
        "°",
        "/",
        "&",
        "'",
        "[",
        "]",
        "(",
        ",",
        "!",
    ],
    *[".", ".[", "] ", ". ", ". ", ". ", " ", " ", " ", "\n", "\ufffc"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


def scanned(documents, rules=3):
    scanner = Scanner(Normalizer(rules=rules))
    stream, lengths = scanner.scan([b""] * len(documents), [text.encode() for text in documents])
    terms, term_of = scanner.terms()
    spelt = [terms[i].decode() or model.GAP for i in range(len(terms))]
    return [
        model.Text(
            [spelt[term] for term in term_of[part & scan.NUMBER_MASK]],
            {name: np.flatnonzero(part & flag).tolist() for name, flag in FLAGS.items()},
        )
        for part in np.split(stream, np.cumsum(lengths)[:-1])
    ]


def assert_all_agree(documents, rules=3):
    for text, found in zip(documents, scanned(documents, rules), strict=True):
        expected = model.Text.of(text, rules=rules)
        assert found == expected, repr(text)
        assert len(analyzer.position_spans(text, rules)) == len(expected.tokens)
        if expected.tokens:
            assert analyzer.analyze(text, Normalizer(rules=rules)) == expected.tokens


@given(st.lists(texts, min_size=1, max_size=4))
@settings(max_examples=200)
def test_documents_and_queries_follow_the_model(documents):
    assert_all_agree(documents)


@pytest.mark.parametrize("rules", [1, 3])
@pytest.mark.parametrize("pieces", [PIECES, PROSE])
def test_many_random_texts_in_one_scan_while_the_table_grows(pieces, rules):
    rng = random.Random(1)
    documents = ["".join(rng.choices(pieces, k=rng.randrange(40))) for _ in range(4000)]
    assert_all_agree(documents, rules)


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("CO₂ km² C₆H₁₂O₆ 10³ PO₄³⁻", "co km c h o 10 po", "co2 km2 c6h12o6 10 po4"),
        ("мʼяч wonʼt don´t", "мʼяч wonʼt don t", "м яч won't don't"),
        ("COL·LEGI a·b", "col legi a b", "col·legi a b"),
        ('צה״ל צה"ל ב"הארץ"', "צה ל צה ל ב הארץ", "צה״ל צה״ל ב הארץ"),
        ("３．５ x．1", "3 5 x 1", "3.5 x 1"),
        ("par\xad\r\n lia\xad\nment\xad\n\nmet", "par lia ment met", "parliament met"),
        ("C++语 #ab#语", "c ￼ 语 ￼ ab ￼ 语", "c++ 语 ￼ ab ￼ 语"),
    ],
)
def test_tokens_that_differ_between_the_rules(text, first, second):
    assert [" ".join(scanned([text], n)[0].tokens) for n in (1, 2)] == [first, second]


def test_a_stress_mark_makes_no_other_word():
    text = "Ца́пля А́нна Украї́на водо̀непроница́емый ќе ѓон ѝ cafe\u0301"
    old, new = (" ".join(scanned([text], n)[0].tokens) for n in (2, 3))
    assert old.startswith("ца́пля а́нна")
    assert new == "цапля анна україна водонепроницаемый ќе ѓон ѝ café"
    assert analyzer.analyze("А́нна", Normalizer(keep_case=True)) == ["Анна"]


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73\u0f74", "\u0301\uff9e", "\u0345\u0334"])
def test_a_heap_of_marks_is_in_order_before_it_is_normalised(marks, monkeypatch):
    short = "a" + marks * 100
    assert Normalizer().normalize(short) == model.normalize(short)
    normalize = unicodedata.normalize

    def only_in_order(form, text):
        """Marks out of order cost the square of their number."""
        classes = [unicodedata.combining(mark) for char in text for mark in normalize("NFKD", char)]
        assert sum(a > b > 0 for a, b in itertools.pairwise(classes)) < 64
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", only_in_order)
    Normalizer(fold_accents=True).normalize("a" + marks * 5000)


def test_an_index_keeps_its_rules(tmp_path):
    documents = [nwdindex.Document(1, "CO₂ of мʼяч, par\xad\nt"), nwdindex.Document(2, "co")]
    old = nwdindex.build(documents[:1], tmp_path / "old", token_rules=1)
    old = nwdindex.add(old.path, [nwdindex.Document(3, "CO₂")])
    new = nwdindex.build(documents, tmp_path / "new")
    terms = ["CO₂", "co2", "part", nwdindex.parse_query("мʼ*")]
    assert [old.count(term) for term in terms] == [2, 0, 0, 1]
    assert [new.count(term) for term in terms[:3]] == [1, 1, 1]
    assert new.document(0).text == old.document(0).text == documents[0].text
    with pytest.raises(nwdindex.InputError, match=r"token rules 1.*token rules 3.*token_rules=1"):
        nwdindex.merge([old.path, new.path], tmp_path / "both")


def test_every_kind_of_character_follows_the_model():
    ends = {end for kind in range(17) for pair in characters.ranges_of(kind) for end in pair}
    newer = {code for code in ends if characters.class_of(code) == characters.OTHER}
    if unicodedata.unidata_version == characters.UNICODE_VERSION:
        newer = set(range(0xD800, 0xE000))
    assert_all_agree([f"a{chr(code)}b {chr(code)}{chr(code)} 1" for code in sorted(ends - newer)])


@needs_shared
def test_real_text_in_every_language_follows_the_model():
    dumps = sorted((DATA / "dumps" / "languages").iterdir())
    documents = [document.text[:1200] for document in nwdindex.extract(dumps)]
    assert len(documents) > 100
    assert_all_agree(documents)


@pytest.mark.skipif(unicodedata.unidata_version != "14.0.0", reason="needs Python 3.11")
def test_the_character_table_is_what_its_tool_makes():
    tool = REPOSITORY / "tools" / "make_character_table.py"
    made = subprocess.run([sys.executable, tool], capture_output=True, text=True, check=True).stdout
    assert made == (REPOSITORY / "nwdindex" / "text" / "characters.txt").read_text()


def test_a_letter_newer_than_the_pinned_unicode_separates():
    kawi_letter = "\U00011f04"
    assert analyzer.analyze(f"a{kawi_letter}b", Normalizer()) == ["a", "b"]
    assert scanned([f"a{kawi_letter}b"])[0].tokens == ["a", "b"]


def test_long_tokens_that_differ_only_at_their_end_stay_apart():
    words = [f"{'x' * 20}{i:05}" for i in range(20_000)]
    assert scanned([" ".join(words)])[0].tokens == words


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Dr. Smith met John F. Kennedy. They spoke.", 2),
        ("It lacks vitamin C. The cure is fruit.", 2),
        ("See No. 5 and fig. 2, e.g. Paris. He said no. Then he left.", 3),
        ('"Why?" she asked. "Because!" Nobody laughed', 3),
        ("Visit example.com or pay 3.50 to Acme Inc., Boston", 1),
        ("all in small letters. yet two sentences", 2),
        ("今天很热。水在桌上!好", 3),
        ("We ate at Marla's. Prices rose at 5 km/h. Shares of AT&T. Fell, said d'A. Dumas", 4),
        ("It took 50 ms. Cells sat at 37 °C. Mice ran 6 ft. 2 in. In 1990 K. Lee met Ms. Wu", 4),
        ("Owls hunt.[4][5] Bats fly.[citation needed] Rats dig.4,5 Cats nap.[6] and purr", 4),
        ("Lind et al. (2004) and Acme Inc. CEO Wu left Acme Inc. The end, etc. (see No.5 Road)", 2),
        ("Am 9. Juni und am 9. 6. 1990 war der 2. Kongress. Er wurde 9. Danach nichts", 3),
        ("I am 25. He is 9. Prices rose. mRNA fell in GII.4 Sydney", 4),
        ("Dat weet ik al. Hij niet. Hän teki sen. Sitten", 4),
        ("1. Boil water.\n2. Add tea.", 2),
        ("A wrapped\nline goes on\n\nA paragraph does not", 2),
    ],
)
def test_sentences(text, sentences):
    assert len(scanned([text])[0].starts["sentence"]) == sentences


@pytest.mark.parametrize(
    ("options", "counts"),
    [
        ({}, {"APPLE": 2, "cafe": 1, "café": 1, "horse": 1, "lodz": 0}),
        ({"keep_case": True}, {"APPLE": 0, "Apple": 1, "apple": 1, "Apple Café": 1}),
        ({"fold_accents": True}, {"cafe": 2, "CAFÉ": 2, "lodz": 1, "ข้าว": 1, "ขาว": 0}),
        ({"fold_accents": True}, {"\u06a9\u06cc": 2, "\u0643\u064a": 2}),
        ({"fold_accents": True, "token_rules": 1}, {"\u06a9\u06cc": 1}),
        ({"stem": "english"}, {"horse": 2, "Horses run": 2, "horn": 0}),
    ],
)
def test_token_options_are_stored_and_applied_to_queries(tmp_path, options, counts):
    documents = [
        "Apple Café horses running Łódź ข้าว \u06a9\u06cc",
        "apple cafe horse runs \u0643\u064a",
    ]
    index = nwdindex.open(index_of(tmp_path, documents, **options).path)
    assert {term: index.count(term) for term in counts} == counts


def test_a_stem_from_the_vocabulary_is_not_stemmed_again(tmp_path):
    index = index_of(tmp_path, ["they agreed on universities"], stem="english")
    stems = searcher_of(index).vocabulary.take(range(len(searcher_of(index).vocabulary)))
    assert index.frequencies(stems).tolist() == [1] * 4


@pytest.mark.parametrize("letter", ["a", "\ufdfa"], ids=["as spelt", "once normalised"])
def test_a_token_past_the_limit_costs_only_itself(tmp_path, letter):
    longest = letter * (analyzer.MAX_TOKEN_BYTES // len(Normalizer().normalize(letter).encode()))
    documents = [longest, f"{longest}{letter}. One {longest}{letter} two", letter * 320_000, "one"]
    index = index_of(tmp_path, documents)
    assert [index.count(term) for term in (longest, "one", "two", "one two")] == [1, 2, 1, 0]
    assert (index.total(), index.info()["tokens"], index.info()["terms"]) == (4, 4, 3)
    assert index.info()["skipped"] == {"token of over 262,144 bytes": 3}
    assert index.concordance("two", context=2).to_dict()["hits"][0]["match"] == "two"
    index.delete(index.ids([0]))
    assert [index.document(number).text for number in range(3)] == documents[1:]


@pytest.mark.parametrize("term", ["", "!!!", "\ufffc", "\u0301", "\ud800"])
def test_a_term_without_a_token_is_an_error(term):
    with pytest.raises(nwdindex.QueryError):
        analyzer.analyze(term, Normalizer())
