"""The graph logic is held against the covariances of a linear system on the same graph."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rethinking_solutions as rs


class System:
    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.names = list(rng.permutation(list("ABCXY")))
        arrows = np.triu(rng.random((5, 5)) < 0.5, 1)
        self.direct = arrows * rng.uniform(0.5, 1.5, (5, 5))
        self.total = np.linalg.inv(np.eye(5) - self.direct)
        self.covariance = self.total.T @ np.diag(rng.uniform(0.5, 2, 5)) @ self.total
        edges = [f"{self.names[i]} -> {self.names[j]}" for i, j in np.argwhere(arrows)]
        self.dag = rs.Dag("; ".join(self.names + edges))

    def slope(self, x, y, given):
        columns = [self.names.index(name) for name in (x, *given)]
        covariances = self.covariance[columns]
        return np.linalg.solve(covariances[:, columns], covariances[:, self.names.index(y)])[0]


def subsets(names):
    return [held for size in range(4) for held in combinations(sorted(names), size)]


def minimal(sets):
    return [one for one in sets if not any(set(other) < set(one) for other in sets)]


systems = st.integers(0, 10_000).map(System)


@given(systems)
def test_paths_are_all_closed_exactly_when_the_slope_vanishes(system):
    for held in subsets("ABC"):
        vanishes = abs(system.slope("X", "Y", held)) < 1e-10
        assert system.dag.separated("X", "Y", held) == vanishes
        assert system.dag.paths("X", "Y", held)["open"].any() != vanishes


@settings(max_examples=200)
@given(systems, st.sampled_from(["total", "direct"]))
def test_adjustment_sets_are_those_that_recover_the_effect(system, effect):
    truth = getattr(system, effect)[system.names.index("X"), system.names.index("Y")]
    unbiased = [
        held for held in subsets("ABC") if abs(system.slope("X", "Y", held) - truth) < 1e-10
    ]
    assert system.dag.adjustment_sets("X", "Y", effect, minimal=False) == unbiased
    assert system.dag.adjustment_sets("X", "Y", effect) == minimal(unbiased)


@given(systems)
def test_independencies_are_the_minimal_vanishing_slopes(system):
    expected = []
    for x, y in combinations("ABCXY", 2):
        others = subsets(set("ABCXY") - {x, y})
        zero = [held for held in others if abs(system.slope(x, y, held)) < 1e-10]
        expected += [(x, y, held) for held in minimal(zero)]
    assert system.dag.independencies() == expected


def test_unobserved_nodes_and_kinds_of_path():
    dag = rs.Dag("X <- U -> Y; X -> Y; X -> C <- Y", unobserved="U")
    assert dag.adjustment_sets("X", "Y") == []
    assert dag.paths("X", "Y")["kind"].to_dict() == {
        "X → Y": "causal",
        "X → C ← Y": "non-causal",
        "X ← U → Y": "back door",
    }


@pytest.mark.parametrize("arrows", ["A -> B -> A", "A - B", "A <-> B", "A ->"])
def test_bad_graphs_are_refused(arrows):
    with pytest.raises(ValueError):
        rs.Dag(arrows)
