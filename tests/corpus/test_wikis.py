import bz2
import json
import random
from xml.etree import ElementTree

import pytest

from nwdindex.corpus.readers.wiki.wikis import short_name
from nwdindex.errors import InputError
from tests.support.corpus import dump, page, read, revision, write
from tests.support.shared import DATA, needs_shared

GERMAN = (
    "<base>https://de.wikipedia.org/wiki/Wikipedia:Hauptseite</base>"
    '<namespaces><namespace key="0"/><namespace key="1">Diskussion</namespace></namespaces>'
)


def newest(result):
    """Title and text by (wiki, page), as a build keeps them."""
    last = {
        (short_name(c.wiki), c.page): c for c in sorted(result.batch.pages, key=lambda c: c[1:])
    }
    documents = result.documents
    return {key: documents[c.document][1:] for key, c in last.items() if c.document >= 0}


@pytest.mark.parametrize("seed", range(5))
def test_the_newest_revision_wins_wherever_the_cuts_fall(tmp_path, small_chunks, seed):
    rng = random.Random(seed)
    pages, expected = [], {}
    for id in range(1, 25):
        years = rng.sample(range(2001, 2025), rng.choice([1, 1, 2, 12]))
        revisions = [revision(f"text{id}x{year}", rng.randrange(999), year) for year in years]
        kind = rng.choice(["article", "article", "talk", "redirect"])
        more = "<redirect/>" if kind == "redirect" else ""
        pages.append(page(id, f"P{id}", *revisions, ns=int(kind == "talk"), more=more))
        if kind == "article":
            expected["enwiki", id] = (f"P{id}", f"text{id}x{max(years)}")
    result = read(write(tmp_path / "w.xml", dump(*pages)))
    assert newest(result) == expected
    assert max(chunk.size for chunk in result.chunks) < 1000


def test_what_is_skipped_and_why(tmp_path):
    slot = "<content><role>mediainfo</role><model>json</model><text>slot</text></content>"
    pages = [
        page(1, "Talk: a film", revision("main", more=slot)),
        page(2, "Moved", "#redirect [[A]]"),
        page(3, "Talk:A", "chat", ns=1),
        page(4, "Data", revision("{}", more="<model>json</model>")),
        page(5, "Stub", '<revision><text bytes="9" id="4"/></revision>'),
        page(6, "Hidden", '<revision><text bytes="9" deleted="deleted"/></revision>'),
        page(None, "No id", "a"),
        page(7, "Empty"),
    ]
    path = write(tmp_path / "w.xml", dump(*pages))
    result = read(path)
    assert result.documents == [
        ("1", "Talk: a film", "main"),
        ("6", "Hidden", ""),
        ("No id", "No id", "a"),
    ]
    reasons = [
        "redirect",
        "other namespace",
        "other content model",
        "stub without its text",
        "no revision",
    ]
    assert result.batch.skipped == dict.fromkeys(reasons, 1)
    assert [(c.page, c.document) for c in result.batch.pages] == [(1, 0), (2, -1), (4, -1), (6, 1)]
    assert read(path, namespaces=(1,)).ids == ["3"]


def test_an_old_schema(tmp_path):
    pages = [
        page(1, "Diskussion:Igel", "a", ns=None),
        page(2, "Talk: Der Film", "b", ns=None),
        page(3, "Swinegel", "#WEITERLEITUNG [[Igel]]", ns=None),
        page(4, "Liste", "#Der [[Igel]]", ns=None),
    ]
    assert list(newest(read(write(tmp_path / "w.xml", dump(*pages, site=GERMAN))))) == [
        ("dewiki", 2),
        ("dewiki", 4),
    ]


def test_a_wiki_has_one_name_in_every_format(tmp_path):
    write(tmp_path / "a.xml", dump(page(5, "Igel", revision("xml", year=2019)), site=GERMAN))
    cirrus = {
        "title": "Igel",
        "text": "cirrus",
        "namespace": 0,
        "timestamp": "2021-01-01T00:00:00Z",
    }
    write(
        tmp_path / "dewiki_content-20210101-00000.json",
        '{"index":{"_id":"5"}}\n' + json.dumps(cirrus),
    )
    enterprise = {
        "name": "Igel",
        "identifier": 5,
        "url": "https://de.wikipedia.org/wiki/Igel",
        "date_modified": "2020-01-01T00:00:00Z",
        "article_body": {"html": "<p>enterprise</p>"},
    }
    write(tmp_path / "b.ndjson", json.dumps(enterprise))
    result = read(tmp_path)
    assert result.formats == ["mediawiki", "enterprise", "cirrus"]
    assert newest(result) == {("dewiki", 5): ("Igel", "cirrus")}


def test_different_wikis_have_different_names(tmp_path):
    sites = [
        "<dbname>enwiki</dbname>",
        "<base>https://en.wiktionary.org/wiki/Main</base>",
        "<dbname>my_wiki</dbname><base>https://a.example/wiki/Main</base>",
        "<dbname>my_wiki</dbname><base>https://b.example/index.php/Main</base>",
        "<sitename>Notes</sitename>",
    ]
    for number, site in enumerate(sites):
        write(tmp_path / f"{number}.xml", dump(page(1, "A", "a"), site=site))
    wikis = [copy.wiki for copy in read(tmp_path).batch.pages]
    assert wikis == [
        "enwiki",
        "enwiktionary @ en.wiktionary.org",
        "a.example",
        "b.example",
        "Notes (en)",
    ]


