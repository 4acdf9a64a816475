"""MyST text as a list of blocks, cut where myst-parser's own tokens say."""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache

from docutils.parsers.rst import Directive
from docutils.parsers.rst.directives import unchanged
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from myst_parser.config.main import MdParserConfig
from myst_parser.parsers.directives import parse_directive_text
from myst_parser.parsers.mdit import create_md_parser

EXTENSIONS = {"colon_fence", "dollarmath"}
OPTIONS = {"code-cell": ["tags"], "solution": ["topics", "after", "boxes"]}
# The directives that shape a page, and so cannot lie inside anything else.
STRUCTURAL = {"code-cell", "solution", "hint", "model", "aside", "generated"}
VERBATIM = {"code-cell", "code-block", "code", "raw", "eval-rst", "math"}
EVAL = re.compile(r"\{eval\}`([^`]+)`")
NOT_COMPUTED = "(not computed)"

_PARSER = create_md_parser(MdParserConfig(enable_extensions=EXTENSIONS), RendererHTML)
_BLOCK_PARSER = create_md_parser(
    MdParserConfig(enable_extensions=EXTENSIONS, disable_syntax=["inline"]), RendererHTML
)
_KINDS = {
    "heading_open": "heading",
    "myst_target": "target",
    "front_matter": "front matter",
    "footnote_reference_open": "footnote",
    "myst_block_break": "break",
    "myst_line_comment": "break",
}


class LineError(ValueError):
    """A fault at a line of some text."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


@dataclass
class Block:
    """A stretch of prose, a heading, a target or a directive, whose name is then its kind."""

    kind: str
    line: int
    source: str
    body: str = ""
    argument: str = ""
    options: dict[str, str] = field(default_factory=dict)
    children: list["Block"] = field(default_factory=list)

    def listed(self, option: str) -> list[str]:
        """Give the items of an option such as `a, b` or `[a, b]`."""
        items = self.options.get(option, "").strip("[] ").split(",")
        return [item.strip(" \"'") for item in items if item.strip()]

    def walk(self) -> Iterator["Block"]:
        yield self
        for child in self.children:
            yield from child.walk()


def read_blocks(text: str, first_line: int = 1) -> list[Block]:
    """Cut text into blocks. Comments and `+++` only part one stretch of prose from the next."""
    lines, tokens, blocks, done = text.split("\n"), _BLOCK_PARSER.parse(text), [], 0

    def prose(until: int) -> list[Block]:
        start = next((k for k in range(done, until) if lines[k].strip()), until)
        source = "\n".join(lines[start:until]).rstrip()
        return [Block("prose", first_line + start, source, source)] if source else []

    for position, token in enumerate(tokens):
        name, argument = _directive(token)
        if not token.map or not (kind := name or _KINDS.get(token.type)):
            continue
        start, end = token.map
        if token.level:
            if kind in STRUCTURAL:
                raise LineError(first_line + start, f"{{{kind}}} cannot be in a list or a quote.")
            continue
        source = "\n".join(lines[start:end])
        block = Block(kind, first_line + start, source, token.content, argument)
        if kind == "heading":
            block.body, block.argument = tokens[position + 1].content, token.tag
        elif name:
            _read_directive(block, token.markup)
        blocks += [*prose(start), *([] if kind == "break" else [block])]
        done = end
    return blocks + prose(len(lines))


@cache
def read_headings(text: str) -> list[str]:
    """Give the first- and second-level headings, whatever else is wrong with the text."""
    return [
        f"{'#' * int(token.tag[1])} {inline.content}"
        for token, inline in itertools.pairwise(_BLOCK_PARSER.parse(text))
        if token.type == "heading_open" and token.tag <= "h2" and not token.level
    ]


def _directive(token: Token) -> tuple[str, str]:
    found = token.type.endswith("fence") and re.fullmatch(r"\{(.+?)\}(.*)", token.info.strip())
    return (found[1], found[2].strip()) if found else ("", "")


def _read_directive(block: Block, fence: str) -> None:
    swallows_another = re.search(rf"(?m)^{fence}+ *[{{\w]", block.body)
    if swallows_another or not block.source.rstrip().endswith(fence):
        advice = "To hold another fence, its own must be longer."
        raise LineError(block.line, f"This {{{block.kind}}} is not closed. {advice}")
    if names := OPTIONS.get(block.kind):
        spec = {"option_spec": dict.fromkeys(names, unchanged), "has_content": True}
        parsed = parse_directive_text(type("Shape", (Directive,), spec), "", block.body)
        if parsed.warnings:
            known = " ".join(f":{name}:" for name in names)
            raise LineError(block.line, f"{{{block.kind}}} takes {known}, each on one line.")
        block.options, block.body = parsed.options, "\n".join(parsed.body)
    elif block.kind not in VERBATIM:
        block.children = read_blocks(block.body, block.line + 1)
        for child in block.children:
            if child.kind in STRUCTURAL:
                raise LineError(child.line, f"{{{child.kind}}} cannot be in {{{block.kind}}}.")


def expressions(text: str) -> list[str]:
    """Give what the {eval} roles of some prose quote, leaving out those in comments and code."""
    return [found for number, found in enumerate(EVAL.findall(text)) if number in _live(text)]


def filled(text: str, values: Mapping[str, str]) -> str:
    """Put values in place of the {eval} roles, and mark those that have none."""
    numbers = itertools.count()

    def value(role: re.Match[str]) -> str:
        if (in_maths := _live(text).get(next(numbers))) is None:
            return role[0]
        return values.get(role[1], rf"\text{{{NOT_COMPUTED}}}" if in_maths else NOT_COMPUTED)

    return EVAL.sub(value, text)


@cache
def _live(text: str) -> dict[int, bool]:
    """Number the apparent roles, and say of each real one whether it is in maths."""
    numbers = itertools.count()
    numbered, count = EVAL.subn(lambda _: f"{{eval}}`{next(numbers)}`", text)
    return dict(_roles(numbered)) if count else {}


def _roles(text: str) -> Iterator[tuple[int, bool]]:
    for token in prose_tokens(text):
        if token.type == "myst_role" and token.meta["name"] == "eval":
            yield from [(int(token.content), False)] if token.content.isdecimal() else []
        elif token.type.startswith("math") or _directive(token)[0] == "math":
            yield from ((int(number), True) for number in EVAL.findall(token.content))


def prose_tokens(text: str) -> Iterator[Token]:
    """Give the tokens of some text in order, with those of its lines and directives among them."""
    for token in _PARSER.parse(text):
        yield token
        yield from token.children or []
        name, argument = _directive(token)
        if name and name not in VERBATIM:
            yield from prose_tokens(f"{argument}\n\n{token.content}")
