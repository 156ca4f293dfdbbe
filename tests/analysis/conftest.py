import pytest

from tests.support import farm


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    with farm.build(tmp_path_factory.mktemp("farm") / "farm.nwd") as built:
        yield built
