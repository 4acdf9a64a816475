"""Which edition of the book this is, where it is published, and how to cite it."""

import datetime
import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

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
    def requirement(self) -> str | None:
        """What pip needs to install this very edition."""
        revision = f"@{self.commit.removesuffix('-dirty')}" if self.commit else ""
        return f"git+https://github.com/{self.repository}{revision}" if self.repository else None

    def reference(self, title: str, path: str) -> str:
        parts = [f"{AUTHOR} ({self.date.year})", f"Chapter {title}", f"In {TITLE}", self.label]
        return " ".join([*(f"{part}." for part in parts), self.address(path) or ""]).strip()

    def bibtex(self, chapter: int, title: str, path: str) -> str:
        fields = {
            "author": f"{{{AUTHOR}}}",
            "title": "{" + re.sub(r"([&%#_$])", r"\\\1", re.sub(r"^\d+\. ", "", title)) + "}",
            "booktitle": TITLE,
            "chapter": chapter,
            "year": self.date.year,
            "note": self.label,
            "url": self.address(path),
        }
        lines = [f"  {name} = {{{value}}}," for name, value in fields.items() if value]
        return "\n".join([f"@incollection{{rethinking-solutions-{chapter},", *lines, "}"])

    def tags(self, title: str, path: str) -> dict[str, str | None]:
        """Give the Highwire tags that Zotero and Google Scholar read."""
        return {
            "citation_title": title,
            "citation_author": AUTHOR,
            "citation_inbook_title": TITLE,
            "citation_publication_date": f"{self.date:%Y/%m/%d}",
            "citation_language": "en",
            "citation_fulltext_html_url": self.address(path),
        }


def _git(folder: Path, *arguments: str) -> str | None:
    if not shutil.which("git"):
        return None
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    return done.stdout.strip() or None
