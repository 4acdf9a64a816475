"""`fit`: sample a model, check the draws, and try harder before giving up."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from ..results import Fit
from ..seeds import stream
from .assembling import assemble, constrain, labelled
from .checks import to_pymc
from .diagnostics import MAX_R_HAT, MIN_EFFECTIVE_DRAWS, Diagnosis, FitError, diagnose
from .engine import sampler
from .engine.compiling import lean_compilation
from .engine.density import Density

CHAINS = 4
ATTEMPTS = 3
Start = Mapping[str, Any]


def fit(
    model: Any,
    seed: int | None = None,
    *,
    draws: int = 1000,
    tune: int = 500,
    target_accept: float = 0.8,
    max_depth: int = 10,
    adaptation: str = "diag",
    start: Start | Sequence[Start] | None = None,
    jitter: Sequence[str] | None = None,
    rows: Any = None,
    expect_trouble: bool = False,
) -> Fit:
    """Sample a Bambi or PyMC model with four chains of NUTS, and check the result.

    A fit needs R-hat at most 1.01, 400 effective draws and no divergences. One that misses is
    sampled up to twice more, longer or more carefully, and then raises `FitError`.
    `expect_trouble=True` returns the first attempt whatever its diagnostics.

    `draws` and `tune` count per chain. `adaptation="low_rank"` suits strongly correlated
    parameters. `start` gives starting values by name, or a list of four such dictionaries, and
    `jitter` names the parameters whose starts are scattered (by default, those not in `start`).

    Identical rows are merged for speed, and still scored one by one. `rows` is for a model that
    was built on the result of `collapse`. Every call draws afresh and a script repeats exactly,
    here and in `quap`, `prior`, `link` and `sim`; a `seed` makes one call repeat by itself.
    """
    if draws < 4 or tune < 1 or not 0 < target_accept < 1:
        raise ValueError("fit needs 4 or more draws, 1 or more to tune, and 0 < target_accept < 1.")
    starts = [start or {}] if isinstance(start, Mapping | None) else list(start)
    if len(starts) not in (1, CHAINS):
        raise ValueError(f"start must be one dictionary, or {CHAINS} of them, one for each chain.")
    with lean_compilation():
        density = Density(to_pymc(model, rows), rows)
        given = [name for values in starts for name in values]
        plan = sampler.Plan(
            seed=int(stream(seed, "fit", density.digest).integers(2**62)),
            starts=np.array([density.start(values) for values in starts] * (CHAINS // len(starts))),
            jitter=~density.mask(given) if jitter is None else density.mask(list(jitter)),
            draws=draws,
            tune=tune,
            target_accept=target_accept,
            max_depth=max_depth,
            adaptation=adaptation,
        )
        return sample_well(model, density, plan, rows, expect_trouble)


def sample_well(
    model: Any, density: Density, plan: sampler.Plan, rows: Any = None, first_try: bool = False
) -> Fit:
    """Follow a plan, and then more careful ones, until the draws pass the diagnostics."""
    for attempt in range(1, ATTEMPTS + 1):
        result = _attempt(model, density, plan, rows)
        result.attrs["attempts"] = attempt
        if first_try or (diagnosis := diagnose(result)).passed:
            return result
        plan = _more_careful(plan, diagnosis)
    raise FitError(
        f"After {ATTEMPTS} attempts the fit has {diagnosis}; {diagnosis.worst!r} mixes worst. It "
        f"needs R-hat at most {MAX_R_HAT}, {MIN_EFFECTIVE_DRAWS} effective draws and no "
        "divergences. Try tighter priors, a non-centred form, adaptation='low_rank' or start= "
        "values. To look at the failed chains, pass expect_trouble=True."
    )


def _attempt(model: Any, density: Density, plan: sampler.Plan, rows: Any) -> Fit:
    arrays = sampler.sample(density, plan)
    values = constrain(density, arrays["points"].reshape(CHAINS * plan.draws, -1))
    result = assemble(model, values, CHAINS, rows)
    statistics = {name: xr.Variable(("chain", "draw"), arrays[name]) for name in sampler.STATISTICS}
    result["sample_stats"] = Fit(labelled(density.model, statistics))
    result.attrs["sampling_seconds"] = float(arrays["seconds"])
    return result


def _more_careful(plan: sampler.Plan, diagnosis: Diagnosis) -> sampler.Plan:
    if diagnosis.divergences:
        plan = replace(plan, target_accept=1 - (1 - plan.target_accept) / 4.5)
    draws = plan.draws if diagnosis.mixed else 3 * plan.draws
    return replace(plan, draws=draws, tune=max(plan.tune, 1000))
