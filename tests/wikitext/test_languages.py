import bz2
import re

import pytest
from lxml import etree

import nwdindex
from nwdindex.wikitext.wiki import read_table
from tests.support.corpus import dump, page, write
from tests.support.shared import DATA, needs_shared
from tests.support.wikitext import GAP, strip

WORDS = read_table("languages.toml")


@pytest.mark.parametrize(
    "wikitext",
    [
        "[[Datei:A.jpg|mini|hochkant=1.5|links|text]][[Kategorie:B]]",
        "[[Fichier:A.JPG|vignette|text|redresse|gauche]][[catégorie:B]]",
        "[[файл:А.png|мини|text|200пкс|справа]][[КАТЕГОРИЯ:Б]]",
        "[[ملف:أ.svg|تصغير|text|يسار]][[تصنيف:ب]]",
        "[[画像:あ.jpg|サムネイル|text|代替文=い]]\n[[分类: 乙]]",
        "[[Unlisted:A.webp|unlisted|text]]",
        "[[Bild:{{x}}|miniatur|text]]",
    ],
)
def test_local_markup_needs_no_siteinfo(wikitext):
    assert strip(wikitext) == "text"


def test_every_pooled_word_is_recognised():
    links = [f"[[{word}:x]]" for word in WORDS["category"] + WORDS["file"] + WORDS["languages"]]
    assert strip(" ".join(links)) == ""
    assert strip(" ".join(f"__{word}__" for word in WORDS["switches"])) == ""
    for word in WORDS["frames"] + WORDS["options"] + [f"2{w}" for w in WORDS["measures"]]:
        assert strip(f"[[File:A.png|thumb|text|{word}]]") == "text", word


def test_siteinfo_adds_names_and_outranks_the_pool():
    namespaces = ((0, ""), (6, "Ŝildo"), (10, "Muster"), (14, "Fach"), (100, "Kategori"))
    wikitext = "[[ŝildo:a|thumb|b]][[Fach:c]]{{Muster:nowrap|d}} [[Kategori:e]]"
    assert strip(wikitext, "xx", namespaces) == "b\n\nd Kategori:e"


def test_a_title_is_not_another_languages_namespace():
    assert strip("in [[Class: A Guide]] and [[Bild: A History|b]]") == "in Class: A Guide and b"


def test_rules_of_one_language_stay_there():
    assert strip("a {{no}} {{s-|XX}} b", "en") == f"a {GAP} No {GAP} b"
    assert strip("a {{no}} {{s-|XX}} b", "fr") == f"a {GAP} XXe siècle b"


@pytest.mark.parametrize(
    ("language", "wikitext", "expected"),
    [
        ("fr", "le {{Date de naissance|4|avril|1871|âge=oui}} à", "le 4 avril 1871 à"),
        ("fr", "en {{date de décès||mai|1936|4|4|1871}}, {{date|||1940}}", "en mai 1936, 1940"),
        ("fr", "le {{84e|Congrès}} du {{XXe siècle}}", "le 84e Congrès du XXe siècle"),
        ("fr", "{{s2|XIX|e|XX|e}}, {{s2|II|III}}", "XIXe et XXe siècles, IIe et IIIe siècles"),
        ("es", "el {{siglo|V|a|s}} y el {{siglo|XX}}", "el siglo V a. C. y el XX"),
        ("pt", "no {{séc|XIII}}", "no século XIII"),
        ("de", "von {{itS|ponte}}", f"von {GAP} ponte"),
        ("ru", "около {{num|1200|человек}}", "около 1200 человек"),
        ("ja", "{{要検証範囲|空間|date=2020年}}と", "空間と"),
    ],
)
def test_templates_of_large_wikipedias(language, wikitext, expected):
    assert strip(wikitext, language) == expected


def test_a_stress_mark_by_template_leaves_its_word_whole():
    assert strip("Ца{{ударение}}пля", "ru") == "Ца\u0301пля"


def test_an_index_is_added_to_under_its_own_policy(tmp_path):
    old, new = (
        write(tmp_path / f"{n}.xml", dump(page(n, "A", "a {{ship|HMS|Ra}} b {{USS|Ra|CV-6}}")))
        for n in (1, 2)
    )
    nwdindex.build(old, tmp_path / "i.nwd", wikitext_policy=1)
    index = nwdindex.add(tmp_path / "i.nwd", new)
    assert (index.info()["wikitext_policy"], index.document(1).text) == (1, f"a {GAP} b USS Ra")


@pytest.mark.parametrize(
    ("wikitext", "expected"),
    [
        ("甲-{乙}-丙-{}-丁", "甲乙丙丁"),
        ("甲-{zh-hans:软件; zh-hant:軟體;}-乙", "甲软件乙"),
        ("-{A|zh-cn:[[甲|乙]]&amp;丙;zh-tw:丁}-", "乙&丙"),
        ("-{H|zh-cn:甲;zh-tw:乙}-丙-{T|丁}-", "丙"),
        ("-{甲=>zh-cn:乙;甲=>zh-tw:丙}-", "乙"),
        ("-{R|zh-cn:甲}-", "zh-cn:甲"),
        ("{{lang|zh|-{A|zh-cn:甲;zh-tw:乙}-}}", "甲"),
        ("a-{b}-c", "abc"),
        ("中{{x}}國<ref>a</ref>人[[民]]{{le|共和|Republic}}", f"中{GAP}國 人民共和"),
    ],
)
def test_chinese(wikitext, expected):
    assert strip(wikitext, "zh") == expected


def test_braces_between_hyphens_are_punctuation_in_english():
    assert strip("A-{0}-B") == "A-{0}-B"


@needs_shared
def test_no_markup_is_left_in_any_language():
    paths = sorted((DATA / "dumps" / "languages").glob("*.bz2"))
    assert len(paths) > 100
    markup = re.compile(r"\{\{|<ref|\|thumb|thumb\||\dpx|\.jpe?g|\.svg|https?://|colspan|&nbsp")
    for path in paths:
        for wikitext in etree.fromstring(bz2.decompress(path.read_bytes())).iter("{*}text"):
            text = strip(wikitext.text or "")
            assert not markup.search(text), path.name
            # Categories and interlanguage links are the plain prefixed links that end a page.
            ending = re.search(r"(?:\n\[\[[^\[\]:\n]+:[^\[\]\n]+\]\])*\s*\Z", wikitext.text or "")
            for target in re.findall(r"\[\[([^|\]]+)", ending[0]):
                assert target not in text, path.name
