"""Collecting Sphinx's warnings, to name the exercise that each arose in."""

import logging
import re
from collections.abc import Iterator, Mapping

from docutils import nodes
from sphinx.util.logging import get_node_location

from .pages import HEADING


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

    def by_exercise(self, texts: Mapping[str, str]) -> Iterator[str]:
        """Yield each warning, led by its exercise where it has a line in one of `texts`."""
        for place, message in sorted(self.found):
            if found := re.search(r"chapters[/\\]([\w-]+)[\w.]*:(\d+)", place):
                above = texts.get(f"chapters/{found[1]}", "").splitlines()[: int(found[2])]
                place = [found[1], *(label for label, _ in HEADING.findall("\n".join(above)))][-1]
            yield f"{place}: {message}" if place else message
