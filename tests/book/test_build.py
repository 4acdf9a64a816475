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

import nbformat
import psutil
import pytest
from pybtex.database import parse_string
from support.books import SampleBook, built_sample

from rethinking_solutions import settings
from rethinking_solutions.book.edition import Edition
from rethinking_solutions.book.jobs import surroundings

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
    assert list(answers) == ["7E2", "7H1", "7H2", "7H3"]
    assert answers["7H1"]["url"] == "chapters/07-sample.html#7h1"
    key = json.loads((built.folder / "data/key/07.json").read_text("utf-8"))
    ours, keyed = answers["7H1"]["answers"]["mean"], key["7H1"]["mean"]
    assert 1e-6 < abs(ours["value"] - keyed["value"]) < ours["tolerance"] == keyed["tolerance"]
    assert "It is 0.611 nats" in built.read() and "That makes 200" in built.read()
    assert "The book would say 4000" in built.read("chapters/lists.html")


def test_only_what_changed_runs_again(book):
    book.edit("Draw a curve.", "Sketch a curve.")
    book.edit("Two densities", "A pair of densities")
    assert ran(book.build()) == []
    assert "Sketch a curve." in book.read()
    book.edit('rs.load("legs")', 'rs.load("legs").head(7)')
    assert ran(book.build()) == ["7H2 7H3"]
    assert "That makes 14" in book.read()
    (book.folder / "data" / "new.csv").write_text("a\n1\n")
    assert ran(book.build()) == ["7E2", "7H1", "7H2 7H3"]


def test_the_package_but_not_the_key_or_the_site_code_invalidates_runs(tmp_path, monkeypatch):
    package = shutil.copytree(settings.PACKAGE, tmp_path / "package")
    monkeypatch.setattr(settings, "PACKAGE", package)
    before = surroundings(tmp_path, 0)
    (package / "book" / "pdf.py").write_text("")
    (tmp_path / "data" / "key").mkdir(parents=True)
    (tmp_path / "data" / "key" / "07.json").write_text("{}")
    assert surroundings(tmp_path, 0) == before != surroundings(tmp_path, 1)
    (package / "scores.py").write_text("")
    assert surroundings(tmp_path, 0) != before


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("p = np", "1 / 0\np = np", "7E2 failed: ZeroDivisionError"),
        ("p = np", "import os; os._exit(1)\np = np", "7E2 failed: DeadKernelError"),
        ("p = np", FAILED_FIT, "7E2 failed: FitError"),
        ("entropy < np.log(2)", "entropy > np.log(2)", "7E2 failed: AssertionError"),
        ("`entropy:.3f`", "`entrpy:.3f`", "7E2 failed: NameError"),
        ("0.7, 0.3", "0.8, 0.2", "7E2: entropy is 0.500402, but the key has"),
        (":after: 7H2", ":after: 7E2", "7H3 failed: NameError"),
        ("unlike in {ref}`7H1 <7h1>`", "{ref}`nowhere`", "7H2: .*nowhere"),
        ("```{caption}\nA confounded pair.\n```", "No words.", "7H1: .*no {caption}"),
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


def test_a_missing_table_drops_only_its_solutions(book, tmp_path):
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
    assert done.returncode == 0 and re.search(
        "left out: Laffer.*RETHINKING_DATA", done.stdout, re.S
    )
    assert list(json.loads(book.read("answers.json"))) == ["7E2", "7H1"]
    assert "Double that count" in book.read() and book.read().count("needs the data") == 2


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
    assert "git+https://github.com/owner/name" in notebook.cells[0].source
    assert f"[7H1]({address}#7h1)" in str(notebook)


def test_the_bibtex_parses():
    edition = Edition("1.0.0", "abc123", datetime.date(2027, 1, 2), "https://example.org", None)
    (entry,) = parse_string(
        edition.bibtex(6, "6. DAG & Terror", "a.html"), "bibtex"
    ).entries.values()
    assert entry.fields["title"] == r"{DAG \& Terror}"
    assert entry.fields["note"] == "Version 1.0.0, commit abc123"
    assert str(entry.persons["author"][0]) == "{The Rethinking Solutions contributors}"
