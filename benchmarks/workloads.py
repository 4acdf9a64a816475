"""What each fresh process does: `python -m benchmarks.workloads NAME SIDE` prints its measures."""

import hashlib
import json
import sys
import time
import timeit
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import arviz as az
import pymc as pm

import rethinking_solutions as rs
import rethinking_solutions.fitting.mcmc  # Imported now, so that no timing includes it.

from . import models, stock

Measures = dict[str, Any]


def _fit_and_score(model: Any, side: str) -> rs.Fit:
    fit = rs.fit(model) if side == "ours" else stock.fit(model, scored=True)
    rs.waic(fit)
    return fit


def _seconds(work: Callable[[], Any]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def dozen(side: str) -> Measures:
    for model in models.dozen():
        _fit_and_score(model, side)
    return {}


def sweep(side: str) -> Measures:
    def one(seed: int) -> None:
        _fit_and_score(models.regression("size_ ~ u + v", models.survey(150, seed=seed)), side)

    one(0)
    return {"seconds": _seconds(lambda: [one(seed) for seed in range(1, 9)]) / 8}


def repeat(side: str) -> Measures:
    model = models.regression("visits ~ u + v", models.survey(150), "poisson")
    began = time.perf_counter()
    values = rs.draws(_fit_and_score(model, side)).to_numpy()
    return {
        "seconds": time.perf_counter() - began,
        "draws": hashlib.sha256(values.tobytes()).hexdigest(),
    }


def large(side: str) -> Measures:
    model = models.regression("size_ ~ u + v + (1|site)", models.survey(100_000, groups=300))
    began = time.perf_counter()
    if side == "ours":
        fit = rs.fit(model, expect_trouble=True)
    else:
        model.build()
        # By default the mean of every row would be stored for every draw, which takes 4.5 GB.
        names = [variable.name for variable in model.backend.model.free_RVs]
        fit = pm.sample(
            model=model.backend.model, chains=4, random_seed=1, var_names=names, progressbar=False
        )
    seconds = time.perf_counter() - began
    effective = az.ess(fit, method="bulk").to_dataset()
    fewest = min(float(values.min()) for values in effective.data_vars.values())
    return {"seconds": seconds, "per_second": fewest / seconds}


def functions(_: str) -> Measures:
    """Seconds and peak megabytes of each public call, once its structure is compiled."""
    measures: Measures = {}
    for rows in (150, 500, 5000):
        data = models.survey(rows, seed=rows)
        model = models.regression("size_ ~ u + v", data)
        fit, other = rs.fit(model), rs.fit(models.regression("size_ ~ u + w", data))
        predicted = rs.link(fit)
        calls = {
            "fit": partial(rs.fit, model),
            "quap": partial(rs.quap, model),
            "prior": partial(rs.prior, model),
            "precis": partial(rs.precis, fit),
            "draws": partial(rs.draws, fit),
            "waic": partial(rs.waic, fit),
            "psis": partial(rs.psis, fit),
            "compare": partial(rs.compare, {"a": fit, "b": other}),
            "link": partial(rs.link, fit),
            "sim": partial(rs.sim, fit),
            "pi": partial(rs.pi, predicted),
            "hpdi": partial(rs.hpdi, predicted),
            "standardize": partial(rs.standardize, data["u"]),
            "collapse": partial(rs.collapse, data),
        }
        for name, call in calls.items() if rows > 150 else ():
            seconds = min(timeit.repeat(call, number=1, repeat=2))
            tracemalloc.start()
            call()
            measures.setdefault(name, []).append(
                (seconds, tracemalloc.get_traced_memory()[1] / 1e6)
            )
            tracemalloc.stop()
    return measures


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](sys.argv[2])))
