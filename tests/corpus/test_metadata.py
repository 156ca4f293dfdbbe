"""Fields from what encloses a record, from tables and from the names of files."""

import io
import json
import pickle
import re
import tarfile
import zipfile
from collections import Counter
from xml.etree import ElementTree

import pandas as pd
import pytest

import nwdindex
from nwdindex.cli import main
from nwdindex.errors import InputError, UsageError
from tests.support.corpus import read, write
from tests.support.shared import DATA, needs_shared

TEXTS = {"a01.txt": "The mill", "sub/a02.txt": "A steam mill", "a03.txt": "No row"}
TABLE = pd.DataFrame({"name": ["a01", "a02", "a09"], "author": ["Ash", "Elm", "Fir"]})


def column(result, name):
    return [value.decode() for value in result.batch.fields[name]]


@pytest.fixture
def texts(tmp_path):
    for name, text in TEXTS.items():
        write(tmp_path / "texts" / name, text)
    return tmp_path / "texts"


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("t.csv", lambda path: TABLE.to_csv(path)),
        ("t.tsv.gz", lambda path: TABLE.to_csv(path, sep="\t", index=False)),
        ("t.txt", lambda path: TABLE.to_csv(path, sep=";", index=False, encoding="utf-16")),
        ("t.jsonl", lambda path: TABLE.to_json(path, orient="records", lines=True)),
        ("t.json", lambda path: TABLE.to_json(path, orient="records")),
        ("t.xlsx", lambda path: TABLE.to_excel(path, index=False, startrow=2)),
        ("t.parquet", lambda path: TABLE.to_parquet(path)),
    ],
)
def test_any_table_joins_and_says_what_has_no_partner(texts, name, save, caplog):
    save(texts / name)
    with caplog.at_level("INFO"):
        result = read(texts, fields_from=(str(texts / name),))
    assert result.batch.fields == {"author": [b"Ash", b"", b"Elm"]}
    assert f"1 text without a row in {name}" in caplog.text
    assert "1 of 3 rows have no document, such as 'a09'" in caplog.text


@pytest.mark.parametrize("key", ["sub/a02.txt", "a02.txt", "./sub/a02", r"C:\texts\sub\a02.txt"])
def test_ways_to_write_a_path(texts, tmp_path, key):
    table = write(tmp_path / "t.csv", f"doc,n\n{key},1\nother/a01.txt/x,2\nother/sub/a03.md,3\n")
    assert column(read(texts, fields_from=(str(table),)), "n") == ["", "", "1"]


def test_keys_match_however_a_system_spells_them(tmp_path):
    for name in ("7.txt", "cafe\u0301.txt"):
        write(tmp_path / "texts" / name, "a")
    table = write(tmp_path / "t.csv", "doc,n\ncaf\xe9,1\n7.0,2\n")
    assert column(read(tmp_path / "texts", fields_from=(str(table),)), "n") == ["2", "1"]


def test_joining_on_an_id_or_a_field(tmp_path):
    rows = [{"id": 1, "who": 2, "text": "a"}, {"id": 2, "who": 9, "text": "b"}]
    corpus = write(tmp_path / "2.jsonl", "\n".join(map(json.dumps, rows)))

    def joined(table, **options):
        path = write(tmp_path / "t.csv", table)
        return read(corpus, fields_from=(str(path),), **options).batch.fields

    assert joined("key,sex\n1,F\n2,M\n") == {"sex": [b"F", b"M"]}
    assert joined("Who,sex\n1,F\n2,M\n") == {"sex": [b"M", b""]}
    assert joined("sex,no\nF,1\nM,2\n", join_on="no=who") == {"sex": [b"M", b""]}
    assert joined("key,sex,age\n1,F,3\n", keep_fields=("age",)) == {"age": [b"3", b""]}
    with pytest.raises(InputError, match=r"no row of t.csv fits.*'F'.*join_on"):
        joined("sex,no\nF,1\nM,2\n")
    with pytest.raises(InputError, match="rows for '1' differ: 'F', 'M'"):
        joined("key,sex\n1,F\n1,M\n")


def test_a_row_number_is_no_id(tmp_path):
    corpus, table = write(tmp_path / "c.csv", "text\na\nb\n"), write(tmp_path / "t.csv", "n,x\n1,y")
    with pytest.raises(InputError, match="no row of"):
        read(corpus, fields_from=(str(table),))


