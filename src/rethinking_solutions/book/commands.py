"""What `python -m rethinking_solutions.book` can do, besides building the site."""

import re
import shutil
import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import nbformat

from .. import datasets, settings
from ..answers import key
from ..fitting.engine import store
from .edition import Edition
from .export import notebooks
from .export.notebooks import markdown
from .pages.contents import contents, read_entries, read_pages
from .pages.entries import Entry, Part, anchor, is_removed
from .running.jobs import PLOTLY_MIME
from .running.kernels import Outputs
from .running.pool import outputs_folder
from .running.run import Run, run_pages


def say(text: str) -> None:
    print(text, flush=True)


def _require_success(run: Run) -> None:
    if failures := [*run.failures(), *run.missing.values()]:
        raise ValueError("\n\n".join(failures))


def preview(book: Path, targets: list[str]) -> None:
    """Run pages or entries, and print them as text with the numbers filled in."""
    pages, labels = read_entries(book, " ".join(targets).replace(",", " ").split())
    run = run_pages(book, pages, settings.seed_shift(), say, labels)
    for page in pages:
        for part in page.entries or page.parts:
            if part.label in labels:
                _print_part(run, part)
    _require_success(run)


def _print_part(run: Run, part: Part) -> None:
    if isinstance(part, Entry):
        say(f"\n## {part.heading}\n\n{markdown(part.task)}\n")
        for summary, blocks in part.hints:
            say(f"[{summary}] {markdown(blocks)}\n")
        say("[Solution]")
    result = run.result(part)
    for block in part.blocks:
        if block.kind != "code-cell":
            say(run.filled(part, markdown([block])) + "\n")
        elif not is_removed(block):
            _print_outputs(result.outputs.get(block.line, []))
    for answer in result.answers:
        say(f"recorded {answer['name']} = {answer['value']:.6g}, error {answer['error']:.2g}")


def _print_outputs(outputs: Outputs) -> None:
    for output in outputs:
        data = output.get("data", {})
        if PLOTLY_MIME in data:
            say(f"[figure, {len(str(data[PLOTLY_MIME])) // 1000} kB]")
        elif output.output_type == "stream":
            say(f"[{output.name}] {output.text}")
        elif output.output_type == "execute_result":
            say(data["text/plain"])


def make_key(book: Path, chosen: str, shifts: list[int]) -> None:
    """Run pages under each seed shift, and write their key."""
    pages, runs = [page for page in read_pages(book, chosen) if page.kind], []
    for shift in shifts:
        runs.append(run_pages(book, pages, shift, say))
        _require_success(runs[-1])
    for page in pages:
        answers = [[a for entry in page.entries for a in run.result(entry).answers] for run in runs]
        doubts = key.write(runs[0].key_folder, page.key_name, answers)
        say(f"Wrote {len(answers[0])} answers to the key of {page.name}.")
        for doubt in doubts if page.kind and page.kind.has_task else []:
            say(f"Look again: {doubt}")


def verify(book: Path, chosen: str, shifts: list[int]) -> None:
    """Run pages under each seed shift, and hold them against the key, without making a site."""
    pages, faults = read_pages(book, chosen), []
    for shift in shifts:
        run = run_pages(book, pages, shift, say)
        found = [*run.failures(), *run.departures(), *run.missing.values()]
        faults += [f"Seed shift {shift}: {fault}" for fault in found]
    if faults:
        raise ValueError("\n\n".join(faults))
    say(f"Diagnostics, claims and the key all hold under seed shifts {shifts}.")


def data(book: Path, folder: Path | None) -> None:
    """Fetch every table into one folder: by default the cache, where rs.load looks by itself."""
    cache = datasets.cached_path(next(iter(datasets.catalogue().values()))).parent
    folder = (book / (folder or cache).expanduser()).resolve()
    datasets.gather(folder)
    say(f"Every table is in {folder}")
    if folder in (cache.resolve(), settings.data_folder()):
        say("rs.load finds them there. On another machine, name a copy in RETHINKING_DATA.")
    else:
        say("Name that folder, or a copy of it, in the environment variable RETHINKING_DATA.")


