"""Random trees (Baeta 2020, section 5.2 and Table 5.5)."""

import math
import random
from dataclasses import dataclass
from typing import Any

from deap import gp

from ..errors import InputError, check_choice, check_number, check_whole
from ..language.tensor import Color, Scalar

METHODS = ("ramped", "full", "grow")
MAX_DEPTH = 100
MAX_NODES = 1_000_000


@dataclass(frozen=True)
class Growth:
    """Makes random trees over `pset`, from `min_depth` to `max_depth` deep and of up to `max_nodes`.

    Depth counts edges. `terminal_prob` is the chance that `grow` ends a branch early, `scalar_prob` the
    chance that a terminal is an ephemeral constant, and `uniform_scalar_prob` the chance that a tensor
    constant has one value rather than a colour's three.
    """

    pset: gp.PrimitiveSet
    min_depth: int = 0
    max_depth: int = 8
    max_nodes: int = MAX_NODES
    terminal_prob: float = 0.1
    scalar_prob: float = 0.33
    uniform_scalar_prob: float = 0.5

    def __post_init__(self) -> None:
        check_whole("min_depth", self.min_depth, 0, MAX_DEPTH)
        check_whole("max_depth", self.max_depth, self.min_depth, MAX_DEPTH)
        check_whole("max_nodes", self.max_nodes, 1, MAX_NODES)
        for name in ("terminal_prob", "scalar_prob", "uniform_scalar_prob"):
            check_number(name, getattr(self, name), 0, 1)
        if len({self.pset.ret, *self.pset.primitives, *self.pset.terminals}) > 1:
            raise InputError("Growth needs a set with one type; use gp.genHalfAndHalf for typed sets")
        if not self.pset.prims_count or not self.pset.terms_count:
            raise InputError("Growth needs a set with a primitive and a terminal")

    def allows(self, tree: gp.PrimitiveTree) -> bool:
        """Say whether the `tree` is within the limits."""
        return len(tree) <= self.max_nodes and self.min_depth <= tree.height <= self.max_depth

    def terminal(self) -> gp.Terminal:
        """Return a random terminal."""
        terminals = self.pset.terminals[self.pset.ret]
        ephemerals = [each for each in terminals if isinstance(each, type)]
        fixed = [each for each in terminals if not isinstance(each, type)]
        if fixed and not (ephemerals and random.random() < self.scalar_prob):
            return random.choice(fixed)
        ephemeral: Any = random.choice(ephemerals)
        node = ephemeral()
        if not isinstance(node.value, Scalar):
            return node
        if random.random() >= self.uniform_scalar_prob:
            node.value = Color(float(node.value), float(ephemeral.func()), float(ephemeral.func()))
        return gp.Terminal(node.value, False, self.pset.ret)

    def nodes(self, shallowest: int, deepest: int, exact: bool = False) -> list[Any]:
        """Return a tree in prefix order whose branches end between `shallowest` and `deepest`.

        With `exact`, one branch reaches the deepest. Branches end early where the tree would get too large.
        """
        primitives = self.pset.primitives[self.pset.ret]
        nodes: list[Any] = []
        waiting = [(0, exact)]
        while waiting:
            depth, must_go_on = waiting.pop()
            primitive = random.choice(primitives)
            ends = depth >= shallowest and not must_go_on and random.random() < self.terminal_prob
            if ends or depth == deepest or len(nodes) + len(waiting) + primitive.arity >= self.max_nodes:
                nodes.append(self.terminal())
            else:
                nodes.append(primitive)
                deep = random.randrange(primitive.arity) if must_go_on else -1
                waiting += [(depth + 1, argument == deep) for argument in range(primitive.arity)]
        return nodes

    def tree(self, depth: int | None = None, method: str = "ramped") -> list[Any]:
        """Return the nodes of one tree of up to `depth`, by default `max_depth`.

        `method` is `"full"`, `"grow"`, or `"ramped"`, which is either of them at a random depth.
        """
        check_choice("method", method, METHODS)
        depths = self._depths(depth)
        depth = depths[-1]
        if method == "ramped":
            depth, method = random.randint(depths[0], depth), random.choice(METHODS[1:])
        return self.nodes(depth if method == "full" else self.min_depth, depth)

    def _depths(self, deepest: int | None) -> range:
        deepest = self.max_depth if deepest is None else deepest
        check_whole("the first depth", deepest, self.min_depth, self.max_depth)
        # A block of lone terminals would be wasted on copies.
        return range(max(self.min_depth, min(1, deepest)), deepest + 1)

    def population(self, size: int, depth: int | None = None, method: str = "ramped") -> list[list[Any]]:
        """Return the nodes of `size` trees, with `depth` and `method` as for `tree`.

        `"ramped"` has a block for each depth, half full and half grown.
        """
        if method != "ramped":
            return [self.tree(depth, method) for _ in range(size)]
        depths = self._depths(depth)
        blocks = [depths[math.ceil((index + 1) * len(depths) / size) - 1] for index in range(size)]
        return [self.tree(block, METHODS[1 + index % 2]) for index, block in enumerate(blocks)]
