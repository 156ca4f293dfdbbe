"""The page asks the question that is on the screen, says all of its answer, and loses no work."""

import csv
import io
import re
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.web.abstracts import LONERS, RECORDS, hits
from tests.web.browser import page as page
from tests.web.browser import tab as tab

RENAL = sum("D2" in record.headings for record in RECORDS)


@pytest.fixture
def site(abstracts_client):
    return abstracts_client


def number(text):
    return int(re.search(r"[\d,]+", text)[0].replace(",", ""))


def total(page):
    """Of the concordance on the screen."""
    return number(page.locator(".answer > .about").first.inner_text())


def followed(page, link):
    """The number that a link shows, and the total at which it arrives."""
    shown = number(link.inner_text())
    page.after(link.click)
    if "#counts" in page.url:
        return shown, number(page.rows()[-1][1])
    return shown, total(page)


def cell(page, term, column):
    row = page.locator("tbody tr", has=page.get_by_role("link", name=term, exact=True)).first
    return row.locator(f"td:nth-child({column}) a")


def ask(page, line):
    page.locator("#terms").fill(line)
    page.after(lambda: page.locator("#terms").press("Enter"))


def take(page, typed, offer):
    page.locator("#terms").fill(typed)
    page.after(page.get_by_role("option").filter(has_text=offer).first.click)


def alerts(page):
    return " ".join(page.get_by_role("alert").all_inner_texts())


# Another question than was asked


def test_an_unfinished_expression_gets_a_message(page):
    page.visit("home")
    ask(page, "horse OR, rider")
    assert "found the end" in alerts(page)


def test_so_does_one_that_narrows(page):
    page.visit("counts", "horse")
    page.locator("#narrow").click()
    page.locator("#within").fill("war OR")
    page.after(lambda: page.keyboard.press("Enter"))
    assert "found the end" in alerts(page)


def test_a_completion_continues_an_expression(page):
    page.visit("home", unit="sentence")
    take(page, "horse OR pon", "pony")
    sentences = (sentence for record in RECORDS for sentence in record.sentences)
    either = sum(bool(re.search(r"(?i)\b(horse|pony)\b", sentence)) for sentence in sentences)
    assert page.rows()[0][:2] == ["horse OR pony", str(either)]


def test_a_heading_with_a_comma_is_one_term(page):
    page.visit("home")
    take(page, "Hypertension, Renal", "Hypertension, Renal")
    assert [row[1] for row in page.rows()] == [str(RENAL)]


def test_keywords_take_a_reference_without_a_target(page):
    page.visit("keywords", where="year=1900..1920")
    page.get_by_label("Field of the reference").select_option("year")
    page.get_by_label("Values of the reference").fill("1950..1960")
    page.follow("#compare")
    words = sum(len(f"{r.title} {r.text}".split()) for r in RECORDS if 1950 <= r.year <= 1960)
    assert f"against {words:,} " in page.locator(".answer > .about").first.inner_text()


def test_a_collocate_of_a_phrase_leads_to_its_meetings(page):
    page.visit("collocates", "united states", span=1, all=1, unit="sentence")
    beside = hits("horse united states") + hits("united states horse")
    assert followed(page, cell(page, "horse", 3)) == (beside, beside)


@pytest.mark.parametrize(
    ("view", "column", "options"),
    [
        ("neighbors", 3, {"unit": "sentence"}),
        ("keywords", 2, {"target": "year=1900..1940"}),
        ("collocates", 4, {}),
    ],
)
def test_with_inflections_a_listed_word_stays_itself(page, view, column, options):
    page.visit(view, "war", inflections=1, **options)
    shown, found = followed(page, cell(page, "horses", column))
    assert shown == found


def test_the_occurrences_of_a_nearness_keep_their_unit(page):
    page.visit("counts", "war NEAR/10 peace", unit="sentence")
    shown, found = followed(page, page.locator("tbody td:nth-child(4) a"))
    assert shown == found


