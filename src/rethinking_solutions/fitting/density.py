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

from .compiling import compiled, frozen, interpreted, simplified
from .plain_ops import join

Floats = NDArray[np.float64]
ValueAndGradient = Callable[[Floats], tuple[float, Floats]]


class Density:
    """The log posterior of a PyMC model, with each observation counted as often as in `rows`."""

    def __init__(self, model: pm.Model, rows: Any = None, jacobian: bool = True) -> None:
        self.model = model
        self.default_start = self._initial_values({})
        self.shapes = [value.shape for value in self.default_start]
        self.ends = np.cumsum([value.size for value in self.default_start])
        self.inputs = [pt.tensor(dtype="float64", shape=shape) for shape in self.shapes]
        variables = [*model.free_RVs, *model.observed_RVs, *model.potentials]
        terms = dict(zip(variables, model.logp(variables, jacobian, sum=False), strict=True))
        if rows is not None:
            terms[model.observed_RVs[0]] *= np.bincount(rows).astype(float)
        self.term_names = [variable.name for variable in variables]
        self.terms = self.of_inputs([term.sum() for term in terms.values()])
        (self.total,) = simplified([pt.add(*self.terms)])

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
        named = zip(self.term_names, terms, strict=True)
        return [name for name, term in named if not np.isfinite(term)]

    @cached_property
    def _terms_function(self) -> Any:
        return interpreted(self.inputs, self.terms)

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
    pieces = {
        part: point[end - size : end].reshape(part.type.shape) if part.ndim else point[end - 1]
        for part, size, end in zip(inputs, sizes, np.cumsum(sizes).tolist(), strict=True)
    }
    gradients = pt.grad(outputs[0], inputs, disconnected_inputs="ignore")
    gradient = join([part.ravel() if part.ndim else part for part in gradients])
    return [point], clone_replace([outputs[0], gradient], pieces, rebuild_strict=False)
