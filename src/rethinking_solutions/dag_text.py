"""Reading and writing a causal graph as text, in dagitty's notation."""

import re
from collections import Counter
from itertools import pairwise, product

import networkx as nx

NAME = r"\w[\w.'*]*"
QUOTED = r'"[^"\n]+"|\'[^\'\n]+\'|`[^`\n]+`'
ARROWS = {"->": "->", "→": "->", "<-": "<-", "←": "<-", "<->": "<->", "↔": "<->"}
SETTING = rf'{NAME}\s*=\s*(?:"[^"]*"|[\w.+-]+)'
TOKEN = re.compile(rf'{SETTING}|{QUOTED}|{NAME}|\[(?:"[^"]*"|[^]"])*\]|<->|->|<-|\S|\n')
UNOBSERVED = {"latent", "unobserved", "u"}
HARMLESS = {"exposure", "e", "source", "outcome", "o", "target", "pos", "label", "beta", "bb"}

# A chain alternates groups of nodes with the arrows between them.
Chain = list[list[str]]


def read(text: str) -> tuple[nx.DiGraph, set[str]]:
    """Give the graph and its unobserved nodes, which include a common cause for each `<->`."""
    if not isinstance(text, str):
        raise TypeError(f"Write a DAG as one string, such as 'A -> B; B -> C', not as {text!r}.")
    wrapped = re.fullmatch(r"\s*(?:dag|digraph)(?:\s+\w+)?\s*\{(.*)\}[\s;]*", text, re.DOTALL)
    if re.match(r"\s*(pdag|mag|pag|graph)\s*\{", text):
        raise ValueError("Only a dag { ... } can be read, not another kind of graph.")
    reader = _Reader(wrapped[1] if wrapped else text)
    reader.block(closer="", spaces_separate=bool(wrapped))
    return reader.graph, reader.unobserved


def write(graph: nx.DiGraph, unobserved: set[str]) -> str:
    """Give text that `read` turns back into this graph."""
    shown = {node: node if re.fullmatch(NAME, node) else f'"{node}"' for node in graph}
    arrows = [f"{shown[cause]} → {shown[effect]}" for cause, effect in graph.edges]
    alone = [shown[node] for node in nx.isolates(graph) if node not in unobserved]
    return "; ".join(arrows + alone + [f"{shown[u]} [unobserved]" for u in sorted(unobserved)])


class _Reader:
    def __init__(self, text: str) -> None:
        self.graph = nx.DiGraph()
        self.unobserved: set[str] = set()
        self.tokens = [*TOKEN.findall(text), ""]
        self.at = 0

    @property
    def token(self) -> str:
        return str(self.tokens[self.at])

    def refusal(self, advice: str) -> ValueError:
        near = " ".join(" ".join(self.tokens[max(self.at - 4, 0) : self.at + 3]).split())
        return ValueError(f"Cannot read the DAG near {near!r}. {advice}")

    def block(self, closer: str, spaces_separate: bool) -> list[str]:
        """Read statements up to `closer`, and give the nodes that they name."""
        nodes: list[str] = []
        while self.token != closer:
            if self.token in (";", "\n"):
                self.at += 1
            elif re.fullmatch(SETTING, self.token):
                self.mark([])
            else:
                for chain in self.statement(closer, spaces_separate):
                    self.connect(chain)
                    nodes += [node for group in chain[::2] for node in group]
        return nodes

    def statement(self, closer: str, spaces_separate: bool) -> list[Chain]:
        """Read chains up to a semicolon or the line's end."""
        chains, listed = [self.chain()], False
        while self.token not in (";", "\n", closer):
            comma, gap = self.token == ",", self.at
            self.at += comma
            if self.token not in (";", "\n", closer):
                chains.append(self.chain())
                listed |= comma and 1 in map(len, chains[-2:])
                if not (comma or spaces_separate):
                    self.check_space(gap, *chains[-2:])
        with_arrows = [k for k, chain in enumerate(chains) if len(chain) > 1]
        if not (listed and with_arrows):
            return chains
        if len(with_arrows) > 1:
            raise self.refusal("These commas are ambiguous. Write several nodes as 'A -> {B C}'.")
        # In "A, B -> C, D" the lone nodes belong to the nearer end of the chain.
        (k,) = with_arrows
        chains[k][0] = [node for chain in chains[: k + 1] for node in chain[0]]
        chains[k][-1] = [node for chain in chains[k:] for node in chain[-1]]
        return [chains[k]]

    def check_space(self, gap: int, before: Chain, after: Chain) -> None:
        """Refuse a space that could as well lie inside a name, as in `A -> marriage rate -> D`."""
        words = left, right = self.tokens[gap - 1], self.tokens[gap]
        marked = self.tokens[gap + 1].startswith("[") and len(before) > 1
        if left.startswith("[") or marked:
            return
        together = Counter(pairwise(self.tokens))[left, right]
        never_apart = any(
            re.fullmatch(r"[^\W\d]{2}\S*", word) and self.tokens.count(word) == together
            for word in words
        )
        if 1 in (len(before), len(after)) or never_apart:
            raise self.refusal(
                f'If "{left} {right}" is in one name, put the name in quotes. Otherwise '
                "separate arrows with ';', and write several nodes as 'A -> {B C}'."
            )

    def chain(self) -> Chain:
        chain = [self.group()]
        while (arrow := next(one for one in self.tokens[self.at :] if one != "\n")) in ARROWS:
            self.at = self.tokens.index(arrow, self.at) + 1
            while self.token == "\n":
                self.at += 1
            chain += [[ARROWS[arrow]], self.group()]
        return chain

    def group(self) -> list[str]:
        if self.token == "{":
            self.at += 1
            nodes = self.block(closer="}", spaces_separate=True)
        elif re.fullmatch(f"{NAME}|{QUOTED}", self.token):
            nodes = [self.token if re.fullmatch(NAME, self.token) else self.token[1:-1]]
            self.graph.add_nodes_from(nodes)
        else:
            raise self.refusal("Join names with ->, <- or <->, as in 'A -> {B C}; B <- D'.")
        self.at += 1
        if self.token == "{":
            raise self.refusal("Braces follow an arrow, or hold the whole of a dag { ... }.")
        while len(self.token) > 1 and self.token.startswith("["):
            self.mark(nodes)
        return nodes

    def mark(self, nodes: list[str]) -> None:
        """Read the attributes of these nodes, or of the graph if there are none."""
        for attribute in re.findall(f"{SETTING}|{NAME}", self.token):
            if attribute.lower() in UNOBSERVED:
                self.unobserved.update(nodes)
            elif attribute.partition("=")[0].strip().lower() not in HARMLESS:
                raise self.refusal(
                    f"Remove {attribute!r}. A node may be [unobserved] or [latent]; to condition "
                    "on one, pass it as given= to paths or separated."
                )
        self.at += 1

    def connect(self, chain: Chain) -> None:
        for ends, (arrow,) in zip(pairwise(chain[::2]), chain[1::2], strict=True):
            for left, right in product(*ends):
                if arrow == "<->":
                    cause = f"U({','.join(sorted([left, right]))})"
                    self.graph.add_edges_from([(cause, left), (cause, right)])
                    self.unobserved.add(cause)
                else:
                    self.graph.add_edge(*((left, right) if arrow == "->" else (right, left)))
