"""What an entry of the key means for a reader: its rule, its box and the numbers it accepts."""

import json
import math
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import Any

from . import Answer
from .verdicts import Rule, judge

NEAR_MARGINS = 2
NEAR_SHARE = 0.05
# An answer has a sign once it is this share of its tolerance, or four standard errors, from zero.
SIGNED_BEYOND = 0.4
ENDLESS = sys.float_info.max
QUANTITIES = {
    "number": (-ENDLESS, ENDLESS, ""),
    "positive": (0, ENDLESS, "This quantity cannot be negative."),
    "count": (0, ENDLESS, "The answer is a whole number, and cannot be negative."),
    "probability": (0, 1, "A probability or a proportion lies between zero and one."),
    "correlation": (-1, 1, "A correlation lies between minus one and one."),
}
AGREES = "That agrees with our answer."
MATCHES = {
    "choice": ("agrees", "That agrees with what we get for another sound choice: {}."),
    "scale": ("slip", "That matches our answer on another scale: {}. The label gives ours."),
    "slip": ("slip", "{}"),
}
OPPOSITE_SIGN = "With the opposite sign, that would agree."
WHICH_WAY = " Check which way round a difference is taken, and which level is the baseline."
PERCENTAGE = "As a percentage, that would agree. Add the % sign, or divide by a hundred."
LOG_SCALE = "That is on the log scale, as ArviZ and loo report. Multiply by −2."
NEGATIVE_LOG_SCALE = "That is on the negative log scale. Double it for the deviance scale."


def rule(entry: Answer) -> Rule:
    """Give all that `judge` needs, here and on the site. The first target is our own answer."""
    lowest, highest, impossible = QUANTITIES[entry["quantity"]]
    also = [other["value"] for other in entry["others"] if other["kind"] == "also"]
    ours = entry | {"core": [min([entry["value"], *also]), max([entry["value"], *also])]}
    targets = [_target("agrees", AGREES, ours, lowest, highest)]
    for other in entry["others"]:
        if other["kind"] in MATCHES:
            kind, message = MATCHES[other["kind"]]
            limits = (lowest, highest) if kind == "agrees" else (-ENDLESS, ENDLESS)
            targets.append(_target(kind, message.format(other["text"]), other, *limits))
    is_count = entry["quantity"] == "count"
    near = max(NEAR_MARGINS * entry["margin"], NEAR_SHARE * abs(entry["value"]))
    return {
        "targets": targets,
        "conversions": list(_conversions(entry, targets[0]["range"])),
        "possible": [lowest, highest],
        "whole": is_count,
        "impossible": impossible,
        "near": 0 if is_count else near,
    }


def _target(kind: str, message: str, found: Answer, lowest: float, highest: float) -> Rule:
    (low, high), noise = found["core"], SIGNED_BEYOND * found["tolerance"]
    lowest = max(lowest, 0) if low > noise else lowest
    highest = min(highest, 0) if high < -noise else highest
    ends = [max(low - found["margin"], lowest), min(high + found["margin"], highest)]
    trimmed = [float(f"{end:.8g}") for end in ends]
    return {"kind": kind, "message": message, "core": [low, high], "range": trimmed}


def _conversions(entry: Answer, accepted: Sequence[float]) -> Iterator[tuple[float, str]]:
    """Yield factors to try on a refused number. Their advice is given only if it then agrees."""
    is_free = entry["quantity"] in ("number", "correlation") and not entry["score"]
    yield -1, OPPOSITE_SIGN + (WHICH_WAY if is_free else "")
    if entry["score"]:
        yield from [(-2, LOG_SCALE), (2, NEGATIVE_LOG_SCALE)]
    elif entry["quantity"] == "probability" or 0 < accepted[0] < accepted[1] < 1:
        yield 0.01, PERCENTAGE


