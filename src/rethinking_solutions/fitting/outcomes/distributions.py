"""The means and random draws of PyMC distributions whose parameters are arrays of draws."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from numpy.typing import NDArray
from pymc.distributions.mixture import _BaseMixtureRV
from pymc.distributions.moments.means import mean
from pymc.distributions.truncated import TruncatedRV
from pymc.exceptions import UndefinedMomentException
from pytensor.graph.basic import Variable
from pytensor.tensor.random.op import RandomVariable, RNGConsumerOp

MOST_ROUNDS = 5000
COUNTS_OF_TRIALS = ("binomial", "beta_binomial", "multinomial", "dirichlet_multinomial")


def as_tensor(values: Any) -> Variable:
    """Wrap an array so that it broadcasts as in NumPy, and is neither copied nor hashed."""
    array = np.asarray(values)
    return pytensor.shared(array, borrow=True, shape=[1 if n == 1 else None for n in array.shape])


def computed(graph: Variable, generator: np.random.Generator) -> NDArray[Any]:
    """Evaluate a graph on NumPy, drawing whatever is random in it."""
    with pytensor.config.change_flags(mode="FAST_COMPILE"), np.errstate(all="ignore"):
        try:
            return np.require(np.asarray(pm.draw(graph, random_seed=generator)), requirements="W")
        except ValueError as error:
            raise ValueError(
                f"Cannot predict from these draws and rows: {str(error).splitlines()[0]}. The "
                "columns may differ in length, a vague prior may give absurd values, or rs.quap "
                "may have drawn a parameter out of bounds, where rs.fit would not."
            ) from None


def _remade(op: Any, parameters: list[Any], size: Any) -> Variable:
    try:
        return (op if isinstance(op, RandomVariable) else op.rebuild_rv)(*parameters, size=size)
    except (NotImplementedError, TypeError):
        raise ValueError(
            f"PyMC cannot remake {op.name or op} for all draws at once. Ask rs.link for a named "
            "variable, or use pm.sample_posterior_predictive(fit, model)."
        ) from None


def _untruncated(variable: Variable) -> Variable:
    node = variable.owner
    return node.op.base_rv_op.make_node(*node.inputs[:-2]).default_output()


def with_parameters(
    variable: Variable, replace: Callable[[Variable, int], Variable], size: tuple[int, ...] | None
) -> Variable:
    """Remake a distribution from `replace(parameter, its number of dimensions in one draw)`."""
    node, op = variable.owner, variable.owner.op
    batch = variable.ndim - op.ndim_supp
    if isinstance(op, TruncatedRV):
        base = with_parameters(_untruncated(variable), replace, size)
        return pm.Truncated.dist(base, *(replace(one, batch) for one in node.inputs[-2:]))
    parameters = [
        with_parameters(one, replace, None) if _is_component(one) else replace(one, batch + core)
        for one, core in zip(op.dist_params(node), op.ndims_params, strict=True)
    ]
    return _remade(op, parameters, size)


def _is_component(parameter: Variable) -> bool:
    """Tell a nested distribution, as in a mixture, from a model's variable, which has a name."""
    return (
        bool(parameter.owner and isinstance(parameter.owner.op, RNGConsumerOp))
        and not parameter.name
    )


def expectation(variable: Variable) -> Variable:
    """Give the mean: per trial for counts of successes, and of each level for a category."""
    node, op = variable.owner, variable.owner.op
    if isinstance(op, _BaseMixtureRV):
        weights, means, axis = _components(variable, expectation)
        return (pt.shape_padright(weights, means.ndim - axis - 1) * means).sum(axis)
    if isinstance(op, TruncatedRV) and _only_drops_zeros(variable):
        base = _untruncated(variable)
        return expectation(base) / -pt.expm1(pm.logp(base, 0))
    if op.name == "categorical":
        (chances,) = op.dist_params(node)
        size = op.size_param(node)
        has_size = isinstance(size.type, pt.TensorType)
        return pt.broadcast_to(chances, (*size, chances.shape[-1])) if has_size else chances
    if op.name in COUNTS_OF_TRIALS:
        variable = _remade(op, [1, *op.dist_params(node)[1:]], op.size_param(node))
    try:
        return mean(variable)
    except (NotImplementedError, UndefinedMomentException):
        raise ValueError(
            "PyMC has no formula for the mean of this outcome. Name a parameter, as in "
            'rs.link(fit, data, "mu"), or average the simulations of rs.sim.'
        ) from None


def simulation(variable: Variable, generator: np.random.Generator) -> Variable:
    """Give a graph that draws the variable. PyTensor would pick categories in a Python loop."""
    op = variable.owner.op
    if op.name == "categorical":
        return _picked(expectation(variable))
    if isinstance(op, TruncatedRV):
        return as_tensor(_redrawn_until_inside(variable, generator))
    if not isinstance(op, _BaseMixtureRV):
        return variable
    weights, values, axis = _components(variable, lambda one: simulation(one, generator))
    choices = _picked(pt.broadcast_to(weights, values.shape[: axis + 1]))
    return pt.take_along_axis(values, pt.shape_padright(choices, 1 + op.ndim_supp), axis).squeeze(
        axis
    )


def _redrawn_until_inside(variable: Variable, generator: np.random.Generator) -> NDArray[Any]:
    """Draw a truncated variable. PyMC's own loop would keep every round in memory."""
    lower, upper = (computed(bound, generator) for bound in variable.owner.inputs[-2:])
    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        draw = pm.compile([], _untruncated(variable), random_seed=generator.integers(2**62))
        values = np.array(draw())
        for _ in range(MOST_ROUNDS):
            if not (outside := (values < lower) | (values > upper)).any():
                return values
            values[outside] = draw()[outside]
    raise ValueError(
        "Some draws leave almost no probability within the outcome's bounds, so it cannot be "
        "simulated. Tighten the priors, or predict for less extreme rows."
    )


def _picked(chances: Variable) -> Variable:
    uniform = pm.Uniform.dist(size=chances.shape[:-1])
    return (uniform[..., None] > chances.cumsum(-1)[..., :-1]).sum(-1)


def _components(
    mixture: Variable, summary: Callable[[Variable], Variable]
) -> tuple[Variable, Variable, int]:
    """Give a mixture's weights, a summary of its components, and the axis that they lie along."""
    weights, *components = mixture.owner.op.dist_params(mixture.owner)
    parts, axis = list(map(summary, components)), mixture.ndim - mixture.owner.op.ndim_supp
    return weights, pt.stack(pt.broadcast_arrays(*parts), axis) if parts[1:] else parts[0], axis


def _only_drops_zeros(variable: Variable) -> bool:
    lower, upper = (one.eval(mode="FAST_COMPILE") for one in variable.owner.inputs[-2:])
    is_count = variable.owner.op.base_rv_op.name in ("poisson", "negative_binomial")
    return bool(is_count and np.all(lower == 1) and np.all(np.isinf(upper)))
