"""Bibliographies, subtitles, annotated corpora, mail, XML, Word, PDF and EPUB."""

import base64
import random

import pytest

from nwdindex import Document
from nwdindex.errors import InputError
from tests.support.corpus import read, write
from tests.support.documents import docx, epub, odt, pdf, run, zipped

RIS = (
    "TY  - JOUR\nID  - a\nTI  - Owl\ndiets\nAU  - Ash, A\nAU  - Elm, B\nPY  - 2019/05//\n"
    "AB  - Voles &amp; <i>mice</i>\n  at the café\nER  - \n\nTY  - BOOK\nT1  - Bats\n"
    "N2  - Caves\nER  -\n"
)
MEDLINE = (
    "PMID- 7\nDP  - 2019 May\nTI  - Owl\n      diets\nAB  - Voles & mice\n      at the café\n"
    "FAU - Ash, A\nFAU - Elm, B\n\nPMID- 8\nTI  - Bats\nAB  - Caves\n"
)
WOS = (
    "FN Clarivate Analytics Web of Science\nVR 1.0\nPT J\nAU Ash, A\n   Elm, B\nTI Owl\n   diets\n"
    "AB Voles & mice\n   at the café\nPY 2019\nUT a\nER\n\nPT J\nTI Bats\nAB Caves\nER\n\nEF"
)
WOS_TABLE = (
    "PT\tAU\tTI\tAB\tPY\tUT\nJ\tAsh, A; Elm, B\tOwl diets\tVoles & mice at the café\t2019\ta\t\n"
    "J\t\tBats\tCaves\t\t\t\n"
)
REFERENCES = [("Owl diets", "Voles & mice at the café"), ("Bats", "Caves")]
SRT = (
    "1\n00:00:01,000 --> 00:00:03,500\n{\\an8}<i>We sail</i>\nto the <font color=red>"
    "café</font>\n\n"
    "2\n00:00:03,600 --> 00:00:05,000 X1:1 X2:2\nin\n1984\n"
)
VTT = (
    "WEBVTT a film\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nfirst cue\n"
    "00:01.000 --> 00:03.500 align:start\n<v Ann>We<00:00:01.500><c> sail</c><00:00:02.000>\n"
    "to the caf&eacute;\n\nNOTE a remark\nof two lines\n\nb2\n00:03.600 --> 00:05.000\nin\n1984\n"
)
ASS = (
    "[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n\n[Events]\n"
    "Format: Layer, Start, End, Style,"
    " Name, MarginL, MarginR, MarginV, Effect, Text\n"
    "Dialogue: 0,0:00:01.00,0:00:03.50,Default,,0,0,0,,{\\i1}We sail\\Nto the café\n"
    "Comment: 0,0:00:01.00,0:00:03.50,Default,,0,0,0,,unsaid\n"
    "Dialogue: 0,0:00:03.60,0:00:05.00,Default,,0,0,0,,in 1984\n"
)
SPEECH = [("", "We sail to the café\nin 1984")]


def word(place, form, lemma="_", misc="_"):
    return f"{place}\t{form}\t{lemma}\tNOUN\t_\t_\t0\troot\t_\t{misc}\n"


