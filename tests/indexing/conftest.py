import pytest

from tests.support import small


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    small.shrink(monkeypatch)
