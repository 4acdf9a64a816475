"""The lists that are generated from the chapters, in place of {generated} markers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from .. import datasets
from .pages import DIFFERENCE, Exercise, PageError
from .run import Run

MARKER = re.compile(r"^```\{generated\} (\w+)\n```$", re.MULTILINE)
SOURCES = {
    "book": "The book's exercises",
    "Mathes": "Gregor Mathes's solutions to chapter 7",
    "Kusch": "Erik Kusch's solutions to chapter 15",
}


def fill(run: Run, text: str) -> str:
    """Replace each marker in a page with its list."""
    lists = {"topics": _topics, "data": _data, "differences": _differences, "key": _key}
    return MARKER.sub(lambda marker: "\n".join(lists[marker[1]](run)), text)


def _exercises(run: Run) -> list[Exercise]:
    return [exercise for page in run.pages for exercise in page.exercises]


def _link(exercise: Exercise) -> str:
    return f"{{ref}}`{exercise.label} <{exercise.anchor}>`"


def _plain(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]$&])", r"\\\1", text)


def _listing(exercises: Iterable[Exercise]) -> Iterator[str]:
    yield from (f"- {_link(exercise)} {exercise.title}" for exercise in exercises)


def _topics(run: Run) -> Iterator[str]:
    known = (run.book / "chapters" / "topics.txt").read_text(encoding="utf-8").splitlines()
    by_topic = defaultdict(list)
    for exercise in _exercises(run):
        if not exercise.topics or not set(exercise.topics) <= set(known):
            raise PageError(f"{exercise.label}: choose :topics: from chapters/topics.txt.")
        for topic in exercise.topics:
            by_topic[topic].append(exercise)
    for topic in sorted(by_topic, key=str.lower):
        yield f"\n## {topic[0].upper()}{topic[1:]}\n"
        yield from _listing(by_topic[topic])


def _data(run: Run) -> Iterator[str]:
    users = defaultdict(list)
    for exercise in _exercises(run):
        for table in exercise.needed_tables:
            users[datasets.find(table).name].append(_link(exercise))
    for _, entry in sorted(datasets.catalogue().items()):
        shape = datasets.checksums()[entry.name]
        yield f"\n## {_plain(entry.name)}\n\n{entry.about} Credit: {entry.credit}.\n"
        if users[entry.name]:
            yield f"Used in {', '.join(users[entry.name])}.\n"
        if "matrix" in shape["columns"]:
            yield f"A labelled square matrix of {shape['rows']} rows."
            continue
        columns = [
            f"`{name}`" + (f" ({entry.columns[name]})" if name in entry.columns else "")
            for name in shape["columns"]
        ]
        yield f"{shape['rows']} rows, with columns {', '.join(columns)}."


def _differences(run: Run) -> Iterator[str]:
    found = defaultdict(list)
    for page in run.pages:
        for exercise in run.solved(page):
            for source, text in DIFFERENCE.findall(run.filled(exercise.label, exercise.prose)):
                found[source.strip()].append(f"**{_link(exercise)}. {exercise.title}**\\\n{text}")
    for source, heading in SOURCES.items():
        if found[source]:
            yield f"\n## {heading}\n"
            yield from found[source]


def _key(run: Run) -> Iterator[str]:
    for page in run.pages:
        if known := run.key(page):
            yield f"\n## Chapter {page.title}\n"
            yield "| Exercise | Quantity | Answer | Tolerance | Accepted from readers |"
            yield "|---|---|--:|--:|--:|"
        for exercise in page.exercises:
            for name, entry in known.get(exercise.label, {}).items():
                lowest, highest = entry["right"]
                numbers = (
                    f"{entry['value']:z.5g} | {entry['tolerance']:.2g} | "
                    f"{lowest - entry['margin']:z.5g} to {highest + entry['margin']:z.5g}"
                )
                numbers = numbers.replace("-", "−")
                yield f"| {_link(exercise)} | {_plain(entry['meaning'])} (`{name}`) | {numbers} |"