CONLLU = (
    "# newdoc id = a\n# genre = news\n# sent_id = 1\n"
    + word("1-2", "Du")
    + word(1, "De", "de")
    + word(2, "le", "le")
    + word(3, "café", "café", "SpaceAfter=No")
    + word("3.1", "unsaid")
    + word(4, ".", ".")
    + "\n# newpar\n"
    + word(1, "Oui", "oui")
    + "\n# newdoc\n"
    + word(1, "Chats", "chat")
)
VERTICAL = (
    '<corpus>\n<doc id="a" genre="news">\n<p>\n<s>\nDu\tP\tde\ncafé\tN\tcafé\n<g/>\n'
    ".\tF\t.\n</s>\n</p>\n"
    "<p>\n<s>\nOui\tI\toui\n</s>\n</p>\n</doc>\n<doc>\nChats\tN\tchat\n</doc>\n</corpus>\n"
)
ANNOTATED = [("", "Du café.\n\nOui"), ("", "Chats")]
MAIL = (
    "From: ann@example.org\nDate: Tue, 7 May 2019 10:00:00 +0200\n"
    "Subject: =?utf-8?q?Caf=C3=A9?=\n plans\nMIME-Version: 1.0\n"
    'Content-Type: multipart/mixed; boundary="a"\n\nNot for reading\n--a\n'
    'Content-Type: multipart/alternative; boundary="b"\n\n--b\n'
    "Content-Type: text/html\n\n<p>twice\n"
    "--b\nContent-Type: text/plain; charset=iso-8859-1\n"
    "Content-Transfer-Encoding: quoted-printable\n"
    "\nAt the caf=E9 by the light=\nhouse\n--b--\n--a\nContent-Type: text/plain\n"
    "Content-Disposition: attachment; filename=a.txt\n\nattached\n--a--\n"
)
ENVELOPE = "From ann@example.org Tue May  7 10:00:00 2019\n"
MBOX = f"{ENVELOPE}{MAIL}\n{ENVELOPE}Subject: Bats\n\n>From caves\nFrom 10:00 on\n"
LETTER = ("Café plans", "At the café by the lighthouse")
TEI = (
    '<?xml version="1.0"?>\n<!DOCTYPE TEI SYSTEM "tei.dtd" [<!ENTITY bird "heron">]>\n'
    '<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>Weirs</title>'
    "<author>Ash</author></titleStmt><p>Licensed</p></fileDesc></teiHeader><text><body>\n"
    "<lg><l>the &bird;<note>A <hi>grey</hi> one.</note> waits</l>\n<l><hi>b</hi>"
    "y the caf&eacute;</l></lg>"
    '<p>a qui-\n<lb break="no"/>et<lb/><choice><sic>mornig</sic><corr>morning</corr></choice>'
    "<fw>12</fw> for <name>Ann</name><name>Elm</name>'s <del>old</del>boat</p></body>"
    "</text></TEI>\n"
)
POEM = "the heron waits\nby the café\n\na quiet morning for Ann Elm's boat\n\nA grey one."
RTF = (
    "{\\rtf1\\ansi\\ansicpg1252{\\fonttbl{\\f0\\fnil\\fcharset0 Arial;}}\\f0 The caf\\'e9\\par\n"
    '{\\field{\\*\\fldinst{HYPERLINK "http://a.example"}}{\\fldrslt{is}}} \\b open\\b0 }'
)

SAMPLES = {
    "a.ris": (RIS, "ris", REFERENCES),
    "b.ris": ("Provider: A Library\n\n" + RIS.replace("  - ", " - "), "ris", REFERENCES),
    "a.nbib": (MEDLINE, "medline", REFERENCES),
    "a.ciw": (WOS, "wos", REFERENCES),
    "savedrecs.txt": (WOS_TABLE, "tsv", REFERENCES),
    "a.srt": (SRT, "srt", SPEECH),
    "a.vtt": (VTT, "vtt", SPEECH),
    "a.ass": (ASS, "ass", SPEECH),
    "a.conllu": (CONLLU, "conllu", ANNOTATED),
    "a.vrt": (VERTICAL, "vertical", ANNOTATED),
    "a.conll": ("-DOCSTART- -X- O\n\nOwls NNS B-NP\nhunt VBP O\n", "vertical", [("", "Owls hunt")]),
    "b.vrt": ("Owls\tNNS\towl\nhunt\tVBP\thunt\n.\tSENT\t.\n", "vertical", [("", "Owls hunt .")]),
    "a.eml": (MAIL, "mail", [LETTER]),
    "a.mbox": (MBOX, "mail", [LETTER, ("Bats", "From caves\nFrom 10:00 on")]),
    "a.xml": (TEI, "tei", [("Weirs", POEM)]),
    "a.rtf": (RTF, "rtf", [("", "The café\n\nis open")]),
}


