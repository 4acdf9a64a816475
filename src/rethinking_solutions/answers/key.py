"""The answer key: made from runs under several seeds, and held against every later run."""

import json
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

# A run and the key both have Monte Carlo error, itself estimated from 20 batches, and a build
# compares over 400 values. Ten standard errors keep a false alarm rare across all of them.
STANDARD_ERRORS = 10
ROUNDOFF = 1e-5
READER_WIDENING = 1.5
READER_STANDARD_ERRORS = 3.5
READER_ARITHMETIC = 1e-3

Answer = dict[str, Any]
Key = dict[str, dict[str, Answer]]


def path_for(folder: Path, page: str) -> Path:
    return folder / f"{page}.json"


def read(folder: Path, page: str) -> Key:
    """Give a chapter's key, by exercise and name; it is empty before one is made."""
    path = path_for(folder, page)
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def write(folder: Path, page: str, runs: Sequence[Sequence[Answer]]) -> None:
    """Make a chapter's key from the answers that it recorded in each run."""
    key: Key = {}
    for versions in zip(*runs, strict=True):
        key.setdefault(versions[0]["exercise"], {})[versions[0]["name"]] = entry(versions)
    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps(key, indent=1, ensure_ascii=False) + "\n"
    path_for(folder, page).write_text(text, encoding="utf-8", newline="\n")


def entry(versions: Sequence[Answer]) -> Answer:
    """Merge one answer's runs into its value, its tolerance and the range open to readers."""
    first, values = versions[0], [version["value"] for version in versions]
    value = statistics.fmean(values)
    error = statistics.fmean(version["error"] ** 2 for version in versions) ** 0.5
    tolerance = STANDARD_ERRORS * error + ROUNDOFF * abs(value) + 1e-9
    if max(values) - min(values) > tolerance:
        raise ValueError(
            f"{first['exercise']} {first['name']} moves more between seeds ({values}) than its "
            f"error of {error:.2g} allows. Record its draws, or give its error."
        )
    margin = max(
        READER_WIDENING * tolerance,
        READER_STANDARD_ERRORS * first["reader_error"],
        0 if value.is_integer() else READER_ARITHMETIC * abs(value),
    )
    right = [value, *first["also"]]
    return {
        "meaning": first["meaning"],
        "ask": first["ask"],
        "value": _trimmed(value),
        "tolerance": _trimmed(tolerance, 3),
        "margin": _trimmed(margin, 3),
        "right": [_trimmed(min(right)), _trimmed(max(right))],
        "slips": {hint: _trimmed(wrong) for hint, wrong in first["slips"].items()},
    }


def _trimmed(number: float, digits: int = 8) -> float:
    return float(f"{number:.{digits}g}")


def faults(exercise: str, answers: Sequence[Answer], key: Key) -> Iterator[str]:
    """Yield each way in which an exercise's run departs from the key."""
    expected = key.get(exercise, {})
    for name in expected.keys() - {answer["name"] for answer in answers}:
        yield f"{name} is in the key, but is no longer recorded"
    for answer in answers:
        name, value = answer["name"], answer["value"]
        if (known := expected.get(name)) is None:
            yield f"{name} is not in the key"
        elif not abs(value - known["value"]) <= known["tolerance"]:
            yield f"{name} is {value:.6g}, but the key has {known['value']} ± {known['tolerance']}"
        elif _wording(answer) != _wording(known):
            yield f"{name} has another meaning or other hints than in the key"


def _wording(answer: Answer) -> list[Any]:
    return [answer["meaning"], answer["ask"], *answer["slips"]]
