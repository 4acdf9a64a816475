"""Filing a page's answers, each with its Monte Carlo error and the other values readers get."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from IPython.display import display

from ..scores import Score, psis, waic
from ..summaries import draws
from . import ANSWER_MIME, Answer
from .boxes import QUANTITIES
from .stand_ins import approximation

BATCHES = 20
OTHER_CRITERION: dict[Any, tuple[str, Any]] = {
    waic: ("PSIS in place of WAIC", psis),
    psis: ("WAIC in place of PSIS", waic),
}


def record(
    exercise: str,
    name: str,
    source: Any,
    meaning: str,
    *,
    of: str | Callable[..., Any] = np.mean,
    error: float = 0,
    ask: bool = True,
    quantity: str | None = None,
    quap: bool = False,
    also: Sequence[float] = (),
    reader_error: float = 0,
    choices: Mapping[str, Any] | None = None,
    scales: Mapping[str, Any] | None = None,
    slips: Mapping[str, Any] | None = None,
) -> float:
    """File an answer under its exercise and name, and return its value.

    `source` is an exact number, or else draws: an array, a fit, or a tuple of these. The answer
    is then `of(*source)`, or the posterior mean of the parameter that `of` names, and its Monte
    Carlo error comes from doing the same on batches of the draws. `error` adds any standard error
    that the draws cannot show, such as that of simulated data.

    The rest is for checking readers' answers. `meaning` says what is asked, and `ask=False` offers
    no box. `quantity` is "probability", "positive", "count" or "correlation", where one applies.
    `quap=True` also accepts what the quadratic approximation gives, and `also` other right values.
    `reader_error` is the standard error of a reader who simulates what we compute exactly.

    `choices` names other sound answers, which are accepted. `scales` names our answer on other
    scales, and `slips` maps a hint to the wrong value that it explains; both are recognised. Each
    value in the three is a number, a source like `source`, or a function of our answer. With
    `of=rs.waic`, PSIS and the log scale are added by themselves.
    """
    summarise: Any = (lambda fit: draws(fit, of).mean()) if isinstance(of, str) else of
    summary, spread = _estimate(source, summarise)
    value = float(summary)
    right = [*map(float, also), *([_by_quap(source, summarise)] if quap else [])]
    ours = _Ours(value, float(np.hypot(spread, error)), right, summarise, isinstance(of, str), quap)
    others = [ours.other("also", "", number) for number in right]
    if not _is_number(source) and of in OTHER_CRITERION:
        text, criterion = OTHER_CRITERION[of]
        score = float(criterion(*_sources(source)))
        core = [score, _by_quap(source, criterion)] if quap else [score]
        others.append(ours.other("choice", text, score) | {"core": [min(core), max(core)]})
    for kind, given in (("choice", choices), ("scale", scales), ("slip", slips)):
        others += [ours.other(kind, text, other) for text, other in (given or {}).items()]
    answer = {
        "exercise": exercise,
        "name": name,
        "meaning": meaning,
        "ask": ask,
        "quantity": quantity or ("count" if _is_count(source) and not error else "number"),
        "score": isinstance(summary, Score),
        "value": value,
        "error": ours.error,
        "reader_error": float(reader_error),
        "others": others,
    }
    _refuse_nonsense(answer)
    display({ANSWER_MIME: answer, "text/plain": f"{exercise} {name} = {value:.5g}"}, raw=True)
    return value


@dataclass
class _Ours:
    """Our own answer, from which the other values take their summary or their margin."""

    value: float
    error: float
    also: list[float]
    summarise: Any
    by_name: bool
    quap: bool

    def other(self, kind: str, text: str, given: Any) -> Answer:
        """Describe another value. Its margin will be `stretch` times ours, or its own if wider."""
        error: float | None
        if callable(given):
            core = [float(given(number)) for number in [self.value, *self.also]]
            step = 1e-6 * (abs(self.value) or 1)
            stretch = abs(float(given(self.value + step)) - core[0]) / step
            error = stretch * self.error
        elif _is_number(given):
            core, error = [float(given)], None
            ratio = abs(core[0] / self.value) if self.value else 1
            stretch = {"scale": ratio, "slip": float(np.clip(ratio, 0.5, 1))}.get(kind, 1)
        else:
            # A parameter's name cannot pick from bare draws, which are that parameter's already.
            is_bare = self.by_name and not isinstance(given, xr.DataTree)
            summary, error = _estimate(given, np.mean if is_bare else self.summarise)
            core, stretch = [float(summary)], float(kind == "choice")
            if self.quap and all(map(_is_sampled, _sources(given))):
                core.append(_by_quap(given, self.summarise))
        found = {"value": core[0], "core": [min(core), max(core)], "error": error}
        return {"kind": kind, "text": text, "stretch": stretch, **found}


def _refuse_nonsense(answer: Answer) -> None:
    name, quantity = f"{answer['exercise']} {answer['name']}", answer["quantity"]
    numbers = [answer["value"], answer["error"], answer["reader_error"]]
    for other in answer["others"]:
        numbers += [other["value"], *other["core"], other["stretch"], other["error"] or 0]
    if not np.isfinite(numbers).all():
        raise ValueError(f"{name}: a recorded number is not finite in {answer}.")
    if quantity not in QUANTITIES:
        raise ValueError(f"{name}: quantity is one of {list(QUANTITIES)}, not {quantity!r}.")
    lowest, highest, why = QUANTITIES[quantity]
    right = [other for other in answer["others"] if other["kind"] in ("also", "choice")]
    for value in (one["value"] for one in [answer, *right]):
        if not lowest <= value <= highest or (quantity == "count" and value % 1):
            raise ValueError(f"{name}: {value:.5g} does not suit quantity={quantity!r}. {why}")


def _is_number(source: Any) -> bool:
    return isinstance(source, Score) or (hasattr(source, "__float__") and np.ndim(source) == 0)


def _is_count(source: Any) -> bool:
    return isinstance(source, int | np.integer) and bool(source >= 0)


def _is_sampled(source: Any) -> bool:
    return hasattr(source, "model") and "mode" not in source.attrs


def _sources(source: Any) -> tuple[Any, ...]:
    return source if isinstance(source, tuple) else (source,)


def _estimate(source: Any, summarise: Any) -> tuple[Any, float]:
    """Give a source's summary and its Monte Carlo standard error."""
    if _is_number(source):
        return source, 0
    batches = zip(*map(_batches, _sources(source)), strict=True)
    spread = np.std([float(summarise(*batch)) for batch in batches], ddof=1)
    return summarise(*_sources(source)), float(spread / np.sqrt(BATCHES))


def _by_quap(source: Any, summarise: Any) -> float:
    return float(summarise(*map(approximation, _sources(source))))


def _batches(source: Any) -> list[Any]:
    if isinstance(source, xr.DataTree):
        ends = np.linspace(0, source["posterior"].sizes["draw"], BATCHES + 1).astype(int)
        return [source.isel(draw=slice(ends[k], ends[k + 1])) for k in range(BATCHES)]
    if np.ndim(source) == 0 or len(source) < 2 * BATCHES:
        raise ValueError(f"Record a plain number, a fit, or at least {2 * BATCHES} draws.")
    return np.array_split(np.asarray(source), BATCHES)
