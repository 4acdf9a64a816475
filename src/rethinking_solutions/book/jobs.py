"""Cutting pages into runs that stand alone, and reading what each run gave."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from .. import settings
from ..answers import ANSWER_MIME
from .pages import Exercise, Page, Part

VALUES_MIME = "application/vnd.rethinking.values+json"
PLOTLY_MIME = "application/vnd.plotly.v1+json"
Outputs = list[NotebookNode]


@dataclass
class Result:
    """What one part of a page gave: outputs cell by cell, quoted values and recorded answers."""

    outputs: list[Outputs] = field(default_factory=list)
    values: dict[str, str] = field(default_factory=dict)
    answers: list[dict[str, Any]] = field(default_factory=list)
    error: str | None = None


@dataclass
class Job:
    """A page's opening, then the exercises that are linked by `:after:`, in one namespace."""

    page: Page
    exercises: list[Exercise]

    @property
    def parts(self) -> dict[str, Part]:
        return {self.page.name: self.page.opening} | {one.label: one for one in self.exercises}

    @property
    def sources(self) -> list[str]:
        return [code for part in self.parts.values() for code in [*part.code, _values_cell(part)]]

    def digest(self, surroundings: str) -> str:
        return hashlib.sha256(json.dumps([surroundings, self.sources]).encode()).hexdigest()

    def results(self, outputs: list[Outputs]) -> dict[str, Result]:
        """Share a run's outputs out among the parts. A failed run stops short."""
        results, remaining, failed = {}, iter(outputs), None
        for label, part in self.parts.items():
            cells = [next(remaining, []) for _ in range(len(part.code) + 1)]
            result = results[label] = Result(cells[:-1])
            result.error = failed and f"not run, since {failed} failed"
            for output in (output for cell in cells for output in cell):
                data = output.get("data", {})
                result.values |= {k: _typeset(v) for k, v in data.get(VALUES_MIME, {}).items()}
                result.answers += [data[ANSWER_MIME]] if ANSWER_MIME in data else []
                if output.output_type == "error":
                    result.error, failed = _describe(output), label
        return results


def _values_cell(part: Part) -> str:
    fields = "".join(f'{text!r}: f"""{{{text}}}""",\n' for text in part.expressions)
    return f"display({{{VALUES_MIME!r}: {{\n{fields}}}}}, raw=True)"


def _typeset(text: str) -> str:
    text = re.sub(r"^-(0(\.0*)?%?)$", r"\1", text)
    return re.sub(r"(?<![\w)])-(?=\d)", "−", text)


def _describe(error: NotebookNode) -> str:
    frames = [re.sub(r"\x1b\[[\d;]*m", "", frame) for frame in error.traceback]
    in_cells = [frame for frame in frames[:-1] if frame.lstrip().startswith("Cell")]
    return "\n".join([f"{error.ename}: {error.evalue}"[:2000], *in_cells])


def jobs_of(page: Page, wanted: list[Exercise]) -> list[Job]:
    """Group exercises with all that they build on; a page with none is one job."""
    groups: list[set[str]] = []
    for exercise in wanted:
        group = {one.label for one in exercise.lineage}
        linked = [other for other in groups if other & group]
        groups = [other for other in groups if other not in linked] + [group.union(*linked)]
    members = [[one for one in page.exercises if one.label in group] for group in groups]
    return [Job(page, exercises) for exercises in members or [[]]]


def surroundings(book: Path, shift: int) -> str:
    """Digest all that can change a result besides the page's own code."""
    files = [
        path
        for root, left_out in (
            (settings.PACKAGE, "book"),
            (settings.BUNDLED, "key"),
            (book / "data", "key"),
        )
        for path in sorted(root.rglob("*"))
        if path.is_file() and not {left_out, "__pycache__"} & set(path.relative_to(root).parts)
    ]
    digest = hashlib.sha256(repr((shift, settings.library_versions())).encode())
    for path in files:
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
