"""Plain loops for a few operations whose general forms take numba seconds to compile."""

from collections.abc import Sequence
from functools import reduce
from itertools import groupby
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.gradient import disconnected_type
from pytensor.graph import Apply, Op, node_rewriter, rewrite_graph
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.rewriting.basic import in2out
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_default_op_cache_key
from pytensor.tensor.basic import Join
from pytensor.tensor.math import Dot


class Append(Op):  # type: ignore[misc]
    """Put one float vector after another."""

    __props__ = ()

    def make_node(self, head: Any, tail: Any) -> Any:
        lengths = head.type.shape + tail.type.shape
        length = None if None in lengths else sum(lengths)
        return Apply(self, [head, tail], [pt.vector(shape=(length,), dtype="float64")])

    def perform(self, node: Any, inputs: Any, outputs: Any) -> None:
        outputs[0][0] = np.concatenate(inputs)

    def pullback(self, inputs: Any, outputs: Any, cotangents: Any) -> Any:
        cut = inputs[0].type.shape[0] or inputs[0].shape[0]
        return [cotangents[0][:cut], cotangents[0][cut:]]


class Predictor(Op):  # type: ignore[misc]
    """Weight the rows of `columns` by a vector and add them up or, `reverse`, dot each with it."""

    __props__ = ("reverse", "width")

    def __init__(self, width: int, reverse: bool = False) -> None:
        self.width, self.reverse = width, reverse

    def make_node(self, columns: Any, vector: Any) -> Any:
        length = self.width if self.reverse else columns.type.shape[1]
        return Apply(self, [columns, vector], [pt.vector(shape=(length,), dtype="float64")])

    def perform(self, node: Any, inputs: Any, outputs: Any) -> None:
        columns, vector = inputs
        outputs[0][0] = columns @ vector if self.reverse else vector @ columns

    def connection_pattern(self, node: Any) -> list[list[bool]]:
        return [[False], [True]]

    def pullback(self, inputs: Any, outputs: Any, cotangents: Any) -> Any:
        other_way = Predictor(self.width, not self.reverse)
        return [disconnected_type(), other_way(inputs[0], cotangents[0])]


def _append(head: Any, tail: Any) -> Any:
    joined = np.empty(head.size + tail.size)
    for i in range(head.size):
        joined[i] = head[i]
    for i in range(tail.size):
        joined[head.size + i] = tail[i]
    return joined


def _weighted_sum(columns: Any, weights: Any) -> Any:
    total = np.zeros(columns.shape[1])
    for j in range(columns.shape[0]):
        weight = weights[j]
        for i in range(total.size):
            total[i] += columns[j, i] * weight
    return total


def _dot_each(columns: Any, vector: Any) -> Any:
    products = np.empty(columns.shape[0])
    for j in range(products.size):
        product = 0.0
        for i in range(columns.shape[1]):
            product += columns[j, i] * vector[i]
        products[j] = product
    return products


_LOOPS = {loop: numba_njit(loop) for loop in (_append, _weighted_sum, _dot_each)}
register_funcify_default_op_cache_key(Append)(lambda op, **_: _LOOPS[_append])
register_funcify_default_op_cache_key(Predictor)(
    lambda op, **_: _LOOPS[_dot_each if op.reverse else _weighted_sum]
)


def join(parts: Sequence[Any]) -> Any:
    """Concatenate float scalars and vectors."""
    vectors = []
    for are_scalars, run in groupby(parts, lambda part: part.type.shape in ((), (1,))):
        members = list(run)
        vectors += [pt.stack([part.squeeze() for part in members])] if are_scalars else members
    return reduce(Append(), vectors)


def _plain_join(fgraph: Any, node: Any) -> Any:
    (joined,) = node.outputs
    parts = [part for part in node.inputs if part.ndim]
    if joined.ndim == 1 and all(part.dtype == "float64" and part.type.shape[0] for part in parts):
        return [join(parts)]
    return None


def _plain_product(fgraph: Any, node: Any) -> Any:
    matrix, column = node.inputs
    is_design = isinstance(matrix, Constant) and min(matrix.data.shape) > 1
    if is_design and column.dtype == "float64" and column.type.shape == (matrix.data.shape[1], 1):
        columns = pt.constant(np.ascontiguousarray(matrix.data.T, dtype=float))
        return [Predictor(matrix.data.shape[1])(columns, column.squeeze(1))[:, None]]
    return None


def with_plain_ops(outputs: Sequence[Variable]) -> list[Variable]:
    """Swap the loops in for concatenations of vectors and for data times coefficients."""
    rewrite = in2out(node_rewriter([Join])(_plain_join), node_rewriter([Dot])(_plain_product))
    return list(rewrite_graph(list(outputs), include=[], custom_rewrite=rewrite, clone=True))
