"""Text, Markdown, HTML, WET and ZIM."""

import gzip
import random
import re

import pytest

from nwdindex.corpus.readers.documents.html import render
from nwdindex.errors import InputError
from tests.support.corpus import read, write
from tests.support.shared import DATA, needs_shared


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (
            "<p>A <b>tea</b>pot,\n cr&egrave;me</p><p>b<br>c<br><br>d",
            "A teapot, crème\n\nb\nc\n\nd",
        ),
        ("<table><tr><td>a<td>b</table>c<ul><li>d<li>e</ul>", "a\n\nb\n\nc\n\nd\n\ne"),
        ("a<script>x</script><!-- y -->b<style>z</style><span hidden>w</span>", "ab"),
        ('a<div style="DISPLAY: none">x</div>b', "a\n\nb"),
        ("if <math><mi>x</mi></math> holds", "if \ufffc holds"),
        ('see <a href="http://a.example/">http://a.example/</a> now', "see \ufffc now"),
        ("10<sup>3</sup> H<sub>2</sub>O", "10 3 H2O"),
        ("<pre>a\nb</pre>", "a\nb"),
        ("<ruby>漢<rp>(</rp><rt>kan</rt></ruby>字", "漢字"),
        ("<body hidden>shown by a script", "shown by a script"),
        ("<span>" * 5000 + "deep", "deep"),
        ('<p class="citation reference">no wiki', "no wiki"),
    ],
    ids=lambda value: value[:24],
)
def test_html(html, text):
    assert render(html).text == text


def test_a_wikis_html_loses_what_wikitext_loses():
    html = (
        '<title>Weir - Wiki</title><div>menu</div><h1 id="firstHeading">Weir</h1>'
        '<div id="mw-content-text"><table class="infobox"><tr><td>facts</table>'
        '<p>It slows<sup class="reference">[1]</sup>water.<div class="navbox">links</div>'
        '<ol class="references"><li>source</ol></div>'
    )
    assert render(html) == ("Weir", "It slows water.")


def test_markdown(tmp_path):
    text = (
        "---\nlayout: post\ntitle: 'Nuts'\n---\n# Al*monds*\n"
        "See [the shop](https://a.example/x 'tip')"
        " and\n![photo](p.png) [more][1].[^n]\n\n- one\n- two\n\n"
        "[1]: https://b.example\n[^n]: Note.\n"
    )
    expected = "Almonds\n\nSee the shop and\nmore.\n\none\n\ntwo\n\nNote."
    assert read(write(tmp_path / "n.md", text)).documents == [("n.md", "Nuts", expected)]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("split", ["line", "paragraph"])
def test_splitting_text(tmp_path, small_chunks, split, ending):
    lines = random.Random(1).choices(["", " \t", "\u3000", "owls hunt", " é\x0cb"], k=600)
    expected = []
    for number, line in enumerate(lines, 1):
        if line.strip() and split == "paragraph" and number > 1 and lines[number - 2].strip():
            expected[-1] = (expected[-1][0], "", f"{expected[-1][2]}\n{line}")
        elif line.strip():
            expected.append((str(number), "", line))
    result = read(write(tmp_path / "n.txt", ending.join(lines)), split=split)
    assert len(result.chunks) > 3
    assert result.documents == expected
    assert read(tmp_path, split=split).ids[0] == f"n.txt:{expected[0][0]}"


@pytest.mark.parametrize(
    "text",
    [
        "[1] A note.",
        '{"a": 1} is JSON',
        "Title, text, and more\nof it, as prose, here",
        "<b>Hi</b>",
        "text\nb",
    ],
)
def test_prose_that_looks_like_something_else(tmp_path, text):
    assert read(write(tmp_path / "a.txt", text)).texts == [text]


def wet_record(kind, content, url="http://a.example/"):
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\nContent-Length: {len(content)}"
    )
    return head.encode() + b"\r\n\r\n" + content + b"\r\n\r\n"


def test_wet(tmp_path):
    first, second = (
        wet_record("warcinfo", b"about"),
        wet_record("conversion", "é\r\n\r\nb".encode()),
    )
    path = write(tmp_path / "c.wet.gz", gzip.compress(first) + gzip.compress(second))
    assert read(path).documents == [("http://a.example/", "", "é\r\n\r\nb")]
    for size in range(1, len(second)):
        with pytest.raises(InputError, match=r"c.wet, record 2"):
            read(write(tmp_path / "c.wet", first + second[:size]))


@needs_shared
@pytest.mark.parametrize(
    ("name", "documents", "phrase"),
    [
        ("enterprise-html-sample.ndjson", 3, "Squirrels are members of the family Sciuridae"),
        ("whirlwind.warc.wet.gz", 1, "Escopete"),
        ("wikibooks_be_all_nopic_2017-02.zim", 66, "італьянскі алфавіт"),
        ("wikipedia_en_ray_charles_2015-06.zim", 85, "Ray Charles Robinson"),
    ],
)
def test_real_samples(name, documents, phrase):
    texts = read(DATA / "formats" / name).texts
    assert len(texts) == documents
    assert phrase in "".join(texts)
    if "warc" not in name:  # Common Crawl's text is taken as it is.
        assert not re.search(r"This article is issued|mw-parser|\.\[\d+\]|↑", "".join(texts))


@needs_shared
def test_a_damaged_zim_file(tmp_path):
    data = (DATA / "formats" / "wikibooks_be_all_nopic_2017-02.zim").read_bytes()
    for damaged in (data[:-100], data[:9000] + b"x" + data[9001:]):
        with pytest.raises(InputError, match=r"b.zim: .*damaged"):
            read(write(tmp_path / "b.zim", damaged))
