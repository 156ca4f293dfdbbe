import pytest

import nwdindex
from nwdindex import InputError, Tag
from nwdindex.query.terms import TermReader
from tests.support.corpus import write
from tests.support.indexes import index_of

TEXTS = ["No JOY at all", "She was Sadder", "a kind of tears", "feelings", "kind words, 3"]
EXPECTED = {"affect": [0, 1, 2, 3], "affect.glad": [0], "affect.sad": [1, 2], "negate": [0]}
FILES = {
    "words.dic": "%\n1\taffect (Affect)\n\t2\tglad\n\t03\tsad (Sadness)\n4\tnegate\n5\tempty\n%\n"
    "feel*\t1\njo?\t1\t2\nsad*\t\t3\nof tears   3\nno\t4\n<3\t2\nkind\t<of>2/3\n(i) feel\t4\n",
    "WORDS.CAT": "affect\n\tglad\n\t\tJO? (1)\n\tsad\n\t\tSAD* (1)\n\t\tOF_TEARS (1)\n\tFEEL* (1)\n"
    "negate\n\tNO (1)\n\t@NOT_KIND [KIND AFTER NOT /S 3] (1)\n",
    "words.yml": "# made up\naffect:\n  glad: jo?\n  sad: [sad*, of tears]\n  '':\n    - feel*\n"
    "negate:\n  - no\nempty:\n",
}


@pytest.fixture(scope="module", params=[False, True])
def index(tmp_path_factory, request):
    return index_of(tmp_path_factory.mktemp("dictionaries"), TEXTS, keep_case=request.param)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("ending", "encoding"), [("\r\n", "utf-16"), ("\r", "utf-8-sig")])
def test_nested_categories_stored_and_as_terms(index, tmp_path, caplog, name, ending, encoding):
    path = write(tmp_path / name, FILES[name].replace("\n", ending), encoding)
    assert index.concepts(path, "d", force=True).members == len(EXPECTED)
    assert {id: list(index.documents(Tag("d", id))) for id in EXPECTED} == EXPECTED
    assert {str(term): list(index.documents(term)) for term in TermReader().file(path)} == EXPECTED
    assert ("are left out" in caplog.text) == (name != "words.yml")
    assert index.suggest("d:glad") == ["d:affect.glad"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.dic", "%\n1\ta\nword\t1\n", "line 3: expected a category's number"),
        ("a.dic", "%\n1\ta\n%\nword\t2\n", "line 4: there is no category 2"),
        ("a.dic", "%\n1\ta\n%\nword\n", "line 4: expected a word and the numbers"),
        ("a.cat", "A\nWORD (1)\n", "line 2: 'WORD' is not indented"),
        ("a.cat", "A\n\tWORD\n", "no word with a weight"),
        ("a.yml", "a:\n  - *ing\n", "line 2: .*needs quotation marks"),
        ("a.yml", "a: &x [b, *x]\n", "line 1: aliases"),
        ("a.yml", "- word\n", "line 1: expected a category"),
        ("a.yml", "a:\n", "no category with a word"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, name, text, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        TermReader().file(write(tmp_path / name, text))


def test_a_plain_lexicon_may_end_in_dic(tmp_path):
    index = nwdindex.build([nwdindex.Document(1, "flu")], tmp_path / "index")
    assert index.concepts(write(tmp_path / "own.dic", "F\tflu\n")).hits == 1
