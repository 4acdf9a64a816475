"""What a page is once read: an opening, and entries of one kind."""

import ast
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager

from ... import datasets
from .blocks import Block, LineError, expressions

# For each source that a {differs} may name: the note's title, and its heading in the list.
DIFFERENCES = {
    "book": ("A note on the book", "The book"),
    "course": ("A note on the course's solution", "The course's solutions"),
    "Mathes": ("Where we differ from Mathes", "Gregor Mathes's solutions to chapter 7"),
    "Kusch": ("Where we differ from Kusch", "Erik Kusch's solutions to chapter 15"),
}


@dataclass(frozen=True)
class Kind:
    """A kind of entry. A number caught by `label` must be the one caught by `page`."""

    name: str
    page: str
    key_name: str
    label: str
    example: str
    has_task: bool = True


EXERCISES = Kind("exercises", r"(\d\d)-.+", "{:02}", r"(\d+)[EMHX]\d+", "7H1")
MODELS = Kind("models", r"models-(\d\d)", "models-{:02}", r"m\d+\.\d+\w*", "m8.3", has_task=False)
COURSE = Kind("course", r"course-(\d+)", "course-{}", r"W(\d+)[A-Z]", "W3A")
DIFFICULTIES = {"E": "Easy", "M": "Medium", "H": "Hard", "X": "Extra"}
KINDS = (EXERCISES, MODELS, COURSE)
LABEL = "|".join(f"(?:{kind.label})" for kind in KINDS)
HEADING = re.compile(rf"(?P<label>{LABEL})\. +(?P<title>\S.*)")


def anchor(label: str) -> str:
    return re.sub(r"[._]", "-", label.lower())


def difficulty(label: str) -> str:
    """Give the book's grade of an exercise. Other entries have none."""
    is_exercise = re.fullmatch(EXERCISES.label, label)
    return DIFFICULTIES[label.strip("0123456789")] if is_exercise else ""


def link(label: str) -> str:
    return f"{{ref}}`{label} <{anchor(label)}>`"


def is_removed(cell: Block) -> bool:
    return "remove-cell" in cell.listed("tags")


def syntax_tree(cell: Block) -> ast.Module:
    try:
        return ast.parse(TransformerManager().transform_cell(cell.body))
    except SyntaxError as error:
        raise LineError(_line_in(cell, error.lineno or 1), f"{error.msg}.") from None


def _line_in(cell: Block, line: int) -> int:
    return cell.line + cell.source.count("\n") - cell.body.lstrip("\n").count("\n") + line - 2


@dataclass(eq=False)
class Part:
    """Blocks whose code runs together: a page's opening, or an entry's solution."""

    label: str
    line: int
    blocks: list[Block]

    @property
    def cells(self) -> list[Block]:
        """The code cells that run."""
        cells = [block for block in self.blocks if block.kind == "code-cell"]
        return [cell for cell in cells if "skip-execution" not in cell.listed("tags")]

    @property
    def expressions(self) -> list[str]:
        return sorted({found for block in self.blocks for found in expressions(block.source)})

    @cached_property
    def tables(self) -> list[str]:
        """The tables that the code loads."""
        names = []
        for cell in self.cells:
            for node in ast.walk(syntax_tree(cell)):
                if isinstance(node, ast.Call) and ast.unparse(node.func) == "rs.load":
                    names.append(_table(node, _line_in(cell, node.lineno)))
        return list(dict.fromkeys(names))


def _table(call: ast.Call, line: int) -> str:
    match [*call.args, *(keyword.value for keyword in call.keywords)]:
        case [ast.Constant(str(name)), *_]:
            try:
                return datasets.find(name).name
            except ValueError as error:
                raise LineError(line, str(error)) from None
    raise LineError(line, 'Write out the name of the table, as in rs.load("foxes").')


@dataclass(eq=False)
class Entry(Part):
    """An exercise, a model of the book or a course problem. Its `blocks` are the solution."""

    title: str
    targets: list[Block] = field(default_factory=list)
    task: list[Block] = field(default_factory=list)
    # Each hint's summary, and what it holds.
    hints: list[tuple[str, list[Block]]] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    after: list["Entry"] = field(default_factory=list)
    code_boxes: list[str] = field(default_factory=list)

    @property
    def anchor(self) -> str:
        return anchor(self.label)

    @property
    def heading(self) -> str:
        return f"{self.label}. {self.title}"

    @property
    def model(self) -> list[Block]:
        return [child for one in self.blocks if one.kind == "model" for child in one.children]

    @cached_property
    def lineage(self) -> list["Entry"]:
        """This entry, after all those that it continues from."""
        return [*dict.fromkeys(one for parent in self.after for one in parent.lineage), self]

    @property
    def needed_tables(self) -> list[str]:
        return list(dict.fromkeys(table for one in self.lineage for table in one.tables))


@dataclass(frozen=True)
class Place:
    """A page's file, and all that its name says."""

    book: Path
    docname: str

    @property
    def name(self) -> str:
        return self.docname.rpartition("/")[2]

    @property
    def url(self) -> str:
        return f"{self.docname}.html"

    @cached_property
    def kind(self) -> Kind | None:
        return next((kind for kind in KINDS if re.fullmatch(kind.page, self.name)), None)

    @property
    def number(self) -> int:
        """The chapter or week, or 0 for a page that has no entries."""
        return int(re.findall(self.kind.page, self.name)[0]) if self.kind else 0

    @property
    def key_name(self) -> str:
        """What its key's file, and the command line, call the page."""
        return self.kind.key_name.format(self.number) if self.kind else self.name

    def at(self, line: int) -> str:
        return f"{self.docname}.md:{line}"

    def text(self) -> str:
        try:
            return (self.book / f"{self.docname}.md").read_text(encoding="utf-8-sig")
        except UnicodeError:
            raise ValueError(f"{self.docname}.md is not UTF-8 text. Save it as that.") from None


@dataclass(frozen=True)
class Page(Place):
    title: str
    metadata: dict[str, object]
    opening: Part
    entries: list[Entry]

    @property
    def parts(self) -> list[Part]:
        return [self.opening, *self.entries]

    @property
    def runs(self) -> bool:
        return bool(self.entries or self.opening.cells or self.opening.expressions)

    @property
    def notebooks(self) -> dict[str, str]:
        """The file names of the page's notebooks, by version."""
        versions = ["worked", "blank"][: 1 + self.kind.has_task] if self.kind else []
        return {version: f"{self.name}-{version}.ipynb" for version in versions}
