import json
from typing import NamedTuple

import pytest

from nwdindex.cli import main
from tests.support import farm


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def rows(self):
        assert self.status == 0, self.err
        return [line.split("\t") for line in self.out.splitlines()]


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        capsys.readouterr()
        return Outcome(main([str(word) for word in words]), *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def farm_path(tmp_path_factory):
    with farm.build(tmp_path_factory.mktemp("farm") / "farm.nwd") as built:
        return built.path
