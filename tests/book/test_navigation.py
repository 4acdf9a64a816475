"""The ways to an entry: the front page, a page's index, and search."""

import pytest
from playwright.sync_api import expect
from support.books import CHAPTER
from support.web import PHONE, serious_violations, tab

LAFFER = "7H1. The Laffer curve of a simulated world"


def test_the_front_page_has_a_box_and_a_map_that_follows_progress(page, home):
    page.goto(home + "chapters/index.html")
    square = page.locator(".rs-map a", has_text="7E2")
    expect(square).to_have_attribute("data-progress", "")
    page.get_by_label("Entropy in <b>nats</b>").fill("0.61")
    page.get_by_role("button", name="Check").click()
    expect(square).to_have_attribute("data-progress", "done")
    assert {"7H1", "m8.3_A", "W3B"} <= set(page.locator(".rs-map p a").all_inner_texts())
    assert serious_violations(page) == {}
    square.click()
    expect(page.locator("output").first).to_contain_text("agrees")
    expect(page.locator("output").first).to_be_in_viewport()


def test_a_chapter_leads_with_its_exercises_and_folds_its_set_up(page):
    assert page.locator(".rs-index p").all_inner_texts() == ["Easy", "Hard"]
    expect(page.locator(".rs-index a").first).to_be_in_viewport()
    expect(page.locator(".rs-setup pre").first).to_be_hidden()
    heading, button = (
        page.locator(f"[id='7h1'] > {part}").bounding_box() for part in ("h2", "button")
    )
    assert abs(button["y"] - heading["y"]) < 10
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    for _ in range(10):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.dataset.entry") == "7H1":
            break
    page.keyboard.press("Enter")
    expect(page.get_by_text("Draw a curve.")).to_be_in_viewport()


def test_a_copy_button_keeps_the_focus_and_the_menus_toggle_shows_it(page):
    page.get_by_text("Set-up code").click()
    page.locator(".rs-setup .copybtn").first.press("Enter")
    expect(page.locator(".rs-setup .copybtn").first).to_be_focused()
    toggle = page.locator(".primary-toggle:visible")
    toggle.focus()
    expect(toggle).to_have_css("outline-style", "solid")


def test_on_a_touch_screen_copy_buttons_show_and_wide_things_say_that_they_scroll(browser, home):
    with tab(browser, home, PHONE, has_touch=True, is_mobile=True) as page:
        page.goto(home + "chapters/course-3.html#w3a-solution")
        expect(page.locator(".rs-solution .copybtn").first).not_to_have_css("opacity", "0")
        formula = page.locator(".rs-solution div.math").first
        formula.locator("mjx-container").evaluate("one => (one.style.width = '900px')")
        formula.evaluate("one => (one.style.height = '70px')")
        expect(formula).to_contain_class("rs-more")
        formula.evaluate("one => (one.scrollLeft = 900)")
        expect(formula).not_to_contain_class("rs-more")
        page.goto(f"{home}{CHAPTER}#7h2-solution")
        table = page.locator("table.dataframe").first
        row_name = table.locator("tbody th").first
        table.evaluate(
            "one => { one.style.minWidth = '900px'; one.closest('.output').scrollLeft = 300 }"
        )
        table.scroll_into_view_if_needed()
        assert table.bounding_box()["x"] < -200 and row_name.bounding_box()["x"] >= 0


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("7H1.", LAFFER),
        ("exercise 7h1", LAFFER),
        ("laffer curves", LAFFER),
        ("laff", LAFFER),
        ("densities", LAFFER),
        ("m8.3", "m8.3. A line"),
        ("M8.3_A", "m8.3_A. A steeper line"),
        ("2023 week 3", "W3A. Counting legs"),
        ("toes 2026 A6", "W3B. Counting toes"),
        ("m8.5", None),
        ("2023 week 4", None),
        ("<img src=x onerror=alert(1)>", None),
    ],
)
def test_search_ranks_entries_from_disk(browser, sample, query, first):
    with tab(browser, "file:") as page:
        page.goto((sample.site / "search.html").as_uri())
        page.get_by_role("searchbox").fill(query)
        assert page.locator("#search-results a").all_inner_texts()[:1] == [first] * bool(first)
        assert "densities" not in page.locator("#search-results").inner_text()


def test_search_leads_to_the_task_and_costs_other_pages_nothing(page, home):
    fetched = page.evaluate("performance.getEntriesByType('resource').map(one => one.name)")
    assert [address for address in fetched if "search" in address] == []
    page.keyboard.press("Control+k")
    field = page.locator("#pst-search-dialog input")
    field.fill("densities")
    magnifier = page.locator("#pst-search-dialog i").bounding_box()
    indent = field.evaluate("one => parseFloat(getComputedStyle(one).paddingLeft)")
    assert magnifier["x"] + magnifier["width"] <= field.bounding_box()["x"] + indent
    field.press("Enter")
    page.locator("#search-results a").first.click()
    assert page.url == f"{home}{CHAPTER}#7h1"
    expect(page.get_by_text("Draw a curve.")).to_be_in_viewport()
    expect(page.get_by_text("The draws have mean")).to_be_hidden()
