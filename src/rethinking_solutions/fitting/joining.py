"""Vector concatenation as a plain loop; numba takes three seconds to compile NumPy's."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.graph import Apply, Op, node_rewriter, rewrite_graph
from pytensor.graph.basic import Variable
from pytensor.graph.rewriting.basic import in2out
from pytensor.link.numba.dispatch.basic import numba_njit, register_funcify_default_op_cache_key
from pytensor.tensor.basic import Join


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


@register_funcify_default_op_cache_key(Append)  # type: ignore[untyped-decorator]
def _append_in_numba(op: Any, **_: Any) -> Any:
    def append(head: Any, tail: Any) -> Any:
        joined = np.empty(head.size + tail.size)
        for i in range(head.size):
            joined[i] = head[i]
        for i in range(tail.size):
            joined[head.size + i] = tail[i]
        return joined

    return numba_njit(append)


def join(parts: Sequence[Any]) -> Any:
    """Concatenate float scalars and vectors."""
    if all(part.type.shape in ((), (1,)) for part in parts):
        return pt.stack([part.squeeze() for part in parts])
    return reduce(Append(), map(pt.atleast_1d, parts))


@node_rewriter([Join])  # type: ignore[untyped-decorator]
def _plain_join(fgraph: Any, node: Any) -> Any:
    (joined,) = node.outputs
    parts = [part for part in node.inputs if part.ndim]
    if joined.ndim == 1 and all(part.dtype == "float64" and part.type.shape[0] for part in parts):
        return [join(parts)]
    return None


def with_plain_joins(outputs: Sequence[Variable]) -> list[Variable]:
    """Replace the concatenations of vectors in a graph, such as Bambi's list of coefficients."""
    rewrite = in2out(_plain_join)
    return list(rewrite_graph(list(outputs), include=[], custom_rewrite=rewrite, clone=True))
