"""The book's markup, and what it adds to a parsed page."""

from html import escape
from typing import Any

from docutils import nodes
from sphinx.transforms import SphinxTransform
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from ..pages.entries import DIFFERENCES, HEADING, Place, anchor
from .figures import UNDESCRIBED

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
        title = nodes.title(text=DIFFERENCES[self.arguments[0]][0])
        return [nodes.admonition("", title, *self.parse_content_to_nodes(), classes=["note"])]


class EntryAddresses(SphinxTransform):
    """Give each entry its address, such as #7h1, and let links lead there."""

    default_priority = 300

    def apply(self, **_: Any) -> None:
        if not (kind := Place(self.env.srcdir, self.env.docname).kind):
            return
        domain: Any = self.env.get_domain("std")
        for section in self.document.findall(nodes.section):
            if heading := HEADING.match(section[0].astext()):
                label, address = heading["label"], anchor(heading["label"])
                section["ids"][0] = address
                self.document.ids[address] = section
                for name in [address, f"{address}-solution"] if kind.has_task else [address]:
                    domain.note_hyperlink_target(name, self.env.docname, name, label)


class FigureDescriptions(SphinxTransform):
    """Describe each figure by the caption that follows it, for those who cannot see it."""

    default_priority = 310

    def apply(self, **_: Any) -> None:
        waiting: list[nodes.Element] = []
        for node in list(self.document.findall(nodes.Element)):
            if isinstance(node, nodes.raw) and UNDESCRIBED in node.astext():
                node["classes"] = []  # A figure is not styled as other HTML output is.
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
