"""The outcome of a Bambi model, from its linear predictors and its family."""

from dataclasses import dataclass
from typing import Any

import bambi as bmb
import numpy as np
import pymc as pm
import xarray as xr
from bambi.backend.utils import get_distribution_from_prior
from bambi.families.family import get_response_dist
from numpy.typing import NDArray
from pymc.distributions.distribution import support_point
from pytensor.graph.basic import Variable

from ..variables import BAMBI_ROWS
from . import Request
from .design import as_table, require, term_columns
from .distributions import as_tensor, computed, expectation, simulation


@dataclass
class FormulaOutcome(Request):
    def __post_init__(self) -> None:
        self.posterior = self.fit["posterior"].to_dataset()
        self.table = None if self.data is None else as_table(self.data)
        self.response = self.model.response_term
        rows = len(self.response.data if self.table is None else self.table)
        self.shape = self.posterior.sizes["chain"] * self.posterior.sizes["draw"], rows
        factors = [
            term.term.factor
            for parameter in self.model.conditional_parameters.values()
            for term in parameter.group_specific_terms.values()
        ]
        known = sorted({name for one in factors for name in (one.name, *one.var_names)})
        asked = [() if one is True else one for one in (self.average, self.new)]
        if unknown := {*asked[0], *asked[1]} - set(known):
            raise ValueError(f"No varying effects for {sorted(unknown)}. The model has {known}.")
        if both := set(asked[0]) & set(asked[1]) or (self.average is True is self.new and known):
            raise ValueError(f"{sorted(both)} cannot be both average and new. Choose one.")

    def link(self, name: str | None) -> NDArray[Any]:
        if name is None:
            return computed(expectation(self._distribution(lambda: 1)), self.generator)
        by_alias = {one.alias or key: key for key, one in self.model.parameters.items()}
        if by_alias.get(name, name) not in self.model.parameters:
            raise ValueError(f"There is no parameter {name!r}. Choose from {list(by_alias)}.")
        values = self._parameter(by_alias.get(name, name))
        return np.broadcast_to(values, self.shape + values.shape[2:]).copy()

    def sim(self, name: str | None) -> NDArray[Any]:
        if name not in (None, self.response.name):
            raise ValueError(f"This model's only outcome is {self.response.name!r}.")
        values = computed(
            simulation(self._distribution(self._trials), self.generator), self.generator
        )
        if self.response.categorical and self.model.family.name != "bernoulli":
            return np.asarray(np.array(self.response.term.components[0].levels)[values])
        return values

    def _distribution(self, trials: Any) -> Variable:
        family = self.model.family
        arguments = {name: self._parameter(name) for name in family.likelihood.params}
        if hasattr(family, "transform_kwargs"):
            arguments = family.transform_kwargs(arguments)
        if self.response.term.kind == "proportion" or "multinomial" in family.name:
            arguments["n"] = np.asarray(trials(), dtype=int)
        tensors = {name: as_tensor(values) for name, values in arguments.items()}
        outcome = get_response_dist(family).dist(**tensors, size=self.shape)
        if self.response.is_constrained:
            return pm.Truncated.dist(outcome, *self.response.data[0, 1:])
        return outcome

    def _trials(self) -> Any:
        is_binomial = self.response.term.kind == "proportion"
        if self.table is None:
            return self.response.data[:, 1] if is_binomial else self.response.data.sum(axis=1)
        (component,) = self.response.term.components
        call = component.call
        counts = [*call.args, *call.kwargs.values()][1] if is_binomial else call
        try:
            values = np.asarray(counts.eval(self.table, component.env), dtype=float)
        except KeyError as error:
            values = np.array(np.nan)
            require(self.table, error.args, " It gives the number of trials.")
        if not ((values >= 0) & (values % 1 == 0)).all():
            raise ValueError(f"The trials {counts} must be whole numbers, none missing.")
        return values if is_binomial else values.sum(axis=1)

    def _parameter(self, name: str) -> NDArray[Any]:
        """Give a parameter of the likelihood, as draws by rows by any levels."""
        family, parameter = self.model.family, self.model.parameters[name]
        if name in self.model.marginal_parameters:
            if isinstance(parameter.prior, bmb.Prior):
                return self._draws(parameter.alias or name)[:, None]
            return np.full((1, 1), float(parameter.prior))
        dims = ("chain", "draw", BAMBI_ROWS, *self.response.coords)
        sizes = [self.posterior.sizes["chain"], -1, self.shape[1]]
        sizes += map(len, self.response.coords.values())
        value = xr.DataArray(self._linear_predictor(parameter).reshape(sizes), dims=dims)
        if hasattr(family, "transform_linear_predictor"):
            value = family.transform_linear_predictor(self.model, value, self.posterior)
        options = getattr(family, "INVLINK_KWARGS", {})
        value = xr.apply_ufunc(family.link[name].linkinv, value, kwargs=options)
        if hasattr(family, "transform_mean"):
            value = family.transform_mean(self.model, value)
        values = value.transpose("chain", "draw", BAMBI_ROWS, ...).values
        return np.asarray(values.reshape(self.shape + values.shape[3:]))

    def _draws(self, name: str) -> NDArray[Any]:
        """Give a variable's draws, with any clusters first and any levels of the outcome last."""
        if name not in self.posterior:
            raise ValueError(f"The fit has no {name!r}, so it is not a fit of this model.")
        variable = self.posterior[name]
        first = [dim for dim in variable.dims if str(dim).endswith("__factor_dim")]
        last = [dim for dim in self.response.coords if dim in variable.dims]
        values = variable.transpose("chain", "draw", *first, ..., *last).values
        return values.reshape(-1, *values.shape[2:])

    def _linear_predictor(self, parameter: Any) -> NDArray[Any]:
        """Sum a parameter's terms, as draws by rows by levels of the outcome."""
        fitted, (count, rows) = parameter.design.data, self.shape
        width = int(np.prod([len(levels) for levels in self.response.coords.values()]))
        columns, slopes = [np.empty((rows, 0))], [np.empty((count, 0, width))]
        for name, term in parameter.terms.items():
            if name in parameter.group_specific_terms:
                continue
            columns.append(term_columns(term.term, fitted, self.table))
            is_offset = name in parameter.offset_terms
            values = np.ones((count, width)) if is_offset else self._draws(term.alias or term.name)
            slopes.append(values.reshape(count, -1, width))
        total = np.tensordot(np.hstack(slopes), np.hstack(columns), (1, 1)).transpose(0, 2, 1)
        for term in parameter.group_specific_terms.values():
            effects, clusters = self._varying_effects(term, fitted)
            effects = effects.reshape(*effects.shape[:2], -1, width)
            for k, column in enumerate(term_columns(term.term.expr, fitted, self.table).T):
                total += effects[:, clusters, k] * column[:, None]
        return np.asarray(total)

    def _varying_effects(self, term: Any, fitted: Any) -> tuple[NDArray[Any], NDArray[np.intp]]:
        """Give draws of a term's effects for some clusters, and each row's cluster among them."""
        factor, name = term.term.factor, term.alias or term.name
        effects, names = self._draws(name), {factor.name, *factor.var_names}
        by_name = [one is not True and bool(names & set(one)) for one in (self.average, self.new)]
        is_average, is_new = by_name if any(by_name) else (self.average is True, self.new is True)
        if not (is_average or is_new):
            return effects, self._known_clusters(term)
        table = fitted if self.table is None else self.table
        clusters: Any = np.zeros(self.shape[1], dtype=np.intp)
        if not is_average and (labels := sorted(factor.var_names & set(table))):
            clusters = table.groupby(labels, dropna=False, observed=True).ngroup().to_numpy()
        arguments = {
            key: as_tensor(self._draws(f"{name}_{term.hyperprior_alias.get(key, key)}")[:, None])
            if isinstance(value, bmb.Prior)
            else value
            for key, value in term.prior.args.items()
            if key not in ("initval", "transform", "default_transform")
        }
        shape = (len(effects), clusters.max() + 1, *effects.shape[2:])
        population = get_distribution_from_prior(term.prior).dist(**arguments, shape=shape)
        drawn = support_point(population) if is_average else population
        return computed(drawn, self.generator), clusters

    def _known_clusters(self, term: Any) -> NDArray[np.intp]:
        if self.table is None:
            return np.asarray(term.group_index)
        factor = term.term.factor
        advice = f" For an average or a new cluster, pass average= or new={factor.name!r}."
        require(self.table, factor.var_names, advice)
        try:
            return np.asarray(factor.eval_new_data(self.table).argmax(axis=1))
        except ValueError as error:
            raise ValueError(f"{error}{advice}") from None
