"""One run of the book's code, with all that went wrong in it."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import yaml

from .. import datasets
from ..answers import key
from . import running
from .jobs import Result, jobs_of
from .pages import EVAL, Exercise, Page, read_pages


@dataclass
class Run:
    book: Path
    pages: list[Page]
    results: dict[str, Result]
    missing: dict[str, str]

    @property
    def key_folder(self) -> Path:
        return self.book / "data" / "key"

    def key(self, page: Page) -> key.Key:
        return key.read(self.key_folder, page.chapter) if page.chapter else {}

    def solved(self, page: Page) -> list[Exercise]:
        return [exercise for exercise in page.exercises if exercise.label in self.results]

    def filled(self, label: str, text: str) -> str:
        """Put this run's values in place of the {eval} roles in one exercise's prose."""
        values = self.results[label].values
        return EVAL.sub(lambda role: values.get(role[1], role[0]), text)

    def failures(self) -> Iterator[str]:
        for label, result in self.results.items():
            names = [answer["name"] for answer in result.answers]
            if result.error:
                yield f"{label} failed: {result.error}"
            elif any(answer["exercise"] != label for answer in result.answers):
                yield f"{label} records an answer under another exercise's label"
            elif len(set(names)) < len(names):
                yield f"{label} records one name twice"

    def departures(self) -> Iterator[str]:
        """Yield each answer that no longer agrees with the key."""
        for page in self.pages:
            known = self.key(page)
            advice = f"If that is intended, run: make key CHAPTERS={page.chapter}"
            for label in known.keys() - {exercise.label for exercise in page.exercises}:
                yield f"{label} is in the key, but not on its page. {advice}"
            for exercise in self.solved(page):
                if not (result := self.results[exercise.label]).error:
                    for fault in key.faults(exercise.label, result.answers, known):
                        yield f"{exercise.label}: {fault}. {advice}"


def chosen_chapters(text: str) -> set[int]:
    """Read a list of chapters such as "7 15"; an empty one means all."""
    words = text.replace(",", " ").split()
    if not all(word.isdecimal() for word in words):
        raise ValueError(f'Give chapters by number, as in "7 15", not {text!r}.')
    return set(map(int, words))


def run_book(
    book: Path,
    chapters: set[int],
    shift: int,
    report: Callable[[str], None],
    labels: set[str] | None = None,
) -> Run:
    """Run the chosen chapters, or only some exercises, leaving out those that lack their data."""
    pages = read_pages(book / "chapters", chapters)
    missing = {}
    for table in sorted({name for page in pages for one in page.exercises for name in one.tables}):
        try:
            datasets.load(table)
        except datasets.MissingDataError as error:
            if os.environ.get("RETHINKING_REQUIRE_DATA", "0") not in ("", "0"):
                raise
            missing[table] = str(error)
    config = yaml.safe_load((book / "_config.yml").read_text(encoding="utf-8"))
    slowest = config["sphinx"]["config"].get("rethinking_slowest_first", [])
    rank = {chapter: place for place, chapter in enumerate(slowest)}
    jobs = []
    for page in sorted(pages, key=lambda page: rank.get(page.chapter, len(rank))):
        wanted = [
            exercise
            for exercise in page.exercises
            if missing.keys().isdisjoint(exercise.needed_tables)
            and (not labels or exercise.label in labels)
        ]
        jobs += sorted(jobs_of(page, wanted), key=lambda job: -len("".join(job.sources)))
    folder = book / "_build" / ".jupyter_cache" / "runs"
    return Run(book, pages, running.run(jobs, book, folder, shift, report), missing)
