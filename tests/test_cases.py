"""Small inputs with their right counts, through the command line."""

import json

import pytest

import nwdindex
from nwdindex.cli import main
from tests.support.shared import SHARED

CASE_FILE = SHARED / "cases" / "cases.jsonl"
CASES = (
    [json.loads(line) for line in CASE_FILE.read_bytes().splitlines()] if CASE_FILE.exists() else []
)
DUMP = """<mediawiki xml:lang="en"><siteinfo><dbname>enwiki</dbname></siteinfo>
<page><title>Zzz</title><ns>0</ns><id>1</id><revision><id>1</id><text>{}</text></revision></page>
</mediawiki>"""


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['kind']}-{case['name']}")
def test_case(case, tmp_path, capsys):
    wikitext = case.get("wikitext", "").replace("&", "&amp;").replace("<", "&lt;")
    for name, content in case.get("files", {"wiki.xml": DUMP.format(wikitext)}).items():
        path = tmp_path / "source" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode(case.get("encoding", "utf-8")))
    output = tmp_path / "index.nwd"
    status = main(["build", str(tmp_path / "source"), "-o", str(output), *case.get("args", [])])
    if "error" in case:
        assert (status, output.exists()) == (1, False)
        assert case["error"] in capsys.readouterr().err
        return
    assert status == 0
    index = nwdindex.open(output)
    assert index.total() == case.get("documents", index.total())
    for count in case["counts"]:
        assert index.count(*count["terms"], unit=count.get("unit", "document")) == count["joint"], (
            count
        )
