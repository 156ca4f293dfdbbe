"""Each reader of documents beside its bare library, on files written from real text."""

import email
import mailbox
import re
import textwrap
import zipfile
from email.message import EmailMessage
from html import escape
from pathlib import Path

import conllu
import docx
import pypdfium2
import pysubs2
import rispy
from Bio import Medline
from lxml import etree
from selectolax.lexbor import LexborHTMLParser
from striprtf.striprtf import rtf_to_text

from benchmarks.speed.corpora import Corpora
from benchmarks.speed.timing import Row, Timer, same
from nwdindex.corpus.discovery import discover
from nwdindex.corpus.model import ReadOptions
from tests.support import documents as files

_LARGEST_SINGLE = 10**7
"""A format of one document a file gets more files, not larger ones."""


def _folded(text: str, between: str) -> str:
    return between.join(re.findall(r"\S.{0,70}(?= |$)", text.replace("\n", " ")))


def _tagged(n, title, paragraphs):
    tags = [("TI", title), ("AB", " ".join(paragraphs)[:1500]), ("PY", "2020")]
    return tags + [("AU", f"Author {k}") for k in range(5)] + [("SN", title)] * 5


def _ris(*article):
    return "TY  - JOUR\n" + "".join(f"{t}  - {v}\n" for t, v in _tagged(*article)) + "ER  - \n\n"


def _medline(n, *article):
    fold = "\n      "
    lines = (f"{t}  - {_folded(v, fold)}\n" for t, v in _tagged(n, *article))
    return f"PMID- {n + 1}\n{''.join(lines)}\n"


def _wos(*article):
    fold = "\n   "
    lines = (f"{t} {_folded(v, fold)}\n" for t, v in dict(_tagged(*article)).items())
    return f"PT J\n{''.join(lines)}ER\n\n"


def _cues(separator):
    times = f"00:00:01{separator}000 --> 00:00:02{separator}000"
    return lambda n, title, paragraphs: "".join(
        f"{k}\n{times}\n{cue}\n\n"
        for k, cue in enumerate(_folded(" ".join(paragraphs), "\n").split("\n"))
    )


def _conllu(n, title, paragraphs):
    rest = "\tNOUN\tNN\tNumber=Sing\t0\troot\t0:root\t_\n"
    return f"# newdoc id = {n}\n" + "".join(
        "".join(f"{k}\t{w}\t{w}{rest}" for k, w in enumerate(text.split(), 1)) + "\n"
        for text in paragraphs
    )


def _vertical(n, title, paragraphs):
    sentences = (
        "".join(f"{w}\tNN\t{w}\n" for w in escape(text, False).split()) for text in paragraphs
    )
    return f'<doc id="{n}">\n' + "".join(f"<s>\n{s}</s>\n" for s in sentences) + "</doc>\n"


def _mail(n, title, paragraphs):
    message = EmailMessage()
    message["From"], message["Subject"] = "ann@example.org", title
    message["Date"] = "Tue, 7 May 2019 10:00:00 +0200"
    message.set_content("\n\n".join(paragraphs), cte="quoted-printable")
    return f"From ann@example.org Tue May  7 10:00:00 2019\n{message}\n".replace(
        "\nFrom ", "\n>From "
    )


def _elements(paragraph, inline):
    """Each paragraph has its first word in an element of its own."""

    def written(n, title, paragraphs):
        halves = (escape(text, False).partition(" ") for text in paragraphs)
        return "".join(
            f"<{paragraph}><{inline}>{first}</{inline}> {rest}</{paragraph}>"
            for first, _, rest in halves
        )

    return written


def _xml(n, title, paragraphs):
    body = _elements("p", "hi")(n, title, paragraphs)
    return f'<doc id="{n}"><title>{escape(title)}</title>{body}</doc>\n'


def _word(n, title, paragraphs):
    halves = (escape(text, False).partition(" ") for text in paragraphs)
    return "".join(f"<w:p>{files.run(a, '<w:b/>')}{files.run(' ' + b)}</w:p>" for a, _, b in halves)


def _rtf(n, title, paragraphs):
    plain = (re.sub(r"[{}\\]|[^ -~]", "", text) for text in paragraphs)
    return "".join(f"{text}\\par\n" for text in plain)


def _page(n, title, paragraphs):
    return "\n\n".join(textwrap.fill(text.replace("^", ""), 95) for text in paragraphs)


def _pdf(articles):
    lines = "\n\n".join(articles).split("\n")
    return files.pdf(*("\n".join(lines[at : at + 58]) for at in range(0, len(lines), 58)))


def _bare_tagged(parse):
    def texts(path):
        with path.open(encoding="utf-8") as file:
            return [record.get("abstract") or record.get("AB", "") for record in parse(file)]

    return texts


def _bare_conllu(path):
    with path.open(encoding="utf-8") as file:
        return [" ".join(t["form"] for t in sentence) for sentence in conllu.parse_incr(file)]


def _bare_vertical(path):
    with path.open(encoding="utf-8") as file:
        return [" ".join([line.partition("\t")[0] for line in file if line[0] != "<"])]


