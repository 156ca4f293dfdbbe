"""Who is answered, what is refused, and how the server lives and stops."""

import contextvars
import json
import logging
import queue
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from starlette.requests import ClientDisconnect

import nwdindex
from nwdindex.commands.catalogue import COMMANDS
from nwdindex.commands.command import Command
from nwdindex.errors import UsageError
from nwdindex.progress import checkpoint, waited_for
from nwdindex.web import limits, work
from nwdindex.web.routes import ROUTES, Route
from nwdindex.web.server import admission, open_in_browser
from tests.web.conftest import Client, serving

COUNT = json.dumps({"terms": ["horse"]})


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Host": "rebound.test"}, 403),
        ({"Host": "localhost.rebound.test:80"}, 403),
        ({"Host": "localhost:80@rebound.test"}, 403),
        ({"Host": ""}, 403),
        ({"Origin": "https://other.test"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_other_sites_are_refused(client, headers, status):
    for reply in (
        client.send("POST", "/api/count", COUNT, **headers),
        client.send("GET", "/", **headers),
    ):
        assert reply.status == status
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert "access-control-allow-origin" not in reply.headers


def test_only_loopback_goes_without_a_token():
    assert admission("127.0.0.2", False)[1:] == (
        ("127.0.0.2", "localhost", "127.0.0.1", "[::1]"),
        None,
    )
    with pytest.raises(UsageError, match="for loopback only"):
        admission("0.0.0.0", False)
    tokens = {admission(bound, True)[2] for bound in ("0.0.0.0", "::", "127.0.0.1", "::1")}
    assert len(tokens) == 4
    assert all(len(token) >= 32 for token in tokens)


def test_a_token_comes_in_the_address_a_header_or_a_cookie(path):
    with serving(path) as client:
        address, _, token = client.address.partition("?token=")
        client = Client(address)
        for target in ("/", "/main.js", "/progress", "/?token=", f"/?token={token[:-1]}%C3%A9"):
            assert token not in client.send("GET", target).error(401)
        assert client.ask("info").status == 401
        assert client.send("POST", "/api/info", Authorization="Bearer wrong").status == 401
        assert client.send("POST", "/api/info", Authorization=f"Bearer {token}").status == 200
        cookie = client.send("GET", f"/?token={token}").headers["set-cookie"].partition(";")[0]
        assert client.send("POST", "/api/info", Cookie=cookie).status == 200
        assert client.send("POST", "/api/info", Cookie=cookie, Origin="null").status == 403


def test_a_script_fixes_the_token_or_does_without(path, monkeypatch):
    monkeypatch.setenv("NWDINDEX_TOKEN", "my-own.1")
    with serving(path) as client:
        assert client.address.endswith("/?token=my-own.1")
        assert client.ask("info").status == 200
    with serving(path, token=False) as client:
        assert "token" not in client.address
        assert client.ask("info").status == 200
    monkeypatch.setenv("NWDINDEX_TOKEN", "a; Domain=b")
    with pytest.raises(UsageError, match="NWDINDEX_TOKEN may hold only"):
        admission("127.0.0.1", True)


def test_the_token_is_not_on_the_browsers_command_line(monkeypatch):
    opened = queue.Queue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    open_in_browser("http://127.0.0.1:1/?token=secret")
    address = opened.get(timeout=60)
    assert "secret" not in address
    assert "?token=secret" in Path(url2pathname(urlsplit(address).path)).read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="it reads the process's mappings")
def test_an_idle_server_lets_go_of_deleted_documents(tmp_path):
    path = tmp_path / "shrinking.nwd"
    nwdindex.build([nwdindex.Document(id, f"horse {id}") for id in "ab"], path).close()
    command = [sys.executable, "-m", "nwdindex", "serve", path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            client = Client(server.stdout.readline().strip())
            for question in ("show", "concordance", "frequency"):
                assert client.ask(question, terms=["horse"], unit="sentence").json
            assert client.ask("terms").json
            nwdindex.delete(path, ids=["a"])
            maps, deadline = Path(f"/proc/{server.pid}/maps"), time.monotonic() + 60
            while re.search(r"shrinking\.nwd.*\(deleted\)", maps.read_text()):
                assert time.monotonic() < deadline
                time.sleep(0.05)
        finally:
            server.kill()


@pytest.mark.parametrize("target", ["/../app.py", "/%2e%2e/app.py", "/views", "//manifest.json"])
def test_only_the_pages_own_files_are_served(client, target):
    assert client.send("GET", target).error(404)


@pytest.mark.parametrize("command", ["build", "add", "write_matrix", "close", "run", "__init__"])
def test_what_writes_or_reads_files_has_no_route(client, command):
    assert "count, distance" in client.ask(command).error(404)


@pytest.mark.parametrize(
    ("command", "body", "cause"),
    [
        ("count", b"terms=horse", "JSON object"),
        ("count", b'{"terms": ["\xff"]}', "UTF-8"),
        ("count", rb'{"terms": ["\ud800"]}', "JSON object"),
        ("count", b"[" * 100_000, "Expected `object`"),
        ("count", b"", "at least one term"),
        ("count", {"terms": [1]}, "`terms[0]`"),
        ("count", {"terms": ["?"]}, "'?'"),
        ("count", {"terms": ["a AND"], "query": True}, "column 6"),
        ("count", {"terms": ["a"], "unit": "page"}, "page"),
        ("count", {"terms": ["a"], "where": {"yeer": 1}}, "no field 'yeer'"),
        ("count", {"terms": ["a"], "output": "x.csv"}, "The arguments are: terms, unit"),
        ("count", {"terms": ["a"] * 101}, "<= 100"),
        ("pairs", {}, "needs 'pairs'"),
        ("pairs", {"pairs": [["a"]]}, "`pairs[0]`"),
        ("matrix", {"terms": "terms.txt"}, "Expected `array`"),
        ("matrix", {"terms": ["a"] * 1001}, "1,000,000 cells"),
        ("show", {"terms": ["a"], "limit": 10**9}, "`limit`"),
        ("document", {"number": 999}, "no document number 999"),
        ("examples?format=csv", {}, "no table"),
        ("info?format=xml", {}, "json, csv, tsv"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_request_is_told_why(client, command, body, cause):
    body = body if isinstance(body, bytes) else json.dumps(body)
    assert cause in client.send("POST", f"/api/{command}", body).error()


def test_sizes_are_limited(client, monkeypatch):
    # Nothing follows these headers, so the refusal cannot have waited for the body.
    assert "8 MB" in client.send("POST", "/api/count", **{"Content-Length": 10**9}).error(413)
    monkeypatch.setattr(limits, "REQUEST_BYTES", 100)
    assert client.send("POST", "/api/count", iter([b" " * 101])).error(413)
    monkeypatch.setattr(limits, "ANSWER_BYTES", 100)
    assert "at most 100 B" in client.ask("terms").error()


def test_warnings_go_to_the_one_who_asked(client):
    reply = client.ask("count", terms=["horse OR rider"])
    assert "taken literally" in json.loads(reply.headers["nwdindex-warnings"])[0]
    assert "nwdindex-warnings" not in client.ask("count", terms=["horse rider"]).headers


def test_slow_questions_report_progress_and_hold_up_no_others(client, monkeypatch):
    begun, released = threading.Semaphore(0), threading.Event()
    logger = logging.Logger("steps")
    logger.addHandler(work.REPORTS)

    def waits(index):
        logger.info("half way", extra={"share": 0.5})
        begun.release()
        return {"released": released.wait(120)}

    monkeypatch.setitem(ROUTES, "waits", Route(Command("waits", waits, slow=True)))
    with ThreadPoolExecutor(20) as pool:
        replies = [pool.submit(client.ask, "waits") for _ in range(20)]
        try:
            assert all(begun.acquire(timeout=60) for _ in range(4))
            assert client.ask("count", terms=["hermit"], unit="sentence").json["joint"] == 1
            first = client.send("GET", "/progress").json["questions"][0]
            assert (first["command"], first["message"], first["share"]) == (
                "waits",
                "half way",
                0.5,
            )
        finally:
            released.set()
    assert all(reply.result().json["released"] for reply in replies)


def test_a_changed_index_is_noticed(tmp_path):
    path = tmp_path / "growing.nwd"
    nwdindex.build([nwdindex.Document("a", "horse")], path).close()
    with serving(path) as client:
        assert client.ask("count", terms=["horse"]).json["joint"] == 1
        with nwdindex.add(path, [nwdindex.Document("b", "horse")]) as grown:
            assert client.ask("count", terms=["horse"]).json == grown.counts("horse").to_dict()
        (path / "manifest.json").rename(tmp_path / "aside")
        assert "manifest.json" in client.ask("count", terms=["horse"]).error(500)
        (tmp_path / "aside").rename(path / "manifest.json")
        assert client.ask("count", terms=["horse"]).json["joint"] == 2


def test_the_command_explains_why_it_cannot_start(cli, client, path):
    taken = cli("serve", path, "--port", urlsplit(client.address).port)
    assert taken.status == 1
    assert "--port 0" in taken.err
    assert "no such index" in cli("serve", "absent.nwd", "--port", 0).err
    assert cli("serve", path, "--port", 70_000).status == 2


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C would reach the whole console")
def test_ctrl_c_does_not_wait_for_a_question(path):
    program = """
import signal, sys, threading
signal.alarm(120)
from nwdindex.cli import main
from nwdindex.web.routes import ROUTES, Command, Route
endless = lambda index: (print(flush=True), threading.Event().wait())
ROUTES["endless"] = Route(Command("endless", endless))
main(["serve", sys.argv[1], "--port", "0"])"""
    command = [sys.executable, "-c", program, path]
    with ThreadPoolExecutor(1) as pool, subprocess.Popen(command, stdout=subprocess.PIPE) as server:
        try:
            pool.submit(Client(server.stdout.readline().decode().strip()).ask, "endless")
            server.stdout.readline()
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 130
        finally:
            server.kill()


def test_heavy_questions_leave_the_quick_lane_and_stop_when_their_askers_leave(client, monkeypatch):
    begun, ended, lanes = threading.Semaphore(0), queue.Queue(), set()

    def endless(index, term, left=5):
        lanes.add(threading.current_thread().name.partition("_")[0])
        begun.release()
        try:
            for _ in waited_for("Waiting", range(12_000 * (left > 5))):
                time.sleep(0.01)
        except Exception as error:
            ended.put(error)
            raise
        return {}

    command = Command("collocates", endless, rows=COMMANDS["collocates"].rows)
    monkeypatch.setitem(ROUTES, "collocates", Route(command))
    monkeypatch.setattr("nwdindex.web.cost.HEAVY", 50_000)
    askers = [client.begin("collocates", term="the", left=1000) for _ in range(12)]
    assert all(begun.acquire(timeout=60) for _ in range(4))
    assert lanes == {"slow"}
    assert client.ask("collocates", term="the").status == 200
    assert lanes == {"slow", "quick"}
    for asker in askers:
        asker.close()
    assert all(isinstance(ended.get(timeout=60), ClientDisconnect) for _ in range(4))
    deadline = time.monotonic() + 60
    while client.send("GET", "/progress").json["questions"]:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_collocates_stop_between_batches_and_what_is_kept_does_not(path, monkeypatch):
    def leave():
        raise ClientDisconnect

    monkeypatch.setattr("nwdindex.analysis.study.collocates.POSITIONS_AT_ONCE", 100)
    context = contextvars.copy_context()
    context.run(checkpoint.set, leave)
    with nwdindex.open(path) as index:
        with pytest.raises(ClientDisconnect):
            context.run(index.collocates, "the")
        assert context.run(index.neighbors, "horse", method="profile").terms


def test_a_half_sent_request_is_timed_out_and_a_slow_answer_is_not(client, monkeypatch):
    monkeypatch.setattr(limits, "REQUEST_SECONDS", 0.3)
    released = threading.Event()
    waits = Command("waits", lambda index: {"released": released.wait(60)})
    monkeypatch.setitem(ROUTES, "waits", Route(waits))
    patient, address = client.begin("waits"), urlsplit(client.address)
    head = f"POST /api/info?{address.query} HTTP/1.1\r\nHost: localhost\r\n"
    for start in ("", head, head + "Content-Length: 9\r\n\r\n{"):
        with socket.create_connection((address.hostname, address.port), 60) as connection:
            connection.sendall(start.encode())
            assert connection.recv(1) == b""
    released.set()
    assert patient.getresponse().status == 200
    patient.close()
