import random

import pytest

import nwdindex
from tests.cli.conftest import cli as cli
from tests.layers import model
from tests.support.corpus import write

LAYERS = ["word", "pos", "lemma"]


@pytest.fixture(scope="session")
def documents():
    return model.corpus(random.Random(0), 12)


@pytest.fixture(scope="session")
def tagged(documents, tmp_path_factory):
    """In two segments."""
    folder = tmp_path_factory.mktemp("tagged")
    first = write(folder / "a.vrt", model.vertical(documents[:7]))
    nwdindex.build(first, folder / "a.nwd", layers=LAYERS, keep_fields="half").close()
    second = write(folder / "b.vrt", model.vertical(documents[7:], 7))
    with nwdindex.add(folder / "a.nwd", second, layers=LAYERS) as index:
        yield index


@pytest.fixture
def build(tmp_path):
    def built(name, content, **options):
        return nwdindex.build(write(tmp_path / name, content), tmp_path / f"{name}.nwd", **options)

    return built