def markup(label: str, entries: Mapping[str, Answer]) -> str:
    """Give the HTML of an entry's boxes, from its part of the key alone; empty if it has none."""
    forms = []
    for name, entry in entries.items():
        if entry["ask"]:
            field = escape(f"{label.lower()}-{name}-box")
            packed = json.dumps(rule(entry), separators=(",", ":"), ensure_ascii=False)
            forms.append(
                f'<form class="rs-check" data-name="{escape(name)}" data-rule="{escape(packed)}">'
                f'<label for="{field}">{escape(entry["meaning"])}</label>'
                f'<input id="{field}" type="text" autocomplete="off" autocapitalize="off" '
                'spellcheck="false" maxlength="200">'
                f'<button>Check</button><output for="{field}" aria-live="polite"></output></form>'
            )
    heading = '<div class="rs-checks" hidden><p class="rs-checks-title">Check my answer</p>'
    return f"{heading}{''.join(forms)}</div>" if forms else ""


def accepted_text(entry: Answer) -> str:
    """List what `rs.check` accepts, as plain text: ours, then each other choice by its name."""
    box = rule(entry)
    if box["whole"] and entry["margin"] < 0.5 and not _texts(entry, "also", "choice"):
        return f"{entry['value']:.0f}"
    spans = [_span(one["range"], box) for one in box["targets"] if one["kind"] == "agrees"]
    names = ["", *(f" ({text})" for text in _texts(entry, "choice"))]
    named = zip(spans, names, strict=True)
    return "; ".join(span + name for span, name in named if not name or span != spans[0])


def _span(ends: Sequence[float], box: Rule, finer: int = 0) -> str:
    """Give a range, and the shorter numbers outside it that are accepted as its roundings."""
    decimals = max(0, 1 - math.floor(math.log10(ends[1] - ends[0]))) + finer
    if decimals > 8:
        return f"{ends[0]:z.6f}".rstrip("0").rstrip(".")
    step = 10.0**-decimals
    low, high = (
        next(number for number in (end, end + inwards) if judge(f"{number:.{decimals}f}", box))
        for end, inwards in ((round(ends[0], decimals), step), (round(ends[1], decimals), -step))
    )
    # An end such as 8.0 may owe its place to rounding, which a bare 8 does not get.
    if not all(judge(f"{round(end, decimals):.15g}", box) for end in (low, high)):
        return _span(ends, box, finer + 1)
    shorter = {
        float(text): text
        for places in range(decimals)
        for text in (f"{end:z.{places}f}" for end in ends)
        if not low - step / 2 < float(text) < high + step / 2
        and judge(text, box)
        and judge(text, box | {"targets": [{**box["targets"][0], "range": ends}]})
    }
    parts = [f"{low:z.{decimals}f} to {high:z.{decimals}f}", *shorter.values()]
    return ", or ".join(parts).replace("-", "−")


def _texts(entry: Answer, *kinds: str) -> list[Any]:
    return [other["text"] for other in entry["others"] if other["kind"] in kinds]


def accepted_slips(entry: Answer) -> list[str]:
    """Give the hints of the known mistakes that a box would accept."""
    box = rule(entry)
    slips = [other for other in entry["others"] if other["kind"] == "slip"]
    return [slip["text"] for slip in slips if judge(f"{slip['value']:.8e}", box)]


def doubts(entry: Answer) -> Iterator[str]:
    """Yield reasons to think that a box cannot tell right from wrong, or gives itself away."""
    box, size = rule(entry), abs(entry["value"])
    width, reach = 0.0, -ENDLESS
    for low, high in sorted(one["range"] for one in box["targets"] if one["kind"] == "agrees"):
        width, reach = width + max(0, high - max(low, reach)), max(reach, high)
    if SIGNED_BEYOND * entry["tolerance"] < size < width / 2:
        yield f"accepts a span over twice as wide as its answer: {accepted_text(entry)}"
    for text in [entry["meaning"], *_texts(entry, *MATCHES)]:
        if any(judge(number, box) for number in re.findall(r"[-−]?\d+\.\d{2,}", text)):
            yield f"quotes a number that it accepts: {text}"
