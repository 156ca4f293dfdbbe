"""A headless browser. Any error, or any request to another host, fails a test."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = "gpu quic background-networking component-update sync".split()  # noqa: SIM905
# The first question of a kind may have to compile its kernels.
PATIENCE_MS = 120_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def tab():
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("there is no chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=[f"--disable-{part}" for part in OFFLINE]
        )
        tab = browser.new_page()
        tab.set_default_timeout(PATIENCE_MS)
        tab.faults = []
        tab.on("pageerror", lambda error: tab.faults.append(error))
        tab.on("console", lambda m: "Failed to load" in m.text or tab.faults.append(m.text))
        tab.on("request", lambda r: "//127.0.0.1:" in r.url or tab.faults.append(r.url))
        yield tab
        browser.close()


class Page:
    def __init__(self, tab, address):
        self.tab, self._address = tab, address.partition("?")[0]
        tab.context.request.get(address)  # which leaves the token in a cookie

    def __getattr__(self, name):
        return getattr(self.tab, name)

    def after(self, action):
        """Do something that changes the address, and wait for every answer of the new view."""
        self.tab.evaluate("document.querySelector('main')?.removeAttribute('aria-busy')")
        action()
        self.tab.wait_for_selector("main[aria-busy=false]")

    def visit(self, view, *terms, **options):
        address = f"{self._address}#{view}?{urlencode({'t': terms, **options}, True)}"
        self.after(self.tab.reload if address == self.tab.url else lambda: self.tab.goto(address))

    def follow(self, selector):
        self.after(self.tab.locator(selector).first.click)

    def rows(self, table=0):
        rows = self.tab.locator("main tbody").nth(table).locator("tr").all_inner_texts()
        return [[cell.strip() for cell in row.split("\t")] for row in rows]

    def download(self, name):
        with self.tab.expect_download() as download:
            self.tab.get_by_role("button", name=name).first.click()
        return Path(download.value.path()).read_text("utf-8-sig")


@pytest.fixture
def page(tab, site):
    """Of the server that the test's module calls `site`."""
    tab.emulate_media(color_scheme="light")
    tab.set_viewport_size({"width": 1200, "height": 800})
    yield Page(tab, site.address)
    faults, tab.faults = tab.faults, []
    assert not faults
    assert tab.evaluate("window.ran") is None
