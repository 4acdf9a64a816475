"""Drawing a DAG."""

from collections.abc import Mapping

import networkx as nx
import plotly.graph_objects as go

from ..dags import Dag
from .layout import BLUE, GREY, ORANGE, figure

NODE_SIZE = 40
LONGEST_INSIDE = 3


def dag(
    model: Dag,
    positions: Mapping[str, tuple[float, float]] | None = None,
    *,
    meanings: Mapping[str, str] | None = None,
    exposure: str | None = None,
    outcome: str | None = None,
    height: int = 280,
) -> go.Figure:
    """Draw a DAG: the exposure blue, the outcome orange, unobserved nodes open.

    `positions` gives each node's (x, y), by default on a circle. Hovering shows its entry in
    `meanings`, its causes and its effects.
    """
    graph = model.graph
    places = positions or nx.circular_layout(graph)
    if unplaced := set(graph) - set(places):
        raise ValueError(f"positions has no entry for {sorted(unplaced)}.")
    fig = figure(height=height)
    xs, ys = ([float(places[node][axis]) for node in graph] for axis in (0, 1))
    inside = max(map(len, graph)) <= LONGEST_INSIDE
    size = NODE_SIZE if inside else NODE_SIZE / 2
    sides = ["top center" if y > (min(ys) + max(ys)) / 2 else "bottom center" for y in ys]
    colors = [{exposure: BLUE, outcome: ORANGE}.get(node, GREY) for node in graph]
    fig.add_scatter(
        x=xs,
        y=ys,
        text=list(graph),
        mode="markers+text",
        textposition="middle center" if inside else sides,
        textfont={"size": 15},
        hovertext=[_describe(model, node, meanings or {}) for node in graph],
        hoverinfo="text",
        cliponaxis=False,
        marker={
            "size": size,
            "opacity": [1 if node in model.unobserved else 0.45 for node in graph],
            "color": colors,
            "symbol": ["circle-open" if node in model.unobserved else "circle" for node in graph],
            "line": {"width": 2, "color": colors},
        },
    )
    arrow = {"axref": "x", "ayref": "y", "text": "", "arrowhead": 2, "arrowwidth": 1.8}
    arrow |= {"arrowcolor": GREY, "standoff": size / 2 + 3, "startstandoff": size / 2 + 3}
    arrows = [
        dict(zip(("ax", "ay", "x", "y"), (*places[cause], *places[effect]), strict=True)) | arrow
        for cause, effect in graph.edges
    ]
    for axis, values in ((fig.layout.xaxis, xs), (fig.layout.yaxis, ys)):
        room = 0.2 * (max(values) - min(values)) or 1
        axis.update(visible=False, fixedrange=True, range=[min(values) - room, max(values) + room])
    return fig.update_layout(
        annotations=arrows, margin=dict.fromkeys("lrtb", 10), meta={"dag": True}
    )


def _describe(model: Dag, node: str, meanings: Mapping[str, str]) -> str:
    lines = [meanings.get(node, node) + " (unobserved)" * (node in model.unobserved)]
    for label, others in (("caused by", model.graph.pred[node]), ("causes", model.graph[node])):
        if others:
            lines.append(f"{label} {', '.join(others)}")
    return "<br>".join(lines)
