"""Holding a Bambi model to the priors that were written for it."""

import inspect
from collections.abc import Iterator
from typing import Any

import bambi as bmb
import numpy as np
import pymc as pm

GENERAL_ARGUMENTS = {"shape", "size", "dims", "initval", "transform", "default_transform"}


def distribution_arguments(distribution: Any) -> set[str]:
    """Give the keywords that a PyMC distribution acts on; it drops others without a word."""
    makers = [distribution.dist, distribution.__new__] if hasattr(distribution, "dist") else []
    return GENERAL_ARGUMENTS | {
        name
        for maker in makers or [distribution]
        for name, argument in inspect.signature(maker).parameters.items()
        if argument.kind not in (argument.VAR_KEYWORD, argument.VAR_POSITIONAL)
    }


def check_priors(model: bmb.Model) -> None:
    """Raise if the model that Bambi would fit has other priors than the ones written down."""
    if faults := list(_faults(model)):
        raise ValueError("\n".join(faults))


def _faults(model: bmb.Model) -> Iterator[str]:
    # set_priors marks every prior as the user's own, and leaves no public trace of having run.
    if model._added_priors:
        yield (
            "After set_priors, an automatic prior cannot be told from a written one. "
            "Give all the priors to bmb.Model(..., priors=...) instead."
        )
    for name, parameter in model.marginal_parameters.items():
        if isinstance(parameter.prior, bmb.Prior):
            yield from _prior_faults(name, parameter.prior)
    if model.family.name == "cumulative" and not _is_transformed(model.parameters["threshold"]):
        yield (
            "Nothing keeps the cutpoints in order. Give the prior of 'threshold' increasing "
            "values of mu, and transform=pm.distributions.transforms.ordered."
        )
    for parameter in model.conditional_parameters.values():
        for name, term in parameter.terms.items():
            if isinstance(getattr(term, "prior", None), bmb.Prior):
                yield from _prior_faults(name, term.prior)
        for name, term in parameter.group_specific_terms.items():
            chosen = model.noncentered if term.prior.noncentered is None else term.prior.noncentered
            noncentred = chosen.get(parameter.name, True) if isinstance(chosen, dict) else chosen
            if noncentred and np.any(term.prior.args.get("mu", 0) != 0):
                yield (
                    f"Bambi's non-centred form drops the mean of the prior for {name!r}. "
                    "Put that mean in a common term and set mu=0, or pass noncentered=False."
                )
        if model.center_predictors and parameter.intercept_term:
            for name, term in parameter.common_terms.items():
                if np.any(np.abs(term.data.mean(axis=0)) > 1e-9 * term.data.std(axis=0)):
                    yield (
                        f"Bambi would centre {name!r}, which moves the intercept's prior. "
                        "Pass center_predictors=False."
                    )


def _is_transformed(parameter: Any) -> bool:
    return bool({"transform", "default_transform"} & set(parameter.prior.args))


def _prior_faults(name: str, prior: bmb.Prior) -> Iterator[str]:
    # Bambi clears auto_scale on every prior that it is handed, and on none of its own.
    if prior.auto_scale:
        yield (
            f"{name!r} is left on Bambi's automatic prior. "
            f"Give it one: priors={{{name!r}: bmb.Prior(...)}}."
        )
    else:
        yield from _argument_faults(name, prior)


def _argument_faults(name: str, prior: bmb.Prior) -> Iterator[str]:
    if distribution := prior.dist or getattr(pm, prior.name, None):
        known = distribution_arguments(distribution)
        if unknown := set(prior.args) - known:
            usual = sorted(known - distribution_arguments(pm.Flat))
            yield f"The {prior.name} prior of {name!r} takes {usual}, not {sorted(unknown)}."
    for key, value in prior.args.items():
        if isinstance(value, bmb.Prior):
            yield from _argument_faults(f"{name} {key}", value)
