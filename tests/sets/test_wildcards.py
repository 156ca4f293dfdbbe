"""`*` and `?` in names, stored and not, against a scan of the words."""

import random
from fnmatch import fnmatchcase

import pytest

import nwdindex
from nwdindex import Concept, NwdIndexWarning, Tag
from tests.support.indexes import index_of


def scanned(texts, names, ignore_case):
    """The number of places where a name starts."""

    def fits(name, words):
        parts = name.lower().split()
        words = words[: len(parts)]
        return (
            len(words) == len(parts)
            and all(map(fnmatchcase, map(str.lower, words), parts))
            and (ignore_case or not name.isupper() or all(map(str.isupper, words)))
        )

    paragraphs = [part.split() for text in texts for part in text.split("\n\n")]
    return sum(
        any(fits(n, own[at:]) for n in names) for own in paragraphs for at in range(len(own))
    )


@pytest.mark.parametrize("keep_case", [False, True])
def test_names_match_what_a_scan_finds(tmp_path, keep_case):
    rng = random.Random(5)

    def words(letters, most):
        made = ("".join(rng.choices(letters, k=rng.randint(1, 3))) for _ in range(most))
        return " ".join(rng.choice([word, word, word.upper()]) for word in made)

    texts = [f"{words('abé', 9)}\n\n{words('abé', 4)}" for _ in range(40)]
    lexicon = {}
    while len(lexicon) < 60:
        names = [
            rng.choice([str.lower, str.upper])(words("abé*?", rng.randint(1, 3))) for _ in "12"
        ]
        if all(name.strip("*? ") for name in names):
            lexicon[str(len(lexicon))] = names
    index = nwdindex.build(texts[:25], tmp_path / "index", keep_case=keep_case)
    index.concepts(lexicon, "c", ignore_case=keep_case)
    index.close()
    index = nwdindex.add(tmp_path / "index", texts[25:])
    expected = [scanned(texts, names, keep_case) for names in lexicon.values()]
    assert sum(map(bool, expected)) > 40
    assert index.counts(*(Tag("c", id) for id in lexicon)).occurrences == expected
    concepts = [Concept(id, names, ignore_case=keep_case) for id, names in lexicon.items()]
    assert index.counts(*concepts).occurrences == expected


TEXTS = [
    "Guess who came",
    "guess whom",
    "A* search",
    "a search",
    "can't stop",
    "我爱你",
    "the runner",
]
SIGNS = {
    "Guess Who?": [0],
    "guess who?": [1],
    "Guess * Who": [0],
    "guess * came": [0],
    r"guess who\?": [0],
    r"a\* search": [2, 3],
    "can't*": [4],
    "爱*": [5],
    "我?你": [5],
    "guess-*": [0, 1],
    "*nner": [6],
}


@pytest.mark.parametrize("options", [{}, {"stem": "english"}, {"fold_accents": True}])
def test_which_signs_are_wildcards(tmp_path, options):
    index = index_of(tmp_path, TEXTS, **options)
    index.concepts({name: [name] for name in SIGNS}, "c")
    for name, expected in SIGNS.items():
        assert list(index.documents(Concept("x", [name]))) == expected, name
        assert list(index.documents(Tag("c", name))) == expected, name


def test_a_name_without_a_token_is_left_out(news):
    with pytest.warns(NwdIndexWarning, match="2 of the names have no letter"):
        concept = Concept("flu", ["🇫🇷", "influenza", "*"])
    assert news.count(concept) == 1
    with pytest.warns(NwdIndexWarning, match="2 of the names have no letter") as caught:
        pairs = [("a: flu | 🇫🇷", "b: who"), ("c: 🇩🇪", "b: who")]
        assert news.pair_counts(pairs).tolist() == [2, 0]
    assert len(caught) == 1
