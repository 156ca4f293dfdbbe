import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.support.shared import REPOSITORY


@pytest.mark.parametrize(
    "page",
    ["commands", "counting", "coherence", "concepts", "study", "tutorial", "python", "../README"],
)
def test_the_examples_run(cli, page):
    Path("data").symlink_to(REPOSITORY / "data")
    text = (REPOSITORY / "docs" / f"{page}.md").read_text("utf-8")
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
    assert blocks
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            if line.startswith("nwdindex "):
                outcome = cli(*shlex.split(line)[1:])
                assert outcome.status == 0, outcome.err
                assert "does not occur" not in outcome.err
            else:
                subprocess.run(line, shell=True, check=True)