@pytest.mark.parametrize("kind", ["folder", "zip", "tar"])
def test_each_folder_has_its_own_table_unasked(tmp_path, kind):
    files = {"x/1.txt": "a", "y/1.txt": "b", "z/1.txt": "c"}
    files |= {"x/about.csv": "year,doc\n1851,1.txt\n", "y/metadata.tsv": "doc\tyear\n1\t1872\n"}
    source = tmp_path / f"all.{kind}"
    if kind == "zip":
        with zipfile.ZipFile(source, "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text)
    else:
        for name, text in files.items():
            write(tmp_path / "all.folder" / name, text)
    if kind == "tar":
        with tarfile.open(source, "w:gz") as archive:
            archive.add(tmp_path / "all.folder", "all")
    assert read(source).texts == ["a", "b", "c"]
    assert column(read(source, keep_fields=("year",)), "year") == ["1851", "1872", ""]


def test_a_table_with_a_text_is_a_corpus_whatever_its_name(tmp_path):
    write(tmp_path / "metadata.csv", "file,text,abstract\na.txt,Owls,Bats\n")
    assert read(tmp_path).texts == ["Owls"]
    write(tmp_path / "metadata.csv", "file,abstract\na.txt,Bats\n")
    assert read(tmp_path, text_field="abstract").texts == ["Bats"]


def test_fields_from_names(tmp_path, caplog):
    for name in ("poems/Ash_1851.txt", "poems/van_Elm_1872.txt", "notes.txt"):
        write(tmp_path / name, "a")
    with caplog.at_level("INFO"):
        result = read(tmp_path, fields_from_name="{genre}/{author}_{year:d}.txt")
    assert column(result, "author") == ["", "Ash", "van_Elm"]
    assert column(result, "genre") + column(result, "year")[1:] == [
        "",
        "poems",
        "poems",
        "1851",
        "1872",
    ]
    assert "1 text from files whose paths do not fit" in caplog.text
    with pytest.raises(InputError, match=r"van_Elm_1872.txt fits .* 'van', 'Elm_1872' and as"):
        read(tmp_path, fields_from_name="{author}_{year}.txt")
    with pytest.raises(InputError, match="no path fits"):
        read(tmp_path, fields_from_name="{author}.pdf")
    with pytest.raises(UsageError, match="names in braces"):
        read(tmp_path, fields_from_name="{a}{a}")


def test_a_changed_table_is_joined_anew_and_added_files_are_joined_too(texts, tmp_path):
    table, index = tmp_path / "t.csv", tmp_path / "i.nwd"
    for author in ("Ash", "Oak"):
        write(table, f"file,author\na01.txt,{author}\nb.txt,Yew\n")
        assert not main(
            ["build", str(texts), "-o", str(index), "--force", "--fields-from", str(table)]
        )
    with nwdindex.add(index, write(tmp_path / "b.txt", "mill")) as grown:
        assert [grown.select(where={"author": name}).total() for name in ("Oak", "Yew")] == [1, 1]


def test_a_part_that_is_sent_to_a_worker_takes_the_table_along(texts, tmp_path):
    table = write(tmp_path / "t.csv", "file,author\na03.txt,Ash\n")
    (source,) = read(texts, fields_from=(str(table),)).plan.sources
    parts = pickle.loads(pickle.dumps(source.splits(1)))
    chunks = [chunk for part in parts for chunk in part.chunks(1, lambda _: None, 1 << 30)]
    assert [chunk.parse().fields["author"] for chunk in chunks] == [[b""], [b"Ash"], [b""]]
    assert b"Ash" not in pickle.dumps(chunks)


def test_objects_are_joined_too(tmp_path):
    table = write(tmp_path / "t.csv", "id,sex\nk,F\n")
    (document,) = nwdindex.extract([{"id": "k", "text": "a"}], fields_from=table)
    assert document.fields == {"sex": "F"}


def test_a_record_inherits_from_what_encloses_it_and_from_nothing_else(tmp_path):
    days = [f"<date>{2000 + n}</date>" if n % 3 else "" for n in range(1000)]
    speech = "<head>{}</head><speech>a</speech><speech>b</speech>"
    sittings = (f'<sitting n="{n}">{day}{speech.format(n)}</sitting>' for n, day in enumerate(days))
    saved = f"<all><meta><house>Low</house></meta>{''.join(sittings)}</all>"
    names = ("date", "n", "house", "head")
    result = read(write(tmp_path / "a.xml", saved), record="speech", keep_fields=names)
    assert column(result, "date") == [day[6:10] for day in days for _ in "ab"]
    assert column(result, "n") == column(result, "head") == [str(n // 2) for n in range(2000)]
    assert set(column(result, "house")) == {"Low"}
    pages = [{"topic": "owls", "id": "p", "data": [{"text": "a"}, {"text": "b", "topic": "bats"}]}]
    result = read(write(tmp_path / "a.json", json.dumps(pages)), keep_fields=("topic",))
    assert (result.ids, column(result, "topic")) == (["1", "2"], ["owls", "bats"])


def test_the_first_speaker_does_not_get_every_sentence(tmp_path):
    word = "1\tHi\thi\tX\t_\t_\t0\troot\t_\t_\n\n"
    turns = ["# newdoc\n# speaker = A\n", "# speaker = B\n", "# newdoc\n# speaker = C\n", ""]
    path, kept = write(tmp_path / "a.conllu", word.join(turns) + word), ("speaker",)
    assert column(read(path, keep_fields=kept, split="line"), "speaker") == [*"ABCC"]
    assert column(read(path, keep_fields=kept), "speaker") == ["", "C"]


def test_a_speaker_has_the_party_of_the_day(tmp_path):
    for year in (2015, 2020, 2023):
        write(
            tmp_path / f"{year}.xml",
            f'<TEI xml:id="ParlaMint-X"><teiHeader><sourceDesc><date when="{year}-05-01"/>'
            '</sourceDesc></teiHeader><text><u who="#a"><seg>Yes</seg></u></text></TEI>',
        )
    write(
        tmp_path / "X-listPerson.xml",
        '<listPerson><person xml:id="a"><sex value="F"/><affiliation ref="#house" role="member"/>'
        '<affiliation ref="#party.Red" role="member" to="2019"/><affiliation ref="#party.Blue" '
        'role="member" from="2020-05-01" to="2021-01-01"/></person></listPerson>',
    )
    result = read(tmp_path, keep_fields=("party", "sex"))
    assert result.batch.fields == {"party": [b"Red", b"Blue", b""], "sex": [b"F"] * 3}


@needs_shared
def test_parlamint_agrees_with_an_independent_reading():
    path, tei = DATA / "tagged/parlamint-es-2020.tar.xz", "{http://www.tei-c.org/ns/1.0}"
    people, speeches, expected = {}, [], Counter()
    with tarfile.open(path) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            root = ElementTree.parse(io.BytesIO(archive.extractfile(member).read())).getroot()
            for person in root.iter(f"{tei}person"):
                people["#" + person.get("{http://www.w3.org/XML/1998/namespace}id")] = person
            speeches += [(member.name.partition("_")[2][:10], u) for u in root.iter(f"{tei}u")]
    for day, speech in speeches:
        who, sex, party = speech.get("who", "#"), "", ""
        for fact in people.get(who, ()):
            sex += fact.get("value") if fact.tag == f"{tei}sex" else ""
            holds = fact.get("from", day) <= day <= fact.get("to", day)
            party += fact.get("ref")[7:] if holds and "#party." in fact.get("ref", "") else ""
        segments = speech.iter(f"{tei}seg")
        said = " ".join(t or "" for seg in segments for t in (seg.text, *(c.tail for c in seg)))
        expected[day, who[1:], sex, party, " ".join(re.findall(r"\w+", said))] += 1
    result = read(path, keep_fields=("date", "speaker", "sex", "party"))
    words = (" ".join(re.findall(r"\w+", text)) for text in result.texts)
    columns = [column(result, name) for name in result.batch.fields]
    assert Counter(zip(*columns, words, strict=True)) == expected


def test_only_suffixes_are_left_off_a_name(tmp_path):
    for name in ("ash.john.txt", "b.ana.txt", "c.pdf.txt", "v1.2", "v1.3.txt"):
        write(tmp_path / "texts" / name, "a")
    table = write(tmp_path / "t.csv", "doc,n\nash,1\nb,2\nc,3\nv1,4\n")
    result = read(tmp_path / "texts", fields_from=(str(table),))
    assert column(result, "n") == ["", "2", "3", "", ""]


def test_a_row_that_fits_namesakes_in_two_folders_is_refused(tmp_path):
    for name in ("en/1.txt", "fr/1.txt"):
        write(tmp_path / "texts" / name, "a")
    table = (str(write(tmp_path / "t.csv", "doc,n\n1,7\n")),)
    with pytest.raises(InputError, match="'1' fits several files: 'en/1', 'fr/1'"):
        read(tmp_path / "texts", fields_from=table)
    both = read(tmp_path / "texts", fields_from=table, fields_from_name="{doc}.txt")
    assert column(both, "n") == ["7", "7"]


def test_the_join_says_what_it_matched_and_never_swaps_a_named_field(tmp_path, caplog):
    corpus = write(tmp_path / "c.csv", "id,speaker,text\n1,2,a\n2,1,b\n")
    table = (str(write(tmp_path / "t.csv", "speaker_id,sex\n1,F\n2,M\n")),)
    with caplog.at_level("INFO"):
        read(corpus, fields_from=table)
    assert "on 'speaker_id' with the documents' ids" in caplog.text
    with pytest.raises(InputError, match=r"no row of t\.csv fits.*'speakr'"):
        read(corpus, fields_from=table, join_on="speaker_id=speakr")
