"""The reference pages say what the declarations say."""

import inspect
import runpy

import pytest

import nwdindex
from nwdindex.commands.catalogue import COMMANDS
from nwdindex.parameters import PARAMETERS
from tests.support.shared import REPOSITORY

PAGES = dict(runpy.run_path(str(REPOSITORY / "tools" / "write_reference.py"))["pages"]())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_current(page):
    is_current = page.read_text("utf-8") == PAGES[page]
    assert is_current, "run tools/write_reference.py"


def test_every_exported_name_is_documented():
    page = (REPOSITORY / "docs" / "reference" / "python.md").read_text("utf-8")
    for name in nwdindex.__all__:
        assert f"`{name}`" in page or f"`{name}(" in page, name
        own = getattr(nwdindex, name).__doc__
        # A dataclass or a named tuple makes up a docstring from its signature.
        assert own, name
        assert not inspect.cleandoc(own).startswith(f"{name}("), name


def test_every_row_of_the_tables_is_in_use():
    used = {name for command in COMMANDS.values() for name in command.slots}
    assert PARAMETERS.keys() - used == set()
    for command in COMMANDS.values():
        assert command.rows.keys() - command.slots.keys() == set(), command.name
