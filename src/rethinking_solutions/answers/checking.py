"""Judging a reader's number. The site's check.js follows the same rules, from verdicts.json."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import settings
from . import key

RULES = json.loads(Path(__file__).with_name("verdicts.json").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Verdict:
    """`kind` is agrees, near, slip, wrong, ambiguous or unreadable; only the first is true."""

    kind: str
    message: str

    def __bool__(self) -> bool:
        return self.kind == "agrees"


class Verdicts(dict[str, Verdict]):
    """Verdicts by the answers' names; true when all agree."""

    def __bool__(self) -> bool:
        return all(self.values())

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {verdict.message}" for name, verdict in self.items())


def parse(typed: str) -> tuple[float, float] | str:
    """Give a typed number and how far rounding may have moved it, or why it cannot be read."""
    if len(typed) > RULES["longest"]:
        return "unreadable"
    for pattern, replacement in RULES["tidy"]:
        typed = re.sub(pattern, replacement, typed)
    parts = typed.split("/")
    if any(re.match(RULES["ambiguous"], part) for part in parts):
        return "ambiguous"
    numbers = [_decimal(found) for part in parts if (found := re.match(RULES["number"], part))]
    if len(numbers) == len(parts) == 1:
        return numbers[0]
    if len(numbers) == len(parts) == 2 and numbers[1][0]:
        return numbers[0][0] / numbers[1][0], 0
    return "unreadable"


def _decimal(found: re.Match[str]) -> tuple[float, float]:
    sign, whole, decimals, exponent, percent = found.groups("")
    power = int(exponent or 0) - len(decimals) - 2 * len(percent)
    digits = whole + decimals
    rounding = float(f"0.5e{power}") if len(digits.lstrip("0")) >= 2 else 0
    return float(f"{sign}{digits}e{power}"), rounding


def judge(typed: str, answer: key.Answer) -> Verdict:
    """Hold what was typed against one entry of the key."""
    if isinstance(parsed := parse(typed), str):
        return Verdict(parsed, RULES["messages"][parsed])
    number, rounding = parsed
    (lowest, highest), margin = answer["right"], answer["margin"]
    gap = max(lowest - number, number - highest)
    if gap <= margin + rounding:
        return Verdict("agrees", RULES["messages"]["agrees"])
    for hint, wrong in sorted(answer["slips"].items(), key=lambda slip: abs(number - slip[1])):
        if abs(number - wrong) <= margin + rounding + (highest - lowest):
            return Verdict("slip", hint)
    near = max(RULES["nearMargins"] * margin + rounding, RULES["nearShare"] * abs(answer["value"]))
    kind = "near" if gap <= near else "wrong"
    return Verdict(kind, RULES["messages"][kind])


def check(exercise: str, *unnamed: Any, **answers: Any) -> Verdicts:
    """Tell whether your numbers agree with the key: `rs.check("7E2", entropy=0.61)`.

    The answers are not shown. A value left as `None`, or a call with none, shows what is asked.
    """
    label = exercise.strip().upper()
    chapter = re.fullmatch(r"(\d{1,2})[EMHX]\d+", label)
    known = key.read(settings.BUNDLED / "key", chapter[1].zfill(2)).get(label) if chapter else None
    if not known:
        raise ValueError(f"The key has no numbers for {exercise!r}. Labels look like '7E2'.")
    asked = [name for name, answer in known.items() if answer["ask"]] or list(known)
    if unnamed:
        raise ValueError(f"Name each number, as in {asked[0]}=.... {label} asks for {asked}.")
    if unknown := sorted(answers.keys() - known.keys()):
        raise ValueError(f"{label} has no answer called {unknown}. It asks for {asked}.")
    return Verdicts(
        (name, _verdict(given, known[name]))
        for name, given in (answers or dict.fromkeys(asked)).items()
    )


def _verdict(given: Any, answer: key.Answer) -> Verdict:
    if given is None:
        return Verdict("unanswered", f"Not answered yet. {answer['meaning']}")
    if not isinstance(given, str) and getattr(given, "size", 1) == 1:
        given = given.item() if hasattr(given, "item") else given
        # A whole float prints with a ".0" that the reader never typed.
        given = str(float(given)).removesuffix(".0") if hasattr(given, "__float__") else given
    return judge(str(given), answer)