def test_a_collocate_of_a_negation_leads_to_its_meetings(page):
    page.visit("collocates", "war NOT peace", span=1, unit="sentence")
    shown, found = followed(page, cell(page, "horse", 3))
    assert shown == found


def test_a_keyword_keeps_both_ranges_of_years(page):
    page.visit("keywords", where="year=1900..1950", target="year=1930..1940,1945..1980", all=1)
    chosen = [r for r in RECORDS if 1930 <= r.year <= 1940 or 1945 <= r.year <= 1950]
    assert followed(page, cell(page, "horse", 2)) == (hits("horse", chosen),) * 2


def test_a_click_on_a_crowded_point_opens_that_point(page):
    page.set_viewport_size({"width": 500, "height": 1200})
    page.visit("trends", "horse", "war", by="year", step=1)
    missed = page.evaluate("""() => {
        const centre = (dot) => {
            const { x, y, width, height } = dot.getBoundingClientRect();
            return [x + width / 2, y + height / 2].map((part) => Math.round(5 * part) / 5);
        };
        const dots = [...document.querySelector("svg").querySelectorAll("a > circle:last-child")];
        const isAlone = (dot) => dots.filter((own) => `${centre(own)}` == centre(dot)).length == 1;
        const hit = (dot) => document.elementFromPoint(...centre(dot)).closest("a");
        return dots.filter(isAlone).map((dot) => hit(dot) != dot.parentNode);
    }""")
    assert len(missed) > 30
    assert not any(missed)


def test_a_passage_opens_at_its_own_place(page):
    page.visit("counts", "otter", "heron", unit="document")
    page.follow(".passages a")
    assert page.locator("mark.focus").inner_text() == "heron"
    expect(page.locator("mark.focus")).to_be_in_viewport()


def test_a_line_is_marked_in_its_document_or_else_not_listed(page):
    page.visit("concordance", "kite wren", unit="sentence")
    assert not page.locator("td.match").count()
    page.visit("concordance", "kite wren", unit="paragraph")
    page.follow("td.match a")
    assert page.locator("mark.focus").inner_text() == "kite. Wren"


def test_a_pattern_is_filled_by_function_words_too(page):
    page.visit("words", pattern="secretary * state", unit="sentence")
    rows = page.locator("section").nth(1).locator("tbody tr").all_inner_texts()
    assert rows[:1] == [f"secretary of state\t{hits('secretary of state')}"]


