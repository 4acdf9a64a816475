"""Cheap stand-ins for a refit: the quadratic approximation, and draws under other priors."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import xarray as xr
from arviz_stats.base import array_stats
from scipy.special import softmax

from ..results import Fit
from ..summaries import draws

LARGEST_PARETO_K = 0.7
LEAST_SHARE_KEPT = 0.1


def approximation(fit: Any) -> Fit:
    """Give what `rs.quap` makes of a fit's model."""
    if not isinstance(fit, Fit) or fit.model is None:
        raise TypeError("quap=True needs fits as the source. For draws, pass the value in also=.")
    return _quap(fit.model, None if fit.rows is None else tuple(fit.rows))


@lru_cache(maxsize=16)
def _quap(model: Any, rows: tuple[int, ...] | None) -> Fit:
    import rethinking_solutions as rs

    return rs.quap(model, draws=4000, rows=None if rows is None else np.array(rows))


def reweight(fit: xr.DataTree, priors: Mapping[str, tuple[Any, Any]]) -> xr.DataTree:
    """Resample a fit's posterior as if some parameters had other priors, without a refit.

    `priors` maps a parameter to the prior that it had and a new one, as SciPy distributions:
    `{"area": (stats.norm(0, 0.5), stats.norm(0, 10))}`. A new prior of `None` is flat. The result
    has the posterior alone, for `rs.draws` and `rs.precis`. A change too large is refused.
    """
    posterior = fit["posterior"].to_dataset()
    chains, length = posterior.sizes["chain"], posterior.sizes["draw"]
    count = chains * length
    log_ratio = np.zeros(count)
    for name, (old, new) in priors.items():
        values = draws(fit, name).reshape(count, -1)
        log_ratio += ((new.logpdf(values) if new else 0) - old.logpdf(values)).sum(axis=1)
        if not np.isfinite(old.logpdf(values)).all():
            raise ValueError(f"Some draws of {name!r} are impossible under the prior it had.")
    weights, possible = softmax(log_ratio), log_ratio[np.isfinite(log_ratio)]
    if not 1 / (weights**2).sum() > LEAST_SHARE_KEPT * count or (
        np.ptp(possible) > 1 and array_stats.psislw(-possible)[1] > LARGEST_PARETO_K
    ):
        raise ValueError(
            f"The new priors for {list(priors)} move the posterior too far for reweighting. "
            "Give the changed model to rs.quap or rs.fit."
        )
    # Draws keep their order, so that batches of the result still show its Monte Carlo error.
    totals = weights.reshape(chains, length).T.cumsum()
    picked = np.searchsorted(totals, (np.arange(count) + 0.5) / count).reshape(length, chains).T
    draw, chain = (xr.Variable(("chain", "draw"), index) for index in np.divmod(picked, chains))
    resampled = posterior.drop_vars(["chain", "draw"]).isel(chain=chain, draw=draw)
    coordinates = {dim: posterior[dim] for dim in ("chain", "draw")}
    return xr.DataTree.from_dict({"posterior": resampled.assign_coords(coordinates)})
