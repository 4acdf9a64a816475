"""Each chapter as two plain Jupyter notebooks: one worked, one blank."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from .directives import DIFFERENCE_TITLES
from .edition import Edition
from .pages import DIFFERENCE, Exercise, Page, Part, is_hidden
from .run import Run

CAPTION = re.compile(r"^```\{caption\}\n(.*?)\n^```$", re.MULTILINE | re.DOTALL)
ROLE = re.compile(r"\{(?:ref|doc)\}`([^`<]+?)(?: <([^`>]+)>)?`")
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def write_notebooks(run: Run, edition: Edition, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    addresses = {
        exercise.anchor: edition.address(f"{page.url}#{exercise.anchor}")
        for page in run.pages
        for exercise in page.exercises
    }
    for page in (page for page in run.pages if page.chapter):
        for kind, cells_of in (("worked", _worked), ("blank", _blank)):
            cells = [*_preamble(page, kind, edition), *_visible(run, page.name, page.opening)]
            for exercise in page.exercises:
                heading = f"## {exercise.label}. {exercise.title}\n\n{exercise.task}"
                cells += [new_markdown_cell(heading), *cells_of(run, page, exercise)]
            for number, cell in enumerate(cells):
                cell.id = f"cell-{number}"
                if cell.cell_type == "markdown":
                    cell.source = _without_myst(cell.source, addresses)
            notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
            nbformat.write(notebook, folder / page.notebook_name(kind))


def _preamble(page: Page, kind: str, edition: Edition) -> Iterator[NotebookNode]:
    if edition.requirement:
        yield new_code_cell(f'%pip install --quiet "{edition.requirement}"')
        yield new_markdown_cell(f"[Open in Colab]({edition.colab(page.notebook_name(kind))})")
    yield new_markdown_cell(
        f"{edition.reference(page.title, page.url)}\n\n"
        "This notebook needs the package `rethinking_solutions`, from the book's repository."
    )


def _visible(run: Run, label: str, part: Part) -> Iterator[NotebookNode]:
    for cell in part.cells:
        if cell.cell_type == "markdown":
            yield new_markdown_cell(run.filled(label, cell.source))
        elif not is_hidden(cell):
            yield new_code_cell(cell.source)


def _worked(run: Run, _: Page, exercise: Exercise) -> Iterator[NotebookNode]:
    if exercise.label in run.results:
        yield from _visible(run, exercise.label, exercise)
    else:
        yield new_markdown_cell("This solution was left out, since its data were not available.")


def _blank(run: Run, page: Page, exercise: Exercise) -> Iterator[NotebookNode]:
    if names := {table: table.lower() for table in exercise.needed_tables}:
        loads = [f'{name} = rs.load("{table}")' for table, name in names.items()]
        yield new_code_cell("\n".join([*loads, f"{next(iter(names.values()))}.head()"]))
    if exercise.label in run.results and not any(map(_shows_code, exercise.cells)):
        yield new_markdown_cell("*Your answer:*")
    else:
        yield new_code_cell("")
    lines = []
    for name, entry in run.key(page).get(exercise.label, {}).items():
        if entry["ask"]:
            lines += [f"    # {line}" for line in textwrap.wrap(entry["meaning"], 80)]
            lines.append(f"    {name}=None,")
    if lines:
        yield new_code_cell("\n".join(["rs.check(", f'    "{exercise.label}",', *lines, ")"]))


def _shows_code(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and not is_hidden(cell)


def _without_myst(text: str, addresses: dict[str, str | None]) -> str:
    def quoted(found: re.Match[str]) -> str:
        block = f"**{DIFFERENCE_TITLES[found[1].strip()]}.** {found[2].strip()}"
        return textwrap.indent(block, "> ", lambda _: True)

    def linked(found: re.Match[str]) -> str:
        address = addresses.get(found[2] or found[1])
        return f"[{found[1]}]({address})" if address else found[1]

    return ROLE.sub(linked, CAPTION.sub(r"**Figure.** \1", DIFFERENCE.sub(quoted, text)))
