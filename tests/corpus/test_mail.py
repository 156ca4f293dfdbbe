"""Where the messages of a mailbox start, and what of each is text."""

import base64

import pytest

from tests.support.corpus import read, write

ENVELOPE = "From ann@example.org Tue May  7 10:00:00 2019\n"


@pytest.mark.parametrize(
    "envelope",
    [
        "From \n",
        "From\n",
        "From -\n",
        "From -4418123709981230001\n",
        "From ann@example.org\n",
        "From ann at example.org, 7 May 2019\n",
        f"{ENVELOPE}>{ENVELOPE}",
        f"From \n>{ENVELOPE}>{ENVELOPE}",
    ],
)
@pytest.mark.parametrize(("name", "ending"), [("a.mbox", "\n"), ("Inbox", "\r\n")])
def test_every_message_is_a_document(tmp_path, small_chunks, envelope, name, ending):
    mbox = "".join(
        f"{envelope}X-Mailer: a\nFrom: ann@example.org\nSubject: s{n}\n\nbody {n}\n\n"
        for n in range(20)
    )
    result = read(write(tmp_path / name, mbox.replace("\n", ending)))
    assert result.documents == [(str(n + 1), f"s{n}", f"body {n}") for n in range(20)]


def test_a_body_may_say_from(tmp_path):
    body = "From Paris\nE-mail: ann\n\nFrom 1999\nonwards\n\nFrom: Bob\nSubject: forwarded"
    mbox = f"{ENVELOPE}Subject: a\n\n{body}\n\n>{ENVELOPE}Subject: quoted\n"
    assert read(write(tmp_path / "a.mbox", mbox)).texts == [f"{body}\n\n{ENVELOPE}Subject: quoted"]


@pytest.mark.parametrize("named", ["base64 ", "BASE64\t", '"base64"', "\n base64 (a comment)"])
def test_an_encoding_is_known_whatever_stands_beside_it(tmp_path, named):
    body = base64.b64encode(b"grey heron").decode()
    path = write(tmp_path / "a.eml", f"Subject: a\nContent-Transfer-Encoding: {named}\n\n{body}\n")
    assert read(path).texts == ["grey heron"]


def test_replies_and_signatures_are_text_and_attachments_are_counted(tmp_path):
    body = "> Owls?\n\nBats.\n--\nAnn"
    message = (
        'Message-ID: <1@example.org>\nSubject: a\nContent-Type: multipart/mixed; boundary="b"\n\n'
        f"--b\n\n{body}\n--b\nContent-Type: image/png\n\npixels\n--b--\n"
    )
    for name in ("cur/1.host,S", "new/2.host"):
        write(tmp_path / name, message)
    result = read(tmp_path)
    assert (result.texts, result.batch.skipped) == ([body, body], {"attachment": 2})
