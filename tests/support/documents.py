"""Small Word, OpenDocument, EPUB and PDF files, for the tests and benchmarks of their readers."""

import io
import zipfile

_RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_WORD = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return data.getvalue()


def _relations(*links):
    return (
        '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">'
        + "".join(
            f'<Relationship Id="r{n}" Type="{_RELATION}/{kind}" Target="{target}"/>'
            for n, (kind, target) in enumerate(links)
        )
        + "</Relationships>"
    )


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def docx(body, notes="", styles="", links=1):
    main = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"
    return zipped(
        {
            "[Content_Types].xml": (
                '<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">'
                '<Default Extension="xml" ContentType="application/xml"/>'
                f'<Override PartName="/word/document.xml" ContentType="{main}"/></Types>'
            ),
            "_rels/.rels": _relations(("officeDocument", "word/document.xml")),
            "word/document.xml": f"<w:document {_WORD}><w:body>{body}</w:body></w:document>",
            "word/_rels/document.xml.rels": _relations(
                ("styles", "styles.xml"),
                ("header", "header.xml"),
                ("comments", "comments.xml"),
                *[("footnotes", "footnotes.xml")] * links,
            ),
            "word/styles.xml": f"<w:styles {_WORD}>{styles}</w:styles>",
            "word/header.xml": f"<w:hdr {_WORD}><w:p>{run('Header')}</w:p></w:hdr>",
            "word/comments.xml": f"<w:comments {_WORD}><w:p>{run('Comment')}</w:p></w:comments>",
            "docProps/core.xml": "<coreProperties><title>Template</title></coreProperties>",
            "word/footnotes.xml": f"<w:footnotes {_WORD}>{notes}</w:footnotes>",
        }
    )


def odt(body, styles=""):
    names = (
        'xmlns:office="urn:office" xmlns:text="urn:text" '
        'xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"'
    )
    header = "<master-styles><header><text:p>Header</text:p></header></master-styles>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.text",
            "content.xml": f"<office:text {names}>{body}</office:text>",
            "styles.xml": f"<document {names}><styles>{styles}</styles>{header}</document>",
        }
    )


def epub(chapters, guide="", head="", **more):
    """The chapters are stored, and named, against their reading order."""
    numbers = range(len(chapters), 0, -1)
    items = "".join(
        f'<item id="c{n}" href="text/part%20{n}.xhtml" media-type="application/xhtml+xml"/>'
        for n in numbers
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in numbers)
    pages = {
        f"book/text/part {n}.xhtml": f"<html><head><title/>{head}</head><body>{body}</body></html>"
        for n, body in sorted(zip(numbers, chapters, strict=True))
    }
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book/a.opf"/></container>',
            "book/a.opf": (
                '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="urn:dc"><metadata>'
                "<dc:title>Owls</dc:title><dc:creator>Ash</dc:creator></metadata><manifest>"
                f'<item id="n" href="nav.xhtml" properties="nav"/>{items}</manifest>'
                f'<spine><itemref idref="n"/>{spine}</spine><guide>{guide}</guide></package>'
            ),
            "book/nav.xhtml": "<p>Contents",
            **pages,
            **more,
        }
    )


def pdf(*pages):
    """A page is lines of Latin-1. `^1^` is raised."""
    streams = []
    for page in pages:
        stream = "12 TL 50 780 Td\n"
        for line in page.translate({40: r"\(", 41: r"\)", 92: "/"}).split("\n"):
            for n, piece in enumerate(line.split("^")):
                style = "/F 7 Tf 3 Ts" if n % 2 else "/F 10 Tf 0 Ts"
                stream += f"{style} ({piece}) Tj " if piece else ""
            stream += "T*\n"
        streams.append(stream)
    return drawn_pdf(*streams)


def drawn_pdf(*pages, font="Helvetica", letters=None):
    """A page is text operators, with the font `/F`. `letters` says what some glyphs stand for."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    pairs = [f"<{ord(k):02x}> <{v.encode('utf-16-be').hex()}>" for k, v in (letters or {}).items()]
    meanings = f"begincmap {len(pairs)} beginbfchar {' '.join(pairs)} endbfchar endcmap"
    objects.append(f"<</Length {len(meanings)}>>\nstream\n{meanings}\nendstream")
    more = "/ToUnicode 3 0 R" if letters else ""
    font = f"<</Type/Font/Subtype/Type1/BaseFont/{font}/Encoding/WinAnsiEncoding{more}>>"
    for page in pages:
        stream = f"BT /F 10 Tf {page} "
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F {font}>>>>"
            f"/Contents {len(objects) + 2} 0 R>>",
            f"<</Length {len(stream) + 2}>>\nstream\n{stream}ET\nendstream",
        ]
    parts, table, size = ["%PDF-1.4\n"], ["0000000000 65535 f \n"], 9
    for number, body in enumerate(objects, 1):
        table.append(f"{size:010} 00000 n \n")
        parts.append(f"{number} 0 obj\n{body}\nendobj\n")
        size += len(parts[-1])
    end = f"trailer\n<</Size {len(table)}/Root 1 0 R>>\nstartxref\n{size}\n%%EOF\n"
    return "".join([*parts, f"xref\n0 {len(table)}\n", *table, end]).encode("latin-1", "replace")