def contents(result):
    return [document[1:] for document in result.documents]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize(
    ("suffix", "ending", "encoding"),
    [
        ("", "\n", "utf-8"),
        (".txt", "\r\n", "utf-8-sig"),
        (".txt", "\r", "utf-16"),
        ("_", "\n", "utf-8"),
    ],
)
def test_each_format_under_any_name_and_as_any_system_saves_it(
    tmp_path, name, suffix, ending, encoding
):
    content, format, expected = SAMPLES[name]
    result = read(write(tmp_path / (name + suffix), content.replace("\n", ending), encoding))
    assert (result.formats, contents(result)) == ([format], expected)


@pytest.mark.parametrize(
    "name", ["a.ris", "a.ciw", "savedrecs.txt", "a.conllu", "a.vrt", "a.mbox", "a.xml"]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_joined_files_stream(tmp_path, small_chunks, name, ending):
    content, _, expected = SAMPLES[name]
    if name == "a.xml":
        prolog, root, rest = content.partition("<TEI ")
        content = f"{prolog}<teiCorpus>{(root + rest) * 30}</teiCorpus>"
    else:
        content = "\n\n".join([content] * 30)
    result = read(write(tmp_path / name, content.replace("\n", ending)))
    assert contents(result) == expected * 30
    assert len(result.chunks) > 1


@pytest.mark.parametrize("name", ["a.ris", "a.nbib", "a.ciw", "savedrecs.txt"])
def test_the_fields_of_references(tmp_path, name):
    path = write(tmp_path / name, SAMPLES[name][0])
    fields = read(path, keep_fields=("year", "authors")).batch.fields
    assert fields == {"year": [b"2019", b""], "authors": [b'["Ash, A","Elm, B"]', b""]}
    assert contents(read(path, text_field="ti"))[0] == ("", "Owl diets")
    with pytest.raises(InputError, match=f"{name}: there is no (tag|column) 'XX'"):
        read(path, text_field="XX")


@pytest.mark.parametrize(
    ("abstract", "text"),
    [
        (
            "10<sup>6</sup> C<inf>6</inf>H<SUB>12</SUB> 2<sub>1</sub> km<sup>2</sup>",
            "10 6 C6H12 2 1 km2",
        ),
        ("10<jats:sup>3</jats:sup> <scp>DNA</scp> <mml:mi>x</mml:mi>", "10 3 DNA x"),
        ('<h4>Aim</h4>a <span class="b">c</span> <named-content>d</named-content>', "Aim\n\na c d"),
        ("the mean <x> if p<0.05 and n>3 &lt;i&gt;", "the mean <x> if p<0.05 and n>3 <i>"),
        ("", ""),
    ],
)
def test_the_markup_of_an_abstract(tmp_path, abstract, text):
    path = write(tmp_path / "a.ris", f"TY  - JOUR\nTI  - Owls\nAB  - {abstract}\nER  - \n")
    assert contents(read(path)) == [("Owls", text)]


def test_the_columns_and_fields_of_annotated_corpora(tmp_path):
    treebank = read(
        write(tmp_path / "a.conllu", CONLLU), text_field="lemma", keep_fields=("genre",)
    )
    assert treebank.documents == [("a", "", "de le café .\n\noui"), ("2", "", "chat")]
    vertical = read(write(tmp_path / "a.vrt", VERTICAL), text_field="3", keep_fields=("genre",))
    assert vertical.documents == [("a", "", "de café.\n\noui"), ("2", "", "chat")]
    assert treebank.batch.fields == vertical.batch.fields == {"genre": [b"news", b""]}
    assert read(tmp_path / "a.vrt", record="s").texts[:2] == ["Du café.", "Oui"]
    assert read(tmp_path / "a.conllu", split="line").texts == ["Du café.", "Oui", "Chats"]


def test_rolling_captions_are_said_once_and_repeated_speech_twice(tmp_path):
    def said(*cues):
        blocks = (f"00:0{n}.000 --> 00:0{n + 1}.000\n{cue}\n\n" for n, cue in enumerate(cues))
        return read(write(tmp_path / "a.vtt", "WEBVTT\n\n" + "".join(blocks))).texts[0]

    assert said(" \nwe sail", "we sail\n ", "we sail\nat dawn", "at dawn\n ") == "we sail\nat dawn"
    assert said("Run!", "Run!", "Run!") == "Run!\nRun!\nRun!"


def test_each_message_has_its_own_encoding(tmp_path):
    def message(charset, body, more=""):
        head = f"{ENVELOPE}Subject: a\nContent-Type: text/html; charset={charset}\n{more}\n"
        return head.encode() + body + b"\n\n"

    mbox = (
        message("koi8-r", "<b>Москва</b>".encode("koi8-r"))
        + message("utf-8", "café".encode())
        + message("iso-8859-1", "it’s".encode("cp1252"))
        + message(
            "utf-8", base64.b64encode("naïve".encode()), "Content-Transfer-Encoding: base64\n"
        )
    )
    assert read(write(tmp_path / "Inbox", mbox)).texts == ["Москва", "café", "it’s", "naïve"]


def test_a_soft_break_survives_spaces_after_it(tmp_path):
    assert contents(read(write(tmp_path / "a.eml", MAIL.replace("=\n", "= \n")))) == [LETTER]


def test_mail_has_fields_and_can_be_read_as_text(tmp_path):
    path = write(tmp_path / "a.txt", MAIL)
    fields = read(path, keep_fields=("from", "date")).batch.fields
    assert fields == {"from": [b"ann@example.org"], "date": [b"2019-05-07"]}
    assert read(path, format="text").texts == [MAIL]


FEED = (
    '<rss><channel lang="en"><title>News</title><item id="a"><title>Floods</title><year>2019</year>'
    "<link>http://a.example/b</link><body><![CDATA[<p>The <b>br</b>idge</p>"
    "&amp; road]]></body></item>"
    "<item><body>Dry <item>inner</item> days</body></item></channel></rss>"
)


def test_records_of_any_xml(tmp_path):
    path = write(tmp_path / "a.xml", FEED)
    with pytest.raises(InputError, match=r"a\.xml is XML that fits no layout"):
        read(path)
    assert read(path, format="xml").texts == [
        "News\n\nFloods\n\n2019\n\nThe bridge\n\n& road\n\nDry\n\ninner\n\ndays"
    ]
    result = read(path, record="item", keep_fields=("year", "lang"))
    assert result.documents == [
        ("a", "Floods", "2019\n\nThe bridge\n\n& road"),
        ("2", "", "inner"),
        ("3", "", "Dry\n\ndays"),
    ]
    assert result.batch.fields == {"year": [b"2019", b"", b""], "lang": [b"en"] * 3}
    assert read(path, record="item", text_field="body").texts[0] == "The bridge\n\n& road"
    with pytest.raises(InputError, match=r"no element <entry>.*among: item"):
        read(path, record="entry")
    with pytest.raises(InputError, match="no element or attribute 'x'"):
        read(path, record="item", text_field="x")


def test_tei_is_still_tei_when_it_is_called_xml(tmp_path):
    assert contents(read(write(tmp_path / "a.xml", TEI), format="xml")) == [("Weirs", POEM)]


def test_xml_with_many_roots_and_with_its_text_in_attributes(tmp_path):
    path = write(
        tmp_path / "a.xml", '<row Id="4" Body="&lt;p>Owls&lt;/p>"/>\n<row Id="5" Body="Bats"/>'
    )
    assert read(path, record="row", text_field="Body", id_field="Id").documents == [
        ("4", "", "Owls"),
        ("5", "", "Bats"),
    ]


@pytest.mark.parametrize("seed", range(5))
def test_xml_keeps_every_word_once_and_apart(tmp_path, small_chunks, seed):
    rng, words = random.Random(seed), []

    def element(depth):
        name, inner = rng.choice(["a", "x", "p", "l", "w", "s", "rec", "name"]), ""
        for _ in range(rng.randrange(1, 4)):
            if depth and rng.random() < 0.8:
                inner += element(depth - 1)
            elif not inner[-1:].isalnum():
                words.append(f"w{len(words)}")
                inner += words[-1]
        return f"<{name}>{inner}</{name}>"

    path = write(tmp_path / "a.xml", "".join(f"<rec>{element(5)}</rec>" for _ in range(10)))
    assert read(path, format="xml").texts[0].split() == words
    assert sorted(" ".join(read(path, record="rec").texts).split()) == sorted(words)


def test_xml_reads_nothing_outside_its_file(tmp_path):
    outside = write(tmp_path / "outside.txt", "hidden").as_uri()
    path = write(tmp_path / "a.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "{outside}">]><a>b &e;</a>')
    with pytest.raises(InputError, match=r"a\.xml, line 1: .*'e'"):
        read(path, format="xml")
    dtd = write(tmp_path / "a.dtd", '<!ENTITY e "hidden">').as_uri()
    with pytest.raises(InputError, match=r"a\.xml, line 1: .*'e'"):
        read(write(path, f'<!DOCTYPE a SYSTEM "{dtd}"><a>b &e;</a>'), format="xml")
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    with pytest.raises(InputError, match=r"a\.xml, line"):
        read(write(path, f'<!DOCTYPE a [<!ENTITY e0 "b">{entities}]><a>&e10;</a>'), format="xml")


RAISED = '<w:vertAlign w:val="superscript"/>'
BOX = f"<w:txbxContent><w:p>{run('Boxed')}</w:p></w:txbxContent>"
DOCX = docx(
    f"<w:p><w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>{run('The ri')}{run('ver', '<w:b/>')}"
    f"{run('12', RAISED)}<w:del><w:r><w:delText>old</w:delText></w:r></w:del>"
    f"<w:ins>{run(' runs')}</w:ins>{run(' secret', '<w:vanish/>')}<w:r><mc:AlternateContent>"
    f"<mc:Choice>{BOX}</mc:Choice><mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r>"
    f"<w:r><w:instrText>PAGE</w:instrText></w:r><w:hyperlink>{run(' 3 km')}</w:hyperlink>"
    f"{run('2', RAISED)}</w:p><w:tbl><w:tr><w:tc><w:p>{run('a')}</w:p></w:tc>"
    f"<w:tc><w:sdt><w:p>{run('b')}<w:r><w:br/></w:r>{run('c')}</w:p></w:sdt></w:tc></w:tr></w:tbl>",
    f"<w:footnote><w:p>{run('A note')}</w:p></w:footnote>",
)
ODT = odt(
    "<text:h>The ri<text:bookmark/><text:span>ver</text:span></text:h><text:p>runs<text:note>"
    "<text:note-citation>1</text:note-citation><text:p>A note</text:p></text:note>"
    "<text:s/>on</text:p>"
)
EPUB = epub(["<h1>One</h1><p>The café</p>", "<p>Two</p>"])
PDF = pdf(
    "Owls hunt by the river^12^ in an area of 3 km^2^ and the parlia-\nment of Anglo-\nSaxon cafés"
)
BINARY = {
    "a.docx": (DOCX, ("", "The river runs 3 km2\n\na\n\nb\nc\n\nBoxed\n\nA note")),
    "a.odt": (ODT, ("", "The river\n\nruns on\n\nA note")),
    "a.epub": (EPUB, ("Owls", "One\n\nThe café\n\nTwo")),
    "a.pdf": (
        PDF,
        (
            "",
            "Owls hunt by the river in an area of 3 km2 and the parliament of Anglo-\nSaxon cafés",
        ),
    ),
}


@pytest.mark.parametrize("name", BINARY)
def test_office_files_by_name_by_content_and_in_an_archive(tmp_path, name):
    data, expected = BINARY[name]
    assert read(write(tmp_path / name, data)).documents == [(name, *expected)]
    assert contents(read(write(tmp_path / "download", data))) == [expected]
    assert contents(read(write(tmp_path / "a.zip", zipped({name: data})))) == [expected]


@pytest.mark.parametrize("name", BINARY)
def test_a_cut_office_file_is_a_bad_record(tmp_path, name):
    data = BINARY[name][0]
    for size in (0, 3, len(data) // 2, len(data) - 10):
        with pytest.raises(InputError, match=f"{name}: .*damaged or truncated"):
            read(write(tmp_path / name, data[:size]))
    assert len(read(tmp_path, skip_bad=True).batch.bad) == 1


def test_a_pdf_has_paragraphs_and_no_running_heads(tmp_path):
    full = "a line that fills the whole of the column"
    pages = [
        f"Bird Notes {n}\n\n{full}\n{full}.\n\n{full}\nends.\n{full}\n\n{n}" for n in (9, 10, 11)
    ]
    page = f"{full}\n{full}.\n\n{full}\nends.\n\n{full}"
    assert read(write(tmp_path / "a.pdf", pdf(*pages))).texts == ["\n".join([page] * 3)]


def test_a_scan_is_named_as_having_no_text(tmp_path):
    with pytest.raises(InputError, match=r"scan\.pdf is a PDF with no text"):
        read(write(tmp_path / "scan.pdf", pdf("", "")))
    ((name, reason),) = read(tmp_path).plan.skipped_files
    assert (name, "no text" in reason) == ("scan.pdf", True)
    with pytest.raises(InputError, match="no text on 9 of its 10 pages"):
        read(write(tmp_path / "a.pdf", pdf("A cover", *[""] * 9)))
    partly = read(write(tmp_path / "a.pdf", pdf("Owls", "")))
    assert (partly.texts, partly.batch.skipped) == (["Owls"], {"page of a PDF without text": 1})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.rtf", r"{\rtf1 river{\super\insrsid7 12} 10{\super 3}}"),
        ("a.xml", '<a><p>river<xref ref-type="bibr">12</xref> 10<sup>3</sup></p></a>'),
        ("a.xml", '<TEI><p>river<hi rend="superscript">12</hi> 10<hi rend="sup">3</hi></p></TEI>'),
        (
            "a.odt",
            odt(
                '<automatic-styles><style name="T1" family="text">'
                '<text-properties text-position="super 58%"/></style>'
                '</automatic-styles><p>river<span style-name="T1">12</span> '
                '10<span style-name="T1">3</span></p>'
            ),
        ),
    ],
    ids=range(4),
)
def test_raised_numbers_do_not_fuse(tmp_path, name, content):
    record = "a" if "<xref" in str(content) else None
    assert read(write(tmp_path / name, content), record=record).texts == ["river 10 3"]


def test_a_locked_book(tmp_path):
    lock = '<encryption><CipherReference URI="book/text/part%201.xhtml"/></encryption>'
    with pytest.raises(InputError, match=r"a\.epub: .*DRM"):
        read(write(tmp_path / "a.epub", epub(["<p>a"], **{"META-INF/encryption.xml": lock})))


def test_dehyphenating(tmp_path):
    text = "parlia- \r\n  ment, Anglo-\nSaxon, 3-\nway, при-\nвет, last-\n\nfirst"
    joined = "parliament, Anglo-\nSaxon, 3-\nway, привет, last-\n\nfirst"
    assert read(write(tmp_path / "a.txt", text), dehyphenate=True).texts == [joined]
    path = write(tmp_path / "a.jsonl", '{"text": "parlia-\\nment"}\n')
    assert (read(path).texts, read(path, dehyphenate=True).texts) == (
        ["parlia-\nment"],
        ["parliament"],
    )
    assert read([Document(1, "parlia-\nment")], dehyphenate=True).texts == ["parliament"]
    assert "parlia-\nment" in read(write(tmp_path / "a.pdf", PDF), dehyphenate=False).texts[0]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ris", RIS[:-8], "line 12: the record is truncated"),
        ("a.ris", RIS.replace("TY  - BOOK\n", ""), "line 1: .*lacks its first line"),
        ("a.ris", RIS.replace("ER  - \n", ""), "line 1: the record is truncated"),
        ("a.ris", "Only prose.", "line 1: nothing in it starts a document"),
        ("a.ris", RIS.encode().replace(b"Bats", "é".encode() * 5 + b"\xff"), "line 12: byte 0xFF"),
        ("a.nbib", MEDLINE + "stray words\n", "line 10: .*has no tag"),
        ("a.ciw", WOS[:-10], "line 14: the record is truncated"),
        ("savedrecs.txt", WOS_TABLE[:-8], "line 3: the row has 4 cells"),
        ("a.srt", SRT.replace("00:00:05,000 X1:1 X2:2", "00:0"), "cue 2"),
        ("a.srt", SRT[: SRT.index("03,600")], "cue 2"),
        ("a.srt", SRT + "<a" * 20_000, "a cue has more than 20,000 characters"),
        ("a.srt", "Only prose.", "no cue"),
        ("a.conllu", CONLLU[:-12], "line 14: a word has fewer than 10 columns"),
        ("a.vrt", VERTICAL[:-20], "line 17: the file is truncated"),
        ("a.eml", MAIL[:-8], "line 1: it is truncated"),
        ("a.eml", "Only prose.", "no headers"),
        ("a.xml", TEI[:-14], "truncated"),
        ("a.xml", TEI.replace("</lg>", ""), "line 6: .*mismatch"),
        ("a.xml", "<TEI>" + "<p>" * 1000, "line 1: .*depth"),
        ("a.rtf", RTF[:-3], "truncated"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else None,
)
def test_damage_is_refused_by_name(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read(write(tmp_path / name, content))


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("% by a tool\n@article{ash2019,\n  title = {Owls}}\n", "BibTeX"),
        ("% a paper\n\\documentclass{article}\n", "LaTeX"),
        ("%0 Journal Article\n%T Owls\n", "export of references"),
        (
            "1. Bird Notes. 2019.\n\nOwl diets.\n\nPMID: 7\n\n\n2. Cave Notes.",
            "export of references",
        ),
        ("{1}{25}We sail|at dawn\n", "subtitles"),
        ('File type = "ooTextFile"\n', "transcript"),
        ("( (S (NP (NNS Owls)) (VP (VBP hunt))))\n", "parse trees"),
        ("<DOC>\n<DOCNO>1</DOCNO>\n</DOC>\n", "XML"),
        ('<?xml version="1.0"?><a>b</a>', "XML"),
        ("%!PS-Adobe-3.0\n", "PostScript"),
    ],
)
def test_other_structure_is_refused_and_can_be_read_as_text(tmp_path, content, kind):
    with pytest.raises(InputError, match=rf"a\.txt is .*{kind}"):
        read(write(tmp_path / "a.txt", content))
    assert [name for name, _ in read(tmp_path).plan.skipped_files] == ["a.txt"]
    assert read(tmp_path, format="text").texts == [content]


@pytest.mark.parametrize(
    "text",
    [
        "From: The Editor\nTo: All staff\nSubject: Owls\n\nThey are back.",
        "From here on, at 10:30\nNote: we walk",
        "Subject: owls\n\nWrite to ann@example.org",
        "TY - thank you, he wrote.\nAnd left.",
        "1\nThe first chapter\n",
        "owl\nbat\n.\nfox\n",
        "1. Take the paper with PMID: 7 and read it.\n",
        "@ann said {this}, and more",
        "<Ann> hello\n<Bob> hello\n",
    ],
)
def test_prose_that_starts_like_a_format(tmp_path, text):
    assert read(write(tmp_path / "a.txt", text)).texts == [text]
