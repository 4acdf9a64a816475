"""The built site as one PDF, printed by Chromium."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from pypdf import PdfWriter

from ..edition import AUTHOR, TITLE

BROWSER_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
NO_BROWSER = "Chromium is not on the PATH. Install it, or give its path in RETHINKING_CHROMIUM."
PRINTED_WIDTH = 700


def find_chromium() -> str | None:
    found = filter(None, map(shutil.which, BROWSER_NAMES))
    return os.environ.get("RETHINKING_CHROMIUM") or next(found, None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if not (path := find_chromium()):
        raise OSError(NO_BROWSER)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as browser,
    ):
        yield browser


def make_pdf(browser: Browser, site: Path, target: Path, solutions: bool) -> None:
    """Print every page in reading order, or only the tasks."""
    front = site.resolve() / "chapters" / "index.html"
    if not (site / "answers.json").exists():
        raise OSError(f"There is no finished site in {site}. Build the book first.")
    book = PdfWriter()
    page = browser.new_page(viewport={"width": PRINTED_WIDTH, "height": 900}, color_scheme="light")
    page.emulate_media(media="print")
    address: str | None = front.as_uri()
    while address:
        page.goto(address)
        following = page.evaluate("document.querySelector('link[rel=next]')?.href")
        if solutions or address == front.as_uri() or page.locator(".rs-solution").count():
            page.locator(".rs-aside").evaluate_all("all => all.forEach(one => one.open = true)")
            page.evaluate("solutions => prepareForPrint(solutions)", solutions)
            margin = "15mm"
            printed = page.pdf(
                format="A4",
                margin={"top": margin, "bottom": margin, "left": margin, "right": margin},
            )
            book.append(io.BytesIO(printed), outline_item=page.title().split(" — ")[0])
        address = following
    page.close()
    book.add_metadata({"/Title": TITLE, "/Author": AUTHOR})
    book.write(target)
