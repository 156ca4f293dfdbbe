"""Conditions, groups, sorting and deletion read a field alike, however it is stored."""

import random
import shutil
from datetime import UTC, date, datetime, timedelta

import pytest

import nwdindex
from nwdindex import Between, Document
from nwdindex.cli import main
from nwdindex.fields.conditions import parse_where
from nwdindex.segment import columns, shelves, writer
from tests.support.shared import REPOSITORY


def index_of(tmp_path, *values):
    documents = [Document(str(at), "word", fields={"f": value}) for at, value in enumerate(values)]
    return nwdindex.build(documents, tmp_path / "i.nwd", keep_fields=["f"], force=True, jobs=1)


def chosen(index, *conditions):
    return list(index.select(where=parse_where(conditions)).documents())


def in_order(index, field="f"):
    return [int(hit["id"]) for hit in index.concordance("word", sort=field).to_dict()["hits"]]


def test_delete_takes_a_range_by_date(tmp_path):
    index = index_of(tmp_path, "10 April 2020", "25 March 1950", "3 May 2021", "15 June 2022")
    assert main(["delete", str(index.path), "--where", "f=..1999"]) == 0
    assert nwdindex.open(index.path).ids(range(3)) == ["0", "2", "3"]


@pytest.mark.parametrize("span", ["..", " .. ", "2021..2020", "2020,..", "2020-03..2020-02"])
def test_an_empty_range_is_refused(tmp_path, capsys, span):
    index = index_of(tmp_path, 2020, 2021)
    assert main(["delete", str(index.path), "--where", f"f={span}"]) == 2
    assert "empty range" in capsys.readouterr().err
    assert nwdindex.open(index.path).total() == 2


@pytest.mark.parametrize(
    ("values", "condition", "expected"),
    [
        (["2020-06-30 23:59", "1 July 2020", "31.12.2019"], "2020..2020-06", [0]),
        (["2020-06-30 23:59", "1 July 2020", "31.12.2019"], "2020", [0, 1]),
        (["20200905", "20191231"], "2020..", [0]),
        (["1560600000", "1592200000"], "2020..", [1]),
        (["1560600000", "1592200000"], "..1560600000", [0]),
        (["1560600000000", "1592200000000"], "..2019-06-15", [0]),
        (["43830", "43831"], "2020-01..", [1]),
        (["43830", "43831"], "43831..", [1]),
        (["5", "43831", "1592200000"], "2000..", [1, 2]),
        (["1/2/2020", "3/4/2021"], "2021..", [1]),
        (["1/2/2020", "3/4/2021"], "1/2/2020", [0]),
        (["1/2/2020", "25/4/2020"], "2/2/2020..", [1]),
        (["2020-01-01", "NA", ""], "..2020", [0]),
        (["2020-01-01", "unknown", "2019-01-01"], "unknown,2020..", [0, 1]),
        (["May 2020", "Report", "2020-05"], "May 2020", [0, 2]),
        (["2.50", "2.5", "25e-1", "10"], "2.5", [0, 1, 2]),
        (["1234567890123456789", "1234567890123456788"], "1234567890123456789", [0]),
        (["1234567890123456789", "1234567890123456788"], "..1234567890123456788", [1]),
        (["Adams", "Lincoln", "Madison", "Nixon", ""], "..M", [0, 1, 2]),
        (["a\nb", "a"], "a\nb", [0]),
        ([["3 May 1999", "2021"], [], ["2005-01-01"]], "..2000", [0]),
        ([["3 May 1999", "2021"], [], ["2005-01-01"]], "", [1]),
    ],
)
def test_conditions(tmp_path, values, condition, expected):
    assert chosen(index_of(tmp_path, *values), f"f={condition}") == expected


