"""Marks to draw on a figure. Each takes `name`, `color` and `panel`, and returns the figure."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike, NDArray
from plotly.colors import hex_to_rgb

from ..summaries import draws_first, pi
from .layout import BLUE, GREY, axis_name


def _add(fig: go.Figure, name: str | None, panel: int, **trace: Any) -> go.Figure:
    is_new = name is not None and all(old.name != name for old in fig.data)
    defaults = {"type": "scatter", "name": name or "", "legendgroup": name, "showlegend": is_new}
    axes = {f"{axis}axis": axis_name(axis, panel) for axis in "xy"}
    listed = {key: list(value) for key, value in trace.items() if isinstance(value, range)}
    return fig.add_trace(defaults | axes | trace | listed)


def _check_paired(x: ArrayLike, y: ArrayLike) -> None:
    # Plotly draws nothing for a matrix, and cuts the longer of two lists short, both in silence.
    shapes = np.shape(x), np.shape(y)
    if len(shapes[1]) > 1 or (len(shapes[0]) == 1 and shapes[0] != shapes[1]):
        raise ValueError(
            f"This mark takes one y for each x, but their shapes are {shapes[0]} and {shapes[1]}. "
            "For draws, as from rs.link, take .mean(axis=0), or use band, intervals or curves."
        )


def _draws_at(x: ArrayLike, draws: ArrayLike) -> NDArray[np.float64]:
    values = draws_first(draws)
    if values.shape[1:] != (len(np.atleast_1d(x)),):
        raise ValueError(
            f"This mark takes a row for each draw and a column for each of the {np.size(x)} "
            f"positions, but the draws have shape {values.shape}. Give rs.link the rows that you "
            "plot, and do not average its result. Of several categories, pick one: draws[:, :, 0]."
        )
    return values


def _hover(labels: ArrayLike | None) -> dict[str, Any]:
    return {} if labels is None else {"hovertext": [str(label) for label in np.asarray(labels)]}


def points(
    fig: go.Figure, x: ArrayLike, y: ArrayLike, name: str | None = None, *,
    color: str = BLUE, panel: int = 0, hover: ArrayLike | None = None, **marker: Any,
) -> go.Figure:  # fmt: skip
    """Draw points; `hover` labels each, and `symbol`, `size` or `opacity` style them."""
    _check_paired(x, y)
    style = {"color": color, "size": 7, "opacity": 0.85} | marker
    return _add(fig, name, panel, x=x, y=y, mode="markers", marker=style, **_hover(hover))


def line(
    fig: go.Figure, x: ArrayLike, y: ArrayLike, name: str | None = None, *,
    color: str = BLUE, panel: int = 0, markers: bool = False, **stroke: Any,
) -> go.Figure:  # fmt: skip
    """Draw a line; `dash`, `width` or `shape` style it."""
    _check_paired(x, y)
    mode = "lines+markers" if markers else "lines"
    return _add(fig, name, panel, x=x, y=y, mode=mode, line={"color": color} | stroke)


def bars(
    fig: go.Figure, x: ArrayLike, heights: ArrayLike, name: str | None = None, *,
    color: str = BLUE, panel: int = 0, **bar: Any,
) -> go.Figure:  # fmt: skip
    """Draw bars; other keywords go to Plotly's bar trace."""
    _check_paired(x, heights)
    return _add(fig, name, panel, type="bar", x=x, y=heights, marker={"color": color}, **bar)


def band(
    fig: go.Figure, x: ArrayLike, draws: ArrayLike, name: str | None = None, *,
    color: str = BLUE, panel: int = 0, prob: float = 0.89, mean: bool = True,
) -> go.Figure:  # fmt: skip
    """Shade the interval of `draws` (draws by x) and, unless `mean=False`, draw their mean."""
    draws, order = _draws_at(x, draws), np.argsort(np.asarray(x))
    grid, (lower, upper) = np.asarray(x)[order], pi(draws, prob)[:, order]
    outline = {"x": np.r_[grid, grid[::-1]], "y": np.r_[upper, lower[::-1]], "mode": "lines"}
    shade = f"rgba{(*hex_to_rgb(color), 0.25 if mean else 0.16)}"
    look = {"fill": "toself", "fillcolor": shade, "line": {"width": 0}, "hoverinfo": "skip"}
    _add(fig, None if mean else name, panel, legendgroup=name, **outline, **look)
    if mean:
        line(fig, grid, draws.mean(axis=0)[order], name, color=color, panel=panel)
        fig.data[-1].update(
            customdata=np.c_[lower, upper],
            hovertemplate=f"%{{x}}: mean %{{y}}<br>{prob:.0%} interval "
            "%{customdata[0]:.3~r} to %{customdata[1]:.3~r}",
        )
    return fig


