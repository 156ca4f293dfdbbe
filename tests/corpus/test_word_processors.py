"""What is kept and dropped of RTF, Word, OpenDocument and EPUB files."""

import pytest

from nwdindex.errors import InputError
from tests.support.corpus import read, write
from tests.support.documents import docx, epub, odt, run

FONTS = (
    r"{\fonttbl{\f0\fcharset1 Arial;}{\f1\fcharset161{\*\panose 02}Arial Greek;}"
    r"{\f2\fcharset2 Symbol;}{\f3\fcharset128 \'82\'6c;}{\f4\fcharset2 Wingdings;}\f5\cpg1250 Old;}"
)


def rtf(body):
    return rf"{{\rtf1\ansi\ansicpg1251\deff0{FONTS}{body}}}"


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (
            r"\binsxn1 a{\pict\pngblip 89504e}b{\*\shppict{\pict 00}}{\nonshppict{\pict 00}}c",
            "a b c",
        ),
        (r"a{\pict\bin4 }{\\}b \\bin2 c", r"a b \bin2 c"),
        (r"a {\deleted b\par}{\revised c} \v d \v0 e \v\deleted f \plain g", "a c e g"),
        (r"a{\super\chftn}{\footnote\pard\plain{\super\chftn} note}b", "a b\n\nnote"),
        (r"a{\deleted{\footnote\plain gone}}{\*\footnote kept}", "a\n\nkept"),
        (r"a{\shp{\*\shpinst{\sp{\sn x}{\sv 1}}{\shptxt box}}{\shprslt box}} b", "a b\n\nbox"),
        (r"a{\*\do\dptxbx{\dptxbxtext box}} b", "a b\n\nbox"),
        (r"{\info{\title t}}{\header h{\footnote n}}{\footer f}a{\*\annotation c}{\xe i}", "a"),
        (r"{\listtext 1.\tab}a\cell b\cell\row c\line d", "a\n\nb\n\nc\nd"),
        (r"\'e4 \f1\'e4 \plain\'e4 {\f5\'e8}\'e8", "д δ д čи"),
        (r"\f3\'83e\'83\\" "\n" r"\'82\'a0", "テソあ"),
        (r"\hich\af1\dbch\af3\loch\f0 a\hich\'e4\dbch\'82\'a0", "aδあ"),
        (r"\u233?t\u233\'e9 {\uc2\u20013 ab}c{\uc0\u233 d}\u-10240?\u-9216?", "été 中céd𐀀"),
        (r"{\upr{?}{\*\ud{\u233?}}}a", "éa"),
        (
            r'TNF-{\f2 a} {\f2\u-3998?\'b3} {\f4 J}{\field{\*\fldinst SYMBOL 103 \\f "Symbol"}}',
            "TNF-α β≥  γ",
        ),
        (r"par\-lia\_ment\~a\emdash b \{c\} {\mmath{\*\moMath x}}", "parlia-ment a—b {c} \ufffc"),
        (r"H{\sub 2}O 10{\super 1}{\super 2} a}} b\par{\rtf1 c", "H2O 10 12 a b\n\nc"),
    ],
)
def test_rtf(tmp_path, body, text):
    assert read(write(tmp_path / "a.rtf", rtf(body))).texts == [text]


@pytest.mark.parametrize(
    ("encoding", "named"), [("cp1251", None), ("utf-8", None), ("koi8-r", "koi8-r")]
)
def test_rtf_with_letters_that_are_not_escaped(tmp_path, encoding, named):
    path = write(tmp_path / "a.rtf", rtf(r"д\'eeм"), encoding)
    assert read(path, encoding=named).texts == ["дом"]


def test_what_follows_an_rtf_file_is_no_text(tmp_path):
    assert read(write(tmp_path / "a.rtf", b"{\\rtf1 a\\par}\0\x9c8$DM{q")).texts == ["a"]


@pytest.mark.parametrize(
    ("body", "cause"), [("{" * 10_001, "nested more than 10,000"), (r"\f3\'82", "code page, cp932")]
)
def test_rtf_that_is_refused(tmp_path, body, cause):
    with pytest.raises(InputError, match=rf"a\.rtf: .*{cause}"):
        read(write(tmp_path / "a.rtf", rtf(body)))


def style(name, properties="", base=None):
    based = f'<w:basedOn w:val="{base}"/>' if base else ""
    return f'<w:style w:styleId="{name}">{based}<w:rPr>{properties}</w:rPr></w:style>'


def paragraph(*runs, named=None, mark=""):
    own = f'<w:pStyle w:val="{named}"/>' if named else ""
    return f"<w:p><w:pPr>{own}<w:rPr>{mark}</w:rPr></w:pPr>{''.join(runs)}</w:p>"


def styled(text, name, more=""):
    return run(text, f'<w:rStyle w:val="{name}"/>{more}')


