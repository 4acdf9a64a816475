"""Draws, intervals and summary tables."""

import hashlib
import itertools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from arviz_stats.base import array_stats
from numpy.typing import ArrayLike, NDArray

from .tables import Table

Names = str | Sequence[str] | None

_judged: dict[Any, tuple[float, float, float]] = {}


def scalar_chains(fit: xr.DataTree, names: Names = None) -> dict[str, NDArray[Any]]:
    """Give a (chain, draw) array for each scalar chosen by name, as `a` or as `a[label]`."""
    found = variables(fit)
    known = list(map(str, found))
    chains: dict[str, NDArray[Any]] = {}
    for name in _chosen(names, known):
        owners = [key for key in known if name == key or name.startswith(f"{key}[")]
        scalars = _split(found[max(owners, key=len)]) if owners else {}
        if name not in known and name not in scalars:
            raise KeyError(f"No parameter {name!r}. Choose from {list(scalars) or known}.")
        chains |= scalars if name in known else {name: scalars[name]}
    return chains


def variables(fit: xr.DataTree) -> xr.Dataset:
    """Give a fit's posterior, or its prior if it has no more than that."""
    if not isinstance(fit, xr.DataTree):
        raise TypeError(f"Expected the result of rs.fit(model), not {type(fit).__name__}.")
    group = next((fit[name] for name in ("posterior", "prior") if name in fit.children), fit)
    return group.to_dataset()


def _chosen(names: Names, known: Iterable[str]) -> list[str]:
    if names is None or isinstance(names, str):
        return list(known) if names is None else [names]
    if isinstance(names, xr.DataTree) or not isinstance(names, Iterable):
        raise TypeError(
            "Choose parameters by name, as in ['a', 'b'], or leave them out for all, vectors "
            "included. An interval's width is prob=, and rs.plot.forest({'one': fit, 'other': "
            "other_fit}) sets fits side by side."
        )
    return list(names)


def _distinct(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Make a dictionary in which equal labels are numbered, as `b[x] #1` and `b[x] #2`."""
    pairs = list(pairs)
    totals, seen = Counter(label for label, _ in pairs), Counter[str]()
    found = {}
    for label, values in pairs:
        seen[label] += 1
        found[f"{label} #{seen[label]}" if totals[label] > 1 else label] = values
    return found


def _labels(name: str, axes: Sequence[Iterable[Any]]) -> list[str]:
    places = itertools.product(*(map(str, axis) for axis in axes))
    return [f"{name}[{', '.join(place)}]" for place in places] if axes else [name]


def _split(variable: xr.DataArray) -> dict[str, NDArray[Any]]:
    variable = variable.transpose("chain", "draw", ...)
    labels = _labels(str(variable.name), [variable[dim].values for dim in variable.dims[2:]])
    flat = variable.values.reshape(*variable.shape[:2], -1)
    return _distinct((label, flat[..., k]) for k, label in enumerate(labels))


def draws(fit: xr.DataTree, names: Names = None) -> Any:
    """Take draws out of a fit with the chains pooled, like R's `extract.samples`.

    One name (`"a"` or `"a[label]"`) gives an array with draws along its first axis. A list of
    names, or none for all, gives a DataFrame with a column for each scalar.
    """
    if isinstance(names, str) and names in variables(fit).data_vars:
        values = np.asarray(variables(fit)[names].transpose("chain", "draw", ...))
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


def named_draws(source: Any, names: Names = None) -> dict[str, NDArray[Any]]:
    """Give each scalar's draws from a fit, a dictionary, an array or a table's numeric columns."""
    if isinstance(source, Table) and "mean" in source:
        raise TypeError("This table is already a summary. Pass the fit, or its draws.")
    if isinstance(source, pd.DataFrame):
        source = source.infer_objects().select_dtypes(["number", "bool"], exclude="timedelta")
    elif isinstance(source, pd.Series | xr.DataArray):
        source = {"value" if source.name is None else source.name: source}
    elif isinstance(source, np.ndarray | Sequence):
        source = {"value": source}
    elif isinstance(source, xr.DataTree) or not isinstance(source, Mapping):
        return {name: chains.ravel() for name, chains in scalar_chains(source, names).items()}
    known = _distinct((str(name), values) for name, values in source.items())
    if not known:
        raise ValueError("There are no numbers here to summarise.")
    if unknown := [name for name in _chosen(names, known) if name not in known]:
        raise KeyError(f"No numbers are called {unknown}. Choose from {list(known)}.")
    return _distinct(pair for name in _chosen(names, known) for pair in _columns(name, known[name]))


def _columns(name: str, samples: Any) -> Iterable[tuple[str, NDArray[np.float64]]]:
    try:
        values = np.atleast_1d(draws_first(samples))
    except (TypeError, ValueError):
        raise TypeError(f"{name!r} must be an array of numbers. Pass one fit at a time.") from None
    axes: list[Any] = [range(size) for size in values.shape[1:]]
    if isinstance(samples, xr.DataArray) and "draw" in samples.coords:
        pooled = {"chain", *samples["draw"].dims}
        axes = [samples[dim].values for dim in samples.dims if dim not in pooled]
    return zip(_labels(name, axes), values.reshape(len(values), -1).T, strict=True)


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
    """Give the lower and upper ends of the narrowest interval, along the first axis.

    As in R's `HPDI`, its ends are round(n × prob) places apart among the n sorted draws.
    """
    ordered = np.sort(_interval_input(samples, prob), axis=0)
    count = len(ordered)
    gap = min(max(round(count * prob), 1), count - 1)
    start = np.argmin(ordered[gap:] - ordered[: count - gap], axis=0, keepdims=True)
    return np.take_along_axis(ordered, np.concatenate([start, start + gap]), axis=0)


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
    fit: xr.DataTree | Mapping[str, ArrayLike] | pd.DataFrame | ArrayLike,
    names: Names = None,
    prob: float = 0.89,
) -> pd.DataFrame:
    """Tabulate mean, sd and 89% interval, and for MCMC also effective draws and R-hat.

    Takes a fit, an array with draws along its first axis, or named draws such as
    `{"contrast": a - b}`. Of a DataFrame it takes the numeric columns, and leaves out their
    missing values, which it counts.
    """
    columns = named_draws(fit, names)
    known = columns
    if isinstance(fit, pd.DataFrame | pd.Series):
        known = {name: values[~np.isnan(values)] for name, values in columns.items()}
    table = Table(
        [_summary(values, prob) for values in known.values()],
        index=list(known),
        columns=["mean", "sd", f"{50 * (1 - prob):.4g}%", f"{50 * (1 + prob):.4g}%"],
    )
    if any(missing := [len(columns[name]) - len(known[name]) for name in columns]):
        table["missing"] = missing
    if isinstance(fit, xr.DataTree) and "sample_stats" in fit.children:
        return Table(table.join(convergence(scalar_chains(fit, names))))
    return table


def _summary(values: NDArray[Any], prob: float) -> list[float]:
    if not values.size:
        return [np.nan] * 4
    return [values.mean(), values.std(ddof=1) if values.size > 1 else np.nan, *pi(values, prob)]