def curves(
    fig: go.Figure, x: ArrayLike, ys: ArrayLike, name: str | None = None, *,
    color: str = BLUE, panel: int = 0, opacity: float = 0.4,
) -> go.Figure:  # fmt: skip
    """Draw a thin line for each row of `ys`, such as draws from a prior."""
    if np.ndim(x) == 1 and np.ndim(ys) and np.shape(ys)[-1] > 1:
        ys = _draws_at(x, ys if np.ndim(ys) > 1 else np.atleast_2d(ys))
    gap = ((0, 0), (0, 1))
    x, y = (
        np.pad(part.astype(float), gap, constant_values=np.nan).ravel()
        for part in np.broadcast_arrays(np.asarray(x), np.atleast_2d(np.asarray(ys)))
    )
    stroke = {"color": color, "width": 1.2}
    return _add(fig, name, panel, x=x, y=y, mode="lines", line=stroke, opacity=opacity)


def segments(
    fig: go.Figure, x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike,
    name: str | None = None, *, color: str = GREY, panel: int = 0,
) -> go.Figure:  # fmt: skip
    """Join each (x0, y0) to its (x1, y1)."""
    x0, y0, x1, y1 = np.broadcast_arrays(x0, y0, x1, y1)
    return curves(fig, np.c_[x0, x1], np.c_[y0, y1], name, color=color, panel=panel, opacity=0.7)


def intervals(
    fig: go.Figure, at: ArrayLike, draws: ArrayLike, name: str | None = None, *,
    color: str = BLUE, panel: int = 0, prob: float = 0.89, horizontal: bool = False,
    hover: ArrayLike | None = None, **marker: Any,
) -> go.Figure:  # fmt: skip
    """Draw the mean and interval of each column of `draws`, at the positions or labels `at`."""
    draws = _draws_at(at, draws)
    mean, (lower, upper) = draws.mean(axis=0), pi(draws, prob)
    x, y = (mean, at) if horizontal else (at, mean)
    points(fig, x, y, name, color=color, panel=panel, hover=hover, **marker)
    whiskers = {"array": upper - mean, "arrayminus": mean - lower, "width": 0, "thickness": 1.5}
    fig.data[-1].update({"error_x" if horizontal else "error_y": whiskers | {"color": color}})
    return fig


def density(
    fig: go.Figure, draws: ArrayLike, name: str | None = None, *,
    color: str = BLUE, panel: int = 0, **stroke: Any,
) -> go.Figure:  # fmt: skip
    """Draw a smoothed density of draws."""
    from arviz_stats.base import array_stats

    grid, heights, _ = array_stats.kde(np.ravel(draws).astype(float), bw="silverman")
    return line(fig, grid[::4], heights[::4], name, color=color, panel=panel, **stroke)


def rule(
    fig: go.Figure, *, x: float | None = None, y: float | None = None,
    color: str = GREY, panel: int = 0,
) -> go.Figure:  # fmt: skip
    """Draw a dashed reference line across a panel, at `x` or at `y`."""
    place: dict[str, Any] = {}
    for axis, value in (("x", x), ("y", y)):
        ends, scale = ((0, 1), " domain") if value is None else ((value, value), "")
        place |= {f"{axis}0": ends[0], f"{axis}1": ends[1]}
        place[f"{axis}ref"] = axis_name(axis, panel) + scale
    return fig.add_shape(type="line", line={"color": color, "dash": "dash", "width": 1.5}, **place)
