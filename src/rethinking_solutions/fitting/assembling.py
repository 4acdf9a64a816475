"""From draws of the parameters to a labelled fit."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import xarray as xr
from numpy.typing import NDArray
from pytensor.graph.basic import Variable

from ..results import Fit
from .batches import OnDemand, OverDraws
from .compiling import frozen
from .density import Density, Floats
from .models import is_bambi_internal, observed_values


def constrain(density: Density, points: Floats) -> list[Floats]:
    """Map rows of unconstrained points to the parameters' own scales."""
    outputs = density.of_inputs(density.model.replace_rvs_by_values(density.model.free_RVs))
    return OverDraws(density.inputs, outputs, len(points))(*density.split(points))


def assemble(model: pm.Model, values: list[Floats], chains: int, rows: Any = None) -> Fit:
    """Label the pooled draws of the free parameters, and add all that follows from them."""
    total = len(values[0])
    inputs = [pt.tensor(dtype="float64", shape=value.shape[1:]) for value in values]
    observed = {variable: observed_values(model, variable) for variable in model.observed_RVs}
    known = dict(zip(model.free_RVs, inputs, strict=True))
    known |= {variable: pt.constant(data) for variable, data in observed.items()}

    posterior = dict(zip(model.free_RVs, values, strict=True))
    if derived := [one for one in model.deterministics if not is_bambi_internal(model, one)]:
        results = OverDraws(inputs, frozen(derived, known), total)(*values)
        posterior |= dict(zip(derived, results, strict=True))

    groups: dict[str, dict[str, Any]] = {"posterior": {}}
    for variable, pooled in posterior.items():
        if not is_bambi_internal(model, variable):
            by_chain = pooled.reshape(chains, -1, *pooled.shape[1:])
            dims = ["chain", "draw", *_dims(model, variable)]
            groups["posterior"][variable.name] = xr.Variable(dims, by_chain)
    for variable, data in observed.items():
        others = {other: value for other, value in known.items() if other is not variable}
        (given_draws,) = frozen([variable], others)
        recorded = data if rows is None else data[rows]
        dims = _dims(model, variable) if rows is None else ["row"]
        pointwise = data.ndim - getattr(variable.owner.op, "ndim_supp", 0)
        terms = OnDemand(
            _log_likelihood(given_draws, data, inputs, values, rows),
            (chains, total // chains, *recorded.shape[:pointwise]),
        ).as_variable(["chain", "draw", *dims[:pointwise]])
        groups.setdefault("log_likelihood", {})[variable.name] = terms
        groups.setdefault("observed_data", {})[variable.name] = xr.Variable(dims, recorded)
    return Fit(children={name: Fit(labelled(model, group)) for name, group in groups.items()})


def labelled(model: pm.Model, variables: dict[str, Any]) -> xr.Dataset:
    """Gather variables under the model's coordinates, numbering any axis that has none."""
    dataset = xr.Dataset(variables)
    labels = {dim: model.coords.get(dim) or range(size) for dim, size in dataset.sizes.items()}
    return dataset.assign_coords({dim: list(names) for dim, names in labels.items()})


def _dims(model: pm.Model, variable: Variable) -> list[str]:
    named = model.named_vars_to_dims.get(variable.name) or [None] * variable.ndim
    return [dim or f"{variable.name}_dim_{axis}" for axis, dim in enumerate(named)]


def _log_likelihood(
    variable: Variable,
    data: NDArray[Any],
    inputs: Sequence[Variable],
    values: list[Floats],
    rows: Any,
) -> Any:
    values = [value.copy() for value in values]

    @cache
    def function() -> OverDraws:
        return OverDraws(inputs, [pm.logp(variable, data)], len(values[0]))

    def compute(positions: NDArray[np.intp]) -> Floats:
        (terms,) = function()(*(value[positions] for value in values))
        return terms if rows is None else terms[:, rows]

    return compute
