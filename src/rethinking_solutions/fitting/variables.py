"""What the variables of a PyMC model hold."""

from typing import Any

import numpy as np
import pymc as pm
from numpy.typing import NDArray
from pytensor.graph.basic import Constant, Variable

BAMBI_ROWS = "__obs__"


def observed_values(model: pm.Model, variable: Variable) -> NDArray[Any]:
    """Copy out the data of one likelihood."""
    data = model.rvs_to_values[variable]
    return np.array(data.data if isinstance(data, Constant) else data.eval(mode="FAST_COMPILE"))


def is_bambi_internal(model: pm.Model, variable: Variable) -> bool:
    """Tell whether Bambi's own fit would leave this out: a per-row mean or a raw group offset."""
    if BAMBI_ROWS not in model.coords:
        return False
    per_row = BAMBI_ROWS in model.named_vars_to_dims.get(variable.name, ())
    scaled = variable.name.removesuffix("_offset")
    return per_row or (scaled != variable.name and scaled in model.named_vars)