def test_dumps_in_a_row_keep_their_own_sites(tmp_path, small_chunks):
    pages = [page(id, "A", "a") for id in range(1, 6)]
    text = dump(*pages) + '<?xml version="1.0"?>\n' + dump(*pages, site=GERMAN)
    wikis = [copy.wiki for copy in read(write(tmp_path / "w.xml", text)).batch.pages]
    assert wikis == ["enwiki"] * 5 + ["dewiki @ de.wikipedia.org"] * 5


@pytest.mark.parametrize("fault", ["<b>", "&nbsp;", "\x01", "</page>"])
@pytest.mark.parametrize("victim", [1, 14, 20])
def test_malformed_xml_is_named_by_its_line(tmp_path, small_chunks, fault, victim):
    text = dump(*(page(id, "A", f"a\nword{id}.") for id in range(1, 21)))
    text = text.replace(f"word{victim}.", fault)
    line = text[: text.index(fault + "</text>")].count("\n") + 1
    path = write(tmp_path / "w.xml", text)
    with pytest.raises(InputError, match=rf"w.xml, line {line}: malformed XML"):
        read(path)
    result = read(path, skip_bad=True)
    assert result.ids == [str(id) for id in range(1, 21) if id != victim]
    assert f"line {line}:" in result.batch.bad[0]


def test_a_cut_dump_is_never_whole(tmp_path, small_chunks):
    text = dump(page(1, "A", "a", "b", "c"), page(2, "B", "b")).rstrip()
    for size in range(len(text)):
        with pytest.raises(InputError, match=r"w.xml"):
            read(write(tmp_path / "w.xml", text[:size]), skip_bad=True)


def test_a_doctype_is_refused(tmp_path):
    text = '<!DOCTYPE mediawiki [<!ENTITY a "b">]>\n' + dump(page(1, "&a;", "a"))
    with pytest.raises(InputError, match="DOCTYPE"):
        read(write(tmp_path / "w.xml", text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_dump_saved_on_windows(tmp_path, encoding):
    text = f'<?xml version="1.0" encoding="{encoding}"?>\n' + dump(page(1, "Café", "crème\nbrûlée"))
    path = write(tmp_path / "w.xml", text.replace("\n", "\r\n"), encoding)
    clean = write(tmp_path / "clean.xml", dump(page(1, "Café", "crème\nbrûlée")))
    assert read(path).documents == read(clean).documents


def test_cirrussearch(tmp_path, small_chunks):
    lines = []
    for id in range(1, 31):
        body = {
            "title": f"T{id}",
            "text": "words " * id,
            "namespace": 4 * (id == 2),
            "wiki": "xwiki",
        }
        lines += [
            {"index": {"_id": str(id)}},
            body | ({"page_type": "redirect"} if id == 3 else {}),
        ]
    text = "".join(json.dumps(line) + "\n" for line in lines)
    result = read(write(tmp_path / "c.json", text))
    assert result.ids == [str(id) for id in (1, *range(4, 31))]
    assert result.batch.skipped == {"other namespace": 1, "redirect": 1}
    with pytest.raises(InputError, match=r"line 61: .*truncated"):
        read(write(tmp_path / "c.json", text + json.dumps(lines[0])))


def test_wikiextractor(tmp_path, small_chunks):
    url = "https://example.org/wiki?curid=1"
    title = 'The "A" &amp; B'
    doc = f'<doc id="1" url="{url}" title="{title}">\n{title}\n\nx &lt; y\nz\n\n</doc>\n'
    record = {"id": "1", "revid": "2", "url": url, "title": 'The "A" & B', "text": "x &lt; y\nz"}
    write(tmp_path / "AA" / "wiki_00", doc * 9)
    write(tmp_path / "AA" / "wiki_01", json.dumps(record))
    assert read(tmp_path).documents == [("1", 'The "A" & B', "x < y\nz")] * 10
    with pytest.raises(InputError, match="line 8: <doc> is not closed"):
        read(write(tmp_path / "cut", doc + doc[:-7] + doc))


@needs_shared
def test_real_dumps_hold_the_pages_that_a_plain_parser_finds():
    for path in sorted((DATA / "dumps").glob("*.xml.bz2")):
        pages = ElementTree.fromstring(bz2.decompress(path.read_bytes())).findall("{*}page")
        expected = [
            (element.findtext("{*}id"), element.findtext("{*}title"))
            for element in pages
            if element.findtext("{*}ns") == "0" and element.find("{*}redirect") is None
        ]
        result = read(path, jobs=2)
        assert [document[:2] for document in result.documents] == expected
        assert result.batch.skipped.total() == len(pages) - len(expected)


@needs_shared
def test_the_dumps_of_all_languages_read():
    result = read(DATA / "dumps" / "languages")
    assert set(result.formats) == {"mediawiki"}
    assert len(result.ids) >= len(result.formats) == 122
