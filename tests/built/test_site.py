"""The real book, after `make book`."""

import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace

import nbformat
import pytest
from nbclient import NotebookClient
from pybtex.database import parse_string
from support.books import ROOT
from support.web import MARKS, PHONE, WIDE, serious_violations, serving, tab

from rethinking_solutions.book.edition import Edition
from rethinking_solutions.book.pages.contents import read_pages
from rethinking_solutions.book.running.kernels import ENVIRONMENT

pytestmark = pytest.mark.built
SITE = ROOT / "_build" / "html"
PAGES = {page.name: page for page in read_pages(ROOT)}
NOTEBOOKS = [file for page in PAGES.values() for file in page.notebooks.values()]
LEFTOVER_MARKUP = r"\{(eval|ref|doc|cite\S*)\}`|```\{|^:::|\$\$ *\(\S+\)$"


@pytest.fixture(scope="module")
def home():
    with serving(SITE.parent) as address:
        yield f"{address}html/"


@pytest.mark.parametrize("name", PAGES)
@pytest.mark.parametrize(("viewport", "scheme"), [(WIDE, "light"), (PHONE, "dark")])
def test_a_page_works_with_every_fold_open(browser, home, name, viewport, scheme):
    with tab(browser, home, viewport, color_scheme=scheme) as page:
        page.goto(f"{home}chapters/{name}.html")
        if (kind := PAGES[name].kind) and kind.has_task:
            page.get_by_role("button", name="Open all solutions").click()
            assert page.locator(".rs-solution[open]").count() == len(PAGES[name].entries)
        if kind:
            bibtex = parse_string(page.locator(".rs-cite pre").text_content(), "bibtex")
            assert len(bibtex.entries) == 1
        page.evaluate(
            "async () => { await window.MathJax?.startup.promise; await drawOpenFigures() }"
        )
        for figure in page.locator(".rs-figure").all():
            assert figure.locator(MARKS).count() > 0, figure.get_attribute("aria-label")
        assert page.locator(".math:not(:has(mjx-container)), mjx-merror").all_text_contents() == []
        assert page.locator("mjx-mtext[style*='color: red']").count() == 0
        assert re.findall(r"\{eval\}|np\.float64|\$|\bnan\b", prose_of(page)) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= viewport["width"]
        assert serious_violations(page) == {}


def prose_of(page):
    return " ".join(page.locator("article p").all_inner_texts())


@pytest.mark.parametrize(
    ("query", "among_the_first"),
    [
        ("laffer curve", ["#7h1", "#7h2"]),
        ("exercise 7h1", ["#7h1"]),
        ("m8.5", ["#m8-5"]),
        ("measurement error", ["#15e1", "#15m3"]),
        ("foxes", ["#6h3", "#6h4", "#6h5", "#7h5"]),
        ("2023 week 3", ["#w3a"]),
        ("precis", ["from-r-to-python.html"]),
    ],
)
def test_search_finds_entries(browser, home, query, among_the_first):
    with tab(browser, home) as page:
        page.goto(f"{home}search.html?q={query}")
        found = page.locator("#search-results a").evaluate_all("all => all.map(one => one.href)")
        for end in among_the_first:
            assert any(address.endswith(end) for address in found[: 3 * len(among_the_first)]), (
                found
            )


def test_every_exercise_is_listed_and_no_local_path_leaks():
    labels = [entry.label for page in PAGES.values() for entry in page.entries]
    assert list(json.loads((SITE / "answers.json").read_text("utf-8"))) == labels
    for path in (SITE / "chapters").glob("*.html"):
        assert str(ROOT) not in path.read_text("utf-8")


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_is_clean_and_runs_outside_the_checkout(name, tmp_path, monkeypatch):
    notebook = nbformat.read(SITE / "notebooks" / name, 4)
    nbformat.validate(notebook)
    assert [c.source for c in notebook.cells if re.search(LEFTOVER_MARKUP, c.source, re.M)] == []
    notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith("%pip")]
    for variable, value in ENVIRONMENT.items():
        monkeypatch.setenv(variable, value)
    NotebookClient(notebook, timeout=1800, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = str([cell.get("outputs") for cell in notebook.cells])
    assert ("Not answered yet" in outputs) == name.endswith("-blank.ipynb")


def test_the_install_command_works_from_a_git_address(tmp_path):
    uv, edition = ROOT / ".tools" / "bin" / "uv", replace(Edition.of(ROOT), repository="owner/name")
    command = shlex.split(edition.install_command.replace(edition.source, ROOT.as_uri()))
    subprocess.run([uv, "venv", "--python", sys.executable], cwd=tmp_path, check=True)
    python = tmp_path / ".venv" / "bin" / "python"
    subprocess.run([uv, *command, "--python", python], cwd=tmp_path, check=True)
    script = "import rethinking_solutions as rs; print(rs.__file__, rs.check('7E2', entropy=0.61))"
    printed = subprocess.check_output([python, "-c", script], cwd=tmp_path, text=True)
    assert printed.startswith(str(tmp_path)) and "agrees" in printed
