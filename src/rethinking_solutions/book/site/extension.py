"""The Sphinx extension: run the code, hand the results to myst-nb, and finish the site."""

import atexit
import hashlib
import json
import logging
import os
import sys
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from filelock import FileLock, Timeout
from sphinx.application import Sphinx
from sphinx.config import Config

from ... import settings
from ...answers.verdicts import RULES
from ..commands import say
from ..edition import TITLE, Edition
from ..export.notebooks import write_notebooks
from ..pages.contents import contents, read_pages
from ..pages.entries import Place
from ..pages.reading import read_page
from ..running.run import run_pages
from . import assets, compose, directives, search
from .complaints import Complaints

BUILDERS = ("html", "linkcheck")
UNUSED_ASSETS = ("thebe", "THEBE", "togglebutton", "toggleHint", "toggleOpen", "design-tabs")


def register(app: Sphinx) -> dict[str, Any]:
    try:
        build = Build(Path(app.srcdir))
    except ValueError as error:
        sys.exit(str(error))
    app.add_config_value("rethinking_slowest_first", [], "")
    app.add_directive("caption", directives.Caption)
    app.add_directive("differs", directives.Differs)
    app.add_transform(directives.EntryAddresses)
    app.add_transform(directives.FigureDescriptions)
    for sheet in ("book.css", "navigation.css"):
        app.add_css_file(sheet, priority=900)
    app.add_js_file(None, body=f"const VERDICT_RULES = {json.dumps(RULES)};")
    for script in assets.SCRIPTS:
        app.add_js_file(script, loading_method="defer")
    app.connect("config-inited", build.configure, priority=100)
    app.connect("builder-inited", build.run_code, priority=900)
    app.connect("env-get-outdated", build.outdated)
    app.connect("source-read", build.supply_page)
    app.connect("html-page-context", build.describe_page, priority=900)
    app.connect("build-finished", build.finish, priority=900)
    return {"version": build.edition.version, "parallel_read_safe": False}


