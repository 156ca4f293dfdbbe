"""Small inputs with their right counts, through the command line. See cases/README.md."""

import base64
import json
from pathlib import Path

import pytest

import nwdindex
from nwdindex.cli import main

CASES = [
    json.loads(line)
    for path in sorted(Path(__file__).with_name("cases").glob("*.jsonl"))
    for line in path.read_bytes().splitlines()
]
DUMP = """<mediawiki xml:lang="en"><siteinfo><dbname>enwiki</dbname></siteinfo>
<page><title>Zzz</title><ns>0</ns><id>1</id><revision><id>1</id><text>{}</text></revision></page>
</mediawiki>"""


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['kind']}-{case['name']}")
def test_case(case, tmp_path, capsys):
    for name, content in files_of(case).items():
        path = tmp_path / "source" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    output = tmp_path / "index.nwd"
    status = main(["build", str(tmp_path / "source"), "-o", str(output), *case.get("args", [])])
    if "error" in case or (status and "or_error" in case):
        assert (status, output.exists()) == (1, False)
        assert (case.get("error") or case["or_error"]) in capsys.readouterr().err
        return
    assert status == 0, capsys.readouterr().err
    with nwdindex.open(output) as index:
        assert "documents" not in case or index.total() == case["documents"]
        for count in case.get("counts", []):
            joint = index.count(*count["terms"], unit=count.get("unit", "document"))
            assert joint == count["joint"], count
    for question in case.get("ask", []):
        command, *arguments = question["args"]
        capsys.readouterr()
        assert main([command, str(output), *arguments, "--json"]) == 0, capsys.readouterr().err
        answer = json.loads(capsys.readouterr().out)
        assert {path: value_at(answer, path) for path in question["expect"]} == question["expect"]


def files_of(case):
    if "wikitext" in case:
        wikitext = case["wikitext"].replace("&", "&amp;").replace("<", "&lt;")
        return {"wiki.xml": DUMP.format(wikitext).encode()}
    encoding = case.get("encoding", "utf-8")
    texts = {name: text.encode(encoding) for name, text in case.get("files", {}).items()}
    return texts | {name: base64.b64decode(b) for name, b in case.get("base64_files", {}).items()}


def value_at(answer, path):
    for step in path.split("."):
        answer = answer[int(step)] if isinstance(answer, list) else answer[step]
    return answer
