"""Writing a Plotly figure into a page as compact data, for figures.js to draw."""

import base64
import json
import math
from typing import Any

import numpy as np
from docutils import nodes

from .jobs import PLOTLY_MIME

UNDESCRIBED = 'aria-label="Figure"'
SIGNIFICANT_DIGITS = 5
DEFAULT_HEIGHT = 450


class OutputRenderer:
    """A myst-nb plug-in, registered under `myst_nb.mime_renderers`."""

    mime_priority_overrides = (("*", PLOTLY_MIME, 1),)

    @staticmethod
    def handle_mime(renderer: Any, data: Any, inline: bool) -> list[nodes.Element] | None:
        if data.mime_type != PLOTLY_MIME:
            return None
        figure = {"data": compact(data.content["data"]), "layout": data.content["layout"]}
        text = json.dumps(figure, separators=(",", ":")).replace("<", "\\u003c")
        height = int(figure["layout"].get("height", DEFAULT_HEIGHT))
        markup = (
            f'<div class="rs-figure" role="group" {UNDESCRIBED} style="--height:{height}px">'
            f'<script type="application/json">{text}</script></div>'
        )
        return [nodes.raw("", markup, format="html")]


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
