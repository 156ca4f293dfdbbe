"""HTML and Markdown that used to lose text, fuse words, or cost the square of their size."""

import tempfile
import zipfile

import pytest
from selectolax.lexbor import LexborHTMLParser

from nwdindex.corpus.readers.documents import html, markdown
from nwdindex.corpus.readers.documents.html import render
from nwdindex.corpus.readers.documents.html_source import prepared
from nwdindex.errors import InputError, LimitError
from tests.support.corpus import read, write
from tests.support.documents import zipped


def words(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    "tag",
    "Object title script style textarea select template svg video iframe noscript plaintext "  # noqa: SIM905
    "Table T filename Input".split(),
)
@pytest.mark.parametrize("before", ["It gives a List", "Then ", "", "- ", "# "])
def test_a_word_in_angle_brackets_stays_a_word(tag, before):
    source = f"{before}<{tag}> of rows.\n\n## Horses\n\nThe [rider](http://a.example/far).\n"
    text = markdown.render(source).text
    assert words(text) == f"{before.lstrip('-# ')}<{tag}> of rows. Horses The rider."


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (
            "Open <title> here.\n\nMore.\n\nEnd </title> there.",
            "Open <title> here. More. End there.",
        ),
        ("A <style> tag ends at `</style>`.\n\nMore.", "A <style> tag ends at </style>. More."),
        ("Between <script> and </script> is code.", "Between <script> and is code."),
        ("<!-- no end\n\n*More*.", "<!-- no end More."),
        ("<div>\n<!-- no end\n</div>\n\nMore.", "<!-- no end More."),
        ("Use <div hidden> to hide.\n\nMore.", "Use <div hidden> to hide. More."),
        ('<iframe src="x">\n\nMore.', "\ufffc More."),
        ('<script src="x"/>\n\n*More*.', "More."),
        ("`<script>` and `<!--` are code.", "<script> and <!-- are code."),
        ("a\n\n<script>\nlet x;\n\nlet y;\n</script>\n\n<!-- c\n\nd -->\n\nb", "a b"),
        ("a <kbd>Ctrl</kbd><br>b <math><mi>x</mi></math> <b>c", "a Ctrl b \ufffc c"),
        ("<details>\n<summary>a</summary>\n\nb\n\n</details>", "a b"),
        ("<video>\n\nfallback\n\n</video>\n\nb", "\ufffc b"),
    ],
)
def test_html_in_markdown(source, text):
    assert words(markdown.render(source).text) == text


@pytest.mark.parametrize(
    ("source", "title", "text"),
    [
        ("a\n\n---\nkey: b\n\n---\nc", "", "a key: b c"),
        ("---\n## a\n\nb\n\n---\nc", "", "a b c"),
        ("---\nDear all: a\nand b\n\n---\nc", "", "Dear all: a and b c"),
        (
            "---\ntitle: 'A: b'\ntags:\n- x\n\n# y\nz: [\n 1\n]\n---\nc\n\n---\nd\n\n---",
            "A: b",
            "c d",
        ),
        ("\n--- \ntitle: >-\n  Two\n  lines\n...\nc", "Two lines", "c"),
        ('+++\ntitle = "Hugo"\ndraft = true\n+++\nc', "Hugo", "c"),
    ],
)
def test_front_matter_is_a_mapping_at_the_start(source, title, text):
    rendered = markdown.render(source)
    assert (rendered.title, words(rendered.text)) == (title, text)


@pytest.mark.parametrize(
    "mark",
    [
        '<a href="#fn1" role="doc-noteref"><sup>1</sup></a>',
        '<sup id="r"><a href="#fn:1">12</a></sup>',
        '<sup><a href="notes.html#n">b</a></sup>',
        '<a href="#_ftn1"><span><span>[1]</span></span></a>',
        '<a href="#n1">1</a>',
        '<a epub:type="noteref" href="n.xhtml">iv</a>',
        "<sup>1</sup>",
        "<sup>2,3</sup>",
        "<sup>4</sup><sup>–</sup><sup>7</sup>",
    ],
)
def test_the_mark_of_a_footnote_is_no_part_of_the_text(mark):
    assert words(render(f"the war{mark} ended.{mark} It").text) == "the war ended. It"


def test_powers_and_numbered_links_are_no_footnotes():
    page = (
        "km<sup>2</sup> x<sup>10</sup> mc<sup>2</sup> Ca<sup>2+</sup> <sup>14</sup>C 1<sup>st</sup>"
        ' vitamin<sub>2</sub> Table <a href="#t2">2</a>'
    )
    assert render(page).text == "km2 x10 mc2 Ca2+ 14C 1st vitamin2 Table 2"


