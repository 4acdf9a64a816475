"""The book's markup, and what it adds to a parsed page."""

import re
from html import escape
from typing import Any

from docutils import nodes
from sphinx import addnodes
from sphinx.search.en import english_stopwords
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from .outputs import UNDESCRIBED
from .pages import HEADING

DIFFERENCE_TITLES = {
    "book": "A note on the book's exercise",
    "Mathes": "Where we differ from Mathes",
    "Kusch": "Where we differ from Kusch",
}
logger = logging.getLogger(__name__)


class Caption(SphinxDirective):
    """Says what to notice in the figure above, and is that figure's text alternative."""

    has_content = True

    def run(self) -> list[nodes.Node]:
        return [nodes.container("", *self.parse_content_to_nodes(), classes=["rs-caption"])]


class Differs(SphinxDirective):
    """A disagreement with the book or with earlier solutions."""

    has_content = True
    required_arguments = 1

    def run(self) -> list[nodes.Node]:
        if self.arguments[0] not in DIFFERENCE_TITLES:
            raise self.error(f"{{differs}} takes one of {list(DIFFERENCE_TITLES)}.")
        title = nodes.title(text=DIFFERENCE_TITLES[self.arguments[0]])
        return [nodes.admonition("", title, *self.parse_content_to_nodes(), classes=["note"])]


class ExerciseAddresses(SphinxTransform):
    """Give each exercise its address, such as #7h1, and let links and searches lead there."""

    default_priority = 300

    def apply(self, **_: Any) -> None:
        for section in self.document.findall(nodes.section):
            if heading := HEADING.match(f"## {section[0].astext()}"):
                label, title = heading.groups()
                anchor = label.lower()
                section["ids"] = [anchor]
                self.document.ids[anchor] = section
                domain: Any = self.env.get_domain("std")
                domain.note_hyperlink_target(anchor, self.env.docname, anchor, label)
                words = set(re.findall(r"\w{4,}", title.lower())) - english_stopwords
                entries = [
                    ("single", word, anchor, "main", None) for word in [label, *sorted(words)]
                ]
                section.insert(1, addnodes.index(entries=entries))


class FigureDescriptions(SphinxTransform):
    """Describe each figure by the caption that follows it, for those who cannot see it."""

    default_priority = 310

    def apply(self, **_: Any) -> None:
        waiting: list[nodes.Element] = []
        for node in list(self.document.findall(nodes.Element)):
            if isinstance(node, nodes.raw) and UNDESCRIBED in node.astext():
                waiting.append(node)
            elif "rs-caption" in node["classes"]:
                description = f'aria-label="{escape(" ".join(node.astext().split()))}"'
                for figure in waiting:
                    figure[0] = nodes.Text(figure.astext().replace(UNDESCRIBED, description, 1))
                waiting = []
            elif isinstance(node, nodes.section):
                _complain(waiting)
                waiting = []
        _complain(waiting)


def _complain(figures: list[nodes.Element]) -> None:
    for figure in figures:
        logger.warning("A figure has no {caption} after it.", location=figure)
