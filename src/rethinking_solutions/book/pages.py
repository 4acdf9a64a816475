"""Reading a MyST page into its opening and its exercises."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import yaml
from myst_nb.core.read import read_myst_markdown_notebook
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

HEADING = re.compile(r"^## (\d+[EMHX]\d+)\. (.+)$", re.MULTILINE)
MARKER = re.compile(r"^```\{solution\}\n(.*?)^```$", re.MULTILINE | re.DOTALL)
EVAL = re.compile(r"\{eval\}`([^`]+)`")
LOAD = re.compile(r"""rs\.load\(\s*["']([^"']+)["']""")
DIFFERENCE = re.compile(r"^```\{differs\} *(.+)\n((?s:.*?))^```$", re.MULTILINE)


class PageError(ValueError):
    """A page does not have the form that docs/writing.md describes."""


@dataclass
class Part:
    """A run of cells: a page's opening, or one solution."""

    cells: list[NotebookNode]

    @property
    def code(self) -> list[str]:
        return [cell.source for cell in self.cells if cell.cell_type == "code"]

    @property
    def prose(self) -> str:
        return "\n\n".join(cell.source for cell in self.cells if cell.cell_type == "markdown")

    @property
    def expressions(self) -> list[str]:
        return sorted(set(EVAL.findall(self.prose)))

    @property
    def tables(self) -> list[str]:
        return list(dict.fromkeys(LOAD.findall("\n".join(self.code))))


@dataclass
class Exercise(Part):
    """A task and its solution, which may continue from the earlier exercises in `after`."""

    label: str
    title: str
    task: str
    topics: list[str]
    after: list["Exercise"] = field(default_factory=list)

    @property
    def anchor(self) -> str:
        return self.label.lower()

    @cached_property
    def lineage(self) -> list["Exercise"]:
        """This exercise, after all those that it builds on."""
        earlier = {one.label: one for parent in self.after for one in parent.lineage}
        return [*earlier.values(), self]

    @property
    def needed_tables(self) -> list[str]:
        return list(dict.fromkeys(table for one in self.lineage for table in one.tables))


@dataclass
class Page:
    path: Path
    metadata: NotebookNode
    opening: Part
    exercises: list[Exercise]

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def url(self) -> str:
        return f"chapters/{self.name}.html"

    def notebook_name(self, kind: str) -> str:
        return f"{self.name}-{kind}.ipynb"

    @property
    def chapter(self) -> int | None:
        return chapter_number(self.path)

    @property
    def title(self) -> str:
        return re.findall(r"^# (.+)$", self.opening.prose, re.MULTILINE)[0].strip()  # type: ignore[no-any-return]


def is_hidden(cell: NotebookNode) -> bool:
    return "remove-cell" in cell.metadata.get("tags", [])


def runs_code(source: str) -> bool:
    return "\n```{code-cell}" in source


def chapter_number(path: Path) -> int | None:
    return int(path.name[:2]) if path.name[:2].isdecimal() else None


def read_page(path: Path) -> Page:
    """Split a page at its exercise headings."""
    notebook = read_myst_markdown_notebook(path.read_text(encoding="utf-8-sig"))
    page = Page(path, notebook.metadata, Part([]), [])
    current = page.opening
    for cell in notebook.cells:
        if cell.cell_type != "markdown":
            current.cells.append(cell)
            continue
        before, *pieces = HEADING.split(cell.source)
        if before.strip():
            current.cells.append(new_markdown_cell(before.strip()))
        for label, title, text in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
            current = _exercise(page, label, title.strip(), text)
            page.exercises.append(current)
    if page.exercises and (page.opening.tables or page.opening.expressions):
        raise PageError(f"{path.name}: load data and quote results in exercises, not the opening.")
    return page


def _exercise(page: Page, label: str, title: str, text: str) -> Exercise:
    earlier = {exercise.label: exercise for exercise in page.exercises}
    parts = MARKER.split(text)
    if len(parts) != 3 or label in earlier or EVAL.search(parts[0]):
        raise PageError(
            f"{label} needs a label of its own, then a task with no code or {{eval}}, then one "
            "{solution} marker."
        )
    task, settings, answer = parts
    options = yaml.load(re.sub(r"(?m)^:", "", settings), yaml.BaseLoader) or {}
    topics, after = (re.findall(r"[^,\s][^,]*", options.pop(k, "")) for k in ("topics", "after"))
    if options or not set(after) <= set(earlier):
        raise PageError(f"{label}: {{solution}} takes :topics:, and :after: with earlier labels.")
    cells = [new_markdown_cell(answer.strip())]
    return Exercise(cells, label, title, task.strip(), topics, [earlier[one] for one in after])


def read_pages(folder: Path, chapters: set[int] | None = None) -> list[Page]:
    """Read the pages that run code: all of them, or those of some chapters."""
    paths = [path for path in sorted(folder.glob("*.md")) if runs_code(path.read_text("utf-8"))]
    if chapters and (unknown := chapters - set(map(chapter_number, paths))):
        raise PageError(f"There is no page for chapter {', '.join(map(str, sorted(unknown)))}.")
    return [read_page(path) for path in paths if not chapters or chapter_number(path) in chapters]
