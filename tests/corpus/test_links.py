import bz2
import html
import itertools
import random
import re
from collections import Counter
from urllib.parse import unquote

import pytest
from lxml import etree

import nwdindex
from nwdindex.analysis.base import searcher_of
from nwdindex.lists.wiki_titles import titles
from nwdindex.wikitext.titles import Titles
from tests.support.corpus import dump, page, read, revision, write
from tests.support.shared import DATA, needs_shared
from tests.support.wikitext import FRAGMENTS

ENGLISH = ((4, "Wikipedia"), (6, "File"), (14, "Category"), (100, "Portal"))


def found(wikitext, namespaces=ENGLISH, language="en", cased=()):
    sets = Titles.for_wiki(namespaces, language, cased).linked_from([wikitext.encode()], [b"Own"])
    return ["|".join(lines.decode().splitlines()) for (lines,) in sets]


@pytest.mark.parametrize(
    ("wikitext", "links"),
    [
        ("[[owl]]s [[ barn__owl |x]] [[é#a:b|c]] [[#Top]] [[own]] [[ßa]]", "Owl|Barn owl|É|ßa"),
        ("[[AT&amp;T]] [[a&#32;b&#35;c]] [[%C3%A9t%C3%A9]] [[5%]] [[a&b]]", "AT&T|A b|Été|5%|A&b"),
        ("[[a\xa0\u200eb]] [[ẩ]] [[中]] [[ა]] [[ı]] [[a<!-- ]] -->b]]", "A b|Ẩ|中|ა|I|Ab"),
        ("{{x|y=[[a]]}}<ref>[[b]]</ref>[[File:c.png|thumb|[[d]] e]]", "A|B|D"),
        ("<gallery>a.png|[[b]]</gallery><references><ref>[[c]]</ref></references>", "B|C"),
        ("<!-- [[a]] --><nowiki>[[b]]</nowiki><math>[[c]]</math><pre>[[d]]</pre>", ""),
        ("<includeonly>[[a]]</includeonly><nowiki/>[[b]]<nowiki>[[c]]<!--[[d]]", "B|C"),
        ("[[a|b [[c]] d]] [[e\nf]] [[{{g}}]] [[h] [[i|j\nk]] [[http://l]] [[//m]]", "C|I"),
        ("[[de:a]] [[:fr:a]] [[wikt:a]] [[doi:1]] [[Media:a.ogg]] [[Special:a]] [[en:b]]", "B"),
        ("[[:category:a]] [[:image:b.png]] [[WP:c]]", "Category:A|File:B.png|Wikipedia:C"),
        ("[[portal : d]] [[Kategorie:e]] [[Class: f]]", "Portal:D|Kategorie:e|Class: f"),
        (f"[[{'a' * 256}]] [[&lt;]] [[:]]", ""),
    ],
)
def test_links(wikitext, links):
    assert found(wikitext) == [links, ""]


def test_categories_and_a_wikis_own_rules():
    assert found("[[category: barn_owls|Key]][[Category:Birds| ]]") == ["", "Barn owls|Birds"]
    chinese = found("[[分类: 鸟]][[:分類:鸟]][[图像:a.jpg|b]]", language="zh")
    assert chinese == ["Category:鸟", "鸟"]
    assert found("[[iPod]] [[Help:a]] [[Category:b]]", cased=(0, 14)) == ["iPod|Help:A", "b"]
    assert found("[[izmir]]", language="tr") == ["İzmir", ""]


def test_the_kernels_titles_are_those_of_the_general_rules():
    rng, wiki = random.Random(0), Titles.for_wiki(ENGLISH, "en")
    for _ in range(3000):
        target = "".join(rng.choices("aZ _#éıßǆẩⓐ中한𐐨–\xa0\u3000\u200e\x7f\ufffd.", k=3))
        assert found(f"[[{target}]]")[0] == wiki.of_target(target), target
    pages = ["".join(rng.choices(FRAGMENTS, k=30)).encode() for _ in range(2000)]
    together = wiki.linked_from(pages, [b""] * len(pages))[0]
    assert together == [wiki.linked_from([page], [b""])[0][0] for page in pages]


def redirect(id, title, target, year=2020, ns=0):
    text = revision(f"#REDIRECT [[{target}]]", year=year)
    return page(id, title, text, ns=ns, more=f'<redirect title="{target}"/>')


FIRST = (
    page(1, "Barn", "[[owls]] [[Tyto]] [[Loop]] [[Category:Farms]]"),
    redirect(2, "Tyto", "Owls"),
    page(3, "Bats", "#redirect [[bat#Kinds]]"),
    redirect(4, "Loop", "Pool"),
    redirect(5, "Vole", "Mouse", year=2010),
)
SECOND = (
    page(6, "Night", "[[tyto]] [[bats]] [[Help:Owl]] [[vole]] [[Category:Farms]]"),
    redirect(7, "Owls", "Owl"),
    redirect(8, "Pool", "Loop"),
    redirect(9, "Help:Owl", "Bat", ns=12),
    page(10, "Vole", "[[Owl]]"),
    page(11, "Owl", "Hoots."),
)