def test_a_concordance_is_saved_whole_under_a_name_that_says_what_it_is(page):
    page.visit("concordance", "the", where="year=1900..1980", sort="R1")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    lines = list(csv.DictReader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert len(lines) == hits("the", RECORDS[:81]) > 100
    assert re.search(r"the where year=1900\.\.1980 .*sort R1", download.value.suggested_filename)


WALK = [
    ("counts", ["war NOT peace"], {"unit": "sentence", "within": "rider OR hay"}),
    ("neighbors", ["united states"], {"unit": "window:6", "where": "year=..1960"}),
    ("collocates", ["hors* OR pony"], {"unit": "passage:9", "span": 2, "group": "journal=Gut"}),
    ("trends", ["wars", "mesh:D1"], {"inflections": 1, "where": "year=1905..1912,1930"}),
    ("keywords", [], {"where": "journal=Gut,Lancet", "within": "rider", "all": 1}),
    ("words", [], {"inflections": 1, "within": "wars", "pattern": '[word="[Tt]he"] []'}),
]


@pytest.mark.parametrize(("view", "terms", "options"), WALK)
def test_a_link_of_each_column_arrives_at_its_number(page, view, terms, options):
    """`test_leads.py` follows every lead. This shows that links and addresses keep all of one."""
    page.visit(view, *terms, **options)
    links = page.evaluate("""() => [...document.querySelectorAll("tbody")].slice(0, 2)
        .flatMap((body) => [...body.querySelector("tr:has(.count)").querySelectorAll(".count")])
        .map((link) => [link.textContent, link.hash])""")
    assert len(links) > 1
    for shown, address in links:
        page.after(partial(page.evaluate, "(to) => { location.hash = to }", address))
        found = number(page.rows()[-1][1]) if "#counts" in address else total(page)
        assert found == number(shown), address


# Missing or misleading


def test_a_trend_splits_and_says_that_it_is_smoothed(page):
    page.visit("trends", "horse", "war", by="year", step=10, split="journal", smooth=1)
    for picture in page.locator("svg").all():
        assert "smoothed over 1 either side" in picture.text_content()
        assert "smoothed; by itself" in picture.locator("a title").first.text_content()
    assert "dashes mark chance" in page.locator("svg").last.text_content()
    page.after(page.locator("svg a[aria-label^='horse, Gut, 1920'] polygon").click)
    chosen = [record for record in RECORDS[20:30] if record.journal == "Gut"]
    assert total(page) == hits("horse", chosen)


def test_a_tag_is_drawn_as_a_share_and_has_no_likeness(page):
    page.visit("trends", "mesh:D2", by="year", step=50)
    held = sum("D2" in record.headings for record in RECORDS[:50])
    tip = page.locator("svg a title").first.text_content()
    assert tip == f"Hypertension, Renal, 1900: {held} of 50 documents, or {2 * held}%"
    page.visit("neighbors", "mesh:D2")
    assert page.locator("main table").count() == 1


def test_a_tree_of_terms_that_never_meet_says_so(page):
    page.visit("list", *LONERS[:3], "horse", "the", **{"as": "tree"})
    assert "perfect fit" not in page.locator("svg").text_content()
    assert "Never together" in page.locator(".note").first.inner_text()


def test_the_closest_cells_stand_out_most_in_the_dark_too(page):
    page.visit("list", "united", "states", "secretary", "state", "hay", unit="sentence")
    brightness = """() => [...document.querySelectorAll(".key rect")].slice(0, 8)
        .map((rect) => Number(getComputedStyle(rect).fill.match(/\\d+/g)[1]))"""
    assert page.evaluate(brightness) == sorted(page.evaluate(brightness))
    assert len(page.evaluate(brightness)) == 8
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(brightness) == sorted(set(page.evaluate(brightness)), reverse=True)
    tips = page.locator("svg a title").all_text_contents()
    assert {side for tip in tips for side in re.findall("; (.*) than by", tip)} == {"more", "less"}


def test_evidence_keeps_the_measure_and_has_the_level_of_chance(page):
    page.visit("neighbors", "united", measure="npmi", unit="sentence")
    page.follow("tbody td:nth-child(3) a")
    assert page.get_by_label("Measure").input_value() == "npmi"
    assert "meet more often" in page.locator(".by-chance").inner_text()


def test_headings_go_by_name_in_a_list_and_in_its_downloads(page):
    page.visit("list")
    page.locator("#list").fill("Hypertension, Renal\naspirin\nchemical:Aspirin")
    page.get_by_label("These are").select_option("mesh")
    page.follow("#draw")
    names = page.locator("svg > text").all_text_contents()
    assert {"Hypertension, Renal", "Aspirin (mesh)", "Aspirin (chemical)"} <= set(names)
    assert "mesh:D2 (Hypertension, Renal)" in page.download("CSV")


def test_a_heading_narrows_by_name_and_is_suggested_by_it(page):
    page.visit("counts", "mesh:Asprin", within="Hypertension, Renal")
    assert page.locator("#scope .size").inner_text() == f"{RENAL} documents"
    assert page.locator(".unknown a").inner_text() == "Aspirin mesh:D3"


def test_a_record_shows_its_abstract_and_then_its_tags(page):
    page.visit("counts", "mesh:D2")
    first = next(record for record in RECORDS if "D2" in record.headings)
    assert page.locator(".passages p").first.inner_text().startswith(first.sentences[0])
    page.follow(".passages a")
    expect(page.locator(".tags")).to_contain_text("Hypertension, Renal")


def test_the_first_screen_spells_out_the_distance_and_shows_titles(page):
    page.visit("home")
    assert "Normalized Web Distance" in page.locator("main").inner_text()
    expect(page.locator(".titles a").first).to_have_text("Report 0")


# Lost work


def test_what_was_typed_outlives_a_change_of_unit_or_view(page):
    page.visit("list")
    page.locator("#list").fill("horse\nwar")
    page.locator("#terms").fill("pony")
    page.get_by_label("Count by").focus()
    page.after(lambda: page.get_by_label("Count by").select_option("sentence"))
    page.follow("#tab-words")
    assert page.locator("#terms").input_value() == "pony"
    page.after(page.go_back)
    assert page.locator("#list").input_value() == "horse\nwar"
    page.follow("#tab-concordance")
    assert total(page) == hits("pony")


def test_showing_more_keeps_the_place_however_long_it_takes(page):
    page.visit("concordance", "the")
    page.locator("#more-limit").scroll_into_view_if_needed()
    place, held = page.evaluate("scrollY"), []
    page.route("**/concordance", lambda route: held.append(route))
    page.locator("#more-limit").click()
    page.wait_for_selector(".waiting")
    page.after(held[0].continue_)
    page.unroute_all()
    assert page.evaluate("scrollY") == place > 0


def test_a_comparison_is_still_there_after_its_evidence(page):
    page.visit("keywords", target="year=1900..1940", reference="year=1960..1980")
    rows = page.rows()
    page.follow("tbody td:nth-child(3) a")
    page.follow("#tab-keywords")
    assert page.locator("main tbody").count()
    assert page.rows() == rows


def test_the_first_tab_stays_at_the_match(page):
    page.visit("concordance", "heron")
    page.follow("td.match a")
    place = page.evaluate("scrollY")
    page.visit("concordance", "otter")
    page.after(lambda: page.locator("td.match a").last.press("Enter"))
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.textContent") == "Previous"
    assert page.evaluate("scrollY") == pytest.approx(place, abs=50)


def test_each_value_of_a_field_has_its_suggestions(page):
    page.visit("keywords")
    page.get_by_label("Field of the target").select_option("journal")
    assert page.get_by_label("Field of the reference").input_value() == "journal"
    page.get_by_label("Values of the target").fill("Gut,Lan")
    page.get_by_role("option", name="Lancet").click()
    assert page.get_by_label("Values of the target").input_value() == "Gut,Lancet"


def test_function_words_samples_and_commas(page):
    page.visit("words", content=1)
    assert not {"the", "of"} & {row[0] for row in page.rows()}
    page.visit("concordance", "the", random=1, limit=5)
    first = page.rows()
    page.follow("#again")
    assert page.rows() != first
    page.visit("counts", "otter hay")
    page.follow(".unknown a")
    assert [row[0] for row in page.rows()] == ["otter", "hay", "together"]


def test_a_phone_shows_whole_years(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.visit("concordance", "secretary of state", sort="year", unit="sentence")
    year = page.locator("tbody td:nth-child(2)").first
    assert re.fullmatch(r"19\d\d", year.inner_text())
    is_cut = "(part) => part.scrollWidth > part.clientWidth + 1"
    assert not year.evaluate(f"(cell) => [cell, ...cell.querySelectorAll('span')].some({is_cut})")


def test_typing_on_while_completions_arrive_raises_nothing(page):
    page.visit("home")
    # The body of the first answer is still to come when the next key gives it up.
    page.evaluate("""() => {
        const json = Response.prototype.json;
        Response.prototype.json = async function () {
            Response.prototype.json = json;
            document.getElementById("terms").dispatchEvent(new Event("input"));
            throw new DOMException("signal is aborted", "AbortError");
        };
    }""")
    page.locator("#terms").fill("po")
    expect(page.get_by_role("option", name="pony").first).to_be_visible()
    page.reload()
