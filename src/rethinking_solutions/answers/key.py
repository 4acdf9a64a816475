"""The answer key: made from runs under several seeds, and held against every later run."""

import json
import math
import statistics
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from . import Answer, boxes

# A run and the key both have Monte Carlo error, itself estimated from 20 batches, and a build
# compares over 400 values. Ten standard errors keep a false alarm rare across all of them.
STANDARD_ERRORS = 10
ROUNDOFF = 1e-5
READER_WIDENING = 1.5
READER_STANDARD_ERRORS = 3.5
READER_ARITHMETIC = 1e-3
# A random number recorded without its draws shows its error only in the few runs that make the key.
# So it may also move by a share of its distance from the answer, or a reader's error by a share.
DISTANCE_SHARE = 0.2
READER_ERROR_SHARE = 0.5

Key = dict[str, dict[str, Answer]]


def path_for(folder: Path, page: str) -> Path:
    return folder / f"{page}.json"


def read(folder: Path, page: str) -> Key:
    """Give a page's key, by exercise and name; it is empty before one is made."""
    return _load(path_for(folder, page))


def find(folder: Path, label: str) -> dict[str, Answer]:
    """Give an entry's answers from whichever file of the key holds them."""
    for path in sorted(folder.glob("*.json")):
        if answers := _load(path).get(label):
            return answers
    return {}


def _load(path: Path) -> Key:
    return _parsed(path.read_text(encoding="utf-8")) if path.exists() else {}


@lru_cache(maxsize=64)
def _parsed(text: str) -> Key:
    return json.loads(text)  # type: ignore[no-any-return]


def write(folder: Path, page: str, runs: Sequence[Sequence[Answer]]) -> list[str]:
    """Make a page's key from the answers of each run, and name the boxes that are in doubt."""
    key: Key = {}
    for versions in zip(*runs, strict=True):
        key.setdefault(versions[0]["exercise"], {})[versions[0]["name"]] = entry(versions)
    asked = {
        f"{label} {name}": answer
        for label, answers in key.items()
        for name, answer in answers.items()
        if answer["ask"]
    }
    if blind := [f"{box}: {hint}" for box in asked for hint in boxes.accepted_slips(asked[box])]:
        advice = "These boxes accept their own slips. Sample more, or drop the slip or the box."
        raise ValueError("\n".join([advice, *blind]))
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps(key, indent=1, ensure_ascii=False) + "\n"
    path_for(folder, page).write_text(text, encoding="utf-8", newline="\n")
    return [f"{box} {doubt}" for box in asked for doubt in boxes.doubts(asked[box])]


def entry(versions: Sequence[Answer]) -> Answer:
    """Merge one answer's runs into its value, its tolerance and the margins open to readers."""
    first, values = versions[0], [version["value"] for version in versions]
    value, tolerance = statistics.fmean(values), _tolerance(versions)
    name = f"{first['exercise']} {first['name']}"
    if max(values) - min(values) > tolerance:
        raise ValueError(
            f"{name} moves more between seeds ({values}) than its tolerance of {tolerance:.2g} "
            "allows. Record its draws, or give its error."
        )
    if any(_wording(version) != _wording(first) for version in versions):
        raise ValueError(f"{name} has a label, choices or slips that change between seeds.")
    reader_errors = [version["reader_error"] for version in versions]
    reader_error = statistics.fmean(reader_errors)
    margin = max(_margin(value, tolerance), READER_STANDARD_ERRORS * reader_error)
    others = zip(*(version["others"] for version in versions), strict=True)
    return {
        **{field: first[field] for field in ("meaning", "ask", "quantity", "score")},
        "value": _trimmed(value),
        "tolerance": _trimmed(tolerance, 3),
        "margin": _trimmed(margin, 3),
        "reader_error": {
            "value": _trimmed(reader_error),
            "tolerance": _trimmed(_drift(reader_errors, READER_ERROR_SHARE * reader_error), 3),
        },
        "others": [_other(other, value, tolerance, margin) for other in others],
    }


def _other(
    versions: Sequence[Answer], ours: float, our_tolerance: float, our_margin: float
) -> Answer:
    first, values = versions[0], [version["value"] for version in versions]
    value = statistics.fmean(values)
    stretch = statistics.fmean(version["stretch"] for version in versions)
    borrowed = stretch * our_margin
    if first["error"] is None:
        tolerance = _drift(values, max(borrowed, DISTANCE_SHARE * abs(value - ours)))
        margin = max(borrowed, _margin(value, 0))
    else:
        tolerance = max(_tolerance(versions), _drift(values, 0))
        margin = max(borrowed, _margin(value, _tolerance(versions)))
    ends = zip(*(version["core"] for version in versions), strict=True)
    return {
        "kind": first["kind"],
        "text": first["text"],
        "value": _trimmed(value),
        "core": [_trimmed(statistics.fmean(end)) for end in ends],
        "tolerance": _trimmed(max(tolerance, stretch * our_tolerance), 3),
        "margin": _trimmed(margin, 3),
    }


def _roundoff(value: float) -> float:
    return ROUNDOFF * abs(value) + 1e-9


def _tolerance(versions: Sequence[Answer]) -> float:
    error = math.sqrt(statistics.fmean(version["error"] ** 2 for version in versions))
    return STANDARD_ERRORS * error + _roundoff(versions[0]["value"])


def _drift(values: Sequence[float], least: float) -> float:
    """Give the tolerance of a plain number: round-off, unless it differs between the runs."""
    spread, roundoff = max(values) - min(values), _roundoff(values[0])
    return roundoff if spread <= roundoff / 10 else max(STANDARD_ERRORS * spread, least, roundoff)


def _margin(value: float, tolerance: float) -> float:
    arithmetic = 0 if value.is_integer() else READER_ARITHMETIC * abs(value)
    return max(READER_WIDENING * tolerance, arithmetic, _roundoff(value))


def _trimmed(number: float, digits: int = 8) -> float:
    return float(f"{number:.{digits}g}")


def faults(exercise: str, answers: Sequence[Answer], key: Key) -> Iterator[str]:
    """Yield each way in which an exercise's run departs from the key."""
    expected = key.get(exercise, {})
    for name in expected.keys() - {answer["name"] for answer in answers}:
        yield f"{name} is in the key, but is no longer recorded"
    for answer in answers:
        if (known := expected.get(name := answer["name"])) is None:
            yield f"{name} is not in the key"
        elif moved := list(_moved(name, answer["value"], known)):
            yield from moved
        elif _wording(answer) != _wording(known):
            yield f"{name} has another meaning, or other choices or hints, than in the key"
        else:
            what = f"{name}'s reader_error"
            yield from _moved(what, answer["reader_error"], known["reader_error"])
            for other, kept in zip(answer["others"], known["others"], strict=True):
                what = f"{name}'s {other['kind']} {other['text']}".strip()
                yield from _moved(what, other["value"], kept)


def _moved(what: str, value: float, known: Answer) -> Iterator[str]:
    if not abs(value - known["value"]) <= known["tolerance"]:
        yield f"{what} is {value:.6g}, but the key has {known['value']} ± {known['tolerance']}"


def _wording(answer: Answer) -> list[object]:
    others = [(other["kind"], other["text"]) for other in answer["others"]]
    return [answer["meaning"], answer["ask"], answer["quantity"], answer["score"], *others]
