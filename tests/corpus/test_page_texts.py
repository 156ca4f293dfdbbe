"""Lifting the texts out of a chunk gives what the XML parser alone gives, or declines."""

import bz2
import random
from collections import Counter

from nwdindex.corpus.model import ReadOptions
from nwdindex.corpus.readers.wiki.pages import Pages, Site
from tests.support.shared import DATA, needs_shared

SITE = Site("enwiki", "en", (), b'<mediawiki xmlns:m="urn:m">')
TEXTS = [
    '<text xml:space="preserve" bytes="9">a &lt;b&gt; &amp;c &quot;é\t中😀\n long enough</text>',
    '<text bytes="0" />',
    "<text></text>",
    "<text>7</text><content><text>slot</text></content>",
    "<comment>it's a:text</comment><texture>x</texture><text>#REDIRECT [[A]]</text>",
]
FAULTS = [
    *(bytes([byte]) for byte in b"<>&\"'/ !?:;\r\n\0\x1f\x7f\x80\xc2\xed\xff"),
    *(b"&#233;", b"&apos;", b"&nbsp;", b"]]>", b"<![CDATA[<text>1</text>]]>", b"<!--<text>-->"),
    *(b"<b>2</b>", b"<text>", b"</text>", b"<m:text>3</m:text>", b" a='>'", b' a=">"', b""),
    *("\uffff".encode(), "\ufffd".encode(), b"\xed\xa0\x80"),
]


def chunk(data):
    return Pages("dump.xml", ReadOptions(), SITE, b"", data, 1, 1)


def test_damaged_chunks_are_declined_or_read_as_the_parser_reads_them():
    page = "<page><title>T</title><ns>0</ns><id>{}</id><revision>{}</revision></page>\n"
    whole = "".join(page.format(*numbered) for numbered in enumerate(TEXTS, 1)).encode()
    assert chunk(whole)._parse_plain() == chunk(whole)._parse_any()
    rng, taken = random.Random(0), Counter()
    for _ in range(12_000):
        at = rng.randrange(len(whole))
        pages = chunk(whole[:at] + rng.choice(FAULTS) + whole[at + rng.choice([0, 0, 1, 9999]) :])
        batch = pages._parse_plain()
        taken[batch is not None] += 1
        assert batch is None or batch == pages._parse_any(), pages.data
    assert min(taken[True], taken[False]) > 300


@needs_shared
def test_real_pages_are_taken():
    xml = bz2.decompress((DATA / "dumps" / "enwiki-2016.xml.bz2").read_bytes())
    pages = chunk(xml[xml.index(b"<page>") : xml.index(b"</page>", 3 << 20) + len("</page>")])
    assert pages._parse_plain() == pages._parse_any()