def pdf(book: Path, chosen: str, site: Path | None, tasks_only: bool) -> None:
    """Print the built site, or some of its pages, as one PDF."""
    from .export.browser import chromium
    from .export.pdf import make_pdf

    # The front page is a map of links, which the contents replace.
    front = contents(book)[0].docname
    pages = [page for page in read_pages(book, chosen) if page.docname != front]
    pages = [page for page in pages if not tasks_only or (page.kind and page.kind.has_task)]
    if not pages:
        raise ValueError(f"{chosen!r} has no {'tasks' if tasks_only else 'pages'} to print.")
    name = "-".join(["tasks" if tasks_only else "solutions", *re.findall(r"\w+", chosen)])
    target = book / "_build" / f"rethinking-{name}.pdf"
    with chromium() as browser:
        make_pdf(browser, site or book / "_build" / "html", pages, target, not tasks_only)
    say(f"Wrote {target}")


def sheet(book: Path, targets: list[str], hints: bool, checks: bool) -> None:
    """Make a sheet of chosen tasks, as a blank notebook and a PDF."""
    from .export.browser import chromium
    from .export.sheets import print_sheet

    words = " ".join(targets).replace(",", " ").split()
    pages, labels = read_entries(book, words)
    chosen = [(page, one) for page in pages for one in page.entries if one.label in labels]
    if not chosen or any(not (page.kind and page.kind.has_task) for page, _ in chosen):
        raise ValueError('A sheet takes exercises and course problems, as in "4H1 5H2 W3A".')
    order = list(map(anchor, words))
    chosen.sort(key=lambda pair: order.index(pair[1].anchor) if pair[1].anchor in order else 0)
    run, folder = Run(book, pages, {}, {}), book / "_build"
    folder.mkdir(exist_ok=True)
    notebook = notebooks.sheet(run, chosen, Edition.of(book), hints, checks)
    nbformat.write(notebook, folder / "sheet.ipynb")
    say(f"Wrote {folder / 'sheet.ipynb'}")
    with chromium() as browser:
        print_sheet(browser, run, chosen, folder / "sheet.pdf", hints, checks)
    say(f"Wrote {folder / 'sheet.pdf'}")


def lab(book: Path, options: list[str]) -> None:
    """Open copies of the built notebooks in JupyterLab. A copy that exists is left as it is."""
    folder, built = book / "my-notebooks", [*book.glob("_build/html/notebooks/*.ipynb")]
    if not built and not folder.exists():
        raise OSError("There are no notebooks yet. Run `make book`, or `make book CHAPTERS=2`.")
    folder.mkdir(exist_ok=True)
    for path in built:
        if not (folder / path.name).exists():
            shutil.copy(path, folder)
    sys.exit(subprocess.call([sys.executable, "-m", "jupyterlab", *options], cwd=folder))


def serve(book: Path, port: int) -> None:
    """Serve the built site to this machine alone."""
    if not (site := book / "_build" / "html").exists():
        raise OSError("There is no site yet. Run `make book`.")
    handler = partial(SimpleHTTPRequestHandler, directory=str(site))
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), handler)
    except (OSError, OverflowError) as error:
        raise OSError(f"Cannot use port {port} ({error}). Try `make serve PORT=8001`.") from None
    with server:
        say(f"The book is at http://127.0.0.1:{server.server_port}/")
        server.serve_forever()


def clear_cache(book: Path) -> None:
    """Remove stored fits, downloaded tables and the outputs of pages."""
    tables = [datasets.cached_path(entry) for entry in datasets.catalogue().values()]
    files = [path for path in [*store.entries(), *tables] if path.exists()]
    for path in files:
        path.unlink()
    if (outputs := outputs_folder(book)).exists():
        shutil.rmtree(outputs)
    say(f"Removed {len(files)} files from {settings.cache_folder()}, and the pages' outputs.")
