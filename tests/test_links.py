"""Every relative link in the manual leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest

from tests.support.shared import REPOSITORY

PAGES = sorted([*REPOSITORY.glob("*.md"), *(REPOSITORY / "docs").rglob("*.md")])


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


@cache
def anchors(page):
    """As GitHub makes them: a heading that comes again gets a number."""
    headings = re.findall(r"(?m)^#+ +(.*)", prose(page))
    slugs = Counter(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)
    return {f"{slug}-{n}" if n else slug for slug, count in slugs.items() for n in range(count)}


def broken_links(page):
    text = re.sub(r"`[^`\n]*`", "code", prose(page))
    for link in re.findall(r"\]\(([^)\s]+)\)", text):
        address = urlsplit(link)
        target = page.parent / unquote(address.path) if address.path else page
        if not address.scheme and not (
            target.exists() and (not address.fragment or address.fragment in anchors(target))
        ):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_resolve(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "a.md"
    page.write_text("# The `--by` option\n[a](#the---by-option) [b](a.md#other) [c](b.md)\n")
    assert list(broken_links(page)) == ["a.md#other", "b.md"]
