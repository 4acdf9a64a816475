"""What can be found by reading the chapters' code, without running it."""

import ast
import builtins
import re
import subprocess
import symtable
import sys
import tomllib
from collections import defaultdict

import pymc as pm
import pytest
import yaml
from support.books import ROOT, page_from

from rethinking_solutions.book.pages.contents import read_pages
from rethinking_solutions.book.pages.entries import (
    COURSE,
    EXERCISES,
    MODELS,
    is_removed,
    syntax_tree,
)
from rethinking_solutions.book.pages.homework import problems
from rethinking_solutions.fitting.checks.priors import distribution_arguments

PAGES = [page for page in read_pages(ROOT) if page.runs]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def ignored_keywords(code):
    for call in (node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Call)):
        module, _, name = ast.unparse(call.func).removesuffix(".dist").partition(".")
        distribution = getattr(pm, name, None) if module == "pm" else None
        if hasattr(distribution, "dist"):
            known = distribution_arguments(distribution) | {"observed", None}
            yield from (f"{name}({one.arg}=)" for one in call.keywords if one.arg not in known)


def code_of(page):
    return [ast.unparse(syntax_tree(cell)) for part in page.parts for cell in part.cells]


def visible(parts):
    return [cell for part in parts for cell in part.cells if not is_removed(cell)]


@every_page
def test_no_distribution_is_given_a_keyword_that_it_ignores(page):
    assert [found for code in code_of(page) for found in ignored_keywords(code)] == []


def test_an_ignored_keyword_would_be_found():
    code = "pm.Normal('a', mu=0, sd=5); pm.Exponential.dist(rate=2); pm.Beta('p', alpha=1, beta=1)"
    assert list(ignored_keywords(code)) == ["Normal(sd=)", "Exponential(rate=)"]


@every_page
def test_randomness_follows_the_seed_shift(page):
    assert [
        code for code in code_of(page) if re.search(r"np\.random\.|\b(import|from) random\b", code)
    ] == []


@every_page
def test_visible_code_passes_ruff_without_the_hidden_cells(page):
    code = "\n".join(cell.body for cell in visible(page.parts))
    rules = ["--isolated", "--select=E,F", "--ignore=E402,E731,E741,F401,F811", "--line-length=100"]
    command = [sys.executable, "-m", "ruff", "check", *rules, "-"]
    done = subprocess.run(command, input=code, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout


def test_every_exercise_of_the_book_is_there():
    counts = {page.number: len(page.entries) for page in PAGES if page.kind is EXERCISES}
    assert counts == {
        2: 15, 3: 18, 4: 20, 5: 13, 6: 14, 7: 15, 8: 14, 9: 17,
        11: 18, 12: 15, 13: 15, 14: 14, 15: 16, 16: 12,
    }  # fmt: skip


def test_every_model_of_the_book_is_there():
    counts = {page.number: len(page.entries) for page in PAGES if page.kind is MODELS}
    assert counts == {
        4: 7, 5: 12, 6: 12, 7: 7, 8: 6, 9: 5, 11: 14, 12: 7, 13: 9, 14: 12, 15: 9, 16: 4,
    }  # fmt: skip


def test_every_problem_of_the_course_leads_to_an_answer():
    index = problems(ROOT)
    assert len({(one.year, one.week, one.number) for one in index}) == 196
    answered = {entry.label for page in PAGES for entry in page.entries}
    assert [one for one in index if not one.labels or set(one.labels) - answered] == []
    course = {entry.label for page in PAGES if page.kind is COURSE for entry in page.entries}
    assert len(course) == 65 and course <= {label for one in index for label in one.labels}


def global_names(code):
    """Give the global names that some code binds, and those that it reads."""
    scopes = [symtable.symtable(code, "code", "exec")]
    for scope in scopes:
        scopes += scope.get_children()
    bound = {s.get_name() for s in scopes[0].get_symbols() if s.is_assigned() or s.is_imported()}
    symbols = [s for scope in scopes for s in scope.get_symbols() if s.is_global()]
    return bound, {s.get_name() for s in symbols if s.is_referenced()}


def quoted_from_removed_cells(page):
    """Yield each {eval} that reads a name which no visible cell binds, or a removed one rebinds."""
    for part in page.parts:
        shown = set(dir(builtins))
        for one in [page.opening, *getattr(part, "lineage", [])]:
            for cell in one.cells:
                bound, _ = global_names(ast.unparse(syntax_tree(cell)))
                shown = shown - (bound - loop_names(cell)) if is_removed(cell) else shown | bound
        for expression in part.expressions:
            own, read = global_names(f'f"""{{{expression}}}"""')
            if read - own - shown - loop_names(f'f"""{{{expression}}}"""'):
                yield f"{part.label}: {expression}"


def loop_names(code):
    """Give the variables of comprehensions, which `symtable` counts with the global names."""
    tree = ast.parse(code) if isinstance(code, str) else syntax_tree(code)
    loops = [node.target for node in ast.walk(tree) if isinstance(node, ast.comprehension)]
    return {node.id for loop in loops for node in ast.walk(loop) if isinstance(node, ast.Name)}


@every_page
def test_every_quoted_result_comes_from_code_that_the_reader_sees(page):
    assert list(quoted_from_removed_cells(page)) == []


@every_page
def test_an_entrys_code_can_be_copied_after_the_opening_and_what_it_continues_from(page):
    for entry in page.entries:
        cells = visible([page.opening, *entry.lineage])
        code = "\n".join(ast.unparse(syntax_tree(cell)) for cell in cells)
        bound, read = global_names(code)
        assert read - bound - loop_names(code) - {*dir(builtins), "display"} == set(), entry.label


def test_a_result_from_a_removed_cell_would_be_found(tmp_path):
    text = (
        "# 7\n\n## 7H1. Words\n\n```{solution}\n```\n\n"
        "{eval}`max(k for k in a):.1f` {eval}`[k for k in a]` {eval}`b` {eval}`c + 1`\n\n"
        "```{code-cell}\na = b = [1]\n```\n\n```{code-cell}\n:tags: [remove-cell]\nb = c = 2\n```"
    )
    assert list(quoted_from_removed_cells(page_from(tmp_path, text))) == ["7H1: b", "7H1: c + 1"]


def names_with_several_signatures(pages):
    found = defaultdict(dict)
    for part in (part for page in pages for part in page.parts):
        for node in (node for cell in visible([part]) for node in syntax_tree(cell).body):
            if isinstance(node, ast.FunctionDef):
                found[node.name].setdefault(ast.unparse(node.args), part.label)
    return {name: signatures for name, signatures in found.items() if len(signatures) > 1}


def test_a_function_name_has_one_signature_across_the_book():
    assert names_with_several_signatures(PAGES) == {}


def test_a_second_signature_would_be_found(tmp_path):
    text = "# 7\n\n```{code-cell}\ndef f(a): ...\ndef g(): ...\ndef f(b): ...\ndef g(): ...\n```"
    assert list(names_with_several_signatures([page_from(tmp_path, text)])) == ["f"]


@every_page
def test_every_medium_and_hard_exercise_has_a_hint(page):
    harder = [entry for entry in page.entries if re.fullmatch(r"\d+[MH]\d+|W\d+[A-Z]", entry.label)]
    assert [entry.label for entry in harder if "Hint" not in dict(entry.hints)] == []


def test_the_citation_file_has_the_packages_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))
    assert (citation["version"], citation["authors"]) == (project["version"], project["authors"])
