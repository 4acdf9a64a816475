"""Copies of the sample book to edit and build."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from rethinking_solutions.book.pages.entries import Place
from rethinking_solutions.book.pages.reading import read_page

ROOT = Path(__file__).parents[2]
CHAPTER = "chapters/07-sample.html"


class SampleBook:
    def __init__(self, folder, source=ROOT / "tests" / "book" / "sample"):
        self.folder = folder / "mon livre é"
        self.site = self.folder / "_build" / "html"
        shutil.copytree(source, self.folder)
        shutil.copy(ROOT / "_config.yml", self.folder)
        shutil.copy(ROOT / "chapters" / "references.bib", self.folder / "chapters")

    def edit(self, old, new, name="07-sample.md"):
        path = self.folder / "chapters" / name
        text = path.read_text(encoding="utf-8")
        assert old in text
        path.write_text(text.replace(old, new), encoding="utf-8")

    def _run(self, arguments, environment):
        settings = {f"RETHINKING_{name.upper()}": value for name, value in environment.items()}
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=self.folder,
            env=os.environ | {"PYTHONUTF8": "1"} | settings,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def command(self, *arguments, **environment):
        return self._run(["-m", "rethinking_solutions.book", *arguments], environment)

    def build(self, *options, **environment):
        entry = "from jupyter_book.cli.main import main; main()"
        return self._run(["-c", entry, "build", ".", *options], environment)

    def read(self, path="chapters/07-sample.html"):
        return (self.site / path).read_text(encoding="utf-8")


def built_sample(folder, **environment):
    book = SampleBook(folder)
    for done in (book.command("key"), book.build(**environment)):
        assert done.returncode == 0, done.stdout
    return book


def page_from(folder, text, name="07-page"):
    """Read some text as a page of a book in `folder`."""
    (folder / "chapters").mkdir(exist_ok=True)
    (folder / "chapters" / f"{name}.md").write_text(text, encoding="utf-8", newline="")
    return read_page(Place(folder, f"chapters/{name}"))
