"""Run the benchmarks, or those named, and print their rows as Markdown."""

import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rethinking_solutions.book.export.browser import chromium

from .browsing import fetched, seconds_until
from .processes import ROOT, Timing, jupyter_book, module, timed

Rows = Iterator[tuple[str, ...]]
FIRST, FURTHER = "07-ulysses-compass", "15-missing-data"


def _faster(what: str, ours: float, stock: float, target: float) -> tuple[str, ...]:
    return what, f"{ours:.3g} s", f"{stock:.3g} s", f"{stock / ours:.1f}× faster", f"{target}×"


def _build(scratch: Path, chapters: str) -> Timing:
    book = scratch / "book"
    if not book.exists():
        for folder in ("chapters", "data", "src"):
            shutil.copytree(ROOT / folder, book / folder)
        for file in ("_config.yml", "_toc.yml"):
            shutil.copy(ROOT / file, book)
    settings = {"RETHINKING_CHAPTERS": chapters, "PYTHONPATH": str(book / "src")}
    return timed(jupyter_book(book), scratch / "ours", **settings)


def _against_stock(scratch: Path, chapters: str) -> Rows:
    ours = _build(scratch, chapters)
    shutil.rmtree(scratch / "book" / "_build" / ".doctrees")
    sphinx_alone = _build(scratch, chapters).seconds
    stock = timed(module("stock_pages", *chapters.split()), scratch / "stock")
    yield _faster(
        f"Chapters {chapters}, empty caches", ours.seconds, stock.seconds + sphinx_alone, 3
    )
    yield (
        "Peak memory of that build",
        f"{ours.gigabytes:.1f} GB",
        f"{stock.gigabytes:.1f} GB",
        "",
        "6 GB",
    )
    for stopped in stock.measures["stopped"]:
        yield "Stock stopped early", "", stopped, "", ""


def build(scratch: Path) -> Rows:
    yield from _against_stock(scratch, "7 15")
    yield from _rebuilds(scratch)
    yield from _weight(scratch)


def untuned(scratch: Path) -> Rows:
    yield from _against_stock(scratch, "5 8 11 13")


def _rebuilds(scratch: Path) -> Rows:
    page = scratch / "book" / "chapters" / f"{FIRST}.md"
    stored = scratch / "ours" / "rethinking" / "fits"

    def rebuild(what: str, target: str) -> tuple[str, ...]:
        before = set(stored.iterdir())
        done = _build(scratch, "7 15")
        counts = done.output.count(" ran in "), len(set(stored.iterdir()) - before)
        return what, f"{done.seconds:.3g} s", "", "{} jobs, {} fits sampled".format(*counts), target

    page.write_text(page.read_text("utf-8") + "\nOne more sentence.\n", "utf-8")
    yield rebuild("Rebuild after an edit to prose", "no code runs")
    text = page.read_text("utf-8")
    cut = text.rindex("```{code-cell}")
    extra = (
        "```{code-cell}\nimport pymc as pm\nwith pm.Model() as new:\n"
        "    pm.Normal('a', 1, 3)\n_ = rs.fit(new)\n```\n\n"
    )
    page.write_text(text[:cut] + extra + text[cut:], "utf-8")
    yield rebuild("Rebuild after adding a model to 7H5", "1 fit")
    theme = scratch / "book" / "src" / "rethinking_solutions" / "plot" / "layout.py"
    theme.write_text(theme.read_text("utf-8").replace('"size": 13', '"size": 12'), "utf-8")
    yield rebuild("Rebuild after an edit to the figure theme", "0 fits")


def _weight(scratch: Path) -> Rows:
    site, plain = scratch / "book" / "_build" / "html", scratch / "plain"
    plain.mkdir()
    for name in (FIRST, FURTHER):
        shutil.copy(site / "notebooks" / f"{name}-worked.ipynb", plain / f"{name}.ipynb")
    (plain / "_toc.yml").write_text(f"format: jb-book\nroot: {FIRST}\nchapters:\n- file: {FURTHER}")
    (plain / "_config.yml").write_text("execute: {execute_notebooks: force, timeout: 900}")
    timed(jupyter_book(plain), scratch / "ours", PLOTLY_RENDERER="notebook")
    with chromium() as browser:
        ours = fetched(browser, site / "chapters" / f"{FIRST}.html")
        ours_seen, ours_next = (
            fetched(browser, site / "chapters" / f"{name}.html", "prepareForPrint(true)")
            for name in (FIRST, FURTHER)
        )
        stock, stock_next = (
            fetched(browser, plain / "_build" / "html" / f"{name}.html")
            for name in (FIRST, FURTHER)
        )
    # Stock takes MathJax from a CDN, in fact twice. It is charged for one copy the size of ours.
    maths = sum(size for file, size in ours.items() if "mathjax" in file.parts)
    for what, mine, theirs, target in (
        ("First load of chapter 7", sum(ours.values()), sum(stock.values()) + maths, "0.33"),
        (
            "Then chapter 15, figures shown",
            _new(ours_next, ours_seen),
            _new(stock_next, stock),
            "0.20",
        ),
    ):
        yield what, f"{mine / 1e3:.0f} kB", f"{theirs / 1e3:.0f} kB", f"{mine / theirs:.2f}", target


