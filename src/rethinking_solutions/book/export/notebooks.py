"""Pages as plain Jupyter notebooks: one worked and, for a page that sets tasks, one blank."""

import json
import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

import nbformat
from markdown_it import MarkdownIt
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from ..edition import TITLE, Edition
from ..pages.blocks import Block
from ..pages.entries import DIFFERENCES, Entry, Page, Part, is_removed
from ..pages.mentions import linked
from ..running.jobs import PLOTLY_MIME
from ..running.run import Run

ROLE = re.compile(r"\{(?:ref|doc)\}`([^`<]+?)(?: <([^`>]+)>)?`")
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
DRAW_ANYWHERE = """import plotly.io as pio

if pio.renderers.default == "plotly_mimetype":  # That one needs an extension in JupyterLab.
    pio.renderers.default = "notebook\""""


def write_notebooks(run: Run, edition: Edition, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    for page in run.pages:
        for version, file in page.notebooks.items():
            text = nbformat.writes(notebook(run, page, version, edition))
            (folder / file).write_text(text, encoding="utf-8")
            # A browser will not download a link on disk, but page.js can save a script's text.
            script = f"saveNotebook({json.dumps(file)}, {json.dumps(text)});"
            (folder / f"{file}.js").write_text(script, encoding="utf-8")


def notebook(run: Run, page: Page, version: str, edition: Edition) -> NotebookNode:
    colab = edition.colab(page.notebooks[version])
    note = edition.reference(page) + (f" [Open in Colab]({colab})." if colab else "")
    cells = [*_preamble(note, edition), *_worked(run, page.opening)]
    for entry in page.entries:
        cells.append(_task(entry))
        cells += _worked(run, entry) if version == "worked" else _blank(run, page, entry)
    return _assembled(run, cells, edition)


def sheet(
    run: Run, chosen: Sequence[tuple[Page, Entry]], edition: Edition, hints: bool, checks: bool
) -> NotebookNode:
    """Make a blank notebook of chosen entries, each page's led by that page's opening."""
    cells, previous = list(_preamble(f"From {TITLE}. {edition.label}.", edition)), None
    for page, entry in chosen:
        cells += _worked(run, page.opening) if page is not previous else []
        cells += [_task(entry), *_blank(run, page, entry, hints, checks)]
        previous = page
    return _assembled(run, cells, edition)


def _task(entry: Entry) -> NotebookNode:
    text = f"## {entry.heading}\n\n{markdown(entry.task)}"
    return new_markdown_cell(text.strip())  # type: ignore[no-any-return]


def _assembled(run: Run, cells: list[NotebookNode], edition: Edition) -> NotebookNode:
    def resolved(role: re.Match[str]) -> str:
        path = run.addresses.get(role[2] or role[1])
        address = path and edition.address(path)
        return f"[{role[1]}]({address})" if address else role[1]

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


def _preamble(note: str, edition: Edition) -> Iterator[NotebookNode]:
    if edition.source:
        yield new_code_cell(f"%{edition.install_command}")
        advice = "The cell above installs the book's package. Restart the kernel if it says to."
    else:
        advice = (
            "This notebook needs the book's package. In the book's source, `make lab` opens it "
            f"with all that it needs. Anywhere else, first run `{edition.install_command}`."
        )
    yield new_markdown_cell(f"{note}\n\n{advice}")
    yield new_code_cell(DRAW_ANYWHERE)


def _readable(output: NotebookNode) -> NotebookNode:
    """Keep an output for reading. A figure needs its cell to be run."""
    if PLOTLY_MIME in output.get("data", {}):
        return new_output("display_data", {"text/plain": "Run this cell to draw its figure."})  # type: ignore[no-any-return]
    kept = NotebookNode(output)
    if "execution_count" in kept:
        kept.execution_count = None
    if "traceback" in kept:
        kept.traceback = [f"{kept.ename}: {kept.evalue}"]
    return kept


def _worked(run: Run, part: Part) -> Iterator[NotebookNode]:
    for block in part.blocks:
        if is_removed(block):
            continue
        if block in part.cells:
            tags = [tag for tag in block.listed("tags") if tag == "raises-exception"]
            outputs = run.result(part).outputs.get(block.line, [])
            shown = [_readable(one) for one in outputs if one.get("name") != "stderr"]
            yield new_code_cell(block.body, metadata={"tags": tags} if tags else {}, outputs=shown)
        elif text := _markdown(block):
            yield new_markdown_cell(run.filled(part, text))


def _blank(
    run: Run, page: Page, entry: Entry, hints: bool = True, checks: bool = True
) -> Iterator[NotebookNode]:
    for summary, blocks in entry.hints if hints else []:
        yield new_markdown_cell(_fold(summary, markdown(blocks)))
    if lead := markdown([block for block in entry.blocks if block.kind == "lead"]):
        yield new_markdown_cell(lead)
    if names := {table: table.lower() for table in entry.needed_tables}:
        loads = [f'{name} = rs.load("{table}")' for table, name in names.items()]
        yield new_code_cell("\n".join([*loads, f"{next(iter(names.values()))}.head()"]))
    needs_code = not all(map(is_removed, entry.cells))
    yield new_code_cell("") if needs_code else new_markdown_cell("*Your answer:*")
    lines = []
    for name, answer in run.asked(page, entry.label).items() if checks else []:
        lines += [f"    # {line}" for line in textwrap.wrap(answer["meaning"], 80)]
        lines.append(f"    {name}=None,")
    if lines:
        yield new_code_cell("\n".join(["rs.check(", f'    "{entry.label}",', *lines, ")"]))
