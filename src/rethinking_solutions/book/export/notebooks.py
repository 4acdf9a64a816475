"""Pages as plain Jupyter notebooks: one worked and, for a page that sets tasks, one blank."""

import re
import shutil
import textwrap
from collections.abc import Iterator
from pathlib import Path

import nbformat
from markdown_it import MarkdownIt
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ..edition import Edition
from ..pages.blocks import Block
from ..pages.entries import DIFFERENCES, Entry, Page, Part, is_removed
from ..pages.mentions import linked
from ..running.run import Run

ROLE = re.compile(r"\{(?:ref|doc)\}`([^`<]+?)(?: <([^`>]+)>)?`")
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def write_notebooks(run: Run, edition: Edition, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    for page in run.pages:
        for version, file in page.notebooks.items():
            nbformat.write(notebook(run, page, version, edition), folder / file)


def notebook(run: Run, page: Page, version: str, edition: Edition) -> NotebookNode:
    def resolved(role: re.Match[str]) -> str:
        path = run.addresses.get(role[2] or role[1])
        address = path and edition.address(path)
        return f"[{role[1]}]({address})" if address else role[1]

    cells = [*_preamble(page, version, edition), *_worked(run, page.opening)]
    for entry in page.entries:
        cells.append(new_markdown_cell(f"## {entry.heading}\n\n{markdown(entry.task)}".strip()))
        cells += _worked(run, entry) if version == "worked" else _blank(run, page, entry)
    for number, cell in enumerate(cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "markdown":
            cell.source = ROLE.sub(resolved, linked(cell.source, run.addresses))
    return new_notebook(cells=cells, metadata={"kernelspec": KERNEL})  # type: ignore[no-any-return]


def markdown(blocks: list[Block]) -> str:
    """Write blocks as Markdown that Jupyter can show."""
    return "\n\n".join(filter(None, map(_markdown, blocks)))


def _markdown(block: Block) -> str:
    inside = markdown(block.children)
    match block.kind:
        case "prose" | "heading" | "lead":
            return block.source
        case "target":
            return ""
        case "model":
            return inside
        case "aside":
            return _fold(block.argument, inside)
        case "caption":
            return f"**Figure.** {inside}"
        case "math":
            return f"$$\n{block.body}$$"
        case "code-cell" | "code-block" | "code":
            return f"```{block.argument or 'python'}\n{block.body.rstrip()}\n```"
    title = DIFFERENCES[block.argument][0] if block.kind == "differs" else block.argument
    return textwrap.indent(f"**{title or block.kind.title()}.** {inside}", "> ", lambda _: True)


def _fold(summary: str, inside: str) -> str:
    title = MarkdownIt().renderInline(summary)
    return f"<details><summary>{title}</summary>\n\n{inside}\n\n</details>"


def _preamble(page: Page, version: str, edition: Edition) -> Iterator[NotebookNode]:
    if edition.requirement:
        yield new_code_cell(f'%pip install --quiet "{edition.requirement}"')
        yield new_markdown_cell(f"[Open in Colab]({edition.colab(page.notebooks[version])})")
    yield new_markdown_cell(
        f"{edition.reference(page)}\n\n"
        "This notebook needs the package `rethinking_solutions`, from the book's repository."
    )


def _worked(run: Run, part: Part) -> Iterator[NotebookNode]:
    for block in part.blocks:
        if is_removed(block):
            continue
        if block in part.cells:
            tags = [tag for tag in block.listed("tags") if tag == "raises-exception"]
            yield new_code_cell(block.body, metadata={"tags": tags} if tags else {})
        elif text := _markdown(block):
            yield new_markdown_cell(run.filled(part, text))


def _blank(run: Run, page: Page, entry: Entry) -> Iterator[NotebookNode]:
    for summary, blocks in entry.hints:
        yield new_markdown_cell(_fold(summary, markdown(blocks)))
    if lead := markdown([block for block in entry.blocks if block.kind == "lead"]):
        yield new_markdown_cell(lead)
    if names := {table: table.lower() for table in entry.needed_tables}:
        loads = [f'{name} = rs.load("{table}")' for table, name in names.items()]
        yield new_code_cell("\n".join([*loads, f"{next(iter(names.values()))}.head()"]))
    needs_code = not all(map(is_removed, entry.cells))
    yield new_code_cell("") if needs_code else new_markdown_cell("*Your answer:*")
    lines = []
    for name, answer in run.key(page).get(entry.label, {}).items():
        if answer["ask"]:
            lines += [f"    # {line}" for line in textwrap.wrap(answer["meaning"], 80)]
            lines.append(f"    {name}=None,")
    if lines:
        yield new_code_cell("\n".join(["rs.check(", f'    "{entry.label}",', *lines, ")"]))
