"""The MyST text that Sphinx reads for a page: numbers filled in, folds and controls added."""

import json
import re
from html import escape

from .. import settings
from .edition import Edition
from .pages import HEADING, MARKER, Exercise, Page
from .run import Run

CREDITED_LIBRARIES = ("bambi", "pymc", "nutpie", "arviz", "numpy", "scipy", "pandas", "plotly")


def _html(markup: str) -> str:
    return f"\n\n````{{raw}} html\n{markup}\n````\n\n"


def page_text(run: Run, page: Page, edition: Edition) -> str:
    """Compose a page that ran."""
    opening, *pieces = HEADING.split(page.path.read_text(encoding="utf-8-sig"))
    text = run.filled(page.name, opening)
    if page.chapter:
        text += _controls(page, edition) + _cite_box(page, page.chapter, edition)
    for exercise, body in zip(page.exercises, pieces[2::3], strict=True):
        task, _, solution = MARKER.split(body)
        text += f"## {exercise.label}. {exercise.title}{task}"
        if exercise.label in run.results:
            text += _check_boxes(run, page, exercise)
            text += _html('<details class="rs-solution"><summary>Solution</summary>')
            text += run.filled(exercise.label, solution) + _html("</details>")
        else:
            tables = ", ".join(
                f"`{name}`" for name in exercise.needed_tables if name in run.missing
            )
            text += (
                f"```{{warning}}\nThis solution needs the data in {tables}, which could not be "
                "downloaded when the book was built.\n```\n\n"
            )
    versions = settings.library_versions()
    libraries = ", ".join(f"{name} {versions[name]}" for name in CREDITED_LIBRARIES)
    return text + _html(f'<p class="rs-versions">{edition.label}. Computed with {libraries}.</p>')


def placeholder_text(source: str) -> str:
    """Compose a page that was left out of a partial build, keeping its addresses alive."""
    title = re.findall(r"(?m)^# .+$", source)[0]
    headings = [match[0] for match in HEADING.finditer(source)]
    return "\n\n".join([title, "This page was left out of this build.", *headings]) + "\n"


def _controls(page: Page, edition: Edition) -> str:
    items = ['<button type="button" class="rs-toggle" hidden>Open all solutions</button>']
    for kind in ("worked", "blank"):
        file = page.notebook_name(kind)
        items.append(f'<a href="../notebooks/{file}" download>{kind.title()} notebook</a>')
        if colab := edition.colab(file):
            items.append(f'<a href="{colab}">{kind.title()} in Colab</a>')
    return _html(f'<div class="rs-controls">{" ".join(items)}</div>')


def _cite_box(page: Page, chapter: int, edition: Edition) -> str:
    reference = escape(edition.reference(page.title, page.url))
    return (
        _html(f'<details class="rs-cite"><summary>Cite</summary><p>{reference}</p>')
        + f"```bibtex\n{edition.bibtex(chapter, page.title, page.url)}\n```"
        + _html("</details>")
    )


def _check_boxes(run: Run, page: Page, exercise: Exercise) -> str:
    forms = []
    for answer in run.results[exercise.label].answers:
        if answer["ask"]:
            entry = run.key(page)[exercise.label][answer["name"]]
            rule = {field: entry[field] for field in ("value", "margin", "right")}
            rule["slips"] = answer["slips"]
            name = escape(f"{exercise.anchor}-{answer['name']}")
            forms.append(
                f'<form class="rs-check" data-answer="{escape(json.dumps(rule))}">'
                f'<label for="{name}">{escape(answer["meaning"])}</label>'
                f'<input id="{name}" type="text" autocomplete="off" spellcheck="false">'
                f'<button>Check</button><output for="{name}" aria-live="polite"></output></form>'
            )
    heading = '<div class="rs-checks" hidden><p class="rs-checks-title">Check my answer</p>'
    return _html(f"{heading}{''.join(forms)}</div>") if forms else ""
