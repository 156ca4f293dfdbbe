import pytest

from tests.cli.conftest import cli as cli
from tests.support import topics


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    with topics.build(tmp_path_factory.mktemp("topics") / "a.nwd", topics.texts(0)) as built:
        yield built


@pytest.fixture(scope="session")
def foreign(tmp_path_factory):
    """Other texts on the same topics, with every word translated."""
    lines = (" ".join(map(topics.translated, text.split())) for text in topics.texts(1))
    with topics.build(tmp_path_factory.mktemp("topics") / "b.nwd", lines) as built:
        yield built


@pytest.fixture(scope="session")
def wordnet(tmp_path_factory):
    return topics.write_wordnet(tmp_path_factory.mktemp("wordnet") / "dict")
