"""`quap`: the posterior as a Gaussian around its mode."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pytensor.graph.traversal import toposort
from pytensor.scan.op import Scan
from scipy import optimize

from ..results import Fit
from ..settings import rng
from ..summaries import scalar_chains
from .assembling import assemble, constrain
from .compiling import lean_compilation
from .density import Density, Floats, ValueAndGradient
from .diagnostics import FitError
from .models import to_pymc

STEP = 1e-5
# A bound is infinitely far off on the unconstrained scale, so the curvature fades towards it.
LEAST_CURVATURE_KEPT = 0.9


def quap(
    model: Any,
    seed: int = 1,
    *,
    draws: int = 10_000,
    start: Mapping[str, Any] | None = None,
    rows: Any = None,
) -> Fit:
    """Approximate the posterior by a Gaussian at its mode, on the parameters' own scale.

    `.posterior` holds draws whose mean and covariance are exactly the approximation's, and
    `.attrs["mode"]` is the mode. A mode on a boundary, or on a flat ridge, raises `FitError`.
    """
    with lean_compilation():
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
        mode, precision = _find_mode(density.with_gradient(compile_it=has_loop), origin)

        noise = rng(seed).normal(size=(draws, mode.size))
        noise -= noise.mean(axis=0)
        noise = noise @ np.linalg.inv(np.linalg.cholesky(np.atleast_2d(np.cov(noise.T)))).T
        offsets = noise @ np.linalg.inv(np.linalg.cholesky(precision))

        # The gradient is zero at the mode, so the Gaussian carries over by the linear map alone.
        steps = STEP * np.eye(mode.size)
        near = constrain(density, np.vstack([mode, mode + steps, mode - steps]))
        slopes = [np.subtract(*np.split(value[1:], 2)) / (2 * STEP) for value in near]
        values = [x[0] + np.tensordot(offsets, dx, 1) for x, dx in zip(near, slopes, strict=True)]
        result = assemble(density.model, values, 1, rows).of_model(model, rows)
        at_mode = scalar_chains(assemble(density.model, [value[:1] for value in near], 1, rows))
    result.attrs["mode"] = pd.Series({name: value.item() for name, value in at_mode.items()})
    return result


def _find_mode(evaluate: ValueAndGradient, origin: Floats) -> tuple[Floats, Floats]:
    def downhill(point: Floats) -> tuple[float, Floats]:
        value, gradient = evaluate(point)
        return (-value, -gradient) if np.isfinite(value) else (1e100, np.zeros_like(point))

    def curvature(point: Floats) -> Floats:
        steps = STEP * np.eye(point.size)
        rows = np.array([evaluate(point - step)[1] - evaluate(point + step)[1] for step in steps])
        return np.asarray((rows + rows.T) / (4 * STEP))

    point = optimize.minimize(downhill, origin, jac=True, method="BFGS").x
    try:
        rough = curvature(point)
        for _ in range(2):
            point = point + np.linalg.solve(rough, evaluate(point)[1])
        precision, (value, gradient) = curvature(point), evaluate(point)
        np.linalg.cholesky(precision)
        settled = gradient @ np.linalg.solve(precision, gradient) < 1e-6 and np.isfinite(value)
        if settled and (np.diag(precision) > LEAST_CURVATURE_KEPT * np.diag(rough)).all():
            return point, precision
    except np.linalg.LinAlgError:
        pass
    raise FitError(
        "quap found no rounded peak: the mode lies on a boundary (such as p = 1 or sigma = 0) or "
        "on a flat ridge, where a Gaussian cannot fit. Use rs.fit, or try other start= values."
    )
