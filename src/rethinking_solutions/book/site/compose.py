"""The notebook that myst-nb reads for a page: numbers filled in, outputs, folds and controls."""

import json
from collections.abc import Container, Iterable, Iterator
from html import escape
from itertools import groupby

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ... import settings
from ...answers import boxes
from ..edition import Edition
from ..pages.blocks import NOT_COMPUTED, Block, read_blocks, read_headings
from ..pages.contents import entry_headings
from ..pages.entries import MODELS, Entry, Page, Part, Place, difficulty, is_removed, link
from ..pages.mentions import linked, mentioned
from ..running.run import Run
from . import figures, lists
from .navigation import page_index, raw

CREDITED_LIBRARIES = ("bambi", "pymc", "nutpie", "arviz", "numpy", "scipy", "pandas", "plotly")
# MyST text or a code cell, with the line of the page that Sphinx should blame for it.
Piece = tuple[int, str | NotebookNode]


def page_source(run: Run, page: Page, edition: Edition) -> str:
    opening = _opening(run, page, edition) if page.kind else _guide(run, page, edition)
    pieces = _linked(opening, run.addresses.keys())
    for grade, entries in groupby(page.entries, lambda entry: difficulty(entry.label)):
        pieces += [(1, raw(f'<p class="rs-grade">{grade}</p>'))] if grade else []
        for entry in entries:
            pieces += _linked(_entry(run, page, entry), run.addresses.keys() - {entry.anchor})
    if page.runs:
        versions = settings.library_versions()
        libraries = ", ".join(f"{name} {versions[name]}" for name in CREDITED_LIBRARIES)
        credit = f'<p class="rs-versions">{edition.label}. Computed with {libraries}.</p>'
        pieces.append((1, raw(credit)))
    return _notebook(pieces, page.metadata)


def placeholder_source(place: Place) -> str:
    """Stand in for a page that was left out of a partial build, keeping its addresses alive."""
    title = next(iter(read_headings(place.text())), f"# {place.name}")
    headings = [f"## {heading}" for heading in entry_headings(place).values()]
    texts = [title, "This page was left out of this build.", *headings]
    return _notebook([(1, "\n\n".join(texts))], {})


def _notebook(pieces: list[Piece], metadata: dict[str, object]) -> str:
    cells = [new_markdown_cell(one) if isinstance(one, str) else one for _, one in pieces]
    for number, cell in enumerate(cells):
        cell.id = str(number)
    own = {
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
        # myst-nb and then myst-parser each add one to these.
        "source_map": [line - 2 for line, _ in pieces],
    }
    written = {name: value for name, value in metadata.items() if name != "kernelspec"}
    notebook = new_notebook(metadata=written | own)
    notebook.cells = cells
    return json.dumps(notebook, default=str)


def _linked(pieces: Iterable[Piece], anchors: Container[str]) -> list[Piece]:
    return [(line, linked(one, anchors) if isinstance(one, str) else one) for line, one in pieces]


def _lead(text: str) -> str:
    return f":::{{container}} rs-lead\n{text}\n:::"


def _fold(line: int, attributes: str, summary: str, inside: Iterable[Piece]) -> Iterator[Piece]:
    yield line, raw(f"<details {attributes}><summary>{summary}</summary>")
    yield from inside
    yield line, raw("</details>")


def _guide(run: Run, page: Page, edition: Edition) -> Iterator[Piece]:
    for block in page.opening.blocks:
        if block.kind == "generated":
            yield block.line, lists.generated(run, page, block, edition)
        else:
            yield from _shown(run, page, page.opening, [block])


def _opening(run: Run, page: Page, edition: Edition) -> Iterator[Piece]:
    """Lead with the title, one paragraph and the entries, and fold the code that follows."""
    blocks = list(page.opening.blocks)
    lead = [block.kind for block in blocks].index("heading") + 1
    if blocks[lead:] and blocks[lead].kind == "prose":
        line, (first, _, rest) = blocks[lead].line, blocks[lead].source.partition("\n\n")
        blocks[lead : lead + 1] = [Block("prose", line, first)]
        lead += 1
        blocks[lead:lead] = read_blocks(rest, line + first.count("\n") + 2)
    yield from _shown(run, page, page.opening, blocks[:lead])
    yield 1, page_index(run, page) + _controls(page, edition) + _cite_box(page, edition)
    for is_code, group in groupby(blocks[lead:], lambda block: block.kind == "code-cell"):
        shown = list(_shown(run, page, page.opening, list(group)))
        yield from (
            _fold(1, 'class="rs-setup"', "Set-up code", shown) if is_code and shown else shown
        )


