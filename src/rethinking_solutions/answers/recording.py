"""Filing a page's answers, each with its Monte Carlo error."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from IPython.display import display

from ..results import Fit
from ..scores import Score
from ..summaries import draws
from . import ANSWER_MIME

BATCHES = 20
LOG_SCALE_HINT = "That is on the log scale, as ArviZ and loo report. Multiply by −2."


def record(
    exercise: str,
    name: str,
    source: Any,
    meaning: str,
    *,
    of: str | Callable[..., Any] = np.mean,
    error: float = 0,
    ask: bool = True,
    quap: bool = False,
    also: Sequence[float] = (),
    reader_error: float = 0,
    slips: Mapping[str, float] | None = None,
) -> float:
    """File an answer under its exercise and name, and return its value.

    `source` is an exact number, or else draws: an array, a fit, or a tuple of these. The answer
    is then `of(*source)`, or the posterior mean of the parameter that `of` names, and its Monte
    Carlo error comes from doing the same on batches of the draws. `error` adds any standard error
    that the draws cannot show, such as that of simulated data.

    The rest is for checking readers' answers. `meaning` says what is asked, and `ask=False` offers
    no box. `quap=True` also accepts what the quadratic approximation gives, and `also` other right
    values. `reader_error` is the standard error of a reader who simulates what we compute
    exactly. `slips` maps a hint to the wrong value that it explains; a WAIC or PSIS score gets
    the hint about the log scale by itself.
    """
    sources = source if isinstance(source, tuple) else (source,)
    summarise: Any = (lambda fit: draws(fit, of).mean()) if isinstance(of, str) else of
    slips = dict(slips or {})
    if isinstance(source, int | float | np.number):
        value, spread = float(source), 0.0
    else:
        value = float(summary := summarise(*sources))
        if isinstance(summary, Score):
            slips[LOG_SCALE_HINT] = -value / 2
        batches = zip(*map(_batches, sources), strict=True)
        spread = float(np.std([float(summarise(*batch)) for batch in batches], ddof=1))
    others = list(map(float, also))
    if quap:
        approximations = [_approximation(fit, seed) for seed, fit in enumerate(sources, start=1)]
        others.append(float(summarise(*approximations)))
    answer = {
        "exercise": exercise,
        "name": name,
        "meaning": meaning,
        "ask": ask,
        "value": value,
        "error": float(np.hypot(spread / np.sqrt(BATCHES), error)),
        "reader_error": float(reader_error),
        "also": others,
        "slips": {hint: float(wrong) for hint, wrong in slips.items()},
    }
    if not np.isfinite([value, spread, error, reader_error, *others, *slips.values()]).all():
        raise ValueError(f"{exercise} {name}: a recorded number is not finite in {answer}.")
    display({ANSWER_MIME: answer, "text/plain": f"{exercise} {name} = {value:.5g}"}, raw=True)
    return value


def _batches(source: Any) -> list[Any]:
    if isinstance(source, xr.DataTree):
        ends = np.linspace(0, source["posterior"].sizes["draw"], BATCHES + 1).astype(int)
        return [source.isel(draw=slice(ends[k], ends[k + 1])) for k in range(BATCHES)]
    if np.ndim(source) == 0 or len(source) < 2 * BATCHES:
        raise ValueError(f"Record a plain number, a fit, or at least {2 * BATCHES} draws.")
    return np.array_split(np.asarray(source), BATCHES)


def _approximation(fit: Any, seed: int) -> Fit:
    from ..fitting.quadratic import quap

    if not isinstance(fit, Fit):
        raise TypeError("quap=True needs fits as the source. For draws, pass the value in also=.")
    return quap(fit.model, seed, draws=4000, rows=fit.rows)
