"""From draws of the parameters to a labelled fit."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import Any

import bambi as bmb
import numpy as np
import pymc as pm
import pytensor.tensor as pt
import xarray as xr
from numpy.typing import NDArray
from pytensor.compile import SharedVariable
from pytensor.graph.basic import Variable

from ..results import ROW_LABEL, Fit
from .engine.compiling import frozen, interpreted
from .engine.density import Density, Floats
from .engine.merging import merged
from .engine.over_draws import OnDemand, OverDraws
from .variables import BAMBI_ROWS, is_bambi_internal, observed_values

# A derived quantity with more values than this, such as a mean for each row, is not stored.
MOST_VALUES_STORED = 1000


def constrain(density: Density, points: Floats) -> list[Floats]:
    """Map rows of unconstrained points to the parameters' own scales."""
    outputs = density.of_inputs(density.model.replace_rvs_by_values(density.model.free_RVs))
    return OverDraws(density.inputs, outputs, len(points))(*density.split(points))


def assemble(source: Any, values: list[Floats], chains: int, rows: Any = None) -> Fit:
    """Label the pooled draws of a built model's free parameters, and add all that follows."""
    model = source.backend.model if isinstance(source, bmb.Model) else source
    sizes = chains, len(values[0]) // chains
    inputs = [pt.tensor(dtype="float64", shape=value.shape[1:]) for value in values]
    observed = {variable: observed_values(model, variable) for variable in model.observed_RVs}
    known = dict(zip(model.free_RVs, inputs, strict=True))
    known |= {variable: pt.constant(data) for variable, data in observed.items()}
    private = [value.copy() for value in values]

    posterior: dict[Variable, Any] = {
        variable: pooled.reshape(*sizes, *pooled.shape[1:])
        for variable, pooled in zip(model.free_RVs, values, strict=True)
    }
    derived = [one for one in model.deterministics if not is_bambi_internal(model, one)]
    results = _derived(frozen(derived, known), inputs, private, sizes)
    posterior |= dict(zip(derived, results, strict=True))
    groups: dict[str, dict[str, Any]] = defaultdict(dict)
    for variable, data in posterior.items():
        if not is_bambi_internal(model, variable):
            dims = ["chain", "draw", *_dims(model, variable)]
            is_lazy = isinstance(data, OnDemand)
            groups["posterior"][variable.name] = data.as_variable(dims) if is_lazy else (dims, data)
    for variable, data in observed.items():
        others = {other: value for other, value in known.items() if other is not variable}
        (given_draws,) = frozen([variable], others)
        recorded = data if rows is None else data[rows]
        dims = _dims(model, variable) if rows is None else ["row"]
        pointwise = data.ndim - getattr(variable.owner.op, "ndim_supp", 0)
        groups["log_likelihood"][variable.name] = OnDemand(
            _log_likelihood(given_draws, data, inputs, private, rows),
            (*sizes, *recorded.shape[:pointwise]),
        ).as_variable(["chain", "draw", *dims[:pointwise]])
        groups["observed_data"][variable.name] = xr.Variable(dims, recorded)
    for variable in model.data_vars:
        data = variable.get_value() if isinstance(variable, SharedVariable) else variable.data
        groups["constant_data"][variable.name] = xr.Variable(_dims(model, variable), data)

    datasets = {name: labelled(model, group) for name, group in groups.items()}
    if source is not model and rows is None:
        datasets["log_likelihood"].coords.update(_row_labels(source))
    fit = Fit(children={name: Fit(dataset) for name, dataset in datasets.items()})
    return fit.of_model(source, rows)


def _derived(
    graphs: list[Variable], inputs: list[Variable], values: list[Floats], sizes: tuple[int, int]
) -> list[Any]:
    """Compute derived quantities as (chain, draw, ...) arrays: the large ones only when read."""
    if not graphs:
        return []
    shapes = interpreted(inputs, [graph.shape for graph in graphs])(*(one[0] for one in values))
    small = [
        g for g, shape in zip(graphs, shapes, strict=True) if shape.prod() <= MOST_VALUES_STORED
    ]
    stored = iter(OverDraws(inputs, small, len(values[0]))(*values) if small else [])

    def on_demand(graph: Variable, shape: NDArray[Any]) -> OnDemand:
        function = OverDraws(inputs, [graph], len(values[0]))
        return OnDemand(
            lambda positions: function(*(value[positions] for value in values))[0],
            (*sizes, *shape.tolist()),
        )

    return [
        next(stored).reshape(*sizes, *shape) if graph in small else on_demand(graph, shape)
        for graph, shape in zip(graphs, shapes, strict=True)
    ]


def _row_labels(model: bmb.Model) -> dict[str, Any]:
    """Give the table's index as coordinates, one for each of its levels."""
    index = model.parameters[model.family.likelihood.parent].design.data.index
    return {
        f"{ROW_LABEL}{level}": (BAMBI_ROWS, np.asarray(index.get_level_values(level)))
        for level in range(index.nlevels)
    }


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
    @cache
    def function() -> tuple[OverDraws, Any]:
        terms, places = pm.logp(variable, data), None
        if terms.ndim:
            trials = [[value[draw] for value in values] for draw in (0, -1)]
            terms, places = merged(terms, len(data), inputs, trials)
            places = places if rows is None else places[rows]
            places = None if np.array_equal(places, np.arange(len(data))) else places
        return OverDraws(inputs, [terms], len(values[0])), places

    def compute(positions: NDArray[np.intp]) -> Floats:
        over_draws, places = function()
        (terms,) = over_draws(*(value[positions] for value in values))
        return terms if places is None else terms[:, places]

    return compute
