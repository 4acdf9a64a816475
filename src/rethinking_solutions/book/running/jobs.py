"""Cutting pages into jobs that stand alone, and reading what each job gave."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from ... import settings
from ...answers import ANSWER_MIME
from ..pages.entries import Entry, Page, Part
from .kernels import Cell, Outputs

VALUES_MIME = "application/vnd.rethinking.values+json"
PLOTLY_MIME = "application/vnd.plotly.v1+json"


@dataclass
class Result:
    """What one part of a page gave: outputs by their cell's line, quoted values and answers."""

    outputs: dict[int, Outputs] = field(default_factory=dict)
    values: dict[str, str] = field(default_factory=dict)
    answers: list[dict[str, Any]] = field(default_factory=list)
    error: str | None = None


@dataclass
class Job:
    """A page's opening, then the entries that are linked by `:after:`, in one namespace."""

    page: Page
    entries: list[Entry]

    @property
    def parts(self) -> list[Part]:
        return [self.page.opening, *self.entries]

    @property
    def cells(self) -> list[Cell]:
        cells = []
        for part in self.parts:
            cells += [Cell(c.body, "raises-exception" in c.listed("tags")) for c in part.cells]
            fields = "".join(f'{text!r}: f"""{{{text}}}""",\n' for text in part.expressions)
            cells.append(Cell(f"display({{{VALUES_MIME!r}: {{\n{fields}}}}}, raw=True)"))
        return cells

    def digest(self, surroundings: str) -> str:
        return hashlib.sha256(json.dumps([surroundings, self.cells]).encode()).hexdigest()

    def results(self, outputs: list[Outputs]) -> dict[str, Result]:
        """Share the job's outputs out among its parts. A failed job stops short."""
        results, remaining, failed = {}, iter(outputs), None
        for part in self.parts:
            result = results[part.label] = Result()
            if failed:
                result.error = f"{self.page.at(part.line)}: {part.label} not run: {failed} failed"
            for line in [*(cell.line for cell in part.cells), part.line]:
                shown = result.outputs[line] = []
                for output in next(remaining, []):
                    data = output.get("data", {})
                    if VALUES_MIME in data:
                        result.values = {k: _typeset(v) for k, v in data[VALUES_MIME].items()}
                    elif ANSWER_MIME in data:
                        result.answers.append(data[ANSWER_MIME])
                    elif output.output_type == "error":
                        failed = part.label
                        result.error = f"{self.page.at(line)}: {failed} failed: {_describe(output)}"
                    else:
                        shown.append(output)
        return results


def _typeset(text: str) -> str:
    text = re.sub(r"^-(0(\.0*)?%?)$", r"\1", text)
    return re.sub(r"(?<![\w)])-(?=\d)", "−", text)


def _describe(error: NotebookNode) -> str:
    frames = [re.sub(r"\x1b\[[\d;]*m", "", frame) for frame in error.traceback]
    in_cells = [frame for frame in frames[:-1] if frame.lstrip().startswith("Cell")]
    return "\n".join([f"{error.ename}: {error.evalue}"[:2000], *in_cells])


def jobs_of(page: Page, wanted: list[Entry]) -> list[Job]:
    """Group entries with all that they continue from; a page with none is one job."""
    groups: list[set[Entry]] = []
    for entry in wanted:
        linked = [group for group in groups if not group.isdisjoint(entry.lineage)]
        groups = [group for group in groups if group not in linked]
        groups.append(set(entry.lineage).union(*linked))
    members = [[entry for entry in page.entries if entry in group] for group in groups]
    return [Job(page, entries) for entries in members or [[]]]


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
    files += [Path(__file__).with_name(name) for name in ("kernels.py", "isolation.py")]
    digest = hashlib.sha256(repr((shift, settings.library_versions())).encode())
    for path in files:
        digest.update(path.name.encode() + hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()
