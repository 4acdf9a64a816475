"""Draws, intervals and summary tables."""

import hashlib
import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats
from numpy.typing import ArrayLike, NDArray

from .results import Table

Names = str | Sequence[str] | None

_judged: dict[Any, tuple[float, float, float]] = {}


def scalar_chains(fit: xr.DataTree, names: Names = None) -> dict[str, NDArray[Any]]:
    """Give a (chain, draw) array for each scalar chosen by name, as `a` or as `a[label]`."""
    if not isinstance(fit, xr.DataTree):
        raise TypeError(f"Expected the result of rs.fit(model), not a {type(fit).__name__}.")
    variables = fit["posterior"].to_dataset()
    known = list(map(str, variables))
    chains: dict[str, NDArray[Any]] = {}
    for name in known if names is None else [names] if isinstance(names, str) else names:
        owners = [key for key in known if name == key or name.startswith(f"{key}[")]
        scalars = _split(variables[max(owners, key=len)]) if owners else {}
        if name not in known and name not in scalars:
            raise KeyError(f"No parameter {name!r}. Choose from {list(scalars) or known}.")
        chains |= scalars if name in known else {name: scalars[name]}
    return chains


def _split(variable: xr.DataArray) -> dict[str, NDArray[Any]]:
    if variable.ndim == 2:
        return {str(variable.name): variable.values}
    labels = itertools.product(*(map(str, variable[dim].values) for dim in variable.dims[2:]))
    flat = variable.values.reshape(*variable.shape[:2], -1)
    return {f"{variable.name}[{', '.join(label)}]": flat[..., k] for k, label in enumerate(labels)}


def draws(fit: xr.DataTree, names: Names = None) -> Any:
    """Take draws out of a fit with the chains pooled, like R's `extract.samples`.

    One name (`"a"` or `"a[label]"`) gives an array with draws along its first axis. A list of
    names, or none for all, gives a DataFrame with a column for each scalar.
    """
    if isinstance(names, str) and names in fit["posterior"].data_vars:
        values = np.asarray(fit["posterior"][names])
        return values.reshape(-1, *values.shape[2:]).copy()
    pooled = {name: chains.flatten() for name, chains in scalar_chains(fit, names).items()}
    return pooled[names] if isinstance(names, str) else pd.DataFrame(pooled)


def draws_first(samples: Any) -> NDArray[np.float64]:
    """Give draws along the first axis. An xarray array says by its labels where they are."""
    if isinstance(samples, xr.DataArray):
        if {"chain", "draw"} <= set(samples.dims):
            samples = samples.stack(pooled=("chain", "draw"))
        if "draw" in samples.coords:
            samples = samples.transpose(*samples["draw"].dims, ...)
    return np.asarray(samples, dtype=float)


def _interval_input(samples: ArrayLike, prob: float) -> NDArray[np.float64]:
    values = draws_first(samples)
    if not 0 < prob < 1:
        raise ValueError(f"prob must lie between 0 and 1, such as 0.89, not {prob}.")
    if values.ndim == 0 or values.size == 0 or np.isnan(values).any():
        raise ValueError("An interval needs an array of draws, none of them missing (NaN).")
    return values


def pi(samples: ArrayLike, prob: float = 0.89) -> NDArray[np.float64]:
    """Give the lower and upper ends of the equal-tailed interval, along the first axis."""
    return np.quantile(_interval_input(samples, prob), [(1 - prob) / 2, (1 + prob) / 2], axis=0)


def hpdi(samples: ArrayLike, prob: float = 0.89) -> NDArray[np.float64]:
    """Give the lower and upper ends of the narrowest interval, along the first axis."""
    ends: NDArray[np.float64] = array_stats.hdi(_interval_input(samples, prob), prob, axis=0)
    return np.moveaxis(ends, -1, 0)


def convergence(chains: Mapping[str, NDArray[Any]]) -> pd.DataFrame:
    """Tabulate effective draws and R-hat; a quantity that never varies has neither."""
    rows = [_convergence(np.asarray(values, dtype=float)) for values in chains.values()]
    return pd.DataFrame(rows, list(chains), ["ess_bulk", "ess_tail", "r_hat"])


def _convergence(values: NDArray[np.float64]) -> tuple[float, float, float]:
    if not values.std() > 1e-14 * np.abs(values).max():
        return np.nan, np.nan, np.nan
    # The same chains are judged by fit, again by diagnose, and again by precis.
    key = values.shape, hashlib.sha256(values.tobytes()).digest()
    if key not in _judged:
        _judged[key] = (
            float(array_stats.ess(values, method="bulk")),
            float(array_stats.ess(values, method="tail", prob=(0.05, 0.95))),
            float(array_stats.rhat(values)),
        )
    return _judged[key]


def precis(
    fit: xr.DataTree | Mapping[str, ArrayLike] | pd.DataFrame,
    names: Names = None,
    prob: float = 0.89,
) -> pd.DataFrame:
    """Tabulate mean, sd and 89% interval, and for MCMC also effective draws and R-hat.

    Takes a fit, or named draws of anything computed from one, such as `{"contrast": a - b}`.
    """
    if isinstance(fit, Mapping | pd.DataFrame) and not isinstance(fit, xr.DataTree):
        chains = {str(name): draws_first(values) for name, values in fit.items()}
        if any(values.ndim != 1 for values in chains.values()):
            raise ValueError("Give each name a single column of draws.")
        if names is not None:
            chains = {name: chains[name] for name in ([names] if isinstance(names, str) else names)}
    else:
        chains = scalar_chains(fit, names)
    table = Table(
        [[one.mean(), one.std(ddof=1), *pi(one.ravel(), prob)] for one in chains.values()],
        index=list(chains),
        columns=["mean", "sd", f"{50 * (1 - prob):.4g}%", f"{50 * (1 + prob):.4g}%"],
    )
    if isinstance(fit, xr.DataTree) and "sample_stats" in fit.children:
        return Table(table.join(convergence(chains)))
    return table
