"""One run of the book's code under one seed shift, with all that went wrong in it."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import yaml

from ... import datasets
from ...answers import Answer, key
from ..pages.blocks import filled
from ..pages.contents import addresses, is_called
from ..pages.entries import Entry, Page, Part, Place
from .jobs import Result, jobs_of
from .pool import run_jobs


@dataclass
class Run:
    book: Path
    pages: list[Page]
    results: dict[str, Result]
    # Why each table that could not be had is missing.
    missing: dict[str, str]

    @property
    def entries(self) -> list[Entry]:
        return [entry for page in self.pages for entry in page.entries]

    @cached_property
    def addresses(self) -> dict[str, str]:
        """The addresses of the whole book's entries, whichever pages ran."""
        return addresses(self.book)

    @property
    def key_folder(self) -> Path:
        return self.book / "data" / "key"

    def key(self, page: Place) -> key.Key:
        return key.read(self.key_folder, page.key_name) if page.kind else {}

    def asked(self, page: Place, label: str) -> dict[str, Answer]:
        """Give the answers that an entry has boxes for, by name."""
        known = self.key(page).get(label, {})
        return {name: answer for name, answer in known.items() if answer["ask"]}

    def solved(self, page: Page) -> list[Entry]:
        return [entry for entry in page.entries if entry.label in self.results]

    def result(self, part: Part) -> Result:
        """Give what a part gave, which is nothing if it lacked its data."""
        return self.results.get(part.label, Result())

    def filled(self, part: Part, text: str) -> str:
        """Put this run's values in place of the {eval} roles in some of a part's prose."""
        return filled(text, self.result(part).values)

    def failures(self) -> Iterator[str]:
        for page in self.pages:
            for part in page.parts:
                result, place = self.result(part), f"{page.at(part.line)}: {part.label}"
                names = [answer["name"] for answer in result.answers]
                if result.error:
                    yield result.error
                elif any(answer["exercise"] != part.label for answer in result.answers):
                    yield f"{place} records an answer under another entry's label"
                elif len(set(names)) < len(names):
                    yield f"{place} records one name twice"

    def departures(self) -> Iterator[str]:
        """Yield each answer that no longer agrees with the key."""
        for page in self.pages:
            known = self.key(page)
            advice = f"If that is intended, run: make key CHAPTERS={page.key_name.lstrip('0')}"
            for label in known.keys() - {entry.label for entry in page.entries}:
                yield f"{label} is in the key, but not on its page. {advice}"
            for entry in self.solved(page):
                if not (result := self.result(entry)).error:
                    for fault in key.faults(entry.label, result.answers, known):
                        yield f"{page.at(entry.line)}: {entry.label}: {fault}. {advice}"


def run_pages(
    book: Path,
    pages: list[Page],
    shift: int,
    report: Callable[[str], None],
    labels: set[str] | None = None,
) -> Run:
    """Run pages, or only some of their entries, leaving out those that lack their data."""
    wanted = [one for page in pages for one in page.entries if not labels or one.label in labels]
    missing = _missing_tables({table for entry in wanted for table in entry.needed_tables})
    ready = {entry for entry in wanted if missing.keys().isdisjoint(entry.needed_tables)}
    config = yaml.safe_load((book / "_config.yml").read_text(encoding="utf-8"))
    slowest = config["sphinx"]["config"].get("rethinking_slowest_first", [])
    jobs = []
    for page in sorted(pages, key=lambda page: [not is_called(page, str(n)) for n in slowest]):
        if page.runs:
            of_page = jobs_of(page, [entry for entry in page.entries if entry in ready])
            jobs += sorted(of_page, key=lambda job: -sum(len(cell.source) for cell in job.cells))
    return Run(book, pages, run_jobs(jobs, book, shift, report), missing)


def _missing_tables(tables: set[str]) -> dict[str, str]:
    missing = {}
    for table in sorted(tables):
        try:
            datasets.load(table)
        except datasets.MissingDataError as error:
            if os.environ.get("RETHINKING_REQUIRE_DATA", "0") not in ("", "0"):
                raise
            missing[table] = str(error)
    return missing
