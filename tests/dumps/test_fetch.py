"""Against a mirror on loopback. No test here may leave `mirror` out."""

import bz2
import hashlib
import json
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.error import URLError

import pytest

from nwdindex.dumps import download
from nwdindex.dumps.mirror import fetch
from nwdindex.errors import InputError, UsageError
from tests.support.corpus import dump, page, read, write

PARTS = [bz2.compress(dump(page(id, "A", "words")).encode()) for id in (1, 2)]
CLASSIC = "xwiki-20260101-pages-articles-multistream.xml.bz2"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server
        mirror.requests.append((self.path, self.headers))
        body = mirror.files.get(self.path)
        fault = mirror.faults.pop(0) if mirror.faults and self.path.endswith(".bz2") else None
        if self.path.startswith(mirror.forbidden):
            fault = 403
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if fault != "no ranges" else 0
        if body is None or isinstance(fault, int) or start >= len(body):
            self.send_response(fault or (404 if body is None else 416))
            self.send_header("Retry-After", "7")
            self.end_headers()
            return
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body) - start))
        self.end_headers()
        self.wfile.write(body[start : start + 20] if fault == "drop" else body[start:])

    def log_message(self, *_):
        pass


class Mirror(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.files, self.faults, self.requests, self.waits = {}, [], [], []
        self.forbidden = ()

    def fetch(self, output, **options):
        return fetch("xwiki", output, mirror=f"http://127.0.0.1:{self.server_port}", **options)

    def _list(self, folder, day):
        self.files[folder] = self.files.get(folder, b"") + f'<a href="{day}/">{day}</a>'.encode()

    def add_classic(self, day="20260101", name=CLASSIC, status="done"):
        facts = {"size": len(PARTS[0]), "sha1": hashlib.sha1(PARTS[0]).hexdigest()}
        job = {"status": status, "files": {name: facts, "xwiki-multistream-index.txt.bz2": facts}}
        self._list("/xwiki/", day)
        status = json.dumps({"jobs": {"articlesmultistreamdump": job}})
        self.files[f"/xwiki/{day}/dumpstatus.json"] = status.encode()
        self.files[f"/xwiki/{day}/{name}"] = PARTS[0]

    def add_export(self, day="2026-02-01"):
        folder, sums = "/other/mediawiki_content_current/xwiki/", ""
        self._list(folder, day)
        for number, part in enumerate(PARTS, 1):
            name = f"xwiki-{day}-p{number}p{number}.xml.bz2"
            self.files[f"{folder}{day}/xml/bzip2/{name}"] = part
            sums += f"{hashlib.sha256(part).hexdigest()}  {name}\n"
        self.files[f"{folder}{day}/xml/bzip2/SHA256SUMS"] = sums.encode()

    @property
    def ranges(self):
        return [headers["Range"] for path, headers in self.requests if path.endswith(".bz2")]


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Mirror() as server:
        monkeypatch.setattr(download, "sleep", server.waits.append)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_the_newest_complete_dump_is_fetched_and_builds(mirror, tmp_path):
    mirror.add_classic()
    mirror.add_export()
    mirror.add_classic("20260301", status="in-progress")
    steps = []
    paths = mirror.fetch(tmp_path, progress=lambda done, total: steps.append(done))
    assert [path.read_bytes() for path in paths] == PARTS
    assert read(tmp_path).ids == ["1", "2"]
    assert steps == sorted(steps) and steps[-1] == sum(map(len, PARTS))
    assert all(headers["User-Agent"].startswith("nwdindex/") for _, headers in mirror.requests)
    assert mirror.fetch(tmp_path) == paths
    assert len(mirror.ranges) == 2


def test_a_date(mirror, tmp_path):
    mirror.add_classic()
    mirror.add_export()
    assert mirror.fetch(tmp_path, date="2026-01-01") == [tmp_path / CLASSIC]
    with pytest.raises(InputError, match="Its dates: 20260101, 20260201"):
        mirror.fetch(tmp_path, date="20250101")
    with pytest.raises(UsageError, match="not a date"):
        mirror.fetch(tmp_path, date="../x")


def test_it_resumes_and_waits_as_told(mirror, tmp_path):
    mirror.add_classic()
    mirror.faults = ["drop", 429, 503, "drop"]
    assert mirror.fetch(tmp_path)[0].read_bytes() == PARTS[0]
    assert mirror.ranges == [None, *["bytes=20-"] * 3, "bytes=40-"]
    assert mirror.waits == [1, 7, 7, 1]


@pytest.mark.parametrize(
    ("left", "faults"), [(PARTS[0][:9], ["no ranges"]), (b"other", []), (PARTS[0], [])]
)
def test_whatever_an_earlier_run_left(mirror, tmp_path, left, faults):
    mirror.add_classic()
    mirror.faults = list(faults)
    write(tmp_path / f"{CLASSIC}.part", left)
    assert mirror.fetch(tmp_path)[0].read_bytes() == PARTS[0]
    assert [path.name for path in tmp_path.iterdir()] == [CLASSIC]


def test_a_half_fetched_folder_does_not_build(mirror, tmp_path):
    mirror.add_export()
    mirror.faults = [None, *[503] * 5]
    with pytest.raises(InputError, match="503"):
        mirror.fetch(tmp_path)
    with pytest.raises(InputError, match="p2p2"):
        read(tmp_path)


def test_a_wrong_checksum(mirror, tmp_path):
    mirror.add_classic()
    mirror.files[f"/xwiki/20260101/{CLASSIC}"] = PARTS[1]
    with pytest.raises(InputError, match="sha1 checksum"):
        mirror.fetch(tmp_path)
    with pytest.raises(InputError, match="unfinished"):
        read(tmp_path)


def test_a_users_file_is_not_overwritten(mirror, tmp_path):
    mirror.add_classic()
    path = write(tmp_path / CLASSIC, "mine")
    with pytest.raises(InputError, match="move it away"):
        mirror.fetch(tmp_path)
    assert path.read_text() == "mine"


@pytest.mark.parametrize("name", ["../a.xml.bz2", "b/../../a.xml.bz2", "..\\a.xml", ".a.xml"])
def test_names_stay_inside_the_folder(mirror, tmp_path, name):
    mirror.add_classic(name=name)
    with pytest.raises(InputError, match="unsafe name"):
        mirror.fetch(tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_a_folder_keeps_to_its_dump(mirror, tmp_path):
    mirror.add_classic()
    paths = mirror.fetch(tmp_path)
    mirror.add_export()
    assert mirror.fetch(tmp_path) == paths
    with pytest.raises(InputError, match="holds one dump"):
        mirror.fetch(tmp_path, date="2026-02-01")
    assert list(tmp_path.iterdir()) == paths
    write(tmp_path / "xwiki-2026-02-01-p1p1.xml.bz2.part", "")
    with pytest.raises(InputError, match="holds one dump"):
        mirror.fetch(tmp_path)


def test_a_download_resumes_its_own_files_whatever_has_finished_since(mirror, tmp_path):
    mirror.add_export()
    mirror.faults = [None, "drop", *[503] * 5]
    with pytest.raises(InputError, match="503"):
        mirror.fetch(tmp_path)
    mirror.add_classic("20260201", CLASSIC.replace("0101", "0201"))
    mirror.add_export("2026-03-01")
    assert [path.name[:16] for path in mirror.fetch(tmp_path)] == ["xwiki-2026-02-01"] * 2
    assert mirror.ranges[-1] == "bytes=20-"
    assert read(tmp_path).ids == ["1", "2"]


def test_parts_that_the_mirror_no_longer_has(mirror, tmp_path):
    mirror.add_export()
    write(tmp_path / f"{CLASSIC}.part", "old")
    with pytest.raises(InputError, match=f"no dump with all the parts .* {CLASSIC}"):
        mirror.fetch(tmp_path)


def test_a_forbidden_layout_does_not_hide_the_other(mirror, tmp_path):
    mirror.add_classic()
    mirror.add_export()
    mirror.forbidden = ("/xwiki/",)
    assert len(mirror.fetch(tmp_path / "export")) == 2
    mirror.forbidden = ("/other/",)
    assert len(mirror.fetch(tmp_path / "classic")) == 1
    mirror.forbidden = ("/",)
    with pytest.raises(InputError, match=r"403 .* contact"):
        mirror.fetch(tmp_path / "neither")


def test_the_users_contact_is_sent(mirror, tmp_path, monkeypatch):
    mirror.add_classic()
    monkeypatch.setenv("NWDINDEX_CONTACT", "me@example.org")
    mirror.fetch(tmp_path)
    assert all("(me@example.org)" in headers["User-Agent"] for _, headers in mirror.requests)
    mirror.fetch(tmp_path, contact="https://example.org/me")
    assert "(https://example.org/me)" in mirror.requests[-1][1]["User-Agent"]
    with pytest.raises(UsageError, match="no contact"):
        mirror.fetch(tmp_path, contact="me\nHost: elsewhere")


def test_a_missing_root_certificate_is_not_retried(mirror, tmp_path, monkeypatch):
    def unverified(request, timeout):
        raise URLError(ssl.SSLCertVerificationError("unable to get local issuer certificate"))

    monkeypatch.setattr(download, "urlopen", unverified)
    with pytest.raises(InputError, match="Install Certificates") as error:
        mirror.fetch(tmp_path)
    assert not mirror.waits and "resumes" not in str(error.value)
