"""What a reader does, on the sample book, served under a sub-path."""

import json

import pytest
from playwright.sync_api import expect
from support.books import CHAPTER, ROOT
from support.web import MARKS, PHONE, serious_violations, tab

from rethinking_solutions.answers import boxes
from rethinking_solutions.answers.verdicts import judge


def test_checking_an_answer_by_keyboard_reveals_nothing(page):
    box, verdict = page.get_by_label("Entropy in <b>nats</b>"), page.locator("output").first
    for typed, reply in [
        ("0,61", "agrees"),
        ("0.88", "Those are bits."),
        ("0.63", "Close"),
        ("<img src=x>", "not a number"),
    ]:
        box.fill(typed)
        box.press("Enter")
        expect(verdict).to_contain_text(reply)
    assert "0.611" not in page.locator("article").inner_text()
    assert page.locator("article img").count() == 0


def test_the_site_and_the_package_give_the_same_verdicts(page):
    shared = json.loads((ROOT / "tests/answers/cases.json").read_text(encoding="utf-8"))
    for name, kind, inputs in shared["cases"]:
        rule = boxes.rule(shared["answers"][name])
        verdicts = page.evaluate(
            "([all, rule]) => all.map(one => judge(one, rule))", [inputs, rule]
        )
        assert verdicts == [{"kind": kind, "message": judge(one, rule).message} for one in inputs]


def test_one_control_opens_and_closes_every_solution(page):
    page.get_by_role("button", name="Open all solutions").press("Enter")
    expect(page.locator(".rs-solution[open]")).to_have_count(4)
    page.get_by_role("button", name="Close all solutions").press("Space")
    expect(page.locator(".rs-solution[open]")).to_have_count(0)


def test_a_copied_link_opens_its_solution_with_figures_that_fit(page, home):
    assert page.evaluate("window.Plotly") is None
    page.get_by_role("button", name="Copy link to 7H1").click()
    assert page.evaluate("navigator.clipboard.readText()") == f"{home}{CHAPTER}#7h1"
    page.locator("[id='7h1-solution'] > summary").click()
    page.get_by_role("button", name="Copy link to the solution of 7H1").click()
    link = page.evaluate("navigator.clipboard.readText()")
    assert link == f"{home}{CHAPTER}#7h1-solution"
    page.locator("[id='7h1-solution'] > summary").click()
    page.goto(home + "chapters/index.html")
    page.goto(link)
    figure = page.get_by_role("group", name="Two densities, one of which moves.")
    figure.scroll_into_view_if_needed()
    expect(figure.locator(MARKS)).to_have_count(2)
    assert page.locator(".rs-solution[open]").count() == 1
    left, right = (panel.bounding_box() for panel in figure.locator(".nsewdrag").all())
    assert (right["y"] > left["y"] + left["height"]) == (page.viewport_size == PHONE)
    assert right["x"] + right["width"] <= page.viewport_size["width"]
    figure.get_by_role("slider").press("ArrowRight")
    expect(figure).to_contain_text("shift: 2")
    shown = "box => box.querySelector('.js-plotly-plot').data.map(trace => trace.visible)"
    assert figure.evaluate(shown) == [False, False, True, True, False, False]


def test_contents_and_lists_lead_to_the_task_even_if_its_solution_was_left_open(page, home):
    solution = page.get_by_text("The draws have mean")
    for _ in range(2):
        page.locator("[id='7h1-solution'] > summary").click()
        expect(solution).to_be_visible()
        if page.viewport_size == PHONE:
            page.locator(".secondary-toggle:visible").click()
        page.locator(".bd-toc a:visible", has_text="7H1").click()
        expect(solution).to_be_hidden()
        expect(page.get_by_text("Draw a curve.")).to_be_in_viewport()
    page.locator("[id='7h1-solution'] > summary").click()
    page.goto(home + "chapters/lists.html")
    page.get_by_role("link", name="7H1", exact=True).first.click()
    expect(page.get_by_text("Draw a curve.")).to_be_in_viewport()
    expect(solution).to_be_hidden()


def test_notebooks_and_the_citation_are_offered(page):
    for kind in ("Worked", "Blank"):
        with page.expect_download() as download:
            page.get_by_role("link", name=f"{kind} notebook").click()
        assert json.loads(download.value.path().read_text("utf-8"))["cells"]
    page.locator("summary", has_text="Cite").press("Enter")
    expect(page.locator(".rs-cite pre")).to_contain_text("@incollection")


def test_the_menu_opens_on_a_phone(browser, home):
    with tab(browser, home, PHONE) as page:
        page.goto(home + CHAPTER)
        page.locator(".primary-toggle:visible").click()
        expect(page.get_by_role("link", name="Lists", exact=True)).to_be_in_viewport()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_from_disk_in_either_theme(browser, sample, scheme):
    with tab(browser, "file:", color_scheme=scheme) as page:
        page.goto((sample.site / CHAPTER).as_uri())
        page.evaluate("prepareForPrint(true)")
        assert page.locator("mjx-container").count() == 2
        ink = page.locator(".xtick text").first.evaluate("text => getComputedStyle(text).fill")
        assert ink == page.evaluate("getComputedStyle(document.body).color")
        assert serious_violations(page) == {}


def test_folds_work_without_javascript(browser, home):
    with tab(browser, home, java_script_enabled=False) as page:
        page.goto(home + CHAPTER)
        expect(page.get_by_text("It is 0.611 nats")).to_be_hidden()
        page.locator(".rs-solution summary").first.click()
        expect(page.get_by_text("It is 0.611 nats")).to_be_visible()
        expect(page.locator(".rs-check").first).to_be_hidden()


def test_a_failed_fetch_of_plotly_says_so_and_can_be_retried(browser, home):
    with browser.new_context() as context:
        page = context.new_page()
        page.add_init_script("delete Element.prototype.checkVisibility")  # As in Safari 16.
        page.route("**/plotly.min.js", lambda route: route.abort())
        page.goto(f"{home}{CHAPTER}#7h1-solution")
        figure = page.locator(".rs-figure").first
        figure.scroll_into_view_if_needed()
        expect(figure).to_contain_text("could not be loaded")
        page.unroute("**/plotly.min.js")
        figure.get_by_role("button", name="Try again").click()
        expect(figure.locator(MARKS)).to_have_count(2)


def test_printing_by_keyboard_waits_for_the_figures(page):
    page.evaluate("() => { window.print = () => (window.drawn = drawings.size) }")
    page.get_by_role("button", name="Open all solutions").click()
    page.keyboard.press("Control+p")
    assert page.wait_for_function("window.drawn").json_value() == page.locator(".rs-figure").count()


def test_a_notebook_downloads_from_disk_too(browser, sample):
    with tab(browser, "file:") as page:
        page.goto((sample.site / CHAPTER).as_uri())
        with page.expect_download() as download:
            page.get_by_role("link", name="Worked notebook").click()
        assert download.value.suggested_filename == "07-sample-worked.ipynb"
        saved = download.value.path().read_text("utf-8")
        assert saved == sample.read("notebooks/07-sample-worked.ipynb")
