"""What the site remembers for a reader. The files in saved/ must open in every later release."""

import csv
import io
import json
import shutil
from pathlib import Path
from urllib.parse import urlparse

import pytest
from playwright.sync_api import expect
from support.books import CHAPTER
from support.web import serious_violations, serving, tab

SAVED = Path(__file__).with_name("saved")
EXPORT = (SAVED / "format-1.csv").read_bytes()
ENTROPY, MEAN = "Entropy in <b>nats</b>", "Mean of the draws"
REFUSALS = {
    "blocked": "Object.defineProperty(window, 'localStorage', {get() { throw new Error('no') }})",
    "full": "Storage.prototype.setItem = () => { throw new Error('no') }",
}


def answer(page, label, typed):
    page.get_by_label(label).fill(typed)
    page.get_by_label(label).press("Enter")


def done(page):
    marked = page.locator(".bd-toc a:has(.rs-mark[title=done])")
    return [text.split(".")[0] for text in marked.all_text_contents()]


def press(page, name):
    if not page.locator(".rs-saved[open]").count():
        page.locator(".rs-saved summary").click()
    page.get_by_role("button", name=name).click()


def exported(page):
    with page.expect_download() as download:
        press(page, "Export as CSV")
    return download.value.path().read_bytes()


def imported(page, content):
    status = page.locator(".rs-saved [role=status]")
    status.evaluate("status => status.textContent = ''")
    with page.expect_file_chooser() as chooser:
        press(page, "Import")
    chooser.value.set_files({"name": "mine.csv", "mimeType": "text/csv", "buffer": content})
    expect(status).not_to_be_empty()
    return status.text_content()


def clear(page):
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Clear")


def resaved(separator, change=lambda cell: cell, above=""):
    text = io.StringIO()
    rows = csv.reader(io.StringIO(EXPORT.decode("utf-8-sig")))
    csv.writer(text, delimiter=separator).writerows([map(change, row) for row in rows])
    return (above + text.getvalue()).encode()


def test_a_reload_gives_the_same_page(page, home):
    page.goto(f"{home}{CHAPTER}#7e2")
    answer(page, ENTROPY, "0.61")
    page.get_by_label(MEAN).fill("2.9")
    page.get_by_label("I have done 7H2").check()
    page.get_by_role("button", name="Open all solutions").click()
    page.locator("[id='7h3-solution'] > summary").click()
    caption = page.get_by_text("Two densities, one of which moves.")
    page.evaluate("drawOpenFigures()")
    caption.evaluate("caption => caption.scrollIntoView({behavior: 'instant'})")
    page.reload()
    expect(page.get_by_label(ENTROPY)).to_have_value("0.61")
    expect(page.get_by_label(MEAN)).to_have_value("2.9")
    expect(page.locator(".rs-check output")).to_have_text(["That agrees with our answer.", ""])
    expect(page.locator(".rs-solution[open]")).to_have_count(3)
    expect(caption).to_be_in_viewport()
    assert done(page) == ["7E2", "7H2"]
    expect(page.locator(".rs-saved summary")).to_contain_text("2 of 4 done")
    page.goto(home + "chapters/index.html")
    page.goto(home + CHAPTER)
    expect(caption).to_be_in_viewport()


def test_a_course_problem_keeps_its_hints_and_a_model_has_nothing_to_tick(page, home):
    page.goto(home + "chapters/course-3.html")
    page.locator(".rs-hint > summary").first.click()
    answer(page, "The number of legs", "7.5")
    page.reload()
    expect(page.get_by_text("How many has each person?")).to_be_visible()
    expect(page.locator(".rs-hint[open], .rs-solution[open]")).to_have_count(1)
    expect(page.locator(".rs-check output")).to_contain_text("whole number")
    page.goto(home + "chapters/models-08.html")
    assert page.locator(".rs-tick, .rs-saved").count() == 0


def test_back_returns_to_the_place_that_a_link_was_followed_from(page, home):
    page.goto(f"{home}{CHAPTER}#7h2-solution")
    link = page.locator("[id='7h2-solution']").get_by_role("link", name="7H1")
    page.wait_for_function("history.state?.place")
    link.click()
    expect(page.get_by_text("Draw a curve.")).to_be_in_viewport()
    page.go_back()
    expect(link).to_be_in_viewport()


