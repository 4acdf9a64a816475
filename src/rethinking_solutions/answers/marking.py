"""`mark`: the answer boxes' verdicts on a whole class's answers."""

from typing import Any

import pandas as pd

from .checking import check

COLUMNS = ("entry", "name", "typed")


def mark(answers: pd.DataFrame) -> pd.DataFrame:
    """Judge a table of answers as the boxes do, adding `correct`, `verdict` and `message`.

    It needs the columns `entry`, `name` and `typed`, as in the files that readers export, and
    keeps any others, such as a student's name. A verdict already there is replaced. A row with no
    `name` is a tick for an entry with no box, and one that the key does not know is "unknown".
    """
    table = answers.rename(
        columns=lambda name: low if (low := _text(name).lower()) in COLUMNS else name
    )
    if absent := [name for name in COLUMNS if name not in table]:
        raise ValueError(
            f"mark needs the columns {list(COLUMNS)}, and {absent} are not among {list(table)}. "
            "If that is one long name, read the file with pd.read_csv(path, sep=None, dtype=str)."
        )
    table = table.assign(**{name: table[name].map(_unmarked) for name in COLUMNS})
    rows = table[list(COLUMNS)].itertuples(index=False)
    judged = [_judged(*row) for row in rows]
    kinds, messages = [kind for kind, _ in judged], [message for _, message in judged]
    return table.assign(
        correct=[kind == "agrees" for kind in kinds], verdict=kinds, message=messages
    )


def _text(cell: Any) -> str:
    return "" if pd.isna(cell) else str(cell).lstrip("\ufeff").strip()


def _unmarked(cell: Any) -> Any:
    """Drop the apostrophe with which an export keeps text from a spreadsheet."""
    return _text(cell).removeprefix("'") if isinstance(cell, str) else cell


def _judged(entry: Any, name: Any, typed: Any) -> tuple[str, str]:
    if not isinstance(entry, str):
        return "unknown", (
            "This is not a label. A spreadsheet, or pd.read_csv without dtype=str, reads one "
            "such as 7E2 as a number."
        )
    if not _text(name):
        return ("unknown", "This answer has no name.") if _text(typed) else ("ticked", "")
    try:
        verdict = check(entry, **{_text(name): typed if _text(typed) else None})[_text(name)]
    except (TypeError, ValueError) as error:
        return "unknown", str(error)
    return verdict.kind, verdict.message
