"""The built site as one PDF, with its contents and its pages numbered throughout."""

import io
from collections.abc import Sequence
from html import escape
from pathlib import Path

from playwright.sync_api import Browser
from playwright.sync_api import Page as Tab
from pypdf import PdfReader, PdfWriter

from ..edition import AUTHOR, TITLE
from ..pages.entries import Place

PRINTED_WIDTH = 700
PAPER_STYLE = """<meta charset="utf-8"><style>
@page { @bottom-center { content: counter(page); font: 9px sans-serif; } }
body { margin: 0; font: 13px/1.5 system-ui, sans-serif; }
h2 { margin: 1.6em 0 0.3em; font-size: 1.15em; break-after: avoid; }
th, td { padding: 0.1em 0.8em; }
blockquote { margin: 0.6em 0; padding-left: 0.8em; border-left: 3px solid #bbb; }
.line { display: flex; gap: 0.5em; align-items: baseline; margin: 0.35em 0; }
.line span { flex: 1 0 8em; border-bottom: 1px dotted; }
</style>"""


def printed(tab: Tab) -> PdfReader:
    margin = "15mm"
    content = tab.pdf(
        format="A4", margin={"top": margin, "bottom": margin, "left": margin, "right": margin}
    )
    return PdfReader(io.BytesIO(content))


def make_pdf(
    browser: Browser, site: Path, places: Sequence[Place], target: Path, solutions: bool
) -> None:
    """Print some pages of a site, with or without their solutions."""
    if not (site / "answers.json").exists():
        raise OSError(f"There is no finished site in {site}. Build the book first.")
    book, lines = PdfWriter(), []
    with browser.new_context(
        viewport={"width": PRINTED_WIDTH, "height": 900}, color_scheme="light"
    ) as context:
        tab = context.new_page()
        tab.emulate_media(media="print")
        for place in places:
            tab.goto((site.resolve() / place.url).as_uri())
            title, first = tab.title().split(" — ")[0], len(book.pages) + 1
            tab.add_style_tag(content=f"@page :first {{ counter-set: page {first}; }}")
            tab.evaluate("solutions => prepareForPrint(solutions)", solutions)
            book.append(printed(tab), outline_item=title)
            lines.append(f'<p class="line">{escape(title)}<span></span>{first}</p>')
        unnumbered = "<style>@page { @bottom-center { content: none; } }</style>"
        tab.set_content(
            f"{PAPER_STYLE}{unnumbered}<h1>{TITLE}</h1><p>{AUTHOR}. Written by language models, "
            f"and licensed under CC BY 4.0.</p><h2>Contents</h2>{''.join(lines)}"
        )
        front = printed(tab)
    book.merge(0, front)
    book.set_page_label(0, len(front.pages) - 1, "/r")  # type: ignore[arg-type]
    book.set_page_label(len(front.pages), len(book.pages) - 1, "/D")  # type: ignore[arg-type]
    book.add_metadata({"/Title": TITLE, "/Author": AUTHOR})
    book.write(target)
