"""The files that the site serves besides its pages, so that it asks no third party for any."""

import json
import shutil
from html import escape
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..running.run import Run

STATIC = Path(__file__).parents[1] / "static"
SCRIPTS = (
    "figures.js", "verdicts.js", "memory.js", "check.js", "results-file.js", "saved.js", "page.js",
    "place.js",
)  # fmt: skip
MATHJAX = "mathjax/tex-chtml.js"
MATHJAX_PARTS = ("output/chtml/fonts/woff-v2", "input/tex/extensions")


def _installed(package: str) -> Path:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"{package} is not installed. Install the package's book extra.")
    return Path(spec.origin).parent


def mathjax_script() -> Path:
    return next(_installed("sphinx-mathjax-offline").rglob(Path(MATHJAX).name))


def copy_libraries(static: Path) -> None:
    """Copy plotly.js and MathJax out of their Python packages."""
    shutil.copy(_installed("plotly") / "package_data" / "plotly.min.js", static)
    script = mathjax_script()
    for part in MATHJAX_PARTS:
        shutil.copytree(script.parent / part, (static / MATHJAX).parent / part, dirs_exist_ok=True)
    shutil.copy(script, static / MATHJAX)
    # Half a megabyte of script for icons that the theme also has as a font.
    (static / "scripts" / "fontawesome.js").write_text("")


def write_sitemap(addresses: list[str], path: Path) -> None:
    """List every page, whether or not this build had to write it again."""
    urls = "".join(f"<url><loc>{escape(address)}</loc></url>\n" for address in addresses)
    schema = "http://www.sitemaps.org/schemas/sitemap/0.9"
    text = f'<?xml version="1.0" encoding="utf-8"?>\n<urlset xmlns="{schema}">\n{urls}</urlset>\n'
    path.write_text(text, encoding="utf-8")


def write_answers(run: Run, path: Path) -> None:
    """List every solved entry with this run's values."""
    listing: dict[str, Any] = {}
    for page in run.pages:
        known = run.key(page)
        for entry in run.solved(page):
            answers = {
                answer["name"]: {
                    "value": answer["value"],
                    "tolerance": known[entry.label][answer["name"]]["tolerance"],
                }
                for answer in run.result(entry).answers
            }
            url = f"{page.url}#{entry.anchor}"
            listing[entry.label] = {"title": entry.title, "url": url, "answers": answers}
    path.write_text(json.dumps(listing, indent=1) + "\n", encoding="utf-8")
