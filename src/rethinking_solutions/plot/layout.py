"""The theme, and empty figures to draw on."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

# Mid-tones, so that each shows on both the light and the dark page.
COLORS = BLUE, ORANGE, GREEN, PURPLE, RED, GREY = (
    "#2f80d4", "#e07b16", "#17a07a", "#a472d6", "#d9485f", "#878d96",
)  # fmt: skip
PANEL_HEIGHT = 300

_AXIS = {
    "gridcolor": "rgba(135,141,150,0.2)",
    "zeroline": False,
    "automargin": True,
    "hoverformat": ".4~r",
    "title": {"standoff": 8, "font": {"size": 13}},
}
THEME = {
    "layout": {
        "colorway": COLORS,
        "colorscale": {"sequential": [[0, "rgba(47,128,212,0.04)"], [1, BLUE]]},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": GREY},
        "margin": {"l": 50, "r": 15, "t": 30, "b": 45},
        "legend": {"orientation": "h", "yref": "container", "y": 1, "yanchor": "top", "x": 0},
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1},
        "barmode": "group",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}


def figure(x: str = "", y: str = "", *, height: int = 380) -> go.Figure:
    """Start a figure with these axis titles."""
    axes = {"xaxis": {"title": x}, "yaxis": {"title": y}}
    return go.Figure(layout={"template": THEME, "height": height, **axes})


def panels(
    titles: Sequence[str],
    x: str | Sequence[str] = "",
    y: str | Sequence[str] = "",
    *,
    columns: int | None = None,
    share: str = "xy",
) -> go.Figure:
    """Start a figure with a panel for each title; marks choose theirs with `panel=`, from 0.

    Axis titles may be lists, one for each panel. `share` names the axes that have one range
    throughout. On a phone the site stacks the panels.
    """
    columns = columns or (2 if len(titles) == 4 else min(len(titles), 3))
    rows = -(-len(titles) // columns)
    across, down = 0.1, 105 / (PANEL_HEIGHT * rows)
    width, height = (1 + across) / columns, (1 + down) / rows
    fig = figure(height=PANEL_HEIGHT * rows + 50)
    layout: dict[str, Any] = {
        "annotations": [],
        "meta": {"panels": len(titles)},
        "margin": {"t": 65},
    }
    for panel, title in enumerate(titles):
        left, top = panel % columns * width, 1 - panel // columns * height
        domains = {"x": (left, left + width - across), "y": (top - height + down, top)}
        for axis, other, names in (("x", "y", x), ("y", "x", y)):
            layout[f"{axis}axis{panel + 1}"] = {
                "title": names if isinstance(names, str) else names[panel],
                "domain": [min(max(end, 0), 1) for end in domains[axis]],
                "anchor": axis_name(other, panel),
                "matches": axis if panel and axis in share else None,
            }
        place = {f"{axis}ref": f"{axis_name(axis, panel)} domain" for axis in "xy"}
        heading = {"text": title, "x": 0.5, "y": 1, "yanchor": "bottom", "showarrow": False}
        layout["annotations"].append(heading | place)
    return fig.update_layout(layout)


def axis_name(axis: str, panel: int) -> str:
    """Give Plotly's name for a panel's x or y axis."""
    return f"{axis}{panel + 1 if panel else ''}"


def slider(frames: Mapping[Any, go.Figure], title: str, *, active: int = 0) -> go.Figure:
    """Merge figures, one for each value of a setting, into one with a slider.

    The layout is that of the first; fix its axis ranges, so that they do not jump.
    """
    owners = [step for step, frame in enumerate(frames.values()) for _ in frame.data]
    traces = [trace for frame in frames.values() for trace in frame.data]
    fig = go.Figure(traces, layout=next(iter(frames.values())).layout)
    for owner, trace in zip(owners, fig.data, strict=True):
        trace.visible = owner == active
    steps = [
        {"label": str(label), "method": "restyle", "args": [{"visible": [o == k for o in owners]}]}
        for k, label in enumerate(frames)
    ]
    control = {"steps": steps, "active": active, "pad": {"t": 55}}
    control |= {"currentvalue": {"prefix": f"{title}: "}, "bgcolor": GREY, "tickcolor": GREY}
    return fig.update_layout(sliders=[control], height=fig.layout.height + 110)
