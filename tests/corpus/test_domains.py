import pytest

import nwdindex
from nwdindex.corpus.domains import domain_of


@pytest.mark.parametrize(
    ("domain", "urls"),
    [
        (
            "example.org",
            ["https://www.Example.org/a?b=//c.d", "example.org", "//example.org.:80#x"],
        ),
        ("example.org", [" www.example.org/a", "ftp://me:pw@example.org", "example.org:8080/"]),
        ("news.bbc.co.uk", ["http://news.bbc.co.uk/@user"]),
        ("www.com", ["http://www.com/"]),
        ("bücher.de", ["https://BÜCHER.de"]),
        ("[::1]", ["http://[::1]:80/"]),
        ("", ["", "unknown", "/wiki/a.html", "file:///a.txt", "mailto:a@b.org", "not a.url"]),
    ],
)
def test_domain_of(domain, urls):
    assert [domain_of(url.encode()).decode() for url in urls] == [domain] * len(urls)


def test_a_build_derives_domains_and_add_follows(tmp_path):
    first, second, path = tmp_path / "a.csv", tmp_path / "b.jsonl", tmp_path / "i.nwd"
    first.write_text("text,url,link\none,https://www.a.org/1,b.org/x\ntwo,,http://c.org\n")
    second.write_text('{"text": "3", "url": "http://d.org"}\n{"text": "4", "domain": "law"}\n')
    nwdindex.build(first, path, keep_fields=["domain", "link:domain"], jobs=1)
    index = nwdindex.add(path, second, jobs=1)
    assert [dict(index.document(number).fields) for number in range(4)] == [
        {"domain": "a.org", "link:domain": "b.org"},
        {"domain": "", "link:domain": "c.org"},
        {"domain": "d.org", "link:domain": ""},
        {"domain": "law", "link:domain": ""},
    ]
    assert index.frequency("one", by="link:domain").groups == [("b.org",), ("c.org",), ("",)]
    (read, _) = nwdindex.extract(first, keep_fields=["domain"])
    assert read.fields == {"domain": "a.org"}
    with pytest.raises(nwdindex.InputError, match="has the field 'from:domain'"):
        nwdindex.build(first, tmp_path / "j.nwd", keep_fields=["from:domain"], jobs=1)
