"""The ways to an entry: a page's own index, and the front page's map and box to try."""

from collections.abc import Iterator, Mapping
from html import escape
from itertools import groupby

from markdown_it import MarkdownIt

from ...answers import boxes
from ..export.notebooks import markdown
from ..pages.blocks import read_headings
from ..pages.contents import contents, entry_headings, read_entries
from ..pages.entries import COURSE, EXERCISES, MODELS, Place, difficulty, link
from ..running.run import Run

PARTS = {EXERCISES: "Exercises", MODELS: "The book’s models", COURSE: "Course homework"}


def raw(markup: str) -> str:
    return f"````{{raw}} html\n{markup}\n````\n"


def _links(run: Run, place: Place, titled: bool) -> dict[str, list[str]]:
    """Link to a page's entries, by difficulty. Each names its boxes, for check.js to mark it."""
    groups: dict[str, list[str]] = {}
    for anchor, heading in entry_headings(place).items():
        label, _, title = heading.partition(". ")
        attributes = {"href": f"{'' if titled else place.name + '.html'}#{anchor}"}
        if place.kind and place.kind.has_task:
            attributes |= {"data-entry": label, "data-boxes": " ".join(run.asked(place, label))}
        if titled:
            text = f"<b>{label}</b> <span>{MarkdownIt().renderInline(title)}</span>"
        else:
            text, attributes["title"] = label, heading
        groups.setdefault(difficulty(label), []).append(f"<a {_written(attributes)}>{text}</a>")
    return groups


def _written(attributes: Mapping[str, str]) -> str:
    return " ".join(f'{name}="{escape(value)}"' for name, value in attributes.items())


def page_index(run: Run, place: Place) -> str:
    groups = "".join(
        f"<div>{f'<p>{name}</p>' * bool(name)}{''.join(links)}</div>"
        for name, links in _links(run, place, titled=True).items()
    )
    return raw(f'<nav class="rs-index" aria-label="Entries on this page">{groups}</nav>')


def book_map(run: Run) -> Iterator[str]:
    for kind, places in groupby(contents(run.book), lambda place: place.kind):
        if kind:
            rows = "".join(_map_row(run, place) for place in places)
            yield f"\n(map-{kind.name})=\n## {PARTS[kind]}\n"
            yield raw(f'<div class="rs-map">{rows}</div>')


def _map_row(run: Run, place: Place) -> str:
    title = escape(read_headings(place.text())[0].removeprefix("# "))
    groups = "".join(
        f"<p>{f'<span>{name}</span>' * bool(name)}{''.join(links)}</p>"
        for name, links in _links(run, place, titled=False).items()
    )
    return f'<div><a href="{place.name}.html">{title}</a><div>{groups}</div></div>'


def box_to_try(run: Run, label: str) -> Iterator[str]:
    """Show an exercise's task and boxes away from its page."""
    (page,), labels = read_entries(run.book, [label])
    (entry,) = (entry for entry in page.entries if entry.label in labels)
    yield raw(f'<div class="rs-try" data-entry="{entry.label}">')
    yield f"**Try {link(entry.label)}.** {markdown([b for b in entry.task if b.kind != 'lead'])}\n"
    yield raw(f"{boxes.markup(entry.label, run.key(page).get(entry.label, {}))}</div>")
