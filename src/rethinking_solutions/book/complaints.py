"""Collecting Sphinx's warnings, to name the exercise that each arose in."""

import logging
import re
from collections.abc import Iterator, Mapping

from .pages import HEADING


class Complaints(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())

    def by_exercise(self, texts: Mapping[str, str]) -> Iterator[str]:
        """Yield each warning, led by its exercise where it has a line in one of `texts`."""
        for message in self.messages:
            place = re.search(r"chapters[/\\]([\w-]+)\.md[\w.]*:(\d+)", message)
            lines = (
                texts.get(f"chapters/{place[1]}", "").splitlines()[: int(place[2])] if place else []
            )
            headings = HEADING.findall("\n".join(lines))
            yield f"{headings[-1][0]}: {message}" if headings else message
