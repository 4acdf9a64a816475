"""Judging what a reader typed. The site's verdicts.js is its twin, and shares verdicts.json."""

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

RULES = json.loads(Path(__file__).with_name("verdicts.json").read_text(encoding="utf-8"))

Rule = dict[str, Any]


@dataclass(frozen=True)
class Verdict:
    """What a number came to. It is true when accepted, and its `kind` is then "agrees".

    "slip" is a named mistake, or the right quantity on another scale. The other kinds are "rough"
    (too few digits), "near", "wrong", "ambiguous", "unreadable" and "unanswered".
    """

    kind: str
    message: str

    def __bool__(self) -> bool:
        return self.kind == "agrees"


class Typed(NamedTuple):
    """A number, the rounding that it is allowed, and the most that its digits could hide."""

    number: float
    rounding: float
    hidden: float


def parse(typed: str) -> Typed | str:
    """Read a typed number, or say why it cannot be read."""
    if len(typed) > RULES["longest"]:
        return "unreadable"
    normal = unicodedata.normalize("NFKC", _replaced(typed, RULES["beforeNormalising"]))
    parts = _replaced(normal.lower(), RULES["tidy"]).split("/")
    if any(re.match(RULES["ambiguous"], part) for part in parts):
        return "ambiguous"
    numbers = [_decimal(found) for part in parts if (found := re.match(RULES["number"], part))]
    if len(numbers) == len(parts) == 1:
        return numbers[0]
    if len(numbers) == len(parts) == 2 and numbers[1].number:
        return Typed(numbers[0].number / numbers[1].number, 0, 0)
    return "unreadable"


def _replaced(text: str, replacements: list[list[str]]) -> str:
    for pattern, replacement in replacements:
        text = re.sub(pattern, replacement.replace("$", "\\"), text)
    return text


def _decimal(found: re.Match[str]) -> Typed:
    sign, whole, decimals, exponent, percent = found.groups("")
    power = int(exponent or 0) - len(decimals) - 2 * len(percent)
    digits, hidden = whole + decimals, float(f"0.5e{power}")
    significant = len(digits.lstrip("0"))
    rounding = hidden if significant > 1 else significant * min(hidden, RULES["precisRounding"])
    return Typed(float(f"{sign}{digits}e{power}"), rounding, hidden)


def judge(typed: str, rule: Rule) -> Verdict:
    """Hold what was typed against a box's rule, which `boxes.rule` makes."""
    if isinstance(parsed := parse(typed), str):
        return _general(parsed)
    number, rounding, hidden = parsed
    if (matched := _match(number, rounding, rule)) is not None:
        return matched
    for factor, advice in rule["conversions"]:
        if _match(number * factor, rounding * min(1, abs(factor)), rule):
            return Verdict("slip", advice)
    if _gap(number, rule["possible"]) or (rule["whole"] and number % 1):
        return Verdict("wrong", rule["impossible"])
    ours = rule["targets"][0]
    if not rule["whole"] and _gap(number, ours["core"]) < hidden:
        return _general("rough")
    return _general("near" if _gap(number, ours["range"]) <= rule["near"] else "wrong")


def _match(number: float, rounding: float, rule: Rule) -> Verdict | None:
    reached = [one for one in rule["targets"] if _gap(number, one["range"]) <= rounding]
    inside = [one for one in reached if one["kind"] == "agrees" and not _gap(number, one["range"])]
    if not reached:
        return None
    rounded = {one["kind"] for one in reached if _gap(number, one["core"]) <= rounding}
    if not inside and len(rounded) > 1:
        return _general("rough")
    best = min(inside or reached, key=lambda one: _gap(number, one["core"]))
    if best["kind"] == "agrees" and reached[0] is rule["targets"][0]:
        best = reached[0]
    return Verdict(best["kind"], best["message"])


def _gap(number: float, ends: Sequence[float]) -> float:
    return max(ends[0] - number, number - ends[1], 0)


def _general(kind: str) -> Verdict:
    return Verdict(kind, RULES["messages"][kind])
