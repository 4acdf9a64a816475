"""The PDF, a teacher's sheet, and the notebooks in a real JupyterLab."""

import re
import socket
import subprocess
import sys

import nbformat
import psutil
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader
from support.web import MARKS

from rethinking_solutions.book.export.browser import find_chromium

pytestmark = pytest.mark.usefixtures("browser")


def pdf_pages(sample, name, *arguments):
    done = sample.command(*arguments)
    assert done.returncode == 0, done.stdout
    return [page.extract_text() for page in PdfReader(sample.folder / "_build" / name).pages]


def test_the_pdf_has_contents_and_is_numbered_throughout(sample):
    contents, *pages = pdf_pages(sample, "rethinking-solutions.pdf", "pdf", "--tasks-only", "0")
    for number, page in enumerate(pages, start=1):
        assert str(number) in (page.split()[0], page.split()[-1]), page
    start = int(re.search(r"Week 3: Legs\s*(\d+)", contents)[1])
    assert start > 1 and "Week 3: Legs" in pages[start - 1][:20]
    for part in ("Draw a curve", "0.611", "shifted", "The book would say"):
        assert part in " ".join(pages)


def test_a_pdf_of_one_chapters_tasks_has_nothing_else(sample):
    text = " ".join(pdf_pages(sample, "rethinking-tasks-7.pdf", "pdf", "7", "--tasks-only"))
    assert "Draw a curve" in text
    for part in ("0.611", "shifted", "The book would say", "Check my answer", "Legs", "import"):
        assert part not in text


@pytest.mark.parametrize("extras", ["1", "0"])
def test_a_sheet_has_the_chosen_tasks_in_order(sample, extras):
    options = ["w3a, 7E2", "--hints", extras, "--checks", extras]
    paper = " ".join(pdf_pages(sample, "sheet.pdf", "sheet", *options))
    cells = nbformat.read(sample.folder / "_build" / "sheet.ipynb", 4).cells
    for text in (paper, " ".join(cell.source for cell in cells)):
        assert 0 <= text.index("W3A.") < text.index("7E2.") and "7H1." not in text
        assert "0.611" not in text
        for part in ("How many has each person?", "The number of legs"):
            assert (part in text) == (extras == "1")
    assert "$" not in paper and "\\[" not in paper


def test_mistakes_in_commands_get_a_message(sample):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = sample.command("serve", "--port", str(taken.getsockname()[1]))
    for done, message in [
        (busy, "make serve PORT="),
        (sample.command("pdf", chromium="no-such-browser"), "RETHINKING_CHROMIUM"),
        (sample.command("sheet", "m8.3"), "exercises and course problems"),
    ]:
        assert done.returncode and message in done.stdout and "Traceback" not in done.stdout


@pytest.mark.parametrize(
    "place",
    [
        "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "Microsoft/Edge/Application/msedge.exe",
    ],
)
def test_browsers_are_found_where_macos_and_windows_put_them(place, tmp_path, monkeypatch):
    (program := tmp_path / place).parent.mkdir(parents=True)
    program.touch(mode=0o755)
    monkeypatch.delenv("RETHINKING_CHROMIUM", raising=False)
    for name in ("PATH", "HOME", "PROGRAMFILES"):
        monkeypatch.setenv(name, str(tmp_path))
    assert find_chromium() == str(program)


def test_a_worked_notebook_can_be_read_without_running(sample):
    cells = nbformat.reads(sample.read("notebooks/07-sample-worked.ipynb"), 4).cells
    outputs = str([cell.get("outputs") for cell in cells])
    assert "<table" in outputs and "Run this cell to draw" in outputs


def test_jupyterlab_draws_every_figure_without_plotlys_extension(
    browser, sample, tmp_path, monkeypatch
):
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("PLOTLY_RENDERER", raising=False)
    options = [
        "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser",
        f"--LabApp.labextensions_path={tmp_path}", "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]  # fmt: skip
    command = [sys.executable, "-m", "rethinking_solutions.book", "lab", "--", *options]
    lab = psutil.Popen(command, cwd=sample.folder, stderr=subprocess.PIPE, text=True)
    try:
        found = (
            re.search(r"(http://127\.0\.0\.1:\d+/)lab(\?token=\w+)", line) for line in lab.stderr
        )
        home, token = next(filter(None, found)).groups()
        with browser.new_context(viewport={"width": 1200, "height": 900}) as context:
            context.route(lambda url: not url.startswith(home), lambda route: route.abort())
            page = context.new_page()
            page.goto(f"{home}lab/tree/07-sample-worked.ipynb{token}", timeout=120_000)
            page.get_by_text("Python 3 (ipykernel) | Idle").wait_for(timeout=120_000)
            page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
            figures = page.locator(".js-plotly-plot")
            expect(figures).to_have_count(sample.read().count('class="rs-figure"'))
            assert all(figure.locator(MARKS).count() for figure in figures.all())
            # A mid-grey, which shows in JupyterLab's light and dark themes alike.
            expect(figures.locator(".xtick text").first).to_have_css("fill", "rgb(135, 141, 150)")
    finally:
        for process in [*lab.children(recursive=True), lab]:
            process.kill()
