from tests.cli.conftest import cli as cli
from tests.learn.conftest import foreign as foreign
from tests.learn.conftest import index as index
from tests.learn.conftest import wordnet as wordnet
