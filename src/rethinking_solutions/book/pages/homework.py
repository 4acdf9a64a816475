"""When the course set each problem, from the index beside the pages."""

import csv
from itertools import groupby
from pathlib import Path
from typing import NamedTuple


class Problem(NamedTuple):
    year: str
    week: str
    number: str
    # The entries that answer it.
    labels: list[str]

    @property
    def sheet(self) -> str:
        """What that year called the homework: a numbered week, or a lettered one such as A4."""
        return f"{'week' if self.week.isdecimal() else 'homework'} {self.week}"


def problems(book: Path) -> list[Problem]:
    """List every problem that was set, in order. A book with no index has none."""
    path = book / "chapters" / "course-index.csv"
    lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
    return [
        Problem(row["year"], row["week"], row["problem"], row["labels"].split())
        for row in csv.DictReader(lines)
    ]


def when_set(label: str, index: list[Problem]) -> str:
    """Say when the course set an entry, or nothing if it never did."""
    found = [problem for problem in index if label in problem.labels]
    occasions = [
        f"{', '.join(one.year for one in same)} ({sheet}, problem {number})"
        for (sheet, number), same in groupby(found, lambda one: (one.sheet, one.number))
    ]
    return f"Set in the course in {'; '.join(occasions)}." if occasions else ""
