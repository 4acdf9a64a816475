"""A model's log density as a function of one flat, unconstrained vector."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from numpy.typing import NDArray
from pymc.initial_point import make_initial_point_fn
from pytensor.graph import clone_replace
from pytensor.graph.basic import Variable

from ..variables import observed_values
from .compiling import compiled, frozen, interpreted, simplified
from .identity import identify
from .merging import merged

Floats = NDArray[np.float64]
ValueAndGradient = Callable[[Floats], tuple[float, Floats]]


class Density:
    """The log posterior of a PyMC model, with each observation counted as often as in `rows`."""

    def __init__(
        self, model: pm.Model, rows: Any = None, *, jacobian: bool = True, likelihood: bool = True
    ) -> None:
        self.model = model
        self.default_start = self._initial_values({})
        self.shapes = [value.shape for value in self.default_start]
        self.ends = np.cumsum([value.size for value in self.default_start])
        self.inputs = [pt.tensor(dtype="float64", shape=shape) for shape in self.shapes]
        observed = model.observed_RVs if likelihood else []
        variables = [*model.free_RVs, *observed, *model.potentials]
        graphs = self.of_inputs(model.logp(variables, jacobian, sum=False))
        self.terms = {
            variable.name: self._summed(variable, terms, rows)
            for variable, terms in zip(variables, graphs, strict=True)
        }
        (self.total,) = simplified([pt.add(*self.terms.values())])
        self.digest = identify(self.inputs, [self.total])

    def _summed(self, variable: Variable, terms: Variable, rows: Any) -> Variable:
        if variable not in self.model.observed_RVs or not terms.ndim:
            return terms.sum()
        start = np.concatenate([value.ravel() for value in self.default_start])
        trials = start + np.random.default_rng(0).normal(0, [[0.01], [0.3]], (2, start.size))
        count = len(observed_values(self.model, variable))
        terms, places = merged(terms, count, self.inputs, list(map(self.split, trials)))
        repeats = np.bincount(places if rows is None else places[rows]).astype(float)
        if repeats.max() > 1:
            terms *= repeats.reshape(-1, *[1] * (terms.ndim - 1))
        return terms.sum()

    def of_inputs(self, outputs: list[Variable]) -> list[Variable]:
        """Restate graphs of the model's value variables as graphs of `inputs`."""
        return frozen(outputs, dict(zip(self.model.value_vars, self.inputs, strict=True)))

    def _initial_values(self, start: Mapping[str, Any]) -> list[Floats]:
        with np.errstate(all="ignore"):
            point = make_initial_point_fn(model=self.model, overrides=dict(start))(0)
        return [np.asarray(point[value.name], dtype=float) for value in self.model.value_vars]

    def start(self, start: Mapping[str, Any]) -> Floats:
        """Flatten a starting point, given by name on the parameters' own scale."""
        self.mask(list(start))
        filled = {
            name: np.broadcast_to(value, self.model[name].shape.eval(mode="FAST_COMPILE"))
            for name, value in start.items()
        }
        values = self._initial_values(filled) if start else self.default_start
        return np.concatenate([value.ravel() for value in values])

    def mask(self, names: list[str]) -> NDArray[np.bool_]:
        """Mark the places in the flat vector that belong to the named parameters."""
        known = [variable.name for variable in self.model.free_RVs]
        if unknown := set(names) - set(known):
            raise ValueError(f"No parameter {sorted(unknown)} in this model. Choose from {known}.")
        return np.repeat([name in names for name in known], np.diff(self.ends, prepend=0))

    def split(self, points: Floats) -> list[Floats]:
        """Cut flat vectors, along their last axis, into an array for each parameter."""
        parts = zip(np.split(points, self.ends[:-1], axis=-1), self.shapes, strict=True)
        return [part.reshape(points.shape[:-1] + shape) for part, shape in parts]

    def impossible_terms(self, point: Floats) -> list[str]:
        """Name the variables whose log density is not finite at a point."""
        try:
            terms = self._terms_function(*self.split(point))
        except IndexError as error:
            # Machine code would read past the end of the array and carry on.
            raise ValueError(
                f"An index in the model is out of range: {str(error).splitlines()[0]}. "
                "Python counts groups from 0; pd.factorize makes such codes."
            ) from None
        named = zip(self.terms, terms, strict=True)
        return [name for name, term in named if not np.isfinite(term)]

    @cached_property
    def _terms_function(self) -> Any:
        return interpreted(self.inputs, list(self.terms.values()))

    def with_gradient(self, compile_it: bool = True) -> ValueAndGradient:
        """Make the function that gives the log density and its gradient."""
        function, constants = (
            compiled(self.inputs, [self.total], _flat_with_gradient)
            if compile_it
            else (interpreted(*_flat_with_gradient(self.inputs, [self.total])), [])
        )

        def evaluate(point: Floats) -> tuple[float, Floats]:
            try:
                value, gradient = function(point, *constants)
            except (ArithmeticError, np.linalg.LinAlgError):
                return -np.inf, np.zeros_like(point)
            return float(value), gradient

        return evaluate


def _flat_with_gradient(
    inputs: list[Variable], outputs: list[Variable]
) -> tuple[list[Variable], list[Variable]]:
    sizes = [int(np.prod(part.type.shape)) for part in inputs]
    point = pt.vector(shape=(sum(sizes),), dtype="float64")
    places = [
        slice(end - size, end) if part.ndim else end - 1
        for part, size, end in zip(inputs, sizes, np.cumsum(sizes).tolist(), strict=True)
    ]
    pieces = {
        part: point[place].reshape(part.type.shape) if part.ndim else point[place]
        for part, place in zip(inputs, places, strict=True)
    }
    gradients = pt.grad(outputs[0], inputs, disconnected_inputs="ignore")
    # Numba takes seconds over a concatenation, but little time to fill in a vector.
    gradient = pt.empty((sum(sizes),), dtype="float64")
    for place, part in zip(places, gradients, strict=True):
        gradient = gradient[place].set(part.ravel() if part.ndim else part)
    return [point], clone_replace([outputs[0], gradient], pieces, rebuild_strict=False)
