"""Finding a density's mode and its shape there, whatever the units of the parameters.

Every distance here is measured along `axes`: rows that are each about one standard deviation long.
"""

import numpy as np
from scipy import optimize

from .density import Floats, ValueAndGradient

STEP = 1e-4
PROBE = 0.01
SEARCHES = 8


@np.errstate(all="ignore")
def find_peak(evaluate: ValueAndGradient, point: Floats) -> tuple[Floats, Floats] | None:
    """Give the mode, and axes along which the Gaussian there is standard, if the peak is round."""
    axes = _scaled_axes(evaluate, point)
    heights = [-np.inf, -np.inf]
    for _ in range(SEARCHES):
        point = _climb(evaluate, point, axes)
        heights.append(evaluate(point)[0])
        if heights[-1] - heights[-3] < 1e-4:
            break
        axes = _scaled_axes(evaluate, point)
        try:
            for _ in range(2):
                axes = np.linalg.solve(np.linalg.cholesky(_curvature(evaluate, point, axes)), axes)
                newton = axes @ evaluate(point)[1]
                point = point + (newton @ axes if newton @ newton < 1 else 0)
        except np.linalg.LinAlgError:
            continue
        if _is_round(evaluate, point, axes):
            return point, axes
    return None


def _scaled_axes(evaluate: ValueAndGradient, point: Floats) -> Floats:
    """Scale each parameter by its own curvature, measured over a step that suits that scale."""
    axes = np.eye(point.size)
    for axis in axes:
        for _ in range(12):
            (low, before), (high, after) = (evaluate(point + s * axis) for s in (-STEP, STEP))
            bend = abs(axis @ (before - after)) / (2 * STEP)
            change = np.clip(bend**-0.5, 1e-3, 1e3) if np.isfinite(low + high + bend) else 1e-3
            # A parameter with no curvature here keeps its scale.
            axis *= change if bend else 1
            if not bend or 0.1 < change < 10:
                break
    return axes


def _climb(evaluate: ValueAndGradient, point: Floats, axes: Floats) -> Floats:
    def downhill(steps: Floats) -> tuple[float, Floats]:
        value, gradient = evaluate(point + steps @ axes)
        is_possible = np.isfinite(value) and np.isfinite(gradient).all()
        return (-value, -axes @ gradient) if is_possible else (1e100, np.zeros_like(point))

    steps: Floats = optimize.minimize(downhill, np.zeros_like(point), jac=True, method="BFGS").x
    return point + steps @ axes


def _curvature(evaluate: ValueAndGradient, point: Floats, axes: Floats) -> Floats:
    changes = [evaluate(point - step)[1] - evaluate(point + step)[1] for step in STEP * axes]
    rows = np.array(changes) @ axes.T
    return np.asarray((rows + rows.T) / (4 * STEP))


def _is_round(evaluate: ValueAndGradient, point: Floats, axes: Floats) -> bool:
    """Check that the density falls away on every side as the Gaussian does.

    Towards a bound, which is infinitely far off on this scale, or along a ridge, it stays level.
    """
    for axis in axes:
        for distance in (-PROBE, PROBE):
            value, gradient = evaluate(point + distance * axis)
            if not (np.isfinite(value) and 0.7 < -axis @ gradient / distance < 1.4):
                return False
    return True