def test_what_format_1_stored_opens_whole(page, home):
    stored = (SAVED / "format-1.json").read_text("utf-8").replace("BOOK", urlparse(home).path)
    page.goto(home + "chapters/index.html")
    for key, value in json.loads(stored).items():
        page.evaluate("pair => localStorage.setItem(...pair)", [key, json.dumps(value)])
    page.goto(home + CHAPTER)
    expect(page.get_by_text("The draws have mean")).to_be_in_viewport()
    assert done(page) == ["7E2", "7H2"]
    assert exported(page) == EXPORT
    assert serious_violations(page) == {}


def test_export_clear_and_import_lose_nothing(page):
    answer(page, ENTROPY, "0.61")
    answer(page, MEAN, '=HYPERLINK("x"); <b>')
    page.get_by_label("I have done 7H3").check()
    file = exported(page)
    rows = list(csv.DictReader(io.StringIO(file.decode("utf-8-sig"))))
    assert [(row["entry"], row["typed"], row["verdict"]) for row in rows] == [
        ("'7E2", "'0.61", "agrees"),
        ("'7H1", '\'=HYPERLINK("x"); <b>', "unreadable"),
        ("'7H3", "", "ticked"),
    ]
    page.once("dialog", lambda dialog: dialog.dismiss())
    press(page, "Clear")
    assert done(page) == ["7E2", "7H3"]
    clear(page)
    page.reload()
    assert done(page) == [] and page.get_by_label(ENTROPY).input_value() == ""
    assert imported(page, file) == "Imported 3 results."
    assert done(page) == ["7E2", "7H3"] and exported(page) == file


def test_a_file_comes_back_from_a_spreadsheet(page):
    for file in (
        EXPORT,
        resaved(";", above="sep=;\n"),
        resaved("\t", above="My homework\n\n"),
        resaved(",", lambda cell: cell.removeprefix("'")),
        EXPORT.replace(b"entry,name", b"Entry, Name").replace(b"\r\n", b",\n,,,\n"),
    ):
        clear(page)
        assert imported(page, file) == "Imported 4 results."
        assert exported(page) == EXPORT


def test_an_import_keeps_later_work_and_refuses_a_damaged_file_whole(page):
    answer(page, ENTROPY, "0.88")
    before = exported(page)
    for file, cause in [
        (EXPORT.replace(b"'7H1", b"7.00E+02"), "Row 3 has “7.00E+02”"),
        (EXPORT.replace(b",1\r", b",2\r"), "later edition"),
        (EXPORT[:-12], "Row 5"),
        (EXPORT.replace("≈".encode(), "±".encode("cp1252")), "CSV UTF-8"),
        (b"a,b\n1,2\n", "no row with the headings"),
        (b"," * 2_000_001, "over 2 MB"),
    ]:
        assert cause in imported(page, file)
    assert exported(page) == before
    assert "Imported 3 results. Kept 1 result" in imported(page, EXPORT.replace(b"2027", b"2001"))
    expect(page.get_by_label(ENTROPY)).to_have_value("0.88")


def test_two_tabs_lose_nothing_and_follow_each_other(page):
    other = page.context.new_page()
    other.goto(page.url)
    answer(page, ENTROPY, "0.61")
    answer(other, MEAN, "3.0")
    expect(other.get_by_label(ENTROPY)).to_have_value("0.61")
    expect(page.get_by_label(MEAN)).to_have_value("3.0")
    page.reload()
    assert done(page) == ["7E2", "7H1"]
    clear(other)
    expect(page.get_by_label(MEAN)).to_have_value("")


def test_two_books_on_one_host_are_kept_apart(browser, sample, tmp_path):
    for folder in (tmp_path / "ours", tmp_path / "ours" / "fork"):
        shutil.copytree(sample.site, folder)
    with serving(tmp_path) as host, tab(browser, host) as page:
        page.goto(f"{host}ours/fork/{CHAPTER}")
        answer(page, ENTROPY, "0.61")
        page.goto(f"{host}ours/{CHAPTER}")
        expect(page.get_by_label(ENTROPY)).to_have_value("")
        clear(page)
        page.goto(f"{host}ours/fork/{CHAPTER}")
        assert done(page) == ["7E2"]


@pytest.mark.parametrize("refusal", REFUSALS)
def test_all_works_for_the_visit_where_storage_is_refused(browser, home, refusal):
    # The theme's own scripts throw here too, so this tab does not fail on console errors.
    with browser.new_context() as context:
        context.add_init_script(REFUSALS[refusal])
        page = context.new_page()
        page.goto(home + CHAPTER)
        answer(page, ENTROPY, "0.61")
        assert done(page) == ["7E2"]
        expect(page.locator(".rs-saved summary")).to_contain_text("not saved")
        assert b"'0.61" in exported(page)