def _new(files: dict[Path, int], seen: dict[Path, int]) -> int:
    return sum(size for file, size in files.items() if file not in seen)


def _both(scratch: Path, workload: str) -> list[Timing]:
    return [
        timed(module("workloads", workload, side), scratch / side) for side in ("ours", "stock")
    ]


def dozen(scratch: Path) -> Rows:
    ours, stock = _both(scratch, "dozen")
    yield _faster("A dozen varied models, empty caches", ours.seconds, stock.seconds, 2)


def sweep(scratch: Path) -> Rows:
    ours, stock = (run.measures["seconds"] for run in _both(scratch, "sweep"))
    yield _faster("The same model on new data", ours, stock, 5)


def repeat(scratch: Path) -> Rows:
    first = _both(scratch, "repeat")[0].measures
    ours, stock = (run.measures for run in _both(scratch, "repeat"))
    draws = "identical" if ours["draws"] == first["draws"] else "DIFFERENT"
    yield _faster(
        f"A fit made before, new process ({draws} draws)", ours["seconds"], stock["seconds"], 10
    )


def large(scratch: Path) -> Rows:
    ours, stock = (run.measures["per_second"] for run in _both(scratch, "large"))
    rates = f"{ours:.3g}", f"{stock:.3g}", f"{ours / stock:.1f}×"
    yield "100,000 rows, 300 groups: effective draws a second", *rates, "1×"


def functions(scratch: Path) -> Rows:
    for name, sizes in timed(module("workloads", "functions", "ours"), scratch).measures.items():
        small, big = (
            f"{1000 * seconds:.3g} ms, {megabytes:.3g} MB" for seconds, megabytes in sizes
        )
        growth = " and ".join(
            f"{after / before:.1f}×" for before, after in zip(*sizes, strict=True)
        )
        yield f"`{name}`, 500 then 5000 rows", f"{small}; {big}", "", growth, ""


def whole(scratch: Path) -> Rows:
    done = _build(scratch, "")
    yield (
        "The whole book, empty caches",
        f"{done.seconds:.0f} s, {done.gigabytes:.1f} GB",
        "",
        "",
        "6 GB",
    )
    runs = re.findall(r": (.*) ran in ([\d.]+) s", done.output)
    labels, seconds = max(runs, key=lambda run: float(run[1]))
    yield f"Its longest run ({labels})", f"{seconds} s", "", "", ""


def pages(_: Path) -> Rows:
    """Needs `make book` first."""
    site = ROOT / "_build" / "html"
    largest = max(site.glob("chapters/*.html"), key=lambda path: path.stat().st_size)
    with chromium() as chrome:
        for what, address, ready in (
            (
                "A search",
                f"{(site / 'search.html').as_uri()}?q=Laffer",
                "document.querySelector('ul.search a')",
            ),
            (
                f"Largest page ({largest.stem}), maths set",
                largest.as_uri(),
                "MathJax.startup.promise.then(() => 1)",
            ),
            (
                "The same, every figure drawn",
                largest.as_uri(),
                "prepareForPrint(true).then(() => 1)",
            ),
        ):
            yield what, f"{seconds_until(chrome, address, ready):.1f} s", "", "", ""


BENCHMARKS = {
    one.__name__: one
    for one in (dozen, sweep, repeat, large, functions, build, untuned, whole, pages)
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"No benchmark {sorted(unknown)}. Choose from {list(BENCHMARKS)}.")
    print("| What | Ours | Stock | Result | Target |\n|---|--:|--:|--:|--:|")
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            for row in BENCHMARKS[name](Path(scratch)):
                print(f"| {' | '.join(row)} |", flush=True)
