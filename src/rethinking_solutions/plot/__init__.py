"""Plotly figures in the book's theme."""

from .charts import comparison, forest, pairs, ranks, trace
from .graphs import dag
from .layout import BLUE, COLORS, GREEN, GREY, ORANGE, PURPLE, RED, figure, panels, slider
from .marks import band, bars, curves, density, intervals, line, points, rule, segments

__all__ = [
    "BLUE", "COLORS", "GREEN", "GREY", "ORANGE", "PURPLE", "RED",
    "band", "bars", "comparison", "curves", "dag", "density", "figure", "forest", "intervals",
    "line", "pairs", "panels", "points", "ranks", "rule", "segments", "slider", "trace",
]  # fmt: skip
