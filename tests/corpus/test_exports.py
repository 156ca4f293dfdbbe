"""Tables and records as tools save them."""

import csv
import json

import pandas as pd
import pytest

from nwdindex.corpus.batches import as_list
from nwdindex.errors import InputError, LimitError
from tests.support.corpus import read, write

TEXTS = ["Owls hunt voles", 'She said "no", twice', "Bats sleep"]
FRAME = pd.DataFrame({"year": [2001, 2002, 2003], "text": TEXTS})


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def page(*texts):
    return [{"year": 2001 + TEXTS.index(text), "text": text} for text in texts]


ROWS = "2001,Owls hunt voles\n", '2002,"She said ""no"", twice"\n', "2003,Bats sleep\n"
R_TABLE = (
    '"year"\t"text"\n"a"\t2001\t"Owls hunt voles"\n'
    '"b"\t2002\t"She said \\"no\\", twice"\n"c"\t2003\t"Bats sleep"\n'
)
SAVED = {
    **{f"{way}.json": FRAME.to_json(orient=way) for way in ("columns", "index", "split", "table")},
    "indented.json": FRAME.to_json(indent=2),
    "lists.json": json.dumps(FRAME.to_dict("list")) + "\n\n\n",
    "blocks.jsonl": lines(
        *(FRAME.assign(id=[1, 2, 3])[a:b].to_dict("list") for a, b in ((0, 2), (2, 3)))
    ),
    "pages.jsonl": lines(
        {"data": page(*TEXTS[:2]), "includes": {"tweets": [{"text": "quoted"}]}, "meta": {}},
        {"meta": {"result_count": 0}},
        {"data": []},
        {"data": page(TEXTS[2]), "errors": [{"detail": "gone"}]},
    ),
    "pages.json": json.dumps([{"results": page(*TEXTS[:2])}, {"results": page(TEXTS[2])}]),
    "arrays.jsonl": lines(page(*TEXTS[:2]), page(TEXTS[2])),
    "stream.jsonl": lines(*({"data": record, "rules": [{"tag": 1}]} for record in page(*TEXTS))),
    "search.json": json.dumps({"hits": {"hits": [{"_source": r} for r in page(*TEXTS)]}}),
    "joined.csv": f"year,text\n{ROWS[0]}\ufeffYear,Text\n{ROWS[1]}year,text\n{ROWS[2]}",
    "reordered.csv": f"year,text\n{ROWS[0]}{ROWS[1]}text,year\nBats sleep,2003\n",
    "spark.csv": f'year,text\n{ROWS[0]}2002,"She said \\"no\\", twice"\n{ROWS[2]}',
    "r.tsv": R_TABLE,
    "r.txt": R_TABLE.replace("\t", " "),
    "r.csv": R_TABLE.replace("\t", ";"),
    "unquoted-r.tsv": "year\ttext\n"
    + "".join(f"{n + 1}\t{2001 + n}\t{text}\n" for n, text in enumerate(TEXTS)),
    "table.txt": "year,text\n" + "".join(ROWS),
    "table.xls": FRAME.to_csv(sep="\t", index=False),
    "spare.csv": "year,text,body\n" + "".join(row.replace(",", ", ,", 1) for row in ROWS),
    "spare.jsonl": lines(*({**r, "text": None, "content": r["text"]} for r in page(*TEXTS))),
    "wide.csv": FRAME.assign(**{"n" * 70_000: 1})[["n" * 70_000, "year", "text"]].to_csv(),
    "many.csv": ",".join(f"column_{n}" for n in range(9000))
    + ",year,text\n"
    + "".join("," * 9000 + row for row in ROWS),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_same_table(tmp_path, name):
    write(tmp_path / name, SAVED[name])
    result = read(tmp_path, keep_fields=("year",))
    assert result.documents == [(str(n), "", text) for n, text in enumerate(TEXTS, 1)]
    assert result.batch.fields["year"] == [b"2001", b"2002", b"2003"]


@pytest.mark.parametrize("way", ["columns", "index", "split"])
def test_the_labels_of_a_frame_are_ids(tmp_path, way):
    saved = FRAME.set_axis(list("abc")).to_json(orient=way)
    assert read(write(tmp_path / "c.json", saved)).ids == ["a", "b", "c"]


def test_an_article_is_no_wrapper_of_its_comments(tmp_path):
    article = {"story": "Owls hunt voles at dusk", "comments": [{"text": "Nice"}]}
    with pytest.raises(InputError, match="not clear which field"):
        read(write(tmp_path / "c.jsonl", lines(article, article)))


def test_a_bad_page_costs_one_line(tmp_path):
    saved = lines({"data": page(TEXTS[0])}) + '{"data": [\n' + lines({"data": page(TEXTS[2])})
    result = read(write(tmp_path / "c.jsonl", saved), skip_bad=True)
    assert (result.texts, len(result.batch.bad)) == ([TEXTS[0], TEXTS[2]], 1)


@pytest.mark.parametrize("name", ["c.csv", "c.jsonl", "c.json", "c.parquet"])
def test_titles_are_not_indexed_alone(tmp_path, name):
    frame = pd.DataFrame({"title": list("ABC"), "text": "", "article": TEXTS})
    path = tmp_path / name
    writers = {
        ".csv": frame.to_csv,
        ".jsonl": lambda path: frame.to_json(path, orient="records", lines=True),
        ".json": frame.to_json,
        ".parquet": frame.to_parquet,
    }
    writers[path.suffix](path)
    with pytest.raises(InputError, match=r"the text is empty.*text_field.*'article'"):
        read(path)
    assert read(path, text_field="text").texts == [""] * 3


def test_two_spare_texts_are_unclear(tmp_path):
    with pytest.raises(InputError, match=r"line 2: 'text' is empty.*text_field"):
        read(write(tmp_path / "c.csv", "text,body,content\n,one,other\n"))


@pytest.mark.parametrize(
    ("saved", "place"),
    [
        ("1\tOwls hunt\tx\n2\tBats, they sleep\ty\n", "2"),
        ('2,Owls hunt\n1,"Bats, they sleep"\n', "2"),
        ("# Exported today\nOwls hunt\t1\nBats, they sleep\t0\n", "1"),
        ("Owls hunt;1\nBats, they sleep;0\n", "1"),
        ("Owls hunt\nBats, they sleep\n", "1"),
        ('id,text\n1,Owls hunt\n2,"Bats, they sleep"\n', "2"),
        ("sentence\tpolarity\nOwls hunt\tpos\nBats, they sleep\tneg\n", "1"),
        ("nr;Satz\n1;Owls hunt\n2;Bats, they sleep\n", "2"),
        (',0\n0,Owls hunt\n1,"Bats, they sleep"\n', "0"),
        ('[[7, "Owls hunt"], [8, "Bats, they sleep"]]', "2"),
    ],
)
def test_a_column_by_its_number(tmp_path, saved, place):
    path = write(tmp_path / ("c.json" if saved[0] == "[" else "c.txt"), saved)
    assert read(path, text_field=place).texts == ["Owls hunt", "Bats, they sleep"]


def test_a_lone_cell_is_no_row_of_a_table_without_a_header(tmp_path):
    with pytest.raises(InputError, match="line 3: the row has 1 cells"):
        read(write(tmp_path / "c.tsv", "Owls hunt\t1\nBats sleep\t0\nTotal\n"), text_field="1")


def test_other_columns_by_number(tmp_path):
    path = write(tmp_path / "c.tsv", "k1\tOwls\tThey hunt\t2001\nk2\tBats\tThey sleep\t2002\n")
    result = read(path, text_field="3", title_field="2", id_field="1", keep_fields=("4",))
    assert result.documents == [("k1", "Owls", "They hunt"), ("k2", "Bats", "They sleep")]
    assert result.batch.fields == {"4": [b"2001", b"2002"]}
    with pytest.raises(InputError, match="no column '5'"):
        read(path, text_field="5")


@pytest.mark.parametrize(
    "saved",
    [
        "ham\tSee you at six\nspam\tWin a prize, now\nham\tFine\n",
        "who;when;said\nAnn;2001;Owls hunt\nBo;2002;Bats sleep\n",
        'key,speech\n1,"Owls, they hunt"\n2,Bats sleep\n',
    ],
)
def test_a_table_named_txt_is_not_one_document(tmp_path, saved):
    write(tmp_path / "c.txt", saved)
    with pytest.raises(InputError, match=r"c.txt is a table.*text_field"):
        read(tmp_path)
    assert read(tmp_path, format="text").texts == [saved]


@pytest.mark.parametrize(
    "prose",
    [
        "Contents\tPage\nOwls\t1\nBats\t2\n",
        "Text\tNotes\nOne\ta\n\nOwls hunt voles at dusk, and bats sleep in caves by day.\n",
        "Body,mind\nand soul,\nthey say, are three things that are hard to keep together.\n",
        "\tOwls hunt.\n\tBats sleep.\n\tFoxes dig.\n",
        "Owls hunt, bats sleep\nFoxes dig, larks sing\nCats nap, dogs run\n",
        "她说,好\n他说,不\n我说,走\n",
        "Its formula is (Mg,Fe)SiO.\nAs a gem, it is green.\nOn land, it is rare.\n",
        "A road.\n!scope=col|miles\n!scope=col|east exits\n!scope=col|west exits\n",
        "| bird | food |\n|---|---|\n|barn owl|field voles|\n",
        "It cost 1,000 dollars.\nThen 2,000 more.\nAnd at last 3,000 again.\n",
    ],
)
def test_prose_that_looks_like_a_table(tmp_path, prose):
    assert read(write(tmp_path / "c.txt", prose)).texts == [prose]


def test_a_comma_in_every_text_is_no_row_name(tmp_path):
    with pytest.raises(InputError, match="line 2: the row has 3 cells"):
        read(write(tmp_path / "c.csv", "id,text\n1,Well, owls hunt\n2,Yes, bats sleep\n"))


def test_missing_values(tmp_path):
    saved = '"title","land","text"\nNA,"NA","Owls"\n"NA",NA,NA\n"B",\\N,"say ""NA"""\n'
    result = read(write(tmp_path / "r.csv", saved), keep_fields=("land",))
    assert result.documents == [("1", "", "Owls"), ("2", "NA", ""), ("3", "B", 'say "NA"')]
    assert result.batch.fields["land"] == [b"NA", b"", b""]
    result = read(write(tmp_path / "c.csv", "land,text\nNA,Owls\nZA,NA\n"), keep_fields=("land",))
    assert (result.texts, result.batch.fields["land"]) == (["Owls", ""], [b"NA", b"ZA"])


def test_backslashes_that_escape_nothing_stay(tmp_path):
    saved = 'id,text\n1,"C:\\temp\\"\n2,"a \\""b"\n'
    assert read(write(tmp_path / "c.csv", saved)).texts == ["C:\\temp\\", 'a \\"b']
    saved = 'id,text\n1,"5\\""\n2,"new\\nline \\\\"\n'
    assert read(write(tmp_path / "c.csv", saved)).texts == ['5"', "new\\nline \\"]


def test_the_csv_limit_of_the_program_is_left_alone(tmp_path):
    before = csv.field_size_limit(100)
    try:
        assert read(write(tmp_path / "c.csv", f'text\n"{"a" * 200_000}"\n')).texts == [
            "a" * 200_000
        ]
        assert csv.field_size_limit() == 100
    finally:
        csv.field_size_limit(before)


@pytest.mark.parametrize(
    ("held", "text"),
    [
        ("Salt &amp; pepper &#39;n&#x27; caf&eacute;", "Salt & pepper 'n' café"),
        ("a&amp;#x200B;b &amp;amp; c", "a\u200bb & c"),
        ("AT&T; ?a=1&copy=2 &c; x < y > z List<B>", "AT&T; ?a=1&copy=2 &c; x < y > z List<B>"),
        ('A <i>fi</i>ne <a href="https://x.example">one</a> <b> c', "A fine one <b> c"),
        ("Good.<br /><br />Bad<BR>end", "Good.\n\nBad\nend"),
        ('<p>Hi <a href="https://x.example">you</a></p><p>Bye</p>', "Hi you\n\nBye"),
        ("cut \ud83d and \udcc0, but 😊 and \\ud83d", "cut \ufffd and \ufffd, but 😊 and \\ud83d"),
        (["in", "New York", "we", "ate", "."], "in New York we ate ."),
        ([["Owls", "hunt"], ["Bats", "sleep"]], "Owls hunt\n\nBats sleep"),
        (["Heading", "Owls hunt voles at dusk."], "Heading\n\nOwls hunt voles at dusk."),
        (["猫头鹰捕食。", "蝙蝠睡觉。"], "猫头鹰捕食。\n\n蝙蝠睡觉。"),
    ],
    ids=range(11),
)
@pytest.mark.parametrize("layout", ["alike", "mixed", "array"])
def test_what_a_text_field_holds(tmp_path, held, text, layout):
    records = [{"text": held}, {"text": "x", **({"more": 1} if layout == "mixed" else {})}]
    saved = json.dumps(records) if layout == "array" else lines(*records)
    assert read(write(tmp_path / "c.json", saved)).texts == [text, "x"]


ABOUT_TAGS = ["use <br> or <p> tags", "<div>a</div><script>run()</script>", "a <b>bold</b> word"]
SAVERS = {
    "c.csv": lambda frame, path: frame.to_csv(path, index=False),
    "c.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "c.json": lambda frame, path: frame.to_json(path, orient="records"),
}


@pytest.mark.parametrize("name", SAVERS)
def test_a_source_is_html_or_not_as_a_whole(tmp_path, name, caplog):
    def texts(held, **options):
        caplog.clear()
        SAVERS[name](pd.DataFrame({"text": held}), tmp_path / name)
        with caplog.at_level("INFO"):
            return read(tmp_path / name, **options).texts

    prose = ABOUT_TAGS + TEXTS * 3
    assert texts(prose) == prose
    assert "2 texts with tags that count as words" in caplog.text
    assert texts(prose, html=True)[:3] == ["use\nor\n\ntags", "a", "a bold word"]
    assert texts(ABOUT_TAGS[:1]) == ABOUT_TAGS[:1]
    pages = ["<p>Owls &amp; bats</p>", "One<br>two", "Plain", "See:<ul><li>a</li><li>b</li></ul>"]
    assert texts(pages) == ["Owls & bats", "One\ntwo", "Plain", "See:\n\na\n\nb"]
    assert "3 texts with tags, read as HTML" in caplog.text
    assert texts(pages, html=False) == pages


def test_the_first_rows_of_parquet_decide_for_every_part(tmp_path):
    path, texts = tmp_path / "c.parquet", TEXTS * 2 + ["<p>a</p>"] * 6
    pd.DataFrame({"text": texts}).to_parquet(path, row_group_size=6)
    _, part = read(path).plan.sources[0].splits(1)
    (chunk,) = part.chunks(1, lambda _: None, 1 << 30)
    assert chunk.parse().texts == [b"<p>a</p>"] * 6


@pytest.mark.parametrize(
    "saved",
    [
        '"text"\t"note"\n"1"\t"Owls hunt"\t""\n"2"\t"Bats sleep"\t""\n',
        '"text","note"\n"owl","Owls hunt",\n"bat","Bats sleep",\n',
        '"who","text","note"\n"1","A B","Owls hunt",\n"2","C","Bats sleep",\n',
        "year\ttext\tnote\n1\t2001\tOwls hunt\t\n2\t2002\tBats sleep\t\n",
        # These only end each row with a delimiter.
        "id\ttext\tnote\n1\tOwls hunt\tso they say\t\n2\tBats sleep\tall day long\t\n",
        '"year","text"\n2001,"Owls hunt",\n2002,"Bats sleep",\n',
        "year\ttext\tnote\n2001\tOwls hunt\tso they say\t\n2002\tBats sleep\tall day long\t\n",
    ],
)
def test_row_names_before_an_empty_last_column(tmp_path, saved):
    assert read(write(tmp_path / "c.tsv", saved)).texts == ["Owls hunt", "Bats sleep"]


def test_entities_in_a_table(tmp_path):
    path = write(tmp_path / "c.csv", "title,text\nQ&amp;A,one<br/>two &lt;3\n")
    assert read(path).documents == [("1", "Q&A", "one\ntwo <3")]


WHOLE = "The river rose and the bridge is closed"


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"text": "The river ro… https://t.example/a", "full_text": WHOLE}, WHOLE),
        ({"text": "The river rose", "note_tweet": {"text": WHOLE}}, WHOLE),
        ({"text": "@a …", "truncated": True, "extended_tweet": {"full_text": WHOLE}}, WHOLE),
        (
            {"full_text": "RT @a: The ri…", "retweeted_status": {"full_text": WHOLE}},
            f"RT @a: {WHOLE}",
        ),
        ({"text": "A summary", "full_text": WHOLE}, "A summary"),
        ({"text": "Dry here", "extended_tweet": None}, "Dry here"),
    ],
)
def test_a_post_that_was_cut_short(tmp_path, record, text):
    assert read(write(tmp_path / "c.jsonl", lines(record))).texts == [text]


