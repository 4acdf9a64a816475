"""The Sphinx extension: run the code, hand the results to myst-nb, and finish the site."""

import hashlib
import json
import logging
import os
import sys
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from jupyter_cache import get_cache
from jupyter_cache.base import CacheBundleIn
from myst_nb.core.read import read_myst_markdown_notebook
from sphinx.application import Sphinx
from sphinx.config import Config

from .. import settings
from ..answers.checking import RULES
from . import appendices, assets, compose, directives
from .commands import say
from .complaints import Complaints
from .edition import Edition
from .jobs import Outputs
from .notebooks import write_notebooks
from .pages import runs_code
from .run import chosen_chapters, run_book

UNUSED_ASSETS = ("thebe", "THEBE", "togglebutton", "toggleHint", "toggleOpen", "design-tabs")


def register(app: Sphinx) -> dict[str, Any]:
    try:
        build = Build(Path(app.srcdir))
    except ValueError as error:
        sys.exit(str(error))
    app.add_config_value("rethinking_slowest_first", [], "")
    app.add_directive("caption", directives.Caption)
    app.add_directive("differs", directives.Differs)
    app.add_transform(directives.ExerciseAddresses)
    app.add_transform(directives.FigureDescriptions)
    app.add_css_file("book.css", priority=900)
    app.add_js_file(None, body=f"const VERDICT_RULES = {json.dumps(RULES)};")
    for script in assets.SCRIPTS:
        app.add_js_file(script, loading_method="defer")
    if build.edition.site:
        app.setup_extension("sphinx_sitemap")
    app.connect("config-inited", build.configure)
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

    def configure(self, app: Sphinx, config: Config) -> None:
        config.html_static_path.append(str(assets.STATIC))
        config.mathjax_path = assets.MATHJAX
        if self.edition.site:
            config.html_baseurl = self.edition.address("")
            config.sitemap_url_scheme = "{link}"
            config.sitemap_excludes = ["search.html", "genindex.html"]

    def run_code(self, app: Sphinx) -> None:
        (app.outdir / "answers.json").unlink(missing_ok=True)
        try:
            chapters = chosen_chapters(os.environ.get("RETHINKING_CHAPTERS", ""))
            self.run = run_book(self.book, chapters, settings.seed_shift(), say)
            if faults := [*self.run.failures(), *self.run.departures()]:
                raise ValueError("\n\n".join(faults))
            self.pages = {f"chapters/{page.name}": page for page in self.run.pages}
            paths = sorted((self.book / "chapters").glob("*.md"))
            self.texts = {f"chapters/{path.stem}": self._text(path) for path in paths}
        except (OSError, ValueError) as error:
            sys.exit(f"\nThe book was not built.\n\n{error}")
        except KeyboardInterrupt:
            sys.exit("\nStopped. The exercises that had finished are kept for the next build.")

    def _text(self, path: Path) -> str:
        if page := self.pages.get(f"chapters/{path.stem}"):
            return compose.page_text(self.run, page, self.edition)
        source = path.read_text(encoding="utf-8-sig")
        if runs_code(source):
            return compose.placeholder_text(source)
        return appendices.fill(self.run, source)

    def _outputs(self, name: str) -> list[Outputs]:
        if not (page := self.pages.get(name)):
            return []
        labels = [page.name, *(exercise.label for exercise in self.run.solved(page))]
        return [outputs for label in labels for outputs in self.run.results[label].outputs]

    def outdated(self, app: Sphinx, env: Any, *_: Any) -> list[str]:
        """Name the pages that changed since the last clean build, or all after an unclean one."""
        code = [path.read_text("utf-8") for path in sorted(Path(__file__).parent.glob("*.py"))]
        self.digests = {
            name: hashlib.sha256(json.dumps([code, text, self._outputs(name)]).encode()).hexdigest()
            for name, text in self.texts.items()
        }
        self.stamp = app.doctreedir / "clean-pages.txt"
        clean = self.stamp.read_text().split() if self.stamp.exists() else []
        self.stamp.unlink(missing_ok=True)
        return [name for name in env.found_docs if self.digests.get(name) not in clean]

    def supply_page(self, app: Any, name: str, source: list[str]) -> None:
        """Give Sphinx the composed text, and put its outputs where myst-nb will find them."""
        source[0] = self.texts.get(name, source[0])
        if name in self.pages:
            notebook = read_myst_markdown_notebook(source[0])
            cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
            for cell, outputs in zip(cells, self._outputs(name), strict=True):
                cell.outputs = outputs
            notebook.metadata["language_info"] = {"name": "python", "pygments_lexer": "ipython3"}
            cache = get_cache(app.env.mystnb_config.execution_cache_path)
            cache.change_cache_limit(len(self.texts))
            bundle = CacheBundleIn(notebook, name)
            cache.cache_notebook_bundle(bundle, check_validity=False, overwrite=True)

    def describe_page(
        self, app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: Any
    ) -> None:
        if name == "search":
            titles = {
                exercise.anchor: f"{exercise.label}. {exercise.title}"
                for page in self.run.pages
                for exercise in page.exercises
            }
            listing = json.dumps(titles).replace("<", "\\u003c")
            app.add_js_file(None, body=f"window.EXERCISE_TITLES = {listing};")
        for kind in ("script_files", "css_files"):
            context[kind][:] = [file for file in context[kind] if not _is_unused(file)]
        # Docutils gives citations a role that ARIA has dropped, inside a list that needs items.
        context["body"] = context.get("body", "").replace('"doc-biblioentry"', '"listitem"')
        lead = doctree and doctree.next_node(nodes.paragraph)
        tags = {"description": " ".join(lead.astext().split()) if lead else None}
        if (page := self.pages.get(name)) and page.chapter:
            tags |= self.edition.tags(page.title, page.url)
        context["metatags"] = context.get("metatags", "") + "".join(
            f'\n<meta name="{tag}" content="{escape(text)}">' for tag, text in tags.items() if text
        )

    def finish(self, app: Sphinx, exception: Exception | None) -> None:
        if exception:
            return
        if app.builder.format == "html":
            assets.copy_libraries(app.outdir / "_static")
            write_notebooks(self.run, self.edition, app.outdir / "notebooks")
        if warnings := list(self.complaints.by_exercise(self.texts)):
            sys.exit("\nThe build failed on these warnings.\n\n" + "\n".join(warnings))
        assets.write_answers(self.run, app.outdir / "answers.json")
        self.stamp.write_text("\n".join(self.digests.values()))
        if self.run.missing:
            say(f"\nSolutions that need these tables were left out: {', '.join(self.run.missing)}.")
            say("\n".join(self.run.missing.values()))


def _is_unused(file: Any) -> bool:
    description = f"{file.filename} {file.attributes.get('body', '')}"
    return any(word in description for word in UNUSED_ASSETS)
