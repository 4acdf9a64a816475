"""Collecting Sphinx's warnings, to name the page, line and entry of each."""

import logging
import re
from collections.abc import Iterator

from docutils import nodes
from sphinx.util.logging import get_node_location

from ..pages.entries import Page


class Complaints(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.found: set[tuple[str, str]] = set()

    def emit(self, record: logging.LogRecord) -> None:
        place = getattr(record, "location", None)
        if isinstance(place, nodes.Node):
            place = get_node_location(place)
        elif isinstance(place, tuple):
            place = ":".join(map(str, place))
        self.found.add((place or "", logging.LogRecord.getMessage(record)))

    def located(self, pages: list[Page]) -> Iterator[str]:
        for place, message in sorted(self.found):
            for page in pages:
                if found := re.search(rf"\b{re.escape(page.name)}(?:\.\w+)*:(\d+)", place):
                    above = [entry.label for entry in page.entries if entry.line <= int(found[1])]
                    place = ": ".join([page.at(int(found[1])), *above[-1:]])
                    break
            yield f"{place}: {message}" if place else message