@pytest.mark.parametrize("form", [lambda records: lines(*records), json.dumps])
def test_long_numbers_stay_apart(tmp_path, form):
    ids = [10**29 + 1, 10**29 + 2, -(10**29)]
    records = [{"id": id, "text": "a", "refs": [id, "b c"]} for id in ids]
    result = read(write(tmp_path / "c.json", form(records)), keep_fields=("refs",))
    assert result.ids == list(map(str, ids))
    assert [as_list(refs.decode()) for refs in result.batch.fields["refs"]] == [
        [str(id), "b c"] for id in ids
    ]


def test_a_value_that_is_no_list_is_its_own_item():
    assert [as_list(text) for text in ("", "a", "[sic]", "[]")] == [[], ["a"], ["[sic]"], []]


@pytest.mark.parametrize("depth", [300, 900, 1000, 5000])
@pytest.mark.parametrize("frame", ["{}\n", "[{}]"])
@pytest.mark.parametrize("record", ['{{"text": {}}}', '{{"text": "a", "title": {}}}'])
def test_deep_nesting_is_read_or_named(tmp_path, depth, frame, record):
    nested = "[" * depth + "]" * depth
    path = write(tmp_path / "c.json", frame.format(record.format(nested)))
    try:
        assert read(path).documents == [("1", nested, "a")]
    except InputError as error:
        assert "c.json, line 1" in str(error)


@pytest.mark.parametrize("frame", ["{}\n", '{{"text": "a"}}\n{}\n', "[{}]"])
def test_json_of_countless_values_is_refused_before_it_is_parsed(tmp_path, frame):
    record = '{"text": "a", "unused": [' + "[]," * 1_500_000 + "[]]}"
    with pytest.raises(LimitError, match=r"c.json, line \d: JSON with this many values"):
        read(write(tmp_path / "c.json", frame.format(record)), memory=64 << 20)
    text = json.dumps({"text": '"[],' * 1_000_000})
    assert read(write(tmp_path / "c.json", frame.format(text)), memory=64 << 20).texts