def _entry(run: Run, page: Page, entry: Entry) -> Iterator[Piece]:
    yield from _shown(run, page, entry, entry.targets)
    yield entry.line, f"## {entry.heading}"
    yield from _shown(run, page, entry, entry.task)
    for summary, blocks in entry.hints:
        yield from _fold(entry.line, 'class="rs-hint"', summary, _shown(run, page, entry, blocks))
    solution = list(_shown(run, page, entry, entry.blocks))
    if tables := ", ".join(f"`{name}`" for name in entry.needed_tables if name in run.missing):
        notice = (
            f"This needs the data in {tables}, which could not be had when the book was built. "
            f"Its code has not run, so it shows no tables or figures, and each result reads "
            f"“{NOT_COMPUTED}”."
        )
        solution.insert(0, (entry.line, f"```{{warning}}\n{notice}\n```"))
    if page.kind and page.kind.has_task:
        if forms := boxes.markup(entry.label, run.key(page).get(entry.label, {})):
            yield entry.line, raw(forms)
        attributes = f'class="rs-solution" id="{entry.anchor}-solution"'
        yield from _fold(entry.line, attributes, "Solution", solution)
    else:
        yield from solution
        tasks = (one for other in run.pages if other.kind is not MODELS for one in other.entries)
        if users := [link(one.label) for one in tasks if entry.label in mentioned(one)]:
            yield entry.line, _lead(f"Used in {', '.join(users)}.")


def _shown(run: Run, page: Page, part: Part, blocks: list[Block]) -> Iterator[Piece]:
    for block in blocks:
        match block.kind:
            case "code-cell" if not is_removed(block):
                cell = new_code_cell(block.body, metadata={"tags": block.listed("tags")})
                outputs = run.result(part).outputs.get(block.line, [])
                cell.outputs = [figures.embedded(output) for output in outputs]
                yield block.line, cell
            case "code-cell":
                pass
            case "model":
                yield from _shown(run, page, part, block.children)
            case "aside":
                yield block.line, raw('<details class="rs-aside"><summary>')
                yield block.line, block.argument
                yield block.line, raw("</summary>")
                yield from _shown(run, page, part, block.children)
                yield block.line, raw("</details>")
            case "lead":
                yield block.line, _lead(block.body)
            case "heading" if isinstance(part, Entry):
                # Inside a directive a heading starts no section, which would end the fold.
                text = f"{'#' * max(3, int(block.argument[1]))} {run.filled(part, block.body)}"
                yield block.line - 1, f":::{{container}}\n{text}\n:::"
            case "caption" if isinstance(part, Entry) and part.label not in run.results:
                text = f"Figure {NOT_COMPUTED}. {run.filled(part, block.body)}"
                yield block.line, f"::::{{caption}}\n{text}\n::::"
            case _:
                yield block.line, run.filled(part, block.source)


def _controls(page: Page, edition: Edition) -> str:
    items = []
    if page.kind and page.kind.has_task:
        items.append('<button type="button" class="rs-toggle" hidden>Open all solutions</button>')
    for version, file in page.notebooks.items():
        items.append(f'<a href="../notebooks/{file}" download>{version.title()} notebook</a>')
        if colab := edition.colab(file):
            items.append(f'<a href="{colab}">{version.title()} in Colab</a>')
    if report := edition.report_address(page.title):
        items.append(f'<a href="{escape(report)}">Report a mistake</a>')
    return raw(f'<div class="rs-controls">{" ".join(items)}</div>')


def _cite_box(page: Page, edition: Edition) -> str:
    reference = escape(edition.reference(page))
    return (
        raw(f'<details class="rs-cite"><summary>Cite</summary><p>{reference}</p>')
        + f"```bibtex\n{edition.bibtex(page)}\n```\n"
        + raw("</details>")
    )
