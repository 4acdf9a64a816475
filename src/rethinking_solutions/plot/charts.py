"""Whole figures that several chapters need."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import xarray as xr
from scipy.stats import rankdata

from ..summaries import Names, named_draws, scalar_chains, variables
from .layout import BLUE, COLORS, GREY, ORANGE, figure, panels
from .marks import intervals, line, points, rule

SYMBOLS = ("circle", "diamond", "square", "triangle-up", "x", "star")
MOST_PAIRED = 15


def _rows(x: str, count: int) -> go.Figure:
    fig = figure(x, height=130 + count)
    return fig.update_yaxes(type="category", autorange="reversed", dtick=1)


def forest(groups: Any, x: Names = None, *, names: Names = None, zero: bool = True) -> go.Figure:
    """Plot means and 89% intervals, a row for each parameter of a fit or name in `{name: draws}`.

    `{model: fit}` or `{model: {name: draws}}` sets several models side by side. A DataFrame of
    draws can stand for a fit. `x` is the axis title, and `names` chooses rows; a list, or the name
    of a fit's parameter, does so in the place of `x` too.
    """
    nested = (
        isinstance(groups, Mapping)
        and not isinstance(groups, xr.DataTree)
        and any(isinstance(value, Mapping | pd.DataFrame) for value in groups.values())
    )
    sources: Any = groups if nested else {None: groups}
    if names is None and (not isinstance(x, str) or all(_has(one, x) for one in sources.values())):
        names = x
    series = {label: named_draws(source, names) for label, source in sources.items()}
    rows = {name for columns in series.values() for name in columns}
    fig = _rows(x if isinstance(x, str) else "value", len(rows) * (14 + 12 * len(series)))
    for k, (label, columns) in enumerate(series.items()):
        longest = max(map(len, columns.values()))
        # Rows with fewer draws repeat them evenly, which hardly moves their summaries.
        draws = np.column_stack(
            [x[np.arange(longest) * len(x) // longest] for x in columns.values()]
        )
        style: dict[str, Any] = {"color": COLORS[k % 6], "symbol": SYMBOLS[k % 6]}
        intervals(fig, list(columns), draws, label, horizontal=True, **style)
        fig.data[-1].update(orientation="h", offsetgroup=str(k))
    return _side_by_side(rule(fig, x=0), 0) if zero else _side_by_side(fig)


def _has(source: Any, parameter: str) -> bool:
    return isinstance(source, xr.DataTree) and parameter in variables(source).data_vars


def _side_by_side(fig: go.Figure, *included: float) -> go.Figure:
    """Offset the marks that share a row. Plotly then stretches the axis to zero, as for bars."""
    ends = list(included)
    for mark in fig.data:
        above, below = mark.error_x.array, mark.error_x.arrayminus
        ends += [*np.add(mark.x, above), *np.subtract(mark.x, above if below is None else below)]
    room = 0.06 * np.ptp(ends)
    fig.update_xaxes(range=[min(ends) - room, max(ends) + room])
    return fig.update_layout(scattermode="group", scattergap=0.4)


def comparison(table: pd.DataFrame) -> go.Figure:
    """Plot a table from `rs.compare`: each score with its SE, and with the SE of its difference."""
    if not isinstance(table, pd.DataFrame) or "dSE" not in table:
        raise TypeError("Pass the table from rs.compare. To plot estimates, use rs.plot.forest.")
    label, names = str(table.columns[0]), list(map(str, table.index))
    fig = _rows(f"{label} (lower is better)", 46 * len(table))
    for name, error, first, color, symbol in (
        ("score ± SE", "SE", 0, BLUE, "circle"),
        ("± SE of the difference from the best", "dSE", 1, ORANGE, "diamond"),
    ):
        points(fig, table[label].iloc[first:], names[first:], name, color=color, symbol=symbol)
        whiskers = {"array": table[error].iloc[first:], "width": 0, "color": color}
        fig.data[-1].update(error_x=whiskers, orientation="h", offsetgroup=error)
    return rule(_side_by_side(fig), x=table[label].iloc[0])


def trace(fit: xr.DataTree, names: Names = None, *, first: int = 500) -> go.Figure:
    """Plot the first draws of every chain, a panel for each parameter."""
    parameters = scalar_chains(fit, names)
    fig = panels(list(parameters), "draw", "value", share="x")
    for panel, chains in enumerate(parameters.values()):
        for k, chain in enumerate(chains[:, :first]):
            steps = np.arange(len(chain))
            line(fig, steps, chain, f"chain {k + 1}", color=COLORS[k % 6], panel=panel, width=0.8)
    return fig


def ranks(fit: xr.DataTree, names: Names = None, *, bins: int = 20) -> go.Figure:
    """Plot each chain's histogram of ranks among all chains, a panel for each parameter."""
    parameters = scalar_chains(fit, names)
    fig = panels(list(parameters), "rank", "draws")
    for panel, chains in enumerate(parameters.values()):
        edges = np.linspace(0.5, chains.size + 0.5, bins + 1)
        for k, chain in enumerate(rankdata(chains).reshape(chains.shape)):
            counts = np.histogram(chain, edges)[0]
            heights = np.r_[counts, counts[-1]]
            line(
                fig, edges, heights, f"chain {k + 1}", color=COLORS[k % 6], panel=panel, shape="hv"
            )
        rule(fig, y=chains.shape[1] / bins, color=GREY, panel=panel)
    return fig.update_yaxes(rangemode="tozero")


def pairs(draws: Any, names: Names = None, *, most: int = 400) -> go.Figure:
    """Plot every pair of a fit's parameters, or of named draws, thinned to `most` points."""
    table = pd.DataFrame(named_draws(draws, names))
    if not 2 <= table.shape[1] <= MOST_PAIRED:
        raise ValueError(
            f"pairs takes 2 to {MOST_PAIRED} quantities, not {table.shape[1]}. "
            "Choose them by name, as in rs.plot.pairs(fit, ['a', 'b'])."
        )
    thinned = table.iloc[:: -(-len(table) // most)]
    xs, ys = zip(*combinations(map(str, table), 2), strict=True)
    titles = [f"correlation {table[x].corr(table[y]):z.2f}" for x, y in zip(xs, ys, strict=True)]
    fig = panels(titles, xs, ys, share="")
    for panel, (x, y) in enumerate(zip(xs, ys, strict=True)):
        points(fig, thinned[x], thinned[y], panel=panel, size=4, opacity=0.5)
    return fig