class Build:
    """The state of one build, and its handlers in the order that Sphinx calls them."""

    def __init__(self, book: Path) -> None:
        self.book = book
        self.edition = Edition.of(book)
        self.complaints = Complaints()
        logging.getLogger("sphinx").addHandler(self.complaints)
        # Held until the process ends, since two builds would write the same files.
        self.lock = FileLock(book / "_build" / ".lock")
        try:
            self.lock.acquire(blocking=False)
        except Timeout:
            say("Waiting for another build of this book to finish.")
            self.lock.acquire()

    def configure(self, app: Sphinx, config: Config) -> None:
        config.html_static_path.append(str(assets.STATIC))
        config.templates_path.append(str(assets.STATIC.with_name("templates")))
        config.html_logo = config.html_favicon = str(assets.STATIC / "mark.svg")
        config.html_theme_options["logo"] = {"text": TITLE, "alt_text": ""}
        if self.edition.source:
            report = escape(self.edition.report_address("the book") or "")
            config.html_theme_options["extra_footer"] += (
                f' <a href="{self.edition.source}">Source</a>. '
                f'<a href="{report}">Report a mistake</a>.'
            )
        config.mathjax_path = assets.MATHJAX
        # myst-nb is given each page as a notebook that already has its outputs.
        config.nb_custom_formats = {".md": ("nbformat.reads", {"as_version": 4}, False)}
        config.nb_execution_mode = "off"
        if self.edition.site:
            config.html_baseurl = self.edition.address("")

    def run_code(self, app: Sphinx) -> None:
        try:
            if app.builder.name not in BUILDERS:
                raise ValueError(
                    f"The {app.builder.name} builder would lose the figures or the addresses. "
                    "Build the site with `make book`, and a PDF with `make pdf`."
                )
            pages = read_pages(self.book, os.environ.get("RETHINKING_CHAPTERS", ""))
            # The front page is the way in, so every build has it.
            if (front := contents(self.book)[0]).docname not in [page.docname for page in pages]:
                pages.insert(0, read_page(front))
            self.pages = {page.docname: page for page in pages}
            shift = settings.seed_shift()
            (app.outdir / "answers.json").unlink(missing_ok=True)
            self.run = run_pages(self.book, pages, shift, say)
            if faults := [*self.run.failures(), *self.run.departures()]:
                raise ValueError("\n\n".join(faults))
            self.sources = {place.docname: self._source(place) for place in contents(self.book)}
        except (OSError, ValueError) as error:
            sys.exit(f"\nThe book was not built.\n\n{error}")
        except KeyboardInterrupt:
            sys.exit("\nStopped. The jobs that had finished are kept for the next build.")

    def _source(self, place: Place) -> str:
        page = self.pages.get(place.docname)
        if not page and (place.kind or (page := read_page(place)).runs):
            return compose.placeholder_source(place)
        self.pages[place.docname] = page
        return compose.page_source(self.run, page, self.edition)

    def outdated(self, app: Sphinx, env: Any, *_: Any) -> list[str]:
        """Name the pages that changed since the last clean build, or all after an unclean one."""
        code = [path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))]
        self.digests = {
            name: hashlib.sha256(json.dumps([code, source]).encode()).hexdigest()
            for name, source in self.sources.items()
        }
        self.stamp = app.doctreedir / "clean-pages.txt"
        clean = self.stamp.read_text().split() if self.stamp.exists() else []
        self.stamp.unlink(missing_ok=True)
        return [name for name in env.found_docs if self.digests.get(name) not in clean]

    def supply_page(self, app: Sphinx, name: str, source: list[str]) -> None:
        source[0] = self.sources[name]

    def describe_page(
        self, app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any
    ) -> None:
        for kind in ("script_files", "css_files"):
            context[kind][:] = [file for file in context[kind] if not _is_unused(file)]
        # Docutils gives citations a role that ARIA has dropped, inside a list that needs items.
        context["body"] = context.get("body", "").replace('"doc-biblioentry"', '"listitem"')
        lead = doctree and doctree.next_node(nodes.paragraph)
        tags = {"description": " ".join(lead.astext().split()) if lead else None}
        if (page := self.pages.get(name)) and page.kind:
            tags |= self.edition.tags(page)
        context["metatags"] = context.get("metatags", "") + "".join(
            f'\n<meta name="{tag}" content="{escape(text)}">' for tag, text in tags.items() if text
        )

    def finish(self, app: Sphinx, exception: Exception | None) -> None:
        if exception:
            return
        if app.builder.format == "html":
            self._complete_site(app.outdir, app.env.get_domain("py"))
        if warnings := list(self.complaints.located(self.run.pages)):
            sys.exit("\nThe build failed on these warnings.\n\n" + "\n".join(warnings))
        assets.write_answers(self.run, app.outdir / "answers.json")
        self.stamp.write_text("\n".join(self.digests.values()))
        if self.run.missing:
            atexit.register(self._say_what_is_missing)  # So that it follows Jupyter Book's banner.

    def _say_what_is_missing(self) -> None:
        unsolved = sum(entry.label not in self.run.results for entry in self.run.entries)
        say("\n".join(self.run.missing.values()))
        say(f"\nThese tables are missing: {', '.join(self.run.missing)}.")
        say(f"Entries that show no results, and are not in answers.json: {unsolved}.")
        say("Run `make data` with a network, here or on another machine, and build again.")

    def _complete_site(self, site: Path, python: Any) -> None:
        assets.copy_libraries(site / "_static")
        search.write_records(
            self.pages.values(), python.objects, site / "_static/search-records.js"
        )
        write_notebooks(self.run, self.edition, site / "notebooks")
        for path in (site / "chapters").glob("*.html"):
            if f"chapters/{path.stem}" not in self.sources:
                path.unlink()
        (site / "sitemap.xml").unlink(missing_ok=True)
        if self.edition.site:
            addresses = [f"{self.edition.site}/{name}.html" for name in self.sources]
            assets.write_sitemap(addresses, site / "sitemap.xml")


def _is_unused(file: Any) -> bool:
    description = f"{file.filename} {file.attributes.get('body', '')}"
    return any(word in description for word in UNUSED_ASSETS)
