"""Reading a page's blocks into entries, and refusing what docs/writing.md does not allow."""

import re

import yaml

from .blocks import Block, LineError, expressions, read_blocks
from .entries import DIFFERENCES, HEADING, LABEL, Entry, Kind, Page, Part, Place, link
from .homework import problems, when_set

TAGS = (
    "hide-input", "hide-output", "hide-cell", "remove-input", "remove-output", "remove-cell",
    "raises-exception", "skip-execution", "scroll-output",
)  # fmt: skip


class PageError(ValueError):
    """A page does not have the form that docs/writing.md describes."""


def read_page(place: Place) -> Page:
    try:
        return _page(place, read_blocks(place.text()))
    except LineError as error:
        raise PageError(f"{place.at(error.line)}: {error}") from None


def _page(place: Place, blocks: list[Block]) -> Page:
    metadata = _metadata(blocks.pop(0)) if blocks and blocks[0].kind == "front matter" else {}
    title = next((block for block in blocks if block.kind == "heading"), None)
    if not title or title.argument != "h1":
        raise LineError(title.line if title else 1, "A page starts with its title, after one #.")
    groups: list[list[Block]] = [[]]
    for block in blocks:
        _check(block, place)
        if place.kind and _starts_entry(block):
            groups.append([])
            while groups[-2] and groups[-2][-1].kind == "target":
                groups[-1].insert(0, groups[-2].pop())
        groups[-1].append(block)
    opening = Part(place.name, 1, groups[0])
    entries: dict[str, Entry] = {}
    _refuse(opening.blocks, {"solution", "model"}, "belongs under a heading like `## 7H1. Title`")
    if place.kind:
        _refuse_results(opening.blocks, "the opening")
        _refuse(blocks, {"generated"}, "belongs on a page that has no entries")
        if opening.tables:
            line = next(cell.line for cell in opening.cells if Part("", 1, [cell]).tables)
            raise LineError(line, "Load data in the entries that use it, not in the opening.")
        index = problems(place.book)
        for group in groups[1:]:
            entry = _entry(group, place.kind, place.number, entries)
            if text := when_set(entry.label, index):
                entry.task.insert(0, Block("lead", entry.line, text, text))
            entries[entry.label] = entry
    page = Page(place.book, place.docname, title.body, metadata, opening, list(entries.values()))
    for part in page.parts:
        _ = part.tables  # Parses the code, so that its faults are found with the page's others.
    return page


def _metadata(block: Block) -> dict[str, object]:
    try:
        return dict(yaml.safe_load(block.body) or {})
    except (yaml.YAMLError, TypeError, ValueError):
        raise LineError(block.line, "The front matter is not a YAML mapping.") from None


def _starts_entry(block: Block) -> bool:
    is_section = block.kind == "heading" and block.argument == "h2"
    return is_section and bool(re.match(LABEL, block.body, re.IGNORECASE))


def _check(block: Block, place: Place) -> None:
    for one in block.walk():
        if one.kind == "footnote" and place.kind:
            raise LineError(one.line, "A footnote would show outside the fold. Use an {aside}.")
        if one.kind == "differs" and one.argument not in DIFFERENCES:
            raise LineError(one.line, f"{{differs}} takes one of: {', '.join(DIFFERENCES)}.")
        if one.kind == "aside" and not one.argument:
            raise LineError(one.line, "An {aside} needs a title, on the line of its name.")
        if one.kind == "aside":
            _refuse_results([_prose(one.line, one.argument)], "a title")
        if one.kind == "hint" and place.kind and (one.argument or not one.children):
            raise LineError(one.line, "The text of a {hint} goes on the lines below its name.")
        if unknown := set(one.listed("tags")) - set(TAGS):
            raise LineError(one.line, f"{min(unknown)} is not among the tags: {', '.join(TAGS)}.")


def _refuse(blocks: list[Block], kinds: set[str], reason: str) -> None:
    for block in blocks:
        if block.kind in kinds:
            raise LineError(block.line, f"This {{{block.kind}}} {reason}.")