def _bare_mail(path):
    box = mailbox.mbox(path)
    messages = (email.message_from_bytes(box.get_bytes(key)) for key in box.iterkeys())
    return [message.get_payload(decode=True).decode() for message in messages]


def _bare_xml(path):
    texts = []
    for _, record in etree.iterparse(path, tag="doc"):
        texts.append(" ".join(record.itertext()))
        record.clear()
    return texts


def _bare_odt(path):
    with zipfile.ZipFile(path) as archive:
        return [" ".join(etree.fromstring(archive.read("content.xml")).itertext())]


def _bare_epub(path):
    with zipfile.ZipFile(path) as archive:
        pages = (archive.read(name).decode() for name in archive.namelist() if "/part" in name)
        return [
            LexborHTMLParser(page.replace("<title/>", "")).text(separator=" ") for page in pages
        ]


def _bare_pdf(path):
    with pypdfium2.PdfDocument(path) as document:
        return [page.get_textpage().get_text_range() for page in document]


def _bare_cues(path):
    return [event.plaintext for event in pysubs2.load(str(path))]


def _joined(start="", end=""):
    return lambda articles: (start + "".join(articles) + end).encode()


def _wok(file):
    return rispy.load(file, implementation=rispy.WokParser)


# A suffix: how an article is written, how a file is made of them, and the peer.
_STREAMED = {
    "ris": (_ris, _joined(), "rispy", _bare_tagged(rispy.load)),
    "nbib": (_medline, _joined(), "Biopython", _bare_tagged(Medline.parse)),
    "ciw": (_wos, _joined(), "rispy", _bare_tagged(_wok)),
    "conllu": (_conllu, _joined(), "conllu", _bare_conllu),
    "vrt": (_vertical, _joined(), "a loop over the lines", _bare_vertical),
    "mbox": (_mail, _joined(), "mailbox and email", _bare_mail),
    "xml": (_xml, _joined("<docs>", "</docs>"), "lxml's itertext", _bare_xml),
}
_SINGLE = {
    "srt": (_cues(","), _joined(), "pysubs2", _bare_cues),
    "vtt": (_cues("."), _joined("WEBVTT\n\n"), "pysubs2", _bare_cues),
    "docx": (
        _word,
        lambda articles: files.docx("".join(articles)),
        "python-docx",
        lambda path: [paragraph.text for paragraph in docx.Document(path).paragraphs],
    ),
    "odt": (
        _elements("text:p", "text:span"),
        lambda articles: files.odt("".join(articles)),
        "lxml's itertext",
        _bare_odt,
    ),
    "rtf": (
        _rtf,
        _joined("{\\rtf1 ", "}"),
        "striprtf",
        lambda path: [rtf_to_text(path.read_text())],
    ),
    "epub": (_elements("p", "i"), files.epub, "selectolax's text", _bare_epub),
    "pdf": (_page, _pdf, "pypdfium2", _bare_pdf),
}


def _written(corpora: Corpora, suffix: str, size: int) -> list[Path]:
    """Files of `size` bytes in all, before any compression."""
    write, pack, *_ = (_STREAMED | _SINGLE)[suffix]
    copies = 1 if suffix in _STREAMED else -(-size // _LARGEST_SINGLE)
    folder = corpora.work / f"documents-{size}" / suffix
    paths = [folder / f"{n}.{suffix}" for n in range(copies)]
    if not paths[-1].exists():
        articles, left = [], size // copies
        while left > 0:
            for article in corpora.articles():
                paragraphs = [text for text in article["text"].split("\n") if text.strip()]
                articles.append(write(len(articles), article["title"], paragraphs or ["-"]))
                if (left := left - len(articles[-1])) <= 0:
                    break
        folder.mkdir(parents=True, exist_ok=True)
        content = pack(articles)
        for path in paths:
            path.write_bytes(content)
    return paths


def _ours(path: Path) -> list[bytes]:
    options = ReadOptions(record="doc" if path.suffix == ".xml" else None)
    (source,) = discover(path, options).sources
    return [
        text for chunk in source.chunks(1, lambda _: None, 2 << 30) for text in chunk.parse().texts
    ]


def readers(corpora: Corpora, timer: Timer, megabytes: int) -> list[Row]:
    rows = []
    for suffix, (*_, peer, bare) in (_STREAMED | _SINGLE).items():
        for warm_up in (_ours, bare):  # Neither side is timed on its imports.
            warm_up(_written(corpora, suffix, 50_000)[0])
        paths = _written(corpora, suffix, megabytes * 10**6)
        times, answers, note = timer.interleave(
            {
                "ours": lambda paths=paths: [_ours(path) for path in paths][-1],
                "theirs": lambda paths=paths, bare=bare: [bare(path) for path in paths][-1],
            }
        )
        ours = sum(text.decode().split().count("water") for text in answers["ours"])
        theirs = sum(text.split().count("water") for text in answers["theirs"])
        same(f".{suffix}: {ours} and {theirs} times 'water'", abs(ours - theirs) <= theirs / 20)
        work = f"read {megabytes} MB of .{suffix}"
        rows.append(
            Row(work, peer, times["ours"], times["theirs"], 1 / 1.5, note=note, is_bound=True)
        )
    return rows
