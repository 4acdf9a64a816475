"""The lists that are generated from the entries, in place of {generated} markers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby

from ... import datasets
from ...answers import boxes
from ..edition import Edition
from ..pages.blocks import Block
from ..pages.entries import DIFFERENCES, EXERCISES, Page, link
from ..pages.homework import problems
from ..pages.reading import PageError
from ..running.run import Run
from .navigation import book_map, box_to_try


def generated(run: Run, page: Page, marker: Block, edition: Edition) -> str:
    name, _, argument = marker.argument.partition(" ")
    lists: dict[str, Callable[[Run], Iterable[str]]] = {
        "topics": _topics,
        "data": _data,
        "differences": _differences,
        "key": _key,
        "homework": _homework,
        "map": book_map,
        "try": lambda run: box_to_try(run, argument),
        "install": lambda _: [f"```sh\n{edition.install_command}\n```"],
    }
    if name not in lists:
        raise PageError(f"{page.at(marker.line)}: {{generated}} takes one of: {', '.join(lists)}.")
    return "\n".join(lists[name](run))


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]$&])", r"\\\1", text)


def _topics(run: Run) -> Iterator[str]:
    known = (run.book / "chapters" / "topics.txt").read_text(encoding="utf-8").splitlines()
    by_topic = defaultdict(list)
    for page in run.pages:
        for entry in page.entries:
            if not entry.topics or not set(entry.topics) <= set(known):
                advice = "choose :topics: from chapters/topics.txt."
                raise PageError(f"{page.at(entry.line)}: {entry.label}: {advice}")
            for topic in entry.topics:
                by_topic[topic].append(f"- {link(entry.label)} {entry.title}")
    for topic in sorted(by_topic, key=str.lower):
        yield f"\n## {topic[0].upper()}{topic[1:]}\n"
        yield from by_topic[topic]


def _data(run: Run) -> Iterator[str]:
    for _, table in sorted(datasets.catalogue().items()):
        shape = datasets.checksums()[table.name]
        yield f"\n## {_plain(table.name)}\n\n{table.about} Credit: {table.credit}.\n"
        if users := [link(one.label) for one in run.entries if table.name in one.needed_tables]:
            yield f"Used in {', '.join(users)}.\n"
        if "matrix" in shape["columns"]:
            yield f"A labelled square matrix of {shape['rows']} rows."
            continue
        columns = [
            f"`{name}`" + (f" ({table.columns[name]})" if name in table.columns else "")
            for name in shape["columns"]
        ]
        yield f"{shape['rows']} rows, with columns {', '.join(columns)}."


def _differences(run: Run) -> Iterator[str]:
    found = defaultdict(list)
    for entry in run.entries:
        for block in (one for outer in entry.blocks for one in outer.walk()):
            if block.kind == "differs":
                text = run.filled(entry, block.body)
                found[block.argument].append(f"**{link(entry.label)}. {entry.title}**\\\n{text}")
    for source, (_, heading) in DIFFERENCES.items():
        if found[source]:
            yield f"\n## {heading}\n"
            yield from found[source]


def _homework(run: Run) -> Iterator[str]:
    titles = {entry.label: entry.title for entry in run.entries}
    for year, of_year in groupby(problems(run.book), lambda problem: problem.year):
        yield f"\n(homework-{year})=\n## {year}\n"
        for sheet, of_sheet in groupby(of_year, lambda problem: problem.sheet):
            yield f"\n**{sheet[0].upper()}{sheet[1:]}**\n"
            for problem in of_sheet:
                answers = [f"{link(one)} {titles.get(one, '')}".strip() for one in problem.labels]
                yield f"- Problem {problem.number}: {'; '.join(answers)}"


def _key(run: Run) -> Iterator[str]:
    for page in run.pages:
        if not (page.kind and page.kind.has_task):
            continue
        known = run.key(page)
        yield f"\n## {'Chapter ' if page.kind is EXERCISES else ''}{page.title}\n"
        yield "| Exercise | Quantity | Answer | Tolerance | Accepted from readers |"
        yield "|---|---|--:|--:|--:|"
        for entry in page.entries:
            for name, answer in known.get(entry.label, {}).items():
                numbers = f"{answer['value']:z.5g} | {answer['tolerance']:.2g}".replace("-", "−")
                numbers += f" | {_plain(boxes.accepted_text(answer))}"
                quantity = f"{_plain(answer['meaning'])} (`{name}`)"
                yield f"| {link(entry.label)} | {quantity} | {numbers} |"
        for entry in page.entries:
            opening = next((block.source for block in entry.blocks if block.kind == "prose"), "")
            if not run.asked(page, entry.label):
                yield f"\n{link(entry.label)}. {run.filled(entry, _first_paragraph(opening))}"


def _first_paragraph(text: str) -> str:
    """Cut prose at its first blank line, unless what comes next completes the sentence."""
    return re.split(r"(?<=[.?!*|$)])\n\n(?![-|$]|\d+\. )", text, maxsplit=1)[0]
