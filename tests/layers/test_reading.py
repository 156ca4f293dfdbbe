"""The tokens, sentences and layers that each kind of source gives."""

import pytest

import nwdindex
from nwdindex import Pattern
from tests.support.corpus import read, write


def tokens(index, layer="word"):
    """Sentence by sentence."""
    found = index.in_layer(layer).phrases(pattern=Pattern("<s> []+ </s>"), top=None)
    return sorted(found.terms)


def conllu(*sentences):
    """A word is its number, form, lemma and tag, and a + if no space follows it."""

    def line(word):
        id, form, lemma, tag, *glued = word.split()
        return "\t".join([id, form, lemma, tag, *"_____", "SpaceAfter=No" if glued else "_"])

    blocks = ("\n".join(w if w[0] == "#" else line(w) for w in words) for words in sentences)
    return "\n\n".join(blocks) + "\n\n"


TREEBANK = conllu(
    [
        "# who = Ann",
        "1 Dr. Dr. PROPN",
        "2 No no PROPN",
        "3-4 didn't _ _",
        "3 did do AUX",
        "4 n't not PART",
        "4.1 went go VERB",
        "5 go go VERB +",
        "6 . . PUNCT",
        "7 Really really ADV",
    ],
    ["# who = Bo", "1-2 del _ _", "1 de de ADP", "2 el el DET", "3 mar mar NOUN"],
    ["1 * * SYM"],
    ["1 東京 東京 PROPN +", "2 都 都 NOUN +", "3 、 、 PUNCT +", "4 京都 京都 PROPN"],
)


def test_a_treebank(build):
    index = build("a.conllu", TREEBANK)
    assert index.layers == ["word", "deprel", "feats", "lemma", "upos", "xpos"]
    assert index.document(0).text == "Dr. No didn't go. Really\ndel mar\n*\n東京都、京都"
    assert tokens(index, "lemma") == [
        "*",
        "Dr. no do not go . really",
        "de el mar",
        "東京 都 、 京都",
    ]
    assert index.frequencies(["didn't go", "did", "del mar", "el"]).tolist() == [1, 0, 1, 0]
    assert (index.total(unit="sentence"), index.count("go", "really", unit="sentence")) == (3, 1)
    assert index.count(Pattern('[lemma="el"]'), "del", unit="window:1") == 1
    assert index.frequency("京都", Pattern('"京都"')).occurrences.ravel().tolist() == [2, 1]


def test_a_choice_of_layers_and_a_split_with_the_fields_of_each_sentence(build):
    index = build("a.conllu", TREEBANK, layers="lemma", split="line", keep_fields="who")
    assert index.layers == ["word", "lemma"]
    assert tokens(index.select(where={"who": "Bo"})) == ["de el mar"]
    with pytest.raises(nwdindex.InputError, match="no layer 'pos'"):
        build("b.conllu", TREEBANK, layers="pos")


VERTICAL = """<text id="a" year="1999">
<u who="Ann">
<s>
R&amp;D\tN\tr&amp;d
ca\tV\tcan
N'T\tR\tnot
<g/>
!\tP
</s>
</u>
<u who="Bo">
<s>
yes\tU\tyes
</s>
</u>
</text>
"""


def test_a_vertical_file(build):
    index = build("a.vrt", VERTICAL, layers=["word", "_", "lemma"])
    assert (index.layers, index.document(0).text) == (["word", "lemma"], "R&D caN'T!\n\nyes")
    assert index.count(Pattern('[lemma="r&d"] [] [] [lemma=""] </p>')) == 1
    assert build("b.vrt", VERTICAL).layers == ["word", "column2", "column3"]
    named = build("c.vrt", "<!-- #vrt positional-attributes: word tag lemma/ -->\n" + VERTICAL)
    assert tokens(named, "tag") == ["N V R P", "U"]


@pytest.mark.parametrize("options", [{"record": "u"}, {"split": "paragraph"}])
def test_parts_have_the_attributes_of_the_tags_around_them(build, options):
    index = build("a.vrt", VERTICAL, keep_fields=["year", "who"], **options)
    assert tokens(index.select(where={"year": 1999, "who": "Bo"})) == ["yes"]


@pytest.mark.parametrize(
    ("layers", "problem"),
    [("a b c", "one of them is word"), ("word a a", "its own name"), ("word a b c", "3 columns")],
)
def test_layers_that_do_not_fit_the_file(build, layers, problem):
    with pytest.raises(nwdindex.NwdIndexError, match=problem):
        build("a.vrt", VERTICAL, layers=layers.split())


def test_without_sentences_of_its_own_a_text_has_those_of_the_rules(build):
    index = build("a.txt", "我们 喜欢 北京 。 北京 大学 很 大 。\n\n“ 是 ”", format="segmented")
    assert tokens(index) == ["“ 是 ”", "北京 大学 很 大 。", "我们 喜欢 北京 。"]
    assert index.count("北京大学") == index.in_layer("word").count("北京 大学") == 1
    assert index.total(unit="sentence") == 3


