"""List published numbers that the key treats unfairly: `python tests/support/published.py 7`."""

import json
import sys
from pathlib import Path

import rethinking_solutions as rs
from rethinking_solutions.answers.verdicts import Verdict

FILE = Path(__file__).parents[1] / "answers" / "published.json"
ROWS = json.loads(FILE.read_text(encoding="utf-8"))["rows"]
FAIR = {"as asked": {"agrees"}, "other choice": {"agrees", "slip"}}


def verdict(row):
    try:
        return rs.check(row["exercise"], **{row["name"]: row["typed"]})[row["name"]]
    except ValueError as error:
        return Verdict("not in the key", str(error))


def is_unfair(row, kind):
    if row["kind"] == "mistaken":
        return kind == "agrees"
    return row["kind"] in FAIR and kind not in FAIR[row["kind"]]


if __name__ == "__main__":
    chapters = [str(int(chapter)) for chapter in sys.argv[1:]]
    chosen = [row for row in ROWS if not chapters or row["exercise"][:-2] in chapters]
    unfair = [(row, kind) for row in chosen if is_unfair(row, kind := verdict(row).kind)]
    for row, kind in unfair:
        print("{exercise} {name} = {typed} ({kind}) gets {0!r}. {note}".format(kind, **row))
    print(f"{len(unfair)} of {len(chosen)} published numbers to look at.")
