"""The statements of docs/reference/documents.md that no test of one reader makes."""

import pytest

import nwdindex
from nwdindex.errors import InputError
from tests.support.corpus import read, write
from tests.support.documents import docx, epub, odt, run, zipped

GAP = "\ufffc"


def tei(body, header=""):
    return f"<TEI><teiHeader>{header}</teiHeader><text><body><p>{body}</p></body></text></TEI>"


@pytest.mark.parametrize(
    ("name", "content", "text"),
    [
        ("a.html", '<a href="far.html">near</a> <img alt="owl" title="bat"> by', "near by"),
        (
            "a.html",
            'sea<span class="pagenum">[12]</span> <i role="doc-pagebreak">13</i>wall',
            "sea wall",
        ),
        ("a.html", "a <video>b</video> c <iframe>d</iframe> e", f"a {GAP} c {GAP} e"),
        ("a.html", "<style>p { display: none }</style><p>a tab", "a tab"),
        ("a.html", '<div class="mw-parser-output">a <cite class="citation">b</cite>', f"a {GAP}"),
        (
            "a.html",
            "sin<sup>2</sup> rivers<sup>123</sup> rivers<sup>1234</sup>",
            "sin2 rivers rivers1234",
        ),
        ("a.md", "a[^1] b\n\n[^1]: note", "a b\n\nnote"),
        (
            "a.docx",
            docx(
                f"<w:p><w:pPr><w:numPr/></w:pPr>{run('a')}"
                "<w:r><w:drawing><docPr descr='b'/></w:drawing></w:r></w:p>"
            ),
            "a",
        ),
        ("a.odt", odt("<p>a <frame><object/></frame> b</p>"), f"a {GAP} b"),
        (
            "a.xml",
            tei("<app><rdg>a</rdg><lem>b</lem></app> <choice><orig>c</orig><reg>d</reg></choice>"),
            "b d",
        ),
        ("a.xml", tei("<choice><abbr>Dr</abbr><expan>Doctor</expan></choice>"), "Doctor"),
        ("a.xml", tei("b", "<profileDesc><abstract><p>a</p></abstract></profileDesc>"), "a\n\nb"),
        ("a.eml", "Subject: a\nContent-Type: text/html\n\n<p>only <b>HTML</b>", "only HTML"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_the_text(tmp_path, name, content, text):
    assert read(write(tmp_path / name, content)).texts == [text]


def test_words_lines_and_type_styles_of_any_xml(tmp_path):
    xml = "<a><s><tok>a</tok><word>b</word></s><s>C<sub>2</sub><i>H</i>x<name>y</name></s></a>"
    assert read(write(tmp_path / "a.xml", xml), format="xml").texts == ["a b\nC2Hx y"]


@pytest.mark.parametrize(
    ("name", "record", "id"),
    [
        ("a.ris", "TY  - JOUR\nAN  - 7\nCT  - Owls\nER  - \n", "7"),
        ("a.ris", "TY  - JOUR\nDO  - 10.1/a\nTI  - Owls\nER  - \n", "10.1/a"),
        ("a.nbib", "PMID- 7\nBTI - Owls\n", "7"),
    ],
)
def test_a_reference_without_an_abstract_is_its_title(tmp_path, name, record, id):
    ((found, title, text),) = read(write(tmp_path / name, record)).documents
    assert (found, title + text) == (id, "Owls")


def test_a_pmid_counts_once_and_keeps_its_year(tmp_path):
    path = write(tmp_path / "a.nbib", "PMID- 7\nDP  - 2019 May\nTI  - Owls\nOAB - Voles\n\n" * 2)
    with nwdindex.build(path, tmp_path / "a.nwd") as index:
        assert (index.total(), index.count("voles")) == (1, 1)
        assert str(index.document(0).fields["year"]) == "2019"


def test_the_fields_of_a_message_and_the_parts_of_a_book(tmp_path):
    head = "To: a\nCc: b\nNewsgroups: c\nMessage-ID: <d>\nDate: 7 May 2019 10:00 +0000\n\ntext"
    names = ("to", "cc", "newsgroups", "message_id", "year")
    fields = read(write(tmp_path / "a.eml", head), keep_fields=names).batch.fields
    assert [fields[name] for name in names] == [[b"a"], [b"b"], [b"c"], [b"<d>"], [b"2019"]]
    book = epub(["<p>a</p><p>b</p>"])
    result = read(write(tmp_path / "a.zip", zipped({"b.epub": book})), split="paragraph")
    assert result.documents == [
        ("b.epub:1", "", "Owls"),
        ("b.epub:3", "", "a"),
        ("b.epub:5", "", "b"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.ipynb", '{"cells": []}', "a notebook"),
        ("a.pptx", zipped({"ppt/presentation.xml": "<a/>"}), "a presentation"),
        ("a.doc", b"\xd0\xcf\x11\xe0", "an old Word"),
        ("a.msg", b"\xd0\xcf\x11\xe0", "Outlook"),
        ("a.txt", "RT Journal Article\nT1 Owls\n", "export of references"),
        ("a.txt", 'File type = "ooTextFile"\n', "Praat"),
        ("a.eaf", "<ANNOTATION_DOCUMENT/>", "ELAN"),
        ("a.txt", "BEGIN:VCARD\nFN:Ann\n", "an address book"),
        ("a.txt", "BEGIN:VCALENDAR\n", "a calendar"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_what_is_refused(tmp_path, name, content, kind):
    with pytest.raises(InputError, match=f"{name} is .*{kind}"):
        read(write(tmp_path / name, content))