@pytest.mark.parametrize(
    ("values", "condition", "message"),
    [
        (["2020-01-01", "unknown"], "2020..", "'1' has f='unknown', which is not a date"),
        (["2020-01-01", "unknown"], "2020", "'1' has f='unknown', which is not a date"),
        (["1999", "soon"], "..2000", "'1' has f='soon', which is not a number"),
        (["a", "b", "c", "2020"], "2020..", "which is not a number"),
        (["20200905", "20200231", "20200101"], "2020..", "f='20200231', which is not a date"),
        (["1/1/2020", "1/2/2020"], "2020-02..", "'1' has f='1/2/2020', which may have the day"),
        (["25/1/2020", "1/25/2020", "1/2/2020"], "2020-02..", "f='1/2/2020', which may have"),
        (["2020-01-01"], "1/2/2020..", "'1/2/2020' may have the day"),
        (["2020-01-01", "unknown"], "..Mrach 2020", "'Mrach 2020' is not a date"),
        (["2020-01-01"], "2020-02-30..", "'2020-02-30' is not a date"),
        (["1", "2"], "a..", "'a' is not a number"),
        (["43830", "43831"], "2020..", "write 2020-01 for a date"),
    ],
)
def test_a_range_never_falls_back_to_text(tmp_path, values, condition, message):
    with pytest.raises(nwdindex.NwdIndexError, match=message):
        chosen(index_of(tmp_path, *values), f"f={condition}")


def test_only_the_values_that_an_answer_depends_on_must_be_dates(tmp_path):
    index = index_of(tmp_path, "2021-01-01", "unknown", "3 May 2020")
    with pytest.raises(nwdindex.InputError, match="'1' has f='unknown'"):
        in_order(index)
    assert in_order(index.select(documents=[0, 2])) == [2, 0]
    assert index.select(documents=[0, 2], where={"f": Between(2021)}).total() == 1
    with pytest.raises(nwdindex.InputError, match="day or the month first"):
        in_order(index_of(tmp_path, "1/2/2020", "2/1/2020"))


def test_a_target_of_keywords_is_a_range_of_dates(tmp_path):
    index = index_of(tmp_path, "25/12/2019", "09/03/2020", "14/01/2021")
    assert index.keywords(target="f=2020..").to_dict()["target_tokens"] == 2


def test_a_year_is_not_inside_a_part_of_itself(tmp_path):
    index = index_of(tmp_path, "2020", "2020-08-01")
    with pytest.warns(UserWarning, match="f='2020' are left out"):
        assert chosen(index, "f=2020-06..") == [1]


def test_spellings_of_one_value_are_one_group(tmp_path):
    index = index_of(tmp_path, "2 Jan 2020", "2020-01-02", "31.12.2019", "")
    found = index.frequency("word", by="f", smooth=2)
    assert found.groups == [("31.12.2019",), ("2 Jan 2020",), ("",)]
    assert found.documents[0].tolist() == [1, 2, 1]


def test_text_sorts_with_accents_beside_their_letters(tmp_path):
    assert in_order(index_of(tmp_path, "Zola", "", "Émile", "dumas")) == [3, 2, 0, 1]


