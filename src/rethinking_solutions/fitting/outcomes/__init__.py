"""The distribution of a model's outcome, for every draw and every row, old or new."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr


@dataclass
class Request:
    """What `link` or `sim` was asked. `average` and `new` are lists of names, or True for all."""

    model: Any
    fit: xr.DataTree
    data: Any
    average: Any
    new: Any
    generator: np.random.Generator
