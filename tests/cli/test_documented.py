import glob
import io
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support.shared import REPOSITORY


@pytest.mark.parametrize(
    "page",
    [
        "reference/commands",
        "reference/counting",
        "reference/chance",
        "reference/fields",
        "reference/coherence",
        "reference/concepts",
        "reference/changing",
        "reference/recipe",
        "reference/terms",
        "reference/study",
        "guide",
        "reference/python",
        "reference/methods",
        "reference/profiles",
        "../README",
    ],
)
def test_the_examples_run(cli, monkeypatch, page):
    Path("data").symlink_to(REPOSITORY / "data")
    Path("docs").symlink_to(REPOSITORY / "docs")
    text = (REPOSITORY / "docs" / f"{page}.md").read_text("utf-8")
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert blocks
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            piped = b""
            for command in re.split(r" \| (?=[^']*(?:'[^']*'[^']*)*$)", line):
                piped = run(cli, monkeypatch, command, piped)


def run(cli, monkeypatch, command, standard_input):
    if not command.startswith("nwdindex "):
        done = subprocess.run(
            command, shell=True, check=True, input=standard_input, capture_output=True
        )
        return done.stdout
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(standard_input)))
    words = shlex.split(command)[1:]
    if words[0] == "ncd":
        words = [path for word in words for path in sorted(glob.glob(word))[:4] or [word]]  # noqa: PTH207
    outcome = cli(*words)
    assert outcome.status == 0, outcome.err
    assert "does not occur" not in outcome.err
    assert "Unknown:" not in outcome.err
    return outcome.out.encode()
