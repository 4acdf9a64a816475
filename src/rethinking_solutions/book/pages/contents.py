"""The pages that _toc.yml lists, and choosing among them."""

import re
from collections.abc import Iterator
from pathlib import Path

from sphinx_external_toc.api import FileItem, GlobItem
from sphinx_external_toc.parsing import MalformedError, parse_toc_yaml

from .blocks import read_headings
from .entries import HEADING, Page, Place, anchor
from .reading import PageError, read_page


def contents(book: Path) -> list[Place]:
    """List the book's pages in reading order. A file that _toc.yml leaves out is a draft."""
    try:
        toc = parse_toc_yaml(book / "_toc.yml")
    except MalformedError as error:
        raise PageError(f"_toc.yml: {error}") from None

    def below(name: str) -> Iterator[str]:
        yield name.removesuffix(".md")
        for item in (item for tree in toc[name].subtrees for item in tree.items):
            if isinstance(item, GlobItem):
                paths = sorted(book.glob(f"{item}.md"))
                yield from (path.relative_to(book).as_posix()[:-3] for path in paths)
            elif isinstance(item, FileItem):
                yield from below(item)

    return [Place(book, name) for name in dict.fromkeys(below(toc.root.docname))]


def is_called(place: Place, word: str) -> bool:
    """Say whether a word such as 7, models-08, course-3 or models names a page."""

    def plain(name: str) -> str:
        return re.sub(r"\b0+", "", name.lower())

    names = [place.name, place.key_name, *([place.kind.name] if place.kind else [])]
    return plain(word) in map(plain, names)


def entry_headings(place: Place) -> dict[str, str]:
    """Give the headings of a page's entries by anchor, even if the page has faults."""
    headings = read_headings(place.text()) if place.kind else []
    found = (HEADING.fullmatch(heading.removeprefix("## ")) for heading in headings)
    return {anchor(one["label"]): one[0] for one in found if one}


def addresses(book: Path) -> dict[str, str]:
    """Give the address of every entry within the site, by anchor."""
    return {one: f"{place.url}#{one}" for place in contents(book) for one in entry_headings(place)}


def read_pages(book: Path, chosen: str = "") -> list[Page]:
    """Read the pages that words such as "7 models-08 course" name, or else all of them."""
    places, words = contents(book), chosen.replace(",", " ").split()
    for word in words:
        if not any(is_called(place, word) for place in places):
            raise PageError(
                f"_toc.yml lists no page called {word!r}. Name pages as in "
                '"7 models-08 course-3", or whole parts: exercises, models, course.'
            )
    pages = [
        read_page(place)
        for place in places
        if not words or any(is_called(place, word) for word in words)
    ]
    owners: dict[str, Page] = {}
    for page in pages:
        claims = [(f"The key {page.key_name}", 1), *((e.label, e.line) for e in page.entries)]
        for name, line in claims:
            if (owner := owners.setdefault(name, page)) is not page:
                raise PageError(f"{page.at(line)}: {name} already belongs to {owner.docname}.md.")
    return pages


def read_entries(book: Path, words: list[str]) -> tuple[list[Page], set[str]]:
    """Read the pages that words name or hold labels of, and give the labels that are meant."""
    places = contents(book)
    whole = [word for word in words if any(is_called(place, word) for place in places)]
    anchors = {anchor(word): word for word in words if word not in whole}
    homes = {one: place.name for place in places if anchors for one in entry_headings(place)}
    # A label whose heading is faulty has no home, but its chapter can say what the fault is.
    names = [homes.get(one) or re.sub(r"(?i)[EMHX]\d+$", "", word) for one, word in anchors.items()]
    known = [name for name in names if any(is_called(place, name) for place in places)]
    pages = read_pages(book, " ".join([*whole, *known])) if whole or known else []
    if unknown := [word for one, word in anchors.items() if one not in homes]:
        raise PageError(f"The pages of _toc.yml have no entry or page {', '.join(unknown)}.")
    return pages, {
        part.label
        for page in pages
        for part in page.parts
        if anchor(part.label) in anchors or any(is_called(page, word) for word in whole)
    }