WORD_STYLES = (
    style("Hidden", "<w:vanish/>")
    + style("Heir", base="Hidden")
    + style("Up", '<w:vertAlign w:val="superscript"/>')
    + style("Ring", base="Ring")
)
SHOWN = '<w:vanish w:val="0"/>'


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (paragraph(run("a "), styled("b ", "Heir"), styled("c", "Hidden", SHOWN)), "a c"),
        (paragraph(run("a"), styled("b", "Hidden"), named="Heir") + paragraph(run(" c")), "b c"),
        (paragraph(run("rivers"), styled("12", "Up"), styled(" run", "Ring")), "rivers run"),
        (
            paragraph(run("grey "), mark="<w:del/>") + "<w:bookmarkEnd/>" + paragraph(run("heron")),
            "grey heron",
        ),
        (paragraph(run("a"), mark="<w:ins/>") + paragraph(run("b"), mark="<w:del/>"), "a\n\nb"),
        (paragraph(run("a", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>")), "a"),
        (paragraph(f"<w:moveFrom>{run('a')}</w:moveFrom><w:moveTo>{run('b')}</w:moveTo>"), "b"),
        (paragraph(run("5 "), run("m", '<w:rFonts w:ascii="Symbol"/>'), run("m")), "5 μm"),
        (
            paragraph(
                '<w:r><w:sym w:font="Symbol" w:char="F062"/><w:t>1</w:t>'
                '<w:sym w:font="Wingdings" w:char="F04A"/><w:t>a</w:t></w:r>'
            ),
            "β1 a",
        ),
        (paragraph(run("a "), "<m:oMath><m:t>x</m:t></m:oMath>", run(" b")), "a \ufffc b"),
    ],
)
def test_word(tmp_path, body, text):
    path = write(tmp_path / "a.docx", docx(body, styles=WORD_STYLES))
    assert read(path).documents == [("a.docx", "", text)]


def test_notes_that_are_linked_many_times_are_read_once(tmp_path):
    data = docx(paragraph(run("a")), f"<w:footnote>{paragraph(run('b'))}</w:footnote>", links=3000)
    assert read(write(tmp_path / "a.docx", data)).texts == ["a\n\nb"]


ODT_STYLES = (
    '<style name="Hidden" family="paragraph"><text-properties display="none"/></style>'
    '<style name="Heir" family="paragraph" parent-style-name="Hidden"/>'
    '<style name="Off" family="text"><text-properties display="none"/></style>'
    '<style name="On" family="text"><text-properties display="true"/></style>'
    '<style name="Up" family="text"><text-properties text-position="33% 58%"/></style>'
    '<style name="Greek" family="text"><text-properties font-name="Symbol1"/></style>'
)


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ('<p style-name="Heir">a <span style-name="On">b</span> c</p><p>d</p>', "b\n\nd"),
        ('<p>a<span style-name="Off"> b<s/><a>c</a></span>d</p>', "ad"),
        (
            '<p>rivers<span style-name="Up">12</span> <span style-name="Greek">a</span></p>',
            "rivers α",
        ),
        (
            '<section display="none"><p>a</p></section>'
            '<p>b<hidden-text is-hidden="true">c</hidden-text></p>'
            '<p><hidden-paragraph is-hidden="true"/>d</p>',
            "b",
        ),
        (
            "<p>Put &lt;p&gt; in &lt;title&gt;</p><p>http://a.example</p>",
            "Put <p> in <title>\n\nhttp://a.example",
        ),
        (
            "<p>See <text:title>Owls</text:title><frame><svg:title>a</svg:title></frame> now</p>",
            "See Owls now",
        ),
        ("<p>a <frame><text-box><p>box</p></text-box></frame>b</p>", "a b\n\nbox"),
        (
            "<tracked-changes><p>a</p></tracked-changes>"
            "<h><number>1.</number>b<annotation><p>c</p></annotation></h>"
            "<table><table-cell><p>d</p></table-cell></table>",
            "b\n\nd",
        ),
    ],
)
def test_open_document(tmp_path, body, text):
    assert read(write(tmp_path / "a.odt", odt(body, ODT_STYLES))).texts == [text]


@pytest.mark.parametrize(
    ("page", "kept"),
    [
        ('<h1>Contents</h1><p>I. <a href="part%201.xhtml">The Wreck</a></p>', ""),
        (
            '<p id="toc"><a href="#one">The Wreck</a></p><p>A gale blew.</p>',
            "The Wreck\n\nA gale blew.\n\n",
        ),
    ],
)
def test_a_page_of_contents_is_left_out_unless_it_holds_more(tmp_path, page, kept):
    book = epub(
        [page, "<p>The end"], guide='<reference type="toc" href="text/part%202.xhtml#toc"/>'
    )
    assert read(write(tmp_path / "a.epub", book)).texts == [kept + "The end"]


def test_what_the_style_sheets_of_a_book_hide_is_left_out(tmp_path):
    sheet = (
        '@charset "utf-8"; .off, p::before, ?? { display: none } p { display: block } '
        "/* i { display: none } */ @media print { i { display: none } } "
        "#on { display: inline } br { display: none }"
    )
    head = '<link rel="stylesheet" href="../a.css"/><style>b { DISPLAY:NONE; }</style>'
    page = '<p class="off">a</p><p><i>b</i><b>c</b><br/><span class="off" id="on">d</span></p>'
    path = write(tmp_path / "a.epub", epub([page], head=head, **{"book/a.css": sheet}))
    result = read(path, keep_fields=("author",))
    assert (result.texts, result.batch.fields) == (["b\nd"], {"author": [b"Ash"]})