def _refuse_results(blocks: list[Block], where: str) -> None:
    for block in blocks:
        if quoted := expressions(block.source):
            above = block.source.partition(f"{{eval}}`{quoted[0]}`")[0]
            raise LineError(block.line + above.count("\n"), f"{{eval}} cannot be in {where}.")


def _entry(blocks: list[Block], kind: Kind, number: int, earlier: dict[str, Entry]) -> Entry:
    start = [block.kind for block in blocks].index("heading")
    targets, (heading, *rest) = blocks[:start], blocks[start:]
    entry = _headed(heading, kind, number)
    if entry.anchor in {one.anchor for one in earlier.values()}:
        raise LineError(entry.line, f"{entry.label} is on this page twice.")
    entry.targets = [target for target in targets if target.body != entry.anchor]
    if "solution" not in (kinds := [block.kind for block in rest]):
        raise LineError(entry.line, f"{entry.label} has no {{solution}} marker.")
    before, (marker, *solution) = rest[: kinds.index("solution")], rest[kinds.index("solution") :]

    if before and not kind.has_task:
        raise LineError(before[0].line, "A model has no task or hints: its marker comes first.")
    _refuse(before, {"code-cell", "model", "aside", "differs"}, "belongs after {solution}")
    _refuse_results(before, "a task or a hint")
    entry.task = [block for block in before if block.kind != "hint"]
    entry.hints = [("Hint", block.children) for block in before if block.kind == "hint"]

    if marker.body.strip() or marker.argument:
        raise LineError(marker.line, "{solution} is only a marker. The solution follows it.")
    entry.topics, entry.code_boxes = marker.listed("topics"), marker.listed("boxes")
    if bool(entry.code_boxes) == kind.has_task:
        raise LineError(marker.line, "The book's models, and no other entries, need :boxes:.")
    entry.after = [_earlier(label, marker, earlier) for label in marker.listed("after")]

    _refuse(solution, {"hint"}, "belongs between the task and {solution}")
    _refuse(solution, {"solution"}, f"needs a heading of its own, like `## {kind.example}. Title`")
    if solution and solution[-1].kind == "heading":
        raise LineError(solution[-1].line, f"This heading would end the solution of {entry.label}.")
    for block in solution:
        if block.kind == "model":
            _refuse_results([block], "a {model}")
            block.children[:0] = _borrowed(block, earlier)
    entry.blocks = [*_lead(entry, marker.line), *solution]
    if entry.model and kind.has_task:
        entry.hints.append(("The model", entry.model))
    return entry


def _headed(heading: Block, kind: Kind, number: int) -> Entry:
    found = HEADING.fullmatch(heading.body)
    label = re.fullmatch(kind.label, found["label"]) if found else None
    if not found or not label:
        raise LineError(heading.line, f"Write this heading like `## {kind.example}. Title`.")
    if label.groups() and int(label[1]) != number:
        raise LineError(heading.line, f"{label[0]} belongs on the page numbered {label[1]}.")
    _refuse_results([heading], "a title")
    return Entry(label[0], heading.line, [], found["title"])


def _earlier(label: str, block: Block, earlier: dict[str, Entry]) -> Entry:
    if label not in earlier:
        raise LineError(block.line, f"{label} is not an earlier entry of this page.")
    return earlier[label]


def _prose(line: int, text: str) -> Block:
    return Block("prose", line, text, text)


def _borrowed(block: Block, earlier: dict[str, Entry]) -> list[Block]:
    blocks = []
    for label in block.argument.replace(",", " ").split():
        if not (model := _earlier(label, block, earlier).model):
            raise LineError(block.line, f"{label} has no {{model}} to borrow.")
        blocks += [_prose(block.line, f"From {link(label)}:"), *model]
    return blocks


def _lead(entry: Entry, line: int) -> list[Block]:
    """Write the line that says where an entry is in the book, and what it continues from."""
    sentences = []
    if boxes := entry.code_boxes:
        sentences.append(f"R code {', '.join(boxes).replace('-', '–')} in the book.")
    if links := [link(one.label) for one in entry.after]:
        listing = " and ".join(filter(None, [", ".join(links[:-1]), links[-1]]))
        sentences.append(f"This continues from {listing}.")
    return [Block("lead", line, text, text)] if (text := " ".join(sentences)) else []
