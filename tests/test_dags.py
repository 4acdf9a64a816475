"""The graph logic is held against the covariances of a linear system on the same graph."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import example, given, settings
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
@example(System(3471), "direct")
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


@pytest.mark.parametrize(
    "arrows",
    [
        "Z -> X, Y; X -> Y",
        "Z, X -> Y; Z -> X",
        "Z -> X, Z -> Y, X -> Y,",
        "Z -> X Z -> Y X -> Y",
        "Z->{X Y}\r\nX→Y",
        "Z -> {X -> Y}",
        "{Z, X} -> Y; X <-\n Z",
        "dag{ X Y Z Z -> X -> Y Z -> Y }",
        'dag {\nbb="0,0,1,1"\nX [exposure,pos="-1.2,0.5"]\n"Z" -> X\nZ -> Y [pos="1,2"]\nX -> Y}',
    ],
)
def test_ways_to_write_a_confounder(arrows):
    dag = rs.Dag(arrows)
    assert set(dag.graph.edges) == {("Z", "X"), ("Z", "Y"), ("X", "Y")}
    assert dag.adjustment_sets("X", "Y") == [("Z",)]


@pytest.mark.parametrize(
    "arrows",
    [
        "X <-> Y; X -> Y",
        "dag { U [unobserved] X <- U -> Y X -> Y }",
        "U [latent] U -> {X Y}; X -> Y; W",
        '"the cause; hidden" [latent] -> X, Y; X -> Y',
    ],
)
def test_hidden_causes_survive_printing(arrows):
    dag = rs.Dag(arrows)
    again = rs.Dag(repr(dag))
    assert dag.adjustment_sets("X", "Y") == again.adjustment_sets("X", "Y") == []
    assert (dag.graph.adj, dag.unobserved) == (again.graph.adj, again.unobserved)


@given(systems, st.sampled_from([" ", ", ", "\n", ";"]), st.sampled_from(["{}", "dag {{ {} }}"]))
def test_any_separator_gives_the_same_arrows(system, separator, wrapper):
    edges = set(system.dag.graph.edges)
    text = wrapper.format(separator.join(f"{a} -> {b}" for a, b in sorted(edges)))
    assert set(rs.Dag(text).graph.edges) == edges


@pytest.mark.parametrize(
    ("arrows", "advice"),
    [
        ("A -> B -> A", "cycles"),
        *[(text, "Join names") for text in ("A - B", "A -- B", "A ->", "A -> {B", "Y ~ X", "A }")],
        *[(text, "quotes") for text in ("A -> marriage rate -> D", "Z -> X Y", "my age -> D")],
        ("A -> B, C, D -> E", "ambiguous"),
        ("pdag { A -> B }", "kind of graph"),
        ("dag { A -> B }; B -> C", "Braces"),
        ("U [unobsreved]; U -> A", "unobsreved"),
        ("Z [adjusted]; Z -> A", "given="),
    ],
)
def test_bad_graphs_are_refused(arrows, advice):
    with pytest.raises(ValueError, match=advice):
        rs.Dag(arrows)
