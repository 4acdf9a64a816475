"""Which edition of the book this is, where it is published, and how to cite it."""

import datetime
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from urllib.parse import urlencode

from .. import settings
from .pages.entries import EXERCISES, Page

TITLE = "Rethinking Solutions"
AUTHOR = "The Rethinking Solutions contributors"
NOTEBOOK_BRANCH = "notebooks"


@dataclass(frozen=True)
class Edition:
    version: str
    commit: str | None
    date: datetime.date
    site: str | None
    repository: str | None

    @classmethod
    def of(cls, book: Path) -> "Edition":
        """Read the commit from git, and the addresses from the environment."""
        site = os.environ.get("RETHINKING_SITE_URL", "").strip().rstrip("/")
        repository = os.environ.get("RETHINKING_REPOSITORY", "").strip()
        if site and not re.fullmatch(r"https?://[\w.:/~%-]+", site):
            raise ValueError(f"RETHINKING_SITE_URL must be a plain web address, not {site!r}.")
        if repository and not re.fullmatch(r"[\w.-]+/[\w.-]+", repository):
            raise ValueError(f"RETHINKING_REPOSITORY must be owner/name, not {repository!r}.")
        commit = _git(book, "describe", "--always", "--dirty", "--abbrev=10", "--exclude=*")
        day = _git(book, "log", "-1", "--format=%cs")
        date = datetime.date.fromisoformat(day) if day else datetime.date.today()
        return cls(version("rethinking-solutions"), commit, date, site or None, repository or None)

    @property
    def label(self) -> str:
        return f"Version {self.version}" + (f", commit {self.commit}" if self.commit else "")

    def address(self, path: str) -> str | None:
        return f"{self.site}/{path}" if self.site else None

    def colab(self, notebook: str) -> str | None:
        place = f"{self.repository}/blob/{NOTEBOOK_BRANCH}/{notebook}"
        return f"https://colab.research.google.com/github/{place}" if self.repository else None

    @property
    def source(self) -> str | None:
        return f"https://github.com/{self.repository}" if self.repository else None

    def report_address(self, subject: str) -> str | None:
        body = f"Entry:\n\nWhat is wrong:\n\n{self.label}."
        query = urlencode({"title": f"A mistake in {subject}", "body": body})
        return self.source and f"{self.source}/issues/new?{query}"

    @property
    def install_command(self) -> str:
        """How pip installs this very edition, with the libraries that computed it."""
        revision = f"@{self.commit.removesuffix('-dirty')}" if self.commit else ""
        package = f'"git+{self.source}{revision}"' if self.source else "path/to/the/books/source"
        pins = [f"{name}=={tested}" for name, tested in settings.library_versions().items()]
        return " ".join(["pip install", package, *pins])

    def reference(self, page: Page) -> str:
        title = f"Chapter {page.title}" if page.kind is EXERCISES else page.title
        parts = [f"{AUTHOR} ({self.date.year})", title, f"In {TITLE}", self.label]
        return " ".join([*(f"{part}." for part in parts), self.address(page.url) or ""]).strip()

    def bibtex(self, page: Page) -> str:
        title = re.sub(r"^\d+\. ", "", page.title)
        fields = {
            "author": f"{{{AUTHOR}}}",
            "title": "{" + re.sub(r"([&%#_$])", r"\\\1", title) + "}",
            "booktitle": TITLE,
            "chapter": page.number if page.kind is EXERCISES else None,
            "year": self.date.year,
            "note": self.label,
            "url": self.address(page.url),
        }
        lines = [f"  {name} = {{{value}}}," for name, value in fields.items() if value]
        name = f"rethinking-solutions-{page.key_name.lstrip('0')}"
        return "\n".join([f"@incollection{{{name},", *lines, "}"])

    def tags(self, page: Page) -> dict[str, str | None]:
        """Give the Highwire tags that Zotero and Google Scholar read."""
        return {
            "citation_title": page.title,
            # With a comma, Zotero keeps the name whole instead of looking for a surname.
            "citation_author": f"{AUTHOR},",
            "citation_inbook_title": TITLE,
            "citation_publication_date": f"{self.date:%Y/%m/%d}",
            "citation_language": "en",
            "citation_fulltext_html_url": self.address(page.url),
        }


def _git(folder: Path, *arguments: str) -> str | None:
    if not shutil.which("git"):
        return None
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    return done.stdout.strip() or None
