"""Writing a Plotly figure into a page as compact data, for figures.js to draw."""

import base64
import json
import math
from typing import Any

import numpy as np
from nbformat import NotebookNode

from ..running.jobs import PLOTLY_MIME

UNDESCRIBED = 'aria-label="Figure"'
SIGNIFICANT_DIGITS = 5
DEFAULT_HEIGHT = 450


def embedded(output: NotebookNode) -> NotebookNode:
    """Turn an output that is a figure into HTML, which myst-nb shows with no plug-in."""
    if not (plotted := output.get("data", {}).get(PLOTLY_MIME)):
        return output
    figure = {"data": compact(plotted["data"]), "layout": plotted["layout"]}
    text = json.dumps(figure, separators=(",", ":")).replace("<", "\\u003c")
    height = int(figure["layout"].get("height", DEFAULT_HEIGHT))
    markup = (
        f'<div class="rs-figure" role="group" {UNDESCRIBED} style="--height:{height}px">'
        f'<script type="application/json">{text}</script></div>'
    )
    return NotebookNode(output_type="display_data", data={"text/html": markup}, metadata={})


def compact(value: Any) -> Any:
    """Round numbers to what a screen can show; as short text they compress far better."""
    if isinstance(value, dict) and "bdata" in value:
        numbers = np.frombuffer(base64.b64decode(value["bdata"]), dtype=value["dtype"])
        shape = [int(size) for size in str(value.get("shape", -1)).split(",")]
        return compact(numbers.reshape(shape).tolist())
    if isinstance(value, dict):
        return {key: compact(item) for key, item in value.items()}
    if isinstance(value, list):
        return [compact(item) for item in value]
    if isinstance(value, float):
        if not math.isfinite(value):
            return None
        return int(value) if value.is_integer() else float(f"{value:.{SIGNIFICANT_DIGITS}g}")
    return value
