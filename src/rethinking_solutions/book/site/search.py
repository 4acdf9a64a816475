"""What search.js ranks: a record for each entry, page, section of a guide and public name."""

import json
import re
import textwrap
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from docutils.nodes import make_id

from ..pages.blocks import Block, prose_tokens
from ..pages.entries import Entry, Page
from ..pages.homework import Problem, problems
from ..pages.mentions import mentioned

# How much a word counts for, by where it is found.
LABEL, TITLE, SUBJECT, GUIDE, TASK, SOLUTION = 1000, 20, 12, 8, 5, 1
EXCERPT_LENGTH = 220
Record = dict[str, Any]


def write_records(pages: Iterable[Page], names: Mapping[str, Any], path: Path) -> None:
    """Write the records as a script, which unlike JSON also loads from disk."""
    records: list[Record] = []
    for page in pages:
        index = problems(page.book)
        records += [_entry(page, entry, index) for entry in page.entries]
        records += _sections(page)
        for name, target in names.items():
            if target.docname == page.docname and target.objtype != "module" and not target.aliased:
                short = name.replace("rethinking_solutions", "rs")
                records.append(_record(page, short, target.node_id, "", [(TASK, short)]))
    path.write_text(f"const SEARCH_RECORDS = {json.dumps(records)};\n", encoding="utf-8")


def _record(page: Page, title: str, anchor: str, excerpt: str, fields: list[Any]) -> Record:
    return {
        "title": title,
        "url": f"{page.url}#{anchor}".rstrip("#"),
        "page": page.title if anchor else "",
        "excerpt": textwrap.shorten(excerpt, EXCERPT_LENGTH, placeholder=" …"),
        "fields": fields,
    }


def _entry(page: Page, entry: Entry, index: list[Problem]) -> Record:
    """A solution's words can be searched for, but only the task is ever shown."""
    task, solution = _text(entry.task), _text(entry.blocks)
    subjects = [*entry.topics, *entry.needed_tables, *sorted(mentioned(entry))]
    fields = [
        (LABEL, entry.label),
        (TITLE, _plain(entry.title)),
        (SUBJECT, "; ".join(subjects)),
        (TASK, task),
        (SOLUTION, " ".join(dict.fromkeys(re.findall(r"[^\W\d]{3,}", solution.lower())))),
    ]
    record = _record(page, _plain(entry.heading), entry.anchor, task or solution, fields)
    occasions = [problem for problem in index if entry.label in problem.labels]
    return record | {"set": [[one.year, one.week.lower(), one.number] for one in occasions]}


def _sections(page: Page) -> Iterator[Record]:
    sections: list[tuple[str, list[Block]]] = []
    for block in page.opening.blocks:
        if block.kind == "heading":
            sections.append((_plain(block.source), []))
        elif sections:
            sections[-1][1].append(block)
    for place, (title, blocks) in enumerate(sections):
        text = _text(blocks)
        fields = [(SUBJECT, title), (SOLUTION if page.kind else GUIDE, text)]
        yield _record(page, title, make_id(title) if place else "", text, fields)


def _text(blocks: list[Block]) -> str:
    return " ".join(_plain(one.source) for one in blocks if one.kind not in ("lead", "generated"))


def _plain(source: str) -> str:
    """Give the words of some MyST, with its maths roughly spelt out and no quoted results."""
    parts = []
    for token in prose_tokens(source):
        if token.type in ("text", "code_inline"):
            parts.append(token.content)
        elif token.type == "myst_role":
            is_link = token.meta["name"] in ("ref", "doc")
            parts.append(token.content.partition(" <")[0] if is_link else "…")
        elif token.type == "math_inline":
            parts.append(re.sub(r"\\(text|math\w+|operatorname|[,;])|[\\{}]", "", token.content))
        elif token.block or token.type.endswith("break"):
            parts.append(" ")
    return " ".join("".join(parts).split())