@pytest.mark.parametrize("element", ["title", "script", "style", "textarea", "iframe", "video"])
@pytest.mark.parametrize("rest", ["/>", " />", ' id="a"/>'])
def test_a_self_closed_element_ends(element, rest):
    page = (
        f"<html><head><{element}{rest}</head><body><p>a<br/>b <![CDATA[c < d]]></p></body></html>"
    )
    assert render(page).text.lstrip("\ufffc\n") == "a\nb c < d"


def test_unclosed_formatting_is_not_copied_into_every_paragraph():
    page = "<p>" + "".join(f"<font size={n}>" for n in range(300)) + "<p>x" * 300
    assert len(LexborHTMLParser(prepared(page)).css("*")) < 1000
    assert render(f"<title>a <b> c</title>{page}") == ("a <b> c", "\n\n".join("x" * 300))


def test_long_runs_of_images_and_links():
    assert words(render("a" + "<img>" * 100_000 + "b").text) == "a b"
    assert render('<a href="http://a.example"><table><td>' * 3000 + "b").text == "b"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.html", "<span><div></span>" * 200_000, "nested too deep"),
        ("a.html", "<p " + " ".join(f"a{n}=1" for n in range(3000)) + ">", "2,000 attributes"),
    ],
    ids=range(2),
)
def test_markup_past_a_limit_is_a_bad_record(tmp_path, monkeypatch, name, content, cause):
    monkeypatch.setattr(html, "_SECONDS", 0.3)
    monkeypatch.setattr(html, "_SECONDS_A_TAG", 0)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read(write(tmp_path / name, content))
    assert len(read(tmp_path, skip_bad=True).batch.bad) == 1


@pytest.mark.parametrize("row", ["<tr><td><font size=1>a", "<p><b>a", "<li><a name=x>a"])
def test_a_long_page_without_end_tags_is_not_deep(row):
    assert render("<table>" + row * 25_000).text.count("a") == 25_000


def test_dense_tags_ask_for_their_memory(tmp_path):
    with pytest.raises(LimitError, match=r"a\.html: parsing this much markup"):
        read(write(tmp_path / "a.html", "<p>x" * 400_000), memory=100 << 20)


def test_zip_names_in_utf8_without_the_flag(tmp_path):
    data = zipped({"cafXX.txt": "a", "Y.txt": "b", "ñ.txt": "c"})
    data = data.replace(b"XX.txt", "é.txt".encode()).replace(b"Y.txt", "é.txt".encode("cp437"))
    assert read(write(tmp_path / "a.zip", data)).ids == ["café.txt", "é.txt", "ñ.txt"]


def test_a_temporary_copy_is_closed_before_it_is_opened_again(tmp_path, monkeypatch):
    """Windows refuses to open a temporary file that is still open."""
    psutil = pytest.importorskip("psutil")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    path = write(tmp_path / "a.zip", zipped({"b.zip": zipped({"c.txt": "owls"})}))
    opening = zipfile.ZipFile

    def exclusive(file):
        if str(file) in [held.path for held in psutil.Process().open_files()]:
            assert str(file) == str(path)
        return opening(file)

    monkeypatch.setattr(zipfile, "ZipFile", exclusive)
    assert read(path).texts == ["owls"]
    assert not list(scratch.iterdir())


def test_kiwix_placeholders_are_no_articles(tmp_path):
    from libzim.writer import Creator, Item, StringProvider

    pages = {
        "Owl": "<p>Owls know of download_error_placeholder.css",
        "Bat": '<link href="./download_error_placeholder.css" rel="stylesheet"><h1>Oups.</h1>',
    }
    with Creator(tmp_path / "a.zim") as creator:
        for name, page in pages.items():
            methods = {
                "get_path": lambda _, name=name: name,
                "get_title": lambda _, name=name: name,
                "get_mimetype": lambda _: "text/html",
                "get_contentprovider": lambda _, page=page: StringProvider(page),
                "get_hints": lambda _: {},
            }
            creator.add_item(type("Page", (Item,), methods)())
    result = read(tmp_path / "a.zim")
    assert result.ids == ["Owl"]
    assert result.batch.skipped["placeholder for a missing page"] == 1


@pytest.mark.parametrize(
    "box", ['class="infobox_v4"', 'id="Vorlage_Infobox_Fluss"', 'class="sinottico"', 'role="note"']
)
def test_the_boxes_of_other_wikipedias(box):
    assert render(f"<table {box}><tr><td>facts</table><p>text", wiki=True).text == "text"
