"""The page in a headless browser."""

import csv
import io
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import nwdindex
from tests.support import farm
from tests.web.browser import Page
from tests.web.browser import page as page
from tests.web.browser import tab as tab
from tests.web.conftest import HEBREW, MARKUP, serving

LIST = ["horse", "rider", "saddle", "cow", "stirrup", f'"{MARKUP.replace(chr(34), " ")}"']


@pytest.fixture
def site(client):
    return client


def test_the_first_screen_offers_questions_that_work(page):
    page.visit("home")
    expect(page.locator(".lead")).to_contain_text("84 documents")
    expect(page.locator("main")).to_contain_text("2018 to 2021")
    page.follow(".questions a")
    expect(page.locator(".passages mark").first).to_be_visible()


def test_from_the_keyboard_to_a_document_and_back(page):
    page.visit("home", unit="paragraph", where="year=2018..2020")
    page.keyboard.press("/")
    page.keyboard.type("cow, sad")
    expect(page.get_by_role("option", name="saddle")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.after(lambda: page.keyboard.press("Enter"))
    units = farm.units("paragraph", farm.DOCUMENTS[:-1])
    counts = [farm.count(units, *terms) for terms in (["cow"], ["saddle"], ["cow", "saddle"])]
    assert [int(row[1]) for row in page.rows()] == counts
    expect(page.locator(".verdict strong")).to_have_text(f"{farm.nwd(units, 'cow', 'saddle'):.3f}")
    expect(page.locator(".verdict")).to_contain_text("95% interval")

    page.after(lambda: page.locator(".passages a").first.press("Enter"))
    assert set(page.locator("article mark").all_inner_texts()) == {"cow", "saddle"}
    page.after(page.go_back)
    page.after(page.reload)
    assert [int(row[1]) for row in page.rows()] == counts
    expect(page.get_by_role("combobox", name="Terms")).to_have_value("cow, saddle")


def test_markup_and_right_to_left_text_stay_text(page):
    page.visit("counts", "stirrup")
    expect(page.locator(".passages a").first).to_have_text(MARKUP)
    assert page.locator(".passages mark").all_inner_texts() == ["stirrup"] * 2
    page.follow(".passages a")
    expect(page.locator("article .text")).to_contain_text(f"🐴 A stirrup {MARKUP}")
    expect(page.locator("article mark")).to_have_text("stirrup")
    assert not page.locator("main img, main script, main b").count()

    page.visit("counts", "חציר")
    expect(page.locator(".passages p")).to_contain_text(HEBREW)
    expect(page.locator(".passages p")).to_have_css("direction", "rtl")
    page.visit("counts", "<b>x</b>", where="<b>f=1")
    expect(page.get_by_role("alert")).to_contain_text("no field '<b>f'")


def test_an_unknown_word_gets_a_suggestion(page):
    page.visit("counts", "cow", "sadle")
    page.follow(".unknown a")
    assert [row[0] for row in page.rows()] == ["cow", "saddle", "together"]


def test_walking_to_a_neighbour_and_to_the_evidence(page):
    page.visit("neighbors", "horse", unit="paragraph")
    nearest = page.rows()[0][0]
    page.follow("td.term a")
    expect(page.locator(".trail")).to_have_text(f"horse → {nearest}")
    together = page.rows()[0][2]
    page.follow("tbody td:nth-child(3) a")
    assert page.rows()[-1][:2] == ["together", together]


def test_a_concordance_sorts_and_opens_at_its_hit(page):
    page.visit("concordance", "חציר")
    expect(page.locator(".lines")).to_have_css("direction", "rtl")
    assert [text[0] for text in page.locator("td.after").all_inner_texts()] == ["ל", "ב"]
    page.follow("th.after a")
    assert [text[0] for text in page.locator("td.after").all_inner_texts()] == ["ב", "ל"]
    page.follow("td.match a")
    expect(page.locator(".stepper")).to_contain_text("match 2 of 2")


@pytest.mark.parametrize("where", ["year=2019..", "year=2019,2020", "year=..2018"])
def test_a_point_of_a_trend_opens_its_own_hits(page, where):
    page.visit("trends", "horse", step=2, where=where)
    point = "svg a[aria-label^='horse, 2018']"
    times = page.locator(point).get_attribute("aria-label").split()[2]
    page.follow(point)
    expect(page.locator(".about")).to_have_text(f"{times} hits.")


def test_narrowing_and_widening(page):
    page.visit("counts", "horse")
    page.get_by_text("Narrow").first.click()
    page.get_by_label("Values of the sub-corpus").fill("2019")
    page.get_by_label("that contain").fill("the cow")
    page.after(lambda: page.keyboard.press("Enter"))
    chosen = [d for d in farm.DOCUMENTS if d.fields["year"] == 2019]
    size = farm.count(farm.units("document", chosen), "the cow")
    expect(page.locator("#scope .size")).to_have_text(f"{size} documents")
    page.follow(".chip:last-child a")
    expect(page.locator("#scope .size")).to_have_text(f"{len(chosen)} documents")


VIEWS = [
    ("counts", ["the horse", "rid* OR cow"], {"where": "year=2018..2019", "measure": "npmi"}),
    ("counts", ["-horse's $1"], {"within": '"the horse"'}),
    ("neighbors", ["cow"], {"measure": "logdice"}),
    ("list", LIST, {}),
    ("list", LIST, {"as": "tree"}),
    ("list", LIST, {"as": "network"}),
    ("words", [], {}),
    ("collocates", ["cow"], {"span": 2}),
    ("concordance", ["stirrup"], {"sort": "R1,R2,R3"}),
    ("trends", ["saddle", "cow"], {"smooth": 1}),
    ("keywords", [], {"within": "moon"}),
]


@pytest.mark.parametrize(("view", "terms", "options"), VIEWS)
def test_a_view_fits_a_phone_and_downloads_what_its_command_prints(page, cli, view, terms, options):
    page.set_viewport_size({"width": 360, "height": 700})
    page.visit(view, *terms, unit="paragraph", **options)
    assert not page.get_by_role("alert").all_inner_texts()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    if view == "list":
        Path("terms.txt").write_text(page.download("terms.txt"), "utf-8")
    _, command, *words = shlex.split(page.locator("footer code").first.text_content())
    if options.get("as") == "tree":
        assert page.download("Newick").strip() == cli(command, "--json", *words).json["newick"]
    else:
        printed = csv.reader(io.StringIO(cli(command, "--tsv", *words).out), delimiter="\t")
        assert list(csv.reader(io.StringIO(page.download("CSV")))) == list(printed)
    if view in ("list", "trends"):
        assert "saddle" in ElementTree.fromstring(page.download("SVG")).itertext()
    page.set_viewport_size({"width": 1200, "height": 800})


def test_slow_work_shows_progress_and_can_be_left(page):
    page.route("**/page/terms", lambda route: None)
    page.route(
        "**/progress", lambda route: route.fulfill(json={"questions": [{"message": "Fitting"}]})
    )
    page.visit("home", within="mud")
    page.get_by_role("link", name="Vocabulary").click()
    expect(page.get_by_role("status").first).to_contain_text("Fitting")
    page.get_by_role("button", name="Stop waiting").first.click()
    page.unroute_all()
    page.get_by_role("button", name="Ask again").click()
    expect(page.locator("section").first.locator("tbody")).to_contain_text("mud")


def test_a_token_leaves_the_address_and_an_addition_shows(page, tmp_path):
    path = tmp_path / "growing.nwd"
    nwdindex.build([nwdindex.Document("a", "horse")], path).close()
    with serving(path) as client:
        page = Page(page.tab, client.address)
        page.context.clear_cookies()
        page.after(lambda: page.goto(client.address))
        assert "token" not in page.url
        page.visit("counts", "horse")
        assert page.rows()[0][1] == "1"
        nwdindex.add(path, [nwdindex.Document("b", "horse")]).close()
        page.after(page.get_by_role("button", name="Ask", exact=True).click)
        assert page.rows()[0][1] == "2"
    page.after(page.get_by_role("button", name="Ask", exact=True).click)
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
