"""`check`: the site's answer boxes, for a notebook."""

import re
from typing import Any

from .. import settings
from . import Answer, boxes, key
from .verdicts import Verdict, judge


class Verdicts(dict[str, Verdict]):
    """Verdicts by the answers' names; true when all agree."""

    def __bool__(self) -> bool:
        return all(self.values())

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {verdict.message}" for name, verdict in self.items())


def check(exercise: str, *unnamed: Any, **answers: Any) -> Verdicts:
    """Tell whether your numbers agree with the key: `rs.check("7E2", entropy=my_entropy)`.

    The label is an exercise's, or a course problem's such as `"W3A"`. The answers are not shown.
    A value left as `None`, or a call with none, shows what is asked. Each verdict is true when the
    number is accepted, and its `.kind` is `"slip"` for a known mistake or another scale.
    """
    label = exercise.strip().upper()
    if re.match(r"M\d+[.-]\d", label):
        raise ValueError(
            f"{exercise.strip()} is one of the book's models, which have no answer boxes. "
            "Compare your fit with the table in its entry."
        )
    if not (known := key.find(settings.BUNDLED / "key", label)):
        raise ValueError(
            f"The key has no numbers for {exercise!r}. Labels look like '7E2' or 'W3A'."
        )
    asked = [name for name, answer in known.items() if answer["ask"]] or list(known)
    if unnamed:
        raise ValueError(f"Name each number, as in {asked[0]}=.... {label} asks for {asked}.")
    if unknown := sorted(answers.keys() - known.keys()):
        raise ValueError(f"{label} has no answer called {unknown}. It asks for {asked}.")
    return Verdicts(
        (name, _verdict(given, known[name]))
        for name, given in (answers or dict.fromkeys(asked)).items()
    )


def _verdict(given: Any, answer: Answer) -> Verdict:
    if given is None:
        return Verdict("unanswered", f"Not answered yet. {answer['meaning']}")
    if not isinstance(given, str) and getattr(given, "size", 1) == 1:
        given = given.item() if hasattr(given, "item") else given
        if hasattr(given, "__float__") and not isinstance(given, int):
            # The ".0" of 332.0 may be no digit of the reader's, but 2.0 needs it to have two.
            given = re.sub(r"(\d\d)\.0$", r"\1", str(float(given)))
    return judge(str(given), boxes.rule(answer))
