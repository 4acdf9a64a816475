"""Whole builds of the sample book, through plain jupyter-book."""

import datetime
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import distribution

import nbformat
import psutil
import pytest
from bs4 import BeautifulSoup
from pybtex.database import parse_string
from support.books import SampleBook, built_sample, page_from

from rethinking_solutions import datasets, settings
from rethinking_solutions.book import commands
from rethinking_solutions.book.edition import Edition
from rethinking_solutions.book.running.jobs import surroundings

PUBLISHED = {"site_url": "https://example.org/book", "repository": "owner/name"}
FAILED_FIT = """import pymc as pm
with pm.Model() as model:
    pm.Normal("a")
rs.fit(model, draws=5, tune=20)
p = np"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return built_sample(tmp_path_factory.mktemp("book"))


@pytest.fixture
def book(built, tmp_path):
    return SampleBook(tmp_path, built.folder)


def ran(done):
    assert done.returncode == 0, done.stdout
    return sorted(re.findall(r"\d+/\d+: (.*) ran in", done.stdout))


def test_answers_and_prose_come_from_the_run(built):
    answers = json.loads(built.read("answers.json"))
    assert list(answers) == ["7E2", "7H1", "7H2", "7H3", "m8.3", "m8.3_A", "W3A", "W3B"]
    assert answers["m8.3_A"]["url"] == "chapters/models-08.html#m8-3-a"
    assert answers["m8.3"]["answers"]["slope"]["value"] == 2
    keys = sorted(path.stem for path in (built.folder / "data/key").iterdir())
    assert keys == ["07", "course-3", "models-08"]
    assert answers["7H1"]["url"] == "chapters/07-sample.html#7h1"
    key = json.loads((built.folder / "data/key/07.json").read_text("utf-8"))
    ours, keyed = answers["7H1"]["answers"]["mean"], key["7H1"]["mean"]
    assert 1e-6 < abs(ours["value"] - keyed["value"]) < ours["tolerance"] == keyed["tolerance"]
    assert "It is 0.611 nats" in built.read() and "That makes 200" in built.read()
    assert "The book would say 4000" in built.read("chapters/lists.html")


def section(book, page, anchor):
    return BeautifulSoup(book.read(f"chapters/{page}.html"), "html.parser").find(id=anchor)


def test_an_entry_is_its_task_then_hints_then_boxes_then_the_whole_solution(built):
    entry = section(built, "course-3", "w3a")
    *_, task, hint, model, boxes, solution = entry.find_all(recursive=False)
    assert task.text == "Count the legs in the table, as m8.3 and m8.99 would." and boxes.select(
        "form.rs-check"
    )
    assert [(fold["class"], fold.summary.text) for fold in (hint, model, solution)] == [
        (["rs-hint"], "Hint"), (["rs-hint"], "The model"), (["rs-solution"], "Solution"),
    ]  # fmt: skip
    assert solution["id"] == "w3a-solution" and not entry.select("section, details[open]")
    assert "L = 2n" in model.text and "L = 2n" in solution.text
    headings = [heading.text for heading in solution.select("h3")]
    assert headings == ["A heading in a solution", "A smaller heading"]
    aside = solution.select_one("details.rs-aside")
    assert aside.summary.em.text == "knees" and "k = 200" in aside.text
    assert "ZeroDivisionError: division by zero" in solution.text
    assert "wait_for_hours" in solution.text and "+++" not in solution.text
    assert "The course counts 100 pairs" in built.read("chapters/lists.html")
    following = section(built, "course-3", "w3b")
    assert entry.find(id="counting") and following.select("a[href='#counting']")
    assert following.select(".rs-solution .rs-lead a[href='#w3a']")


def test_a_model_is_shown_open_with_its_code_boxes(built):
    entry = section(built, "models-08", "m8-3")
    assert "R code 8.1–8.3, 8.10" in entry.text and not entry.select("details, form")
    assert "Its slope is 3" in section(built, "models-08", "m8-3-a").text
    assert [path.name for path in built.site.glob("*/models*.ipynb")] == ["models-08-worked.ipynb"]


def test_a_mention_links_to_its_model_which_lists_its_users(built):
    task, model = built.read("chapters/course-3.html"), built.read("chapters/models-08.html")
    assert re.search(r'as <a [^>]*href="models-08.html#m8-3">.*?m8.3.*?</a> and m8.99', task)
    assert re.findall(r'Used in <a [^>]*href="([^"]+)"', model) == ["course-3.html#w3a"]


def test_homework_is_listed_by_year_and_each_entry_says_when_it_was_set(built):
    said = "Set in the course in 2022, 2023 (week 3, problem 1); 2026 (homework A6, problem 1)."
    assert said in built.read("chapters/course-3.html")
    assert said in built.read("notebooks/course-3-blank.ipynb")
    year = built.read("chapters/lists.html").partition("Homework A6")[2].partition("</ul>")[0]
    assert re.findall(r'href="course-3.html#(\w+)"', year) == ["w3a", "w3b"]


def test_notebooks_are_plain_and_the_blank_one_has_hints_but_no_answers(built):
    blank, worked = (
        nbformat.reads(built.read(f"notebooks/course-3-{version}.ipynb"), 4)
        for version in ("blank", "worked")
    )
    assert "<details><summary>Hint</summary>" in str(blank) and "L = 2n" in str(blank)
    assert "There are" not in str(blank) and "There are 200" in str(worked)
    assert "continues from W3A" in str(blank) and "continues from W3A" in str(worked)
    assert not re.search(r"\{(eval|ref|model|aside|differs)\}|\+\+\+|rs.record", str(worked))
    code = [cell for cell in worked.cells if cell.cell_type == "code"]
    assert [cell.metadata.get("tags") for cell in code[1:]] == [None, None, ["raises-exception"]]


def test_preview_takes_any_label(built):
    done = built.command("preview", "m8.3_a", "W3B")
    assert ran(done) == [] and "Its slope is 3" in done.stdout and "are 1000" in done.stdout


def test_a_mistake_in_the_command_leaves_a_good_site_alone(book):
    mistyped, latex = book.build(chapters="77"), book.build("--builder", "latex")
    assert mistyped.returncode != 0 and "no page called '77'" in mistyped.stdout
    assert latex.returncode != 0 and "make pdf" in latex.stdout
    assert "7H1" in book.read("answers.json")


def test_two_builds_at_once_both_succeed(book):
    book.edit("Draw a curve.", "Sketch a curve.")
    with ThreadPoolExecutor() as pool:
        builds = [pool.submit(book.build, chapters="7 course-3") for _ in range(2)]
    assert [ran(build.result()) for build in builds] == [[], []]
    assert "Sketch a curve." in book.read() and "m8.3" not in book.read("answers.json")
    assert section(book, "models-08", "m8-3-a").h2.text.startswith("m8.3_A. A steeper line")


def test_the_data_command_gathers_tables_where_load_finds_them(empty_cache, monkeypatch, tmp_path):
    folders = []
    monkeypatch.setattr(datasets, "gather", folders.append)
    commands.data(tmp_path, None)
    commands.data(tmp_path, tmp_path / "mes tables")
    assert folders == [datasets.cached_path(datasets.find("foxes")).parent, tmp_path / "mes tables"]


def test_installing_the_package_plugs_nothing_into_other_books():
    assert list(distribution("rethinking-solutions").entry_points) == []


def test_only_what_changed_runs_again(book):
    book.edit("Draw a curve.", "Sketch a curve.")
    book.edit("Two densities", "A pair of densities")
    assert ran(book.build()) == []
    assert "Sketch a curve." in book.read()
    book.edit('rs.load("legs")', 'rs.load("legs").head(7)')
    assert ran(book.build()) == ["7H2 7H3"]
    assert "That makes 14" in book.read()
    (book.folder / "data" / "new.csv").write_text("a\n1\n")
    assert ran(book.build()) == ["7E2", "7H1", "7H2 7H3", "W3A W3B", "m8.3 m8.3_A"]


def test_the_package_but_not_the_key_or_the_site_code_invalidates_runs(tmp_path, monkeypatch):
    package = shutil.copytree(settings.PACKAGE, tmp_path / "package")
    monkeypatch.setattr(settings, "PACKAGE", package)
    before = surroundings(tmp_path, 0)
    (package / "book" / "export" / "pdf.py").write_text("")
    (tmp_path / "data" / "key").mkdir(parents=True)
    (tmp_path / "data" / "key" / "07.json").write_text("{}")
    assert surroundings(tmp_path, 0) == before != surroundings(tmp_path, 1)
    (package / "scores.py").write_text("")
    assert surroundings(tmp_path, 0) != before


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("p = np", "1 / 0\np = np", "07-sample.md:30: 7E2 failed: ZeroDivisionError"),
        ("p = np", "import os; os._exit(1)\np = np", "7E2 failed: DeadKernelError"),
        ("p = np", FAILED_FIT, "7E2 failed: FitError"),
        ("entropy < np.log(2)", "entropy > np.log(2)", "7E2 failed: AssertionError"),
        ("`entropy:.3f`", "`entrpy:.3f`", "7E2 failed: NameError"),
        ("0.7, 0.3", "0.8, 0.2", "7E2: entropy is 0.500402, but the key has"),
        (":after: 7H2", ":after: 7E2", "7H3 failed: NameError"),
        ("unlike in {ref}`7H1 <7h1>`", "{ref}`nowhere`", "07-sample.md:91: 7H2: .*nowhere"),
        (
            "```{caption}\nA confounded pair.\n```",
            "No words.",
            "07-sample.md:69: 7H1: .*no {caption}",
        ),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_names_its_exercise_and_fails_until_mended(book, old, new, complaint):
    book.edit(old, new)
    for _ in range(2):
        done = book.build()
        assert done.returncode != 0 and re.search(complaint, done.stdout), done.stdout
        assert not (book.site / "answers.json").exists()
    book.edit(new, old)
    assert ran(book.build()) == []


def test_a_missing_table_drops_only_its_results(book, tmp_path):
    book.edit('rs.load("legs")', 'rs.load("Laffer")', "course-3.md")
    book.edit('"legs"', '"Laffer"')
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{closed.getsockname()[1]}"
        with pytest.MonkeyPatch.context() as patch:
            for name, value in {"https_proxy": proxy, "no_proxy": ""}.items():
                patch.setenv(name, value)
            offline = {"data": str(tmp_path / "none"), "cache": str(tmp_path / "cache")}
            strict = book.build(**offline, require_data="1")
            done = book.build(**offline, require_data="")
    assert strict.returncode != 0 and "Laffer" in strict.stdout
    assert done.returncode == 0, done.stdout
    assert re.search(r"missing: Laffer.*\n.*: 4.*\n.*make data.*\n\Z", done.stdout)
    assert list(json.loads(book.read("answers.json"))) == ["7E2", "7H1", "m8.3", "m8.3_A"]
    assert "Double that count" in book.read() and book.read().count("needs the data") == 2
    entry = section(book, "course-3", "w3a")
    assert len(entry.select(".rs-hint")) == 2 and entry.select("form.rs-check")
    solution = entry.select_one(".rs-solution").text
    assert "There are (not computed)" in solution and "L = 2n" in solution and "rs.load" in solution


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT for one process")
def test_an_interrupted_run_stops_its_kernels_and_can_be_resumed(book):
    started = book.folder / "started"
    stall = f"open({str(started)!r}, 'w'); import time; time.sleep(600)\np = np"
    book.edit("p = np", stall)
    command = [sys.executable, "-m", "rethinking_solutions.book", "preview", "7"]
    # A test run in the background would otherwise pass on its deafness to Ctrl-C.
    options = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), "text": True}
    with subprocess.Popen(command, cwd=book.folder, stderr=subprocess.PIPE, **options) as process:
        while not started.exists() and process.poll() is None:
            time.sleep(0.05)
        kernels = psutil.Process(process.pid).children()
        os.kill(process.pid, signal.SIGINT)
        assert "Stopped" in process.communicate(timeout=60)[1]
    assert kernels and not psutil.wait_procs(kernels, timeout=30)[1]
    book.edit(stall, "p = np")
    assert ran(book.build()) == []


def test_a_published_book_can_be_cited_and_opened_in_colab(book):
    assert "example.org" not in book.read() and "colab.research" not in book.read()
    assert ran(book.build(**PUBLISHED)) == []
    address, page = "https://example.org/book/chapters/07-sample.html", book.read()
    assert f'rel="canonical" href="{address}"' in page and address in book.read("sitemap.xml")
    assert 'name="citation_title" content="7. Coins &amp; &quot;Taxes&quot;"' in page
    assert 'name="description" content="A chapter that is quick to run."' in page
    assert "github/owner/name/blob/notebooks/07-sample-blank.ipynb" in page
    notebook = nbformat.reads(book.read("notebooks/07-sample-worked.ipynb"), 4)
    install = notebook.cells[0].source
    assert install.startswith('%pip install "git+https://github.com/owner/name')
    assert f"pymc=={distribution('pymc').version}" in install and "--quiet" not in install
    assert "github.com/owner/name/issues/new?title=A+mistake+in+7." in page
    assert 'name="citation_author" content="The Rethinking Solutions contributors,"' in page
    assert f"[7H1]({address}#7h1)" in str(notebook)
    sitemap = book.read("sitemap.xml")
    assert ran(book.build(**PUBLISHED)) == []
    assert book.read("sitemap.xml") == sitemap and sitemap.count("<loc>") == 5


def test_the_bibtex_parses(tmp_path):
    edition = Edition("1.0.0", "abc123", datetime.date(2027, 1, 2), "https://example.org", None)
    bibtex = edition.bibtex(page_from(tmp_path, "# 6. DAG & Terror", "06-dag"))
    entry = parse_string(bibtex, "bibtex").entries["rethinking-solutions-6"]
    assert entry.fields["title"] == r"{DAG \& Terror}"
    assert entry.fields["note"] == "Version 1.0.0, commit abc123"
    assert str(entry.persons["author"][0]) == "{The Rethinking Solutions contributors}"
