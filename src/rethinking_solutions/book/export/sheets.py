"""A teacher's sheet of chosen tasks, on paper. Nothing has to run, or be built, to make one."""

import tempfile
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from playwright.sync_api import Browser
from pypdf import PdfWriter

from ..edition import AUTHOR, TITLE
from ..pages.entries import Entry, Page
from ..running.run import Run
from ..site.assets import mathjax_script
from .notebooks import ROLE, markdown
from .pdf import PAPER_STYLE, printed


def _for_mathjax(tex: str, options: dict[str, Any]) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(escape(tex))


_MARKDOWN = MarkdownIt().enable("table").use(dollarmath_plugin, renderer=_for_mathjax)


def _html(text: str) -> str:
    return str(_MARKDOWN.render(ROLE.sub(r"\1", text)))


def _task(run: Run, page: Page, entry: Entry, hints: bool, checks: bool) -> Iterator[str]:
    yield _html(f"## {entry.heading}\n\n{markdown(entry.task)}")
    for summary, blocks in entry.hints if hints else []:
        yield f"<blockquote><b>{summary}</b>{_html(markdown(blocks))}</blockquote>"
    for answer in run.asked(page, entry.label).values() if checks else []:
        yield f'<p class="line">{escape(answer["meaning"])}<span></span></p>'


def print_sheet(
    browser: Browser,
    run: Run,
    chosen: Sequence[tuple[Page, Entry]],
    target: Path,
    hints: bool,
    checks: bool,
) -> None:
    tasks = "".join(part for pair in chosen for part in _task(run, *pair, hints, checks))
    credit = f"<p><small>From {TITLE}, by {AUTHOR.replace('The', 'the')}. CC BY 4.0.</small></p>"
    script = f'<script src="{mathjax_script().as_uri()}"></script>'
    with tempfile.TemporaryDirectory() as folder, browser.new_context() as context:
        path, tab = Path(folder, "sheet.html"), context.new_page()
        path.write_text(f"<!doctype html>{PAPER_STYLE}{tasks}{credit}{script}", encoding="utf-8")
        tab.goto(path.as_uri())
        tab.evaluate("async () => { await MathJax.startup.promise; await document.fonts.ready }")
        PdfWriter(clone_from=printed(tab)).write(target)
