"""The outcome of a PyMC model, found by following its graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytensor.tensor as pt
from numpy.typing import NDArray
from pymc.distributions.distribution import support_point
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import ancestors

from ...results import origin
from ...summaries import draws
from ..engine.compiling import reshaped
from ..engine.over_draws import OverDraws
from ..variables import observed_values
from . import Request
from .distributions import as_tensor, computed, expectation, simulation, with_parameters


@dataclass
class GraphOutcome(Request):
    def __post_init__(self) -> None:
        model = self.model
        self.draws = {one: draws(self.fit, one.name) for one in model.free_RVs}
        self.count = len(self.draws[model.free_RVs[0]])
        self.fixed = {one: self._as_fitted(one) for one in [*model.data_vars, *model.observed_RVs]}
        self.lengths = {len(self.fixed[one]) for one in model.observed_RVs if one.ndim}
        self.given = self._new_values({} if self.data is None else self.data)
        for names, summary in ((self.average, support_point), (self.new, lambda one: one)):
            for variable in self._clusters(names):
                size = self.draws[variable].shape[: 1 + variable.ndim - variable.owner.op.ndim_supp]
                self.draws[variable] = computed(
                    summary(self._distribution(variable, size)), self.generator
                )

    def link(self, name: str | None) -> NDArray[Any]:
        variable = self._target(name, "parameter")
        if variable in self.model.observed_RVs:
            return computed(expectation(self._outcome(variable)), self.generator)
        values = self._evaluated(variable)
        return values if len(values) == self.count else values.repeat(self.count, axis=0)

    def sim(self, name: str | None) -> NDArray[Any]:
        variable = self._target(name, "outcome")
        if variable not in self.model.observed_RVs:
            raise ValueError(f"{name!r} is not observed. For its values, use rs.link.")
        return computed(simulation(self._outcome(variable), self.generator), self.generator)

    def _as_fitted(self, variable: Variable) -> NDArray[Any]:
        """Give a variable's data as the fit recorded them, since `pm.set_data` may have run."""
        is_observed = variable in self.model.observed_RVs
        group: Any = self.fit.children.get("observed_data" if is_observed else "constant_data", {})
        if variable.name in group and not (is_observed and origin(self.fit).rows is not None):
            stored = group[variable.name].values
            return np.asarray(stored if variable.ndim else stored.reshape(()))
        return observed_values(self.model, variable) if is_observed else variable.get_value()

    def _new_values(self, data: Mapping[str, Any]) -> dict[Variable, NDArray[Any]]:
        named = self.model.named_vars
        columns = {named[name]: np.asarray(data[name]) for name in data if name in named}
        # A table may have spare columns, but a spare key in a dictionary is a slip.
        if len(columns) < (len(data) if isinstance(data, Mapping) else 1):
            raise ValueError(
                f"The model has no pm.Data called {sorted(set(data) - set(named))}. It has "
                f"{[one.name for one in self.model.data_vars]}. Write each predictor as "
                'x = pm.Data("x", values), and fit it again.'
            )
        lengths = {len(x) for one, x in columns.items() if x.ndim and self._is_per_row(one)}
        if len(lengths) > 1:
            raise ValueError(f"The new columns differ in length: {sorted(lengths)}.")
        has_rows = any(map(self._is_per_row, columns))
        self.rows = lengths.pop() if lengths else 1 if has_rows else None
        for variable, values in columns.items():
            if not values.ndim and variable.ndim:
                values = np.full(self.rows or 1, values)
            are_numbers = values.dtype.kind in "biuf" and np.isfinite(values).all()
            if are_numbers and values.ndim == variable.ndim:
                # An index must be integers, but a predictor that was may now have fractions.
                typed = values.astype(variable.dtype)
                columns[variable] = typed if np.array_equal(typed, values) else values
            else:
                raise ValueError(
                    f"{variable.name!r} needs numbers, none missing, with ndim {variable.ndim}."
                )
        return columns

    def _is_per_row(self, variable: Variable) -> bool:
        known = (
            self.fixed[variable] if variable in self.fixed else draws(self.fit, variable.name)[0]
        )
        is_square = known.ndim == 2 and known.shape[0] == known.shape[1]
        return bool(known.ndim and len(known) in self.lengths and not is_square)

    def _clusters(self, names: Any) -> list[Variable]:
        choices = [one.name for one in self.model.free_RVs if one.ndim]
        if names is True or set(names) - set(choices):
            raise ValueError(f"Name the variable that holds the clusters' effects, of {choices}.")
        return [self.model[name] for name in names]

    def _target(self, name: str | None, argument: str) -> Variable:
        outcomes = [one.name for one in self.model.observed_RVs]
        if name is None and len(outcomes) == 1:
            return self.model.observed_RVs[0]
        if name not in self.model.named_vars:
            others = [one.name for one in self.model.deterministics if argument == "parameter"]
            raise ValueError(f"Say what to predict, with {argument}= one of {outcomes + others}.")
        return self.model[name]

    def _outcome(self, variable: Variable) -> Variable:
        fitted = self.fixed[variable].shape[: variable.ndim - variable.owner.op.ndim_supp]
        rows = fitted if self.rows is None or not fitted else (self.rows, *fitted[1:])
        return self._distribution(variable, (self.count, *rows))

    def _distribution(self, variable: Variable, size: tuple[int, ...]) -> Variable:
        def for_each_draw(parameter: Variable, ndim: int) -> Variable:
            values = self._evaluated(parameter)
            if len(values) == 1:
                return as_tensor(values[0])
            return as_tensor(np.expand_dims(values, tuple(range(1, ndim + 2 - values.ndim))))

        return with_parameters(variable, for_each_draw, size)

    def _evaluated(self, graph: Variable) -> NDArray[Any]:
        """Give a graph's value in every draw or, if all draws agree on it, in one."""
        known = self.fixed | self.given
        used = list(ancestors([graph], blockers=[*known, *self.draws]))
        stale = [one for one in used if one in self.fixed and one not in self.given]
        if self.rows is not None and (absent := [x.name for x in stale if self._is_per_row(x)]):
            raise ValueError(f"The new data also need {absent}.")
        inputs = {
            one: pt.tensor(dtype="float64", shape=values.shape[1:])
            for one, values in self.draws.items()
            if one in used and one not in self.given
        }
        constants = {one: pt.constant(known[one]) for one in used if one in known}
        try:
            graph = reshaped(graph, inputs | constants)
            if not inputs:
                return np.asarray(graph.eval(mode="FAST_COMPILE"))[None]
            function = OverDraws(list(inputs.values()), [graph], self.count)
            return function(*(self.draws[one] for one in inputs))[0]
        except (AssertionError, IndexError, TypeError, ValueError) as error:
            raise ValueError(
                f"The new data do not fit the model: {str(error).splitlines()[0]} Each array with "
                "a value for every row must be a pm.Data, and an index must be one that was fitted."
            ) from None
