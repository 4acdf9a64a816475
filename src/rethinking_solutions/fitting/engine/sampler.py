"""Running nutpie's NUTS on a density, or fetching the draws that it made before."""

import ctypes
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import nutpie
import pyarrow
from numpy.typing import NDArray
from nutpie.compiled_pyfunc import from_pyfunc

from ... import settings
from ..progress import progress
from . import store
from .density import Density, Floats, ValueAndGradient
from .identity import identify

STATISTICS = ("diverging", "n_steps", "depth", "step_size", "energy")
# With a cheaper gradient, chains side by side only queue for Python's lock.
SECONDS_WORTH_THREADS = 40e-6
SAMPLING_SOURCE = [
    Path(__file__).with_name(f"{name}.py").read_text(encoding="utf-8")
    for name in ("compiling", "density", "sampler")
]


@dataclass(frozen=True)
class Plan:
    """Everything besides the density that decides the draws."""

    seed: int
    starts: Floats
    jitter: NDArray[np.bool_]
    draws: int = 1000
    tune: int = 1000
    target_accept: float = 0.9
    max_depth: int = 10
    adaptation: str = "diag"


def sample(density: Density, plan: Plan) -> store.Arrays:
    """Give the unconstrained `points`, the sampler's statistics, and the `seconds` it took."""
    surroundings = settings.library_versions(), SAMPLING_SOURCE
    key = density.digest and identify([], [], density.digest, plan, surroundings)
    arrays = store.read(key) if key else None
    if arrays is None:
        steps = len(plan.starts) * (plan.tune + plan.draws)
        with progress("Compiling and sampling", "draws", steps) as advance:
            arrays = _run_chains(density, plan, advance)
        if key:
            store.write(key, arrays)
    return arrays


def _run_chains(density: Density, plan: Plan, advance: Callable[[], object]) -> store.Arrays:
    suspects = density.impossible_terms(plan.starts[0])
    evaluate = density.with_gradient()
    generators = np.random.default_rng(plan.seed).spawn(len(plan.starts))
    starts = [
        _jittered(start, plan.jitter, evaluate, generator, suspects)
        for start, generator in zip(plan.starts, generators, strict=True)
    ]
    cost = min(timeit.repeat(lambda: evaluate(starts[0]), number=1, repeat=5))
    began = time.process_time()
    running, traces = [], []
    try:
        for start, generator in zip(starts, generators, strict=True):
            seed = int(generator.integers(1, 2**62))
            running.append(_launch(evaluate, start, plan, seed, advance))
            if cost < SECONDS_WORTH_THREADS:
                traces.append(running[-1].wait())
        for chain in running[len(traces) :]:
            traces.append(chain.wait())
    finally:
        for chain in running[len(traces) :]:
            chain.cancel()
    chains = [_unpack(trace, plan.draws) for trace in traces]
    arrays = {name: np.stack([chain[name] for chain in chains]) for name in chains[0]}
    return arrays | {"seconds": np.array(time.process_time() - began)}


def _jittered(
    start: Floats,
    jitter: NDArray[np.bool_],
    evaluate: ValueAndGradient,
    generator: np.random.Generator,
    suspects: list[str],
) -> Floats:
    # Even a fixed start moves a little, since nutpie cannot begin where a gradient is exactly 0.
    width = np.where(jitter, 1, 1e-4)
    # A slope on large values cannot move by much, so the scatter shrinks until it is bearable.
    level = evaluate(start)[0]
    lowest = level - 1000 * (1 + abs(level)) if np.isfinite(level) else -np.inf
    for shrinking in np.geomspace(1, 1e-12, 600):
        point: Floats = start + shrinking * width * generator.uniform(-1, 1, start.size)
        value, gradient = evaluate(point)
        if lowest < value < np.inf and np.isfinite(gradient).all():
            return point
    raise ValueError(
        f"No possible starting point: {suspects or 'the gradient'} has no finite log density. Look "
        "for data that the likelihood rules out, or pass start= with values inside the priors."
    )


def _launch(
    evaluate: ValueAndGradient, start: Floats, plan: Plan, seed: int, advance: Callable[[], object]
) -> Any:
    def on_the_chains_thread() -> ValueAndGradient:
        # Python builds and discards a thread state for every call from a foreign thread, which
        # costs more than a small gradient. Holding one open leaks a few kB for each chain.
        ctypes.pythonapi.PyGILState_Ensure()
        return evaluate

    def keep(point: Floats) -> dict[str, Floats]:
        advance()
        return {"point": point}

    target = from_pyfunc(
        start.size,
        on_the_chains_thread,
        lambda *_: keep,
        [start.dtype],
        [start.shape],
        ["point"],
        make_initial_point_fn=lambda _: start.copy(),
    )
    return nutpie.sample(
        target,
        chains=1,
        seed=seed,
        draws=plan.draws,
        tune=plan.tune,
        target_accept=plan.target_accept,
        maxdepth=plan.max_depth,
        adaptation=plan.adaptation,
        progress_bar=False,
        return_raw_trace=True,
        blocking=False,
    )


def _unpack(trace: Any, draws: int) -> store.Arrays:
    (positions,), (statistics,) = trace.get_arrow_trace()
    points = pyarrow.array(positions.column("point")).flatten().to_numpy()
    columns = {name: pyarrow.array(statistics.column(name)).to_numpy(False) for name in STATISTICS}
    columns["points"] = points.reshape(positions.num_rows, -1)
    return {name: values[-draws:] for name, values in columns.items()}