@pytest.mark.parametrize("way", ["build", "add", "merge"])
def test_redirects_are_followed_across_the_corpus(tmp_path, way):
    a, b = write(tmp_path / "a.xml", dump(*FIRST)), write(tmp_path / "b.xml", dump(*SECOND))
    path, tags = tmp_path / "i.nwd", ["link", "category"]
    index = nwdindex.build([a, b] if way == "build" else a, path, tags=tags)
    if way == "add":
        index = nwdindex.add(path, b)
    elif way == "merge":
        index = nwdindex.merge([path, nwdindex.build(b, tmp_path / "j", tags=tags).path], path)
    assert sorted(searcher_of(index).members("link").ids) == ["Bat", "Loop", "Owl", "Vole"]
    counts = [index.count(nwdindex.Tag("link", title)) for title in ("Owl", "Bat", "Loop")]
    assert counts == [3, 1, 1]
    assert index.count(nwdindex.Tag("category", "Farms")) == 2


def test_pages_added_a_few_at_a_time_give_the_links_of_one_build(tmp_path, monkeypatch):
    monkeypatch.setattr("nwdindex.indexing.titles._AT_ONCE", 4)
    rng, names = random.Random(3), [f"É {number}" for number in range(60)]
    pages = [
        redirect(id, name, rng.choice(names))
        if id % 2
        else page(id, name, "".join(f"[[{target}]] " for target in rng.sample(names, 6)))
        for id, name in enumerate(rng.sample(names, 50), 2)
    ]
    cuts = [0, 30, 32, 36, 44, 50]
    files = [write(tmp_path / f"{a}.xml", dump(*pages[a:b])) for a, b in itertools.pairwise(cuts)]
    whole = nwdindex.build(files, tmp_path / "whole", tags="link", jobs=1)
    grown = nwdindex.build(files[0], tmp_path / "grown", tags="link", jobs=1)
    monkeypatch.delattr("nwdindex.indexing.links.redirected")  # which reads every title
    for file in files[1:]:
        grown = nwdindex.add(grown.path, file, jobs=1)
    assert grown.fingerprint == whole.fingerprint


def test_titles_with_their_redirects_are_a_lexicon(tmp_path):
    names = {}
    for title, own in titles(write(tmp_path / "w.xml", dump(*FIRST, *SECOND))):
        names.setdefault(title, set()).update(own)
    assert names == {
        **{title: {title} for title in ("Barn", "Night", "Vole")},
        "Owl": {"Owl", "Owls", "Tyto"},
        "Loop": {"Loop", "Pool"},
        "Bat": {"Bat", "Bats"},
    }


def scanned_links(path):
    """For each title without a colon, the number of articles that link to it."""

    def normal(target):
        title = html.unescape(unquote(target)).partition("#")[0].replace("_", " ")
        title = " ".join(title.replace("\u200e", "").split()).removeprefix(":").strip()
        return title if len(title[:1].upper()) > 1 else title[:1].upper() + title[1:]

    unseen = (
        r"(?s)<!--.*?(?:-->|\Z)|<(nowiki|math|pre|source|syntaxhighlight|timeline|chem|score)\b"
    )
    unseen += r"[^>]*(?<!/)>.*?</\1>"
    redirects, articles = {}, []
    for element in etree.fromstring(bz2.decompress(path.read_bytes())).iter("{*}page"):
        title, redirect = element.findtext("{*}title"), element.find("{*}redirect")
        if redirect is not None:
            redirects[title] = redirect.get("title")
        elif element.findtext("{*}ns") == "0":
            text = re.sub(unseen, lambda m: "\0" * bool(m[1]), element.findtext(".//{*}text"))
            links = re.findall(r"(?s)\[\[([^][{}<>|\n\0]+)(?:\|(?:(?!\[\[).)*?)?\]\]", text)
            articles.append(
                {normal(re.sub(f"^:?{path.name[:2]}:", "", link)) for link in links} - {title, ""}
            )
    for _ in range(3):
        articles = [{redirects.get(title, title) for title in own} for own in articles]
    return Counter(title for own in articles for title in own if ":" not in title)


@needs_shared
def test_link_counts_equal_a_scan_of_a_real_dump(tmp_path):
    path = DATA / "dumps" / "enwiki-2016.xml.bz2"
    index, expected = nwdindex.build(path, tmp_path / "i.nwd", tags="link"), scanned_links(path)
    found = [title for title in searcher_of(index).members("link").ids if ":" not in title]
    counts = index.frequencies([nwdindex.Tag("link", title) for title in found])
    assert dict(zip(found, counts.tolist(), strict=True)) == expected


@pytest.mark.parametrize(
    ("site", "policy", "local", "text"),
    [
        ("<dbname>simplewiki</dbname>", 3, "Frog", "a heron frog b"),
        ("<base>https://simple.wiktionary.org/wiki/A</base>", 3, "Frog", "a heron frog b"),
        ("<base>https://commons.wikimedia.org/wiki/A</base>", 3, None, "a heron frog b"),
        (
            "<dbname>mywiki</dbname><base>https://a.example/A</base>",
            3,
            "Heron",
            "a heron frog \ufffc b",
        ),
        ("<dbname>simplewiki</dbname>", 2, "Heron", "a heron frog \ufffc b"),
    ],
)
def test_a_wiki_is_linked_to_by_its_name_and_not_its_language(tmp_path, site, policy, local, text):
    wikitext = "a [[:en:Heron|heron]] [[:simple:Frog|frog]] [[en:Heron]] b"
    path = write(tmp_path / "a.xml", dump(page(1, "Pond", wikitext), site=site))
    result = read(path, tags=("link",), wikitext_policy=policy)
    assert set(result.batch.tags["link"][0].decode().splitlines()) == {local} - {None}
    assert result.texts == [text]
