from tests.cli.conftest import cli as cli
from tests.cli.conftest import farm_path as farm_path
from tests.web.conftest import client as client
from tests.web.conftest import path as path
