"""What can be found by reading the chapters' code, without running it."""

import ast
import subprocess
import sys
import tomllib

import pymc as pm
import pytest
import yaml
from support.books import ROOT

from rethinking_solutions.book.pages import PageError, is_hidden, read_page, read_pages
from rethinking_solutions.fitting.priors import distribution_arguments

PAGES = read_pages(ROOT / "chapters")
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def ignored_keywords(code):
    for call in (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)):
        module, _, name = ast.unparse(call.func).removesuffix(".dist").partition(".")
        distribution = getattr(pm, name, None) if module == "pm" else None
        if hasattr(distribution, "dist"):
            known = distribution_arguments(distribution) | {"observed", None}
            yield from (f"{name}({one.arg}=)" for one in call.keywords if one.arg not in known)


def code_of(page):
    return [code for part in [page.opening, *page.exercises] for code in part.code]


@every_page
def test_no_distribution_is_given_a_keyword_that_it_ignores(page):
    assert [found for code in code_of(page) for found in ignored_keywords(code)] == []


def test_an_ignored_keyword_would_be_found():
    code = "pm.Normal('a', mu=0, sd=5); pm.Exponential.dist(rate=2); pm.Beta('p', alpha=1, beta=1)"
    assert list(ignored_keywords(code)) == ["Normal(sd=)", "Exponential(rate=)"]


@every_page
def test_randomness_follows_the_seed_shift(page):
    assert [code for code in code_of(page) if "np.random." in code] == []


@every_page
def test_visible_code_passes_ruff_without_the_hidden_cells(page):
    cells = [cell for part in [page.opening, *page.exercises] for cell in part.cells]
    code = "\n".join(c.source for c in cells if c.cell_type == "code" and not is_hidden(c))
    rules = ["--isolated", "--select=E,F", "--ignore=E402,E731,E741,F401,F811", "--line-length=100"]
    command = [sys.executable, "-m", "ruff", "check", *rules, "-"]
    done = subprocess.run(command, input=code, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout


def test_every_exercise_of_the_book_is_there():
    counts = {page.chapter: len(page.exercises) for page in PAGES if page.chapter}
    assert counts == {
        2: 15, 3: 18, 4: 20, 5: 13, 6: 14, 7: 15, 8: 14, 9: 17,
        11: 18, 12: 15, 13: 15, 14: 14, 15: 16, 16: 12,
    }  # fmt: skip


@pytest.mark.parametrize(
    "body", ["No marker.", "```{solution}\n:after: 7H9\n```", "{eval}`1`\n\n```{solution}\n```"]
)
def test_a_malformed_exercise_is_named(body, tmp_path):
    (tmp_path / "07-page.md").write_text(f"# 7. Title\n\n## 7H1. Words\n\n{body}\n")
    with pytest.raises(PageError, match="7H1"):
        read_page(tmp_path / "07-page.md")


def test_the_citation_file_has_the_packages_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    assert (citation["version"], citation["authors"]) == (project["version"], project["authors"])
