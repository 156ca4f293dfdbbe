"""Spellings of dates, and the type that a field's values settle."""

import numpy as np
import pytest
from babel import Locale

from nwdindex.fields import dates, spellings
from nwdindex.fields.shapes import packed
from nwdindex.fields.survey import surveyed
from nwdindex.fields.types import NO_VALUE


def survey_of(texts):
    return surveyed(np.arange(len(texts)), packed(texts).take)


def read(*texts):
    """Each as ISO 8601, as precise as it was written; None if it is no date."""
    found = dates.read_dates(packed(texts), survey_of(texts))[0][0]
    units = {365 * dates.DAY: "Y", 28 * dates.DAY: "M", dates.DAY: "D", dates.MINUTE: "m", 1: "s"}
    return [
        str(np.datetime64(start, "us").astype(f"M8[{next(units[n] for n in units if size >= n)}]"))
        + ("" if zone == dates.NO_ZONE else f"{zone / dates.HOUR:+g}")
        if size
        else None
        for start, size, zone in zip(*(column.tolist() for column in found), strict=True)
    ]


SPELLINGS = {
    "2020-09-05": [
        *("2020-09-05", "2020/9/5", "2020.09.05", "20200905", "20200905.0", " 2020-09-05 "),
        *("5.9.2020", "05. 09. 2020", "5.9.20", "5 September 2020", "5-Sep-20", "05SEP2020"),
        *("September 5th, 2020", "Sat, Sept. 5, 2020", "2020 Sep 5", "5 septembre 2020", "44079"),
        *("Samstag, 5. September 2020", "5 de septiembre de 2020", "5 сентября 2020 г."),
        *("5 września 2020", "2020. szeptember 5.", "2020年9月5日", "2020년 9월 5일"),
        *(
            "5 Σεπτεμβρίου 2020",
            "5 Eylül 2020",
            "5. syyskuuta 2020",
            "sábado, 5 de setembro de 2020",
        ),
    ],
    "2019-12-03": ["mar. 3 déc. 2019", "3 decembre 2019", "3 DÉCEMBRE 2019"],
    "2020-01-01": ["1er janvier 2020"],
    "2019-03-25": ["3/25/19", "25/3/19", "25-03-2019", "25 mar. 2019"],
    "1950-03-25": ["3/25/50"],
    "2020-09": ["2020-09", "9/2020", "Sep 2020", "202009", "2020-09-00", "20200900", "2020年9月"],
    "1593": ["1593", "[1593?]", "ca. 1593", "c1593", "Spring 1593", "1593 Jan-Feb", "1593.0"],
    "2020-09-05T00:30": ["2020-09-05 00:30", "Sep 5, 2020 12:30 AM", "5 Sep 2020 at 0:30"],
    "2020-09-25T13:30": ["9/25/20 1:30 PM", "2020-09-25 13:30 CEST", "25.09.2020, 13:30"],
    "2020-09-05T18:00:00": ["44079.75", "20200905180000", "20200905T180000"],
    "2020-09-05T18:00:00+0": [
        *("1599328800", "1599328800.0", "1599328800000", "1599328800000000000"),
        *("2020-09-05T18:00:00Z", "2020-09-05 18:00:00.000123+00", "20200905T180000Z"),
        *("Sat Sep 05 18:00:00 +0000 2020", "Sat, 05 Sep 2020 18:00:00 GMT"),
    ],
    "2020-09-05T18:00:00-7": ["Sat, 5 Sep 2020 18:00:00 -0700 (PDT)", "2020-09-05T18:00:00-07:00"],
    "2020-09-05T18:00:00+5.5": ["2020-09-05T18:00:00+05:30"],
    None: [
        *("2020-02-30", "2020-13", "13/13/2020", "soon", "5 May", "Apr-20", "1998-1999", "1/2/3"),
        *("Chapter 2020", "7", "2020.5", "2020-09-05 25:00", "https://example.org/2020/09/05"),
        *("3 days ago", "12:30", "0000-00-00", "2019 Dec-2020 Jan", "1590s", "[159-?]", *NO_VALUE),
    ],
}


@pytest.mark.parametrize("meant", SPELLINGS)
def test_spellings(meant):
    texts = SPELLINGS[meant]
    assert {text: read(text)[0] for text in texts} == dict.fromkeys(texts, meant)


def test_a_value_is_read_in_the_light_of_the_others():
    assert read("1/2/2020", "13/2/2020") == ["2020-02-01", "2020-02-13"]
    assert read("1/2/20", "2/13/2020 10:00")[0] == "2020-01-02"
    assert read("-5680281600000", "1814400000")[1] == "1970-01-22T00:00:00+0"
    assert read("1599328800000", "1814400000")[1] == "2027-07-01T00:00:00+0"
    assert read("44079", "2020") == ["2020-09-05", None]


def test_no_name_is_two_months():
    months = spellings._names(spellings.LANGUAGES)[0]
    for language in spellings.LANGUAGES.split():
        assert spellings._names(language)[0].items() <= months.items()
        for number, name in Locale.parse(language).months["format"]["wide"].items():
            assert read(f"15 {name} 2020") == [f"2020-{number:02}-15"]


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("number", ["1999", "2020.0", "", "NA"]),
        ("number", ["-1.5", "1e3", "007"]),
        ("number", ["1599328800"]),
        ("number", ["20200905", "31452104"]),
        ("date", ["20200905", "20191231"]),
        ("date", ["1999", "May 2020", "1599328800", "NaT"]),
        ("date", ["1/2/2020"]),
        ("text", ["2020-09-05", "unknown"]),
        ("text", ["1,5", "2"]),
        ("text", [""]),
        ("text", [*map(str, range(500)), "many", *map(str, range(500, 1000))]),
    ],
)
def test_a_type_is_that_of_all_values(kind, texts):
    assert survey_of(texts).kind == kind
