"""Finding the names of the book's models in prose, and linking them to their entries."""

import itertools
import re
from collections.abc import Container, Iterator
from functools import cache

from markdown_it.token import Token

from .blocks import prose_tokens
from .entries import MODELS, Entry, anchor, link

NAME = re.compile(rf"(?<![\w.]){MODELS.label}")


def linked(text: str, anchors: Container[str]) -> str:
    """Link each model that has one of the `anchors`, except in code, maths, headings and links."""
    numbers = itertools.count()

    def replacement(found: re.Match[str]) -> str:
        is_live = next(numbers) in _in_prose(text)
        return link(found[0]) if is_live and anchor(found[0]) in anchors else found[0]

    return NAME.sub(replacement, text)


@cache
def mentioned(entry: Entry) -> set[str]:
    """Give the models that an entry's title, task, hints or solution name."""
    hints = [block for _, blocks in entry.hints for block in blocks]
    blocks = [one for one in [*entry.task, *hints, *entry.blocks] if one.kind != "code-cell"]
    return set(NAME.findall("\n".join([entry.title, *(block.source for block in blocks)])))


@cache
def _in_prose(text: str) -> set[int]:
    """Number the apparent names, and give those that are in running text."""
    numbers = itertools.count()
    numbered = NAME.sub(lambda _: f"m0.{next(numbers)}", text)
    plain = " ".join(_plain_text(list(prose_tokens(numbered))))
    return {int(number) for number in re.findall(r"\bm0\.(\d+)", plain)}


def _plain_text(tokens: list[Token]) -> Iterator[str]:
    depth = 0
    for token in tokens:
        depth += token.nesting * token.type.startswith(("heading_", "link_"))
        if token.type == "text" and not depth:
            yield token.content
