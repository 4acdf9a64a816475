"""`quap`: the posterior as a Gaussian around its mode."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pytensor.graph.traversal import toposort
from pytensor.scan.op import Scan

from ..results import Fit
from ..seeds import stream
from ..summaries import scalar_chains
from .assembling import assemble, constrain
from .checks import to_pymc
from .diagnostics import FitError
from .engine.compiling import lean_compilation
from .engine.density import Density, Floats
from .engine.peak import STEP, find_peak
from .progress import progress
from .variables import observed_values

# Parameters times observations.
WORK_WORTH_COMPILING = 500_000


def quap(
    model: Any,
    seed: int | None = None,
    *,
    draws: int = 10_000,
    start: Mapping[str, Any] | None = None,
    rows: Any = None,
) -> Fit:
    """Approximate the posterior by a Gaussian at its mode, on the parameters' own scale.

    `.posterior` holds draws whose mean and covariance are exactly the approximation's, and
    `.attrs["mode"]` is the mode. A mode on a boundary, or on a flat ridge, raises `FitError`.
    """
    with lean_compilation(), progress("Finding the mode", "steps") as advance:
        density = Density(to_pymc(model, rows), rows, jacobian=False)
        origin = density.start(start or {})
        if impossible := density.impossible_terms(origin):
            raise ValueError(
                f"The starting point is impossible for {impossible}. Look for data that the "
                "likelihood rules out, or pass start= with values inside the priors."
            )
        if draws <= 2 * origin.size:
            raise ValueError(f"quap needs more than {2 * origin.size} draws for this model.")
        has_loop = any(isinstance(node.op, Scan) for node in toposort([density.total]))
        observations = sum(
            observed_values(density.model, x).size for x in density.model.observed_RVs
        )
        is_large = origin.size * observations > WORK_WORTH_COMPILING
        with_gradient = density.with_gradient(compile_it=has_loop or is_large)

        def evaluate(point: Floats) -> tuple[float, Floats]:
            advance()
            return with_gradient(point)

        if (peak := find_peak(evaluate, origin)) is None:
            raise FitError(
                "quap found no rounded peak: the mode lies on a boundary (such as p = 1 or sigma = "
                "0) or on a flat ridge, where a Gaussian cannot fit. Use rs.fit, or try other "
                "start= values."
            )
        mode, axes = peak
        noise = stream(seed, "quap", density.digest).normal(size=(draws, mode.size))
        noise -= noise.mean(axis=0)
        noise = noise @ np.linalg.inv(np.linalg.cholesky(np.atleast_2d(np.cov(noise.T)))).T

        # The gradient is zero at the mode, so the Gaussian carries over by the linear map alone.
        near = constrain(density, np.vstack([mode, mode + STEP * axes, mode - STEP * axes]))
        slopes = [np.subtract(*np.split(value[1:], 2)) / (2 * STEP) for value in near]
        values = [x[0] + np.tensordot(noise, dx, 1) for x, dx in zip(near, slopes, strict=True)]
        result = assemble(model, values, 1, rows)
        at_mode = scalar_chains(assemble(model, [value[:1] for value in near], 1, rows))
    result.attrs["mode"] = pd.Series({name: value.item() for name, value in at_mode.items()})
    return result
