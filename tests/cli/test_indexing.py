import json
from pathlib import Path

from tests.dumps.test_fetch import mirror as mirror
from tests.support.shared import REPOSITORY

SAMPLE = REPOSITORY / "data" / "sample.xml"


def test_build_reports_as_info_does(cli):
    built = cli("build", SAMPLE, "-o", "s.nwd", "--jobs", "1", "--memory", "1G", "--json")
    assert built.json == cli("info", "s.nwd", "--json").json
    assert built.json["documents"] == len(cli("extract", SAMPLE).out.splitlines())
    assert "redirect" in built.err
    assert built.json["fingerprint"] in cli("verify", "s.nwd").out
    assert cli("build", SAMPLE, "-o", "s.nwd").status != 0
    assert cli("build", SAMPLE, "-o", "s.nwd", "--force").status == 0


def test_the_summary_names_what_was_left_out(cli):
    Path("corpus").mkdir()
    Path("corpus/a.jsonl").write_text('{"text": "horse"}\n{"text": "!!!"}\n{broken\n')
    Path("corpus/photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")
    assert cli("build", "corpus", "-o", "c.nwd").status == 1
    summary = cli("build", "corpus", "-o", "c.nwd", "--skip-bad").out
    assert all(part in summary for part in ("no tokens: 1", "photo.png", "line 3"))


def test_reading_and_token_options_reach_the_build(cli):
    Path("news.dat").write_bytes("key,head,body,year\nk1,Top,Cafés Apple,2020\n".encode("cp850"))
    reading = "--format csv --encoding cp850 --text-field body --title-field head --id-field key"
    source = "news.dat", *reading.split(), "--keep-field", "year"
    record = json.loads(cli("extract", *source).out)
    assert record == {"id": "k1", "title": "Top", "text": "Cafés Apple", "year": "2020"}

    tokens = "--keep-case", "--fold-accents", "--stem", "english", "--no-text"
    assert cli("build", *source, *tokens, "-o", "n.nwd").status == 0
    assert cli("count", "n.nwd", "Cafe", "apple", "--where", "year=2020", "--json").json["f"] == [
        1,
        0,
    ]
    assert "--no-text" in cli("show", "n.nwd", "Cafe").err


def test_add_and_merge_equal_one_build(cli):
    Path("a.txt").write_text("horse\nrider\n")
    Path("b.txt").write_text("hay\n")
    split = "--split", "line", "--json"
    whole = cli("build", "a.txt", "b.txt", "-o", "whole.nwd", *split).json
    assert whole["documents"] == 3
    for name in "ab":
        cli("build", f"{name}.txt", "-o", f"{name}.nwd", *split)
    merged = cli("merge", "a.nwd", "b.nwd", "-o", "m.nwd", "--json").json
    added = cli("add", "a.nwd", "b.txt", *split).json
    assert merged["fingerprint"] == added["fingerprint"] == whole["fingerprint"]


def test_a_fetched_folder_builds(cli, mirror):
    mirror.add_export()
    address = f"http://127.0.0.1:{mirror.server_port}"
    fetched = cli("fetch", "xwiki", "-o", "dumps", "--mirror", address, "--json").json
    assert [Path(name).parent.name for name in fetched["files"]] == ["dumps", "dumps"]
    assert cli("build", "dumps", "-o", "x.nwd", "--json").json["documents"] == 2
