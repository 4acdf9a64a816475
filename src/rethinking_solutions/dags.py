"""Causal graphs: their paths, adjustment sets and implied independencies."""

from collections.abc import Callable, Iterable
from itertools import combinations, pairwise
from typing import NamedTuple

import networkx as nx
import pandas as pd

from . import dag_text

MAX_CANDIDATES = 16
Nodes = str | Iterable[str]


class Independence(NamedTuple):
    """The claim that `x` and `y` are independent once `given` is known."""

    x: str
    y: str
    given: tuple[str, ...]

    def __repr__(self) -> str:
        return f"{self.x} ⊥ {self.y}" + (f" | {', '.join(self.given)}" if self.given else "")


class Dag:
    """A causal graph, written as chains of arrows: `Dag("X <- U -> Y; X -> Y", unobserved="U")`.

    dagitty's notation works too: `dag { ... }`, `X -> {A B}`, `U [unobserved]`, and quotes round
    a name with spaces. `A <-> B` adds an unobserved common cause, called `U(A,B)`.
    """

    def __init__(self, arrows: str, unobserved: Nodes = ()) -> None:
        self.graph, marked = dag_text.read(arrows)
        if not nx.is_directed_acyclic_graph(self.graph):
            raise ValueError(f"A DAG has no cycles, and this has one: {nx.find_cycle(self.graph)}.")
        self.unobserved = self._known(unobserved) | marked

    def __repr__(self) -> str:
        return dag_text.write(self.graph, self.unobserved)

    def _known(self, nodes: Nodes) -> set[str]:
        names = {nodes} if isinstance(nodes, str) else set(nodes)
        if unknown := names - set(self.graph):
            raise ValueError(f"No node {sorted(unknown)}. This DAG has {list(self.graph)}.")
        return names

    def separated(self, x: str, y: str, given: Nodes = ()) -> bool:
        """Tell whether conditioning on `given` closes every path between `x` and `y`."""
        ends = self._known(x), self._known(y)
        return bool(nx.is_d_separator(self.graph, *ends, self._known(given)))

    def paths(self, x: str, y: str, given: Nodes = ()) -> pd.DataFrame:
        """Tabulate the paths from `x` to `y`: their kind, colliders, and whether they are open."""
        self._known([x, y])
        held, points_to = self._known(given), self.graph.has_edge
        found = nx.all_simple_paths(self.graph.to_undirected(), x, y)
        rows = []
        for path in sorted(found, key=lambda path: (len(path), path)):
            forward = [points_to(*step) for step in pairwise(path)]
            turns = zip(path[1:-1], pairwise(forward), strict=True)
            colliders = [node for node, (into, onward) in turns if into and not onward]
            is_open = held.isdisjoint(set(path[1:-1]) - set(colliders)) and all(
                held & {node, *nx.descendants(self.graph, node)} for node in colliders
            )
            steps = [
                f" {'→' if ahead else '←'} {node}"
                for ahead, node in zip(forward, path[1:], strict=True)
            ]
            kind = "causal" if all(forward) else "non-causal" if forward[0] else "back door"
            rows.append((x + "".join(steps), kind, ", ".join(colliders), is_open))
        table = pd.DataFrame(rows, columns=["path", "kind", "colliders", "open"])
        return table.set_index("path").rename_axis(None)

    def adjustment_sets(
        self, x: str, y: str, effect: str = "total", minimal: bool = True
    ) -> list[tuple[str, ...]]:
        """List the sets of observed variables that identify the total or direct effect of x on y.

        `[()]` means that no adjustment is needed, and `[]` that none will do.
        """
        self._known([x, y])
        if effect not in ("total", "direct"):
            raise ValueError(f"effect must be 'total' or 'direct', not {effect!r}.")
        carriers = nx.descendants(self.graph, x) & {y, *nx.ancestors(self.graph, y)}
        if effect == "direct":
            carriers = {y} & set(self.graph[x])
        forbidden = carriers.union(*(nx.descendants(self.graph, node) for node in carriers))
        cut = nx.restricted_view(self.graph, [], [(x, node) for node in carriers])
        return self._sets(
            {x, y} | forbidden, lambda held: nx.is_d_separator(cut, x, y, set(held)), minimal
        )

    def independencies(self) -> list[Independence]:
        """List the testable implications: each observed pair, with each minimal separating set."""
        return [
            claim
            for x, y in combinations(sorted(set(self.graph) - self.unobserved), 2)
            if not (self.graph.has_edge(x, y) or self.graph.has_edge(y, x))
            for claim in self._separations(x, y)
        ]

    def _separations(self, x: str, y: str) -> list[Independence]:
        sets = self._sets({x, y}, lambda held: self.separated(x, y, held), minimal=True)
        return [Independence(x, y, held) for held in sets]

    def _sets(
        self, excluded: set[str], works: Callable[[tuple[str, ...]], bool], minimal: bool
    ) -> list[tuple[str, ...]]:
        candidates = sorted(set(self.graph) - self.unobserved - excluded)
        if len(candidates) > MAX_CANDIDATES:
            raise ValueError(
                f"This tries every set, so it takes at most {MAX_CANDIDATES} covariates."
            )
        found: list[tuple[str, ...]] = []
        for size in range(len(candidates) + 1):
            for held in combinations(candidates, size):
                if not (minimal and any(set(held) >= set(one) for one in found)) and works(held):
                    found.append(held)
        return found