def test_documents_with_no_member_of_a_set_are_a_group(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a", "t": []}\n{"text": "b", "t": ["b", "a"]}')
    index = nwdindex.build(tmp_path / "a.jsonl", tmp_path / "i.nwd", tag_fields=["t"], jobs=1)
    assert index.frequency("a", by="t").groups == [("a",), ("b",), ("",)]
    assert (chosen(index, "t="), chosen(index, "t=b.."), index.field_values("t")) == (
        [0],
        [1],
        ["a", "b"],
    )


def test_info_shows_types(tmp_path, capsys):
    fields = {"a": 1.5, "b": "3 May 2020", "c": "x", "d": [1, 2], "e": ["x"], "f": "[1593]"}
    path = tmp_path / "i.nwd"
    index = nwdindex.build([Document("0", "word", fields=fields)], path, keep_fields=list(fields))
    types = ["number", "date", "text", "list of numbers", "list of text", "number"]
    assert index.info()["field_types"] == dict(zip(fields, types, strict=True))
    assert main(["info", str(path)]) == 0
    assert "field b (date)" in capsys.readouterr().out


@pytest.mark.parametrize("version", [1, 2])
def test_old_formats_have_types_and_merge_shelves_them(tmp_path, version):
    source = REPOSITORY / "tests" / "frozen" / f"version-{version}.nwd"
    index = nwdindex.open(shutil.copytree(source, tmp_path / "old.nwd"))
    years = [index.document(number).fields["year"] for number in range(0, index.total(), 7)]
    merged = nwdindex.merge(index.path, tmp_path / "new.nwd")
    for one in (index, merged):
        assert one.info()["field_types"] == {"year": "number"}
        found = [number // 7 for number in chosen(one, "year=1..10") if number % 7 == 0]
        assert found == [at for at, year in enumerate(years) if year and int(year) >= 1]
        with pytest.raises(nwdindex.UsageError, match="empty range"):
            one.delete(where={"year": Between()})
    (segment,) = merged._searcher._snapshot.segments
    assert isinstance(segment.column("field:year"), shelves.ShelvedColumn)


FORMS = [
    date.isoformat,
    lambda day: f"{day.day} {day:%B %Y}",
    lambda day: f"{day:%m/%d/%y}",
    lambda day: f"{day:%d.%m.%Y}",
    lambda day: f"{day:%Y%m%d}",
    lambda day: str((day - date(1899, 12, 30)).days),
    lambda day: str(int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())),
]


@pytest.mark.parametrize("plain", [False, True], ids=["shelves", "old columns"])
def test_against_a_model(tmp_path, monkeypatch, plain):
    monkeypatch.setattr(shelves, "MOST_DOCUMENTS", 70)
    monkeypatch.setattr(shelves, "_CODES_AT_ONCE", 16)
    monkeypatch.setattr(columns, "_BLOCK_BYTES", 200)
    if plain:
        monkeypatch.setattr(writer, "write_shelves", columns.write_column)
    rng = random.Random(1)
    days = {n: date(1998, 1, 1) + timedelta(rng.randrange(1500)) for n in range(400)}
    sizes = {n: rng.sample(range(-30, 300), rng.randrange(3)) for n in days}
    fields = {n: {"day": rng.choice(FORMS)(days[n]), "sizes": sizes[n]} for n in days}
    documents = [Document(str(n), "word", fields=fields[n]) for n in days]
    nwdindex.build(documents[:250], tmp_path / "i.nwd", keep_fields=["day", "sizes"], jobs=1)
    index = nwdindex.add(tmp_path / "i.nwd", documents[250:], jobs=1)
    for _ in range(2):
        assert [index.document(at).fields["day"] for at in range(0, len(days), 9)] == [
            fields[n]["day"] for n in list(days)[::9]
        ]
        assert list(map(days.get, in_order(index, "day"))) == sorted(days.values())
        months = index.frequency("word", by="day:month")
        assert [
            m for (m,), f in zip(months.groups, months.documents[0], strict=True) for _ in range(f)
        ] == sorted(f"{day:%Y-%m}" for day in days.values())
        tens = index.frequency("word", by="sizes:10")
        for (label,), count in zip(tens.groups, tens.documents[0], strict=True):
            assert count == sum(
                label in ([str(s // 10 * 10) for s in sizes[n]] or [""]) for n in days
            )
        for _ in range(20):
            low, high = sorted(rng.sample(list(days.values()), 2))
            least = rng.randrange(-30, 300)
            conditions = [f"day={rng.choice(FORMS)(low)}..{high:%Y-%m}", f"sizes={least}.."]
            expected = [
                n
                for n, day in days.items()
                if low <= day and day.replace(day=1) <= high and max(sizes[n], default=-99) >= least
            ]
            assert list(map(int, index.ids(chosen(index, *conditions)))) == expected
        index.delete(where=parse_where([f"day={low:%B %Y}"]))
        days = {n: day for n, day in days.items() if f"{day:%Y%m}" != f"{low:%Y%m}"}
        index = nwdindex.merge(index.path, index.path)
        assert index.total() == len(days)
