import http.client
import json
import threading
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest

import nwdindex
from nwdindex.web.server import open_server
from tests.cli.conftest import cli as cli
from tests.support import farm
from tests.web import abstracts

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script> <b>bold</b>'
HEBREW = "הסוס אוכל חציר ליד האסם"
ODD = [
    nwdindex.Document("<i>id</i>", f"🐴 A stirrup {MARKUP} by the horse.", MARKUP, {"year": 2021}),
    nwdindex.Document("rtl", f"{HEBREW}. הפרה אוכלת חציר בבוקר.", "חווה", {"year": 2021}),
    nwdindex.Document("sum", "A stirrup again.", "=1+1", {"year": 2021}),
]


class Reply(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self):
        assert self.status == 200, self.text
        return json.loads(self.text, parse_constant=pytest.fail)

    def error(self, status=400):
        assert self.status == status, self.text
        return json.loads(self.text)["error"]


class Client(NamedTuple):
    address: str

    def _sent(self, method, target, body, headers):
        connection = http.client.HTTPConnection("127.0.0.1", urlsplit(self.address).port, 300)
        token = self.address.partition("?token=")[2]
        known = {"Authorization": f"Bearer {token}"} if token else {}
        connection.request(method, target, body, known | headers)
        return connection

    def send(self, method, target, body=None, **headers):
        with closing(self._sent(method, target, body, headers)) as connection:
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read().decode())

    def begin(self, command, /, **arguments):
        """The connection on which a question has been sent."""
        return self._sent("POST", f"/api/{command}", json.dumps(arguments), {})

    def ask(self, command, /, **arguments):
        return self.send("POST", f"/api/{command}", json.dumps(arguments))

    def as_the_page(self, command, /, **arguments):
        return self.send("POST", f"/page/{command}", json.dumps(arguments))


@contextmanager
def serving(path, **options):
    server, address = open_server(path, port=0, **options)
    thread = threading.Thread(target=server.answer, daemon=True)
    thread.start()
    try:
        yield Client(address)
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="session")
def path(tmp_path_factory):
    """The farm, and documents that hold markup and right-to-left text."""
    path = tmp_path_factory.mktemp("web") / "farm.nwd"
    nwdindex.build([*farm.DOCUMENTS, *ODD], path).close()
    return path


@pytest.fixture(scope="session")
def client(path):
    with serving(path) as client:
        yield client


@pytest.fixture(scope="session")
def abstracts_client(tmp_path_factory):
    with serving(abstracts.build(tmp_path_factory.mktemp("abstracts"))) as client:
        yield client
