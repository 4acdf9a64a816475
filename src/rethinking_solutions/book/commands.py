"""What `python -m rethinking_solutions.book` can do, besides building the site."""

import re
import shutil
from pathlib import Path

from .. import datasets, settings
from ..answers import key
from ..fitting import store
from .jobs import PLOTLY_MIME, Outputs
from .pages import Exercise, is_hidden
from .run import Run, run_book


def say(text: str) -> None:
    print(text, flush=True)


def _require_success(run: Run) -> None:
    if failures := [*run.failures(), *run.missing.values()]:
        raise ValueError("\n\n".join(failures))


def preview(book: Path, targets: list[str]) -> None:
    """Run chapters or exercises, and print their solutions as text with the numbers filled in."""
    chapters = {int(number) for target in targets for number in re.findall(r"^\d+", target)}
    labels = {target.upper() for target in targets if not target.isdecimal()}
    run = run_book(book, chapters, settings.seed_shift(), say, labels)
    if unknown := labels - {one.label for page in run.pages for one in page.exercises}:
        raise ValueError(f"There is no exercise {', '.join(sorted(unknown))}.")
    for page in run.pages:
        for exercise in run.solved(page):
            if not labels or exercise.label in labels:
                _print_solution(run, exercise)
    _require_success(run)


def _print_solution(run: Run, exercise: Exercise) -> None:
    say(f"\n## {exercise.label}. {exercise.title}\n")
    result = run.results[exercise.label]
    outputs = iter(result.outputs)
    for cell in exercise.cells:
        if cell.cell_type == "markdown":
            say(run.filled(exercise.label, cell.source))
        else:
            shown = next(outputs)
            _print_outputs([] if is_hidden(cell) else shown)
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


def make_key(book: Path, chapters: set[int], shifts: list[int]) -> None:
    """Run chapters under each seed shift, and write their key."""
    runs = []
    for shift in shifts:
        runs.append(run_book(book, chapters, shift, say))
        _require_success(runs[-1])
    for page in runs[0].pages:
        if page.chapter:
            answers = [
                [answer for one in page.exercises for answer in run.results[one.label].answers]
                for run in runs
            ]
            key.write(runs[0].key_folder, page.chapter, answers)
            say(f"Wrote {len(answers[0])} answers to the key of chapter {page.chapter}.")


def verify(book: Path, chapters: set[int], shifts: list[int]) -> None:
    """Run chapters under each seed shift, and hold them against the key, without making a site."""
    faults = []
    for shift in shifts:
        run = run_book(book, chapters, shift, say)
        found = [*run.failures(), *run.departures(), *run.missing.values()]
        faults += [f"Seed shift {shift}: {fault}" for fault in found]
    if faults:
        raise ValueError("\n\n".join(faults))
    say(f"Diagnostics, claims and the key all hold under seed shifts {shifts}.")


def pdf(book: Path, tasks_only: bool) -> None:
    """Print the built site as one PDF."""
    from .pdf import chromium, make_pdf

    target = book / "_build" / f"rethinking-{'tasks' if tasks_only else 'solutions'}.pdf"
    with chromium() as browser:
        make_pdf(browser, book / "_build" / "html", target, solutions=not tasks_only)
    say(f"Wrote {target}")


def clear_cache(book: Path) -> None:
    """Remove stored fits, downloaded tables and the outputs of pages."""
    tables = [datasets.cached_path(entry) for entry in datasets.catalogue().values()]
    files = [path for path in [*store.entries(), *tables] if path.exists()]
    for path in files:
        path.unlink()
    if (runs := book / "_build" / ".jupyter_cache").exists():
        shutil.rmtree(runs)
    say(f"Removed {len(files)} files from {settings.cache_folder()}, and the pages' outputs.")