@pytest.mark.parametrize("sign", "_/|")
def test_words_with_their_tags(build, sign):
    text = "Take_VB 1/2_CD of_IN my_var_NN ._.\nDo_VB n't_RB stop_VB now_RB\n"
    index = build("a.txt", text.replace("_", sign))
    assert tokens(index, "pos") == ["VB CD IN NN .", "VB RB VB RB"]
    assert index.count("don't stop", Pattern(f'"1/2" [] "my{sign}var"%l')) == 1


@pytest.mark.parametrize(
    "text",
    [
        "user_id order_id item_id shop_id\n" * 9,
        "src/main docs/guide tests/unit lib/core bin/run",
        "The_DT cat_NN is how a tagger writes it.",
    ],
)
def test_other_text_is_not_taken_for_tagged(build, text):
    assert build("a.txt", text).layers == []


def test_spacy_docs(tmp_path):
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    texts = [(" We don't  mind. Dr. No\ndoes.\n\nYes", {"id": "a", "year": 1}), ("No", {"year": 2})]
    docs = list(nlp.pipe(texts, as_tuples=True))
    docs[0][0][2].lemma_, docs[1][0][0].lemma_ = "do", "no"
    index = nwdindex.build(docs, tmp_path / "a.nwd")
    assert index.layers == ["word", "lemma"]
    assert index.document(0).text == "We don't mind. Dr. No\ndoes.\n\nYes"
    assert tokens(index.select(where={"year": 1})) == ["Dr. No does .", "We do n't mind .", "Yes"]
    assert index.document_ids(Pattern('[lemma="do"]')) == ["a"]
    assert nwdindex.build(docs[0][0], tmp_path / "b.nwd").total() == 1


def tei(body):
    header = "<teiHeader><titleStmt><title>Go</title></titleStmt></teiHeader>"
    return f"<TEI>{header}<text>{body}</text></TEI>"


def test_tei_with_an_element_for_each_token(build):
    body = """<head>An e-mail</head><p><s>
        <w xml:id="w1" lemma="ir" pos="V">Va</w>
        <w>al <w norm="a" lemma="a"/> <w norm="el" lemma="el"/></w>
        <choice><sic><w lemma="x">mra</w></sic>
        <corr><w lemma="mar" join="right">mar</w></corr></choice>
        <pc>.</pc> <w lemma="ya">Y<lb break="no"/>a</w></s> <s><w lemma="sí">sí</w></s></p>"""
    index = build("a.xml", tei(body))
    assert index.layers == ["word", "lemma", "norm", "pos"]
    assert index.document(0).text == "An e-mail\n\nVa al mar. Ya\nsí"
    assert tokens(index) == ["An e - mail", "Va a el mar . Ya", "sí"]
    assert index.count(Pattern('[lemma="ir"] [lemma="a"]'), "ya", unit="sentence") == 1
    assert index.concordance("go", show="lemma").match == [""]
    assert build("b.xml", tei(body), layers="lemma").layers == ["word", "lemma"]


@pytest.mark.parametrize(
    ("body", "text", "layers"),
    [
        (
            "<w>It</w><w>'s </w><w>gon</w><w>na </w><w>rain</w><c>.</c>",
            "It's gonna rain.",
            ["word"],
        ),
        ("<w>Owls</w><w>hunt</w><pc>,</pc><w>too</w>", "Owls hunt, too", ["word"]),
        ("Only one <w>word</w> is marked", "Only one word is marked", []),
    ],
)
def test_what_was_written_in_tei(build, body, text, layers):
    index = build("a.xml", tei(f"<p>{body}</p>"))
    assert (index.document(0).text, index.layers) == (text, layers)


def test_an_ampersand_in_a_vertical_file_is_not_always_an_entity(tmp_path):
    saved = "<text>\n<s>\nR&not\tX\n?a&copy=1\tX\n&lt;\tX\n</s>\n</text>\n"
    assert read(write(tmp_path / "a.vrt", saved)).texts == ["R&not ?a&copy=1 <"]


def test_a_source_without_lemmas_is_not_passed_over(tmp_path):
    row = "1\tDogs\tdog\tNOUN\t_\t_\t0\troot\t_\t_\n"
    write(tmp_path / "all" / "a.conllu", row)
    write(tmp_path / "all" / "b.pos", "Dogs_NNS run_VBP fast_RB ._.\n")
    with nwdindex.build(tmp_path / "all", tmp_path / "a.nwd") as index:
        with pytest.raises(nwdindex.UsageError, match=r"'b\.pos' has no lemma"):
            index.count(Pattern('[lemma="dog"]'))
        assert index.inflected().count("dog") == 2
