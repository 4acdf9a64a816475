"""Evaluating a graph for every draw, on NumPy when that is sooner done than compiling."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pytensor.tensor as pt
import xarray as xr
from numpy.typing import NDArray
from pytensor.graph import vectorize_graph
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import toposort
from pytensor.scan.op import Scan
from xarray.core import indexing

from .compiling import Function, compiled, interpreted, lean_compilation, simplified

SECONDS_WORTH_COMPILING = 1.5
CELLS_AT_ONCE = 200_000
CELLS_WORTH_KEEPING = 2_000_000
TRIAL_DRAWS = 20


class OverDraws:
    """A function of one draw, applied to arrays with draws along their first axis."""

    def __init__(self, inputs: Sequence[Variable], outputs: Sequence[Variable], expected: int):
        self.inputs, self.outputs, self.expected = inputs, simplified(outputs), expected
        self.function: Function | None = None
        self.step = 1

    def __call__(self, *values: NDArray[Any]) -> list[NDArray[Any]]:
        if self.function is None:
            with lean_compilation():
                self.function = self._quicker_function([value[:TRIAL_DRAWS] for value in values])
        results: list[NDArray[Any]] = []
        total = len(values[0])
        for start in range(0, total, self.step):
            parts = self.function(*(value[start : start + self.step] for value in values))
            results = results or [
                np.empty((total, *part.shape[part.ndim - output.ndim :]), part.dtype)
                for part, output in zip(parts, self.outputs, strict=True)
            ]
            for result, part in zip(results, parts, strict=True):
                result[start : start + self.step] = part
        return results

    def _quicker_function(self, trial: list[NDArray[Any]]) -> Function:
        if not any(isinstance(node.op, Scan) for node in toposort(self.outputs)):
            batched = {
                x: pt.tensor(dtype=x.dtype, shape=(None, *x.type.shape)) for x in self.inputs
            }
            on_numpy = interpreted(list(batched.values()), vectorize_graph(self.outputs, batched))
            cells = sum(part.size for part in on_numpy(*(value[:1] for value in trial)))
            began = time.process_time()
            on_numpy(*trial)
            seconds = (time.process_time() - began) * self.expected / len(trial[0])
            if seconds < SECONDS_WORTH_COMPILING:
                self.step = max(1, CELLS_AT_ONCE // max(1, cells))
                return on_numpy
        function, constants = compiled(self.inputs, self.outputs)

        def on_one_draw(*values: NDArray[Any]) -> Sequence[NDArray[Any]]:
            return function(*(np.array(value[0], order="C") for value in values), *constants)

        on_one_draw(*trial)
        return on_one_draw


class OnDemand(xr.backends.BackendArray):
    """A (chain, draw, ...) array whose draws are computed when they are read."""

    def __init__(
        self, compute: Callable[[NDArray[np.intp]], NDArray[Any]], shape: tuple[int, ...]
    ) -> None:
        self.compute, self.shape, self.dtype = compute, shape, np.dtype(float)
        self.positions = np.arange(shape[0] * shape[1]).reshape(shape[:2])

    def as_variable(self, dims: Sequence[str]) -> Any:
        return xr.Variable(dims, indexing.LazilyIndexedArray(self), {"computed": "when read"})

    @cached_property
    def _whole(self) -> NDArray[Any]:
        return self.compute(self.positions.ravel()).reshape(self.shape)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        if self.size <= CELLS_WORTH_KEEPING or self.positions[key[:2]].size == 0:
            return np.array(self._whole[key])
        wanted = self.positions[key[:2]]
        block = self.compute(wanted.ravel()).reshape(wanted.shape + self.shape[2:])
        return block[(..., *key[2:])]

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def __deepcopy__(self, _: Any) -> "OnDemand":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return indexing.NumpyIndexingAdapter, (self._whole,)
