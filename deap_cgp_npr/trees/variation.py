"""Crossover and mutation for trees (Baeta 2020, section 5.3). All work in place."""

import random
from typing import Any

from deap import gp

from .growth import Growth

type Tree = gp.PrimitiveTree


def _random_node(tree: Tree, function: bool) -> int:
    """Return the index of a random function, or terminal; a lone terminal serves as either."""
    while True:
        index = random.randrange(len(tree))
        if len(tree) == 1 or (tree[index].arity > 0) == function:
            return index


def cxGraft(ind1: Tree, ind2: Tree, function_prob: float = 0.9) -> tuple[Tree, Tree]:
    """Replace an argument of one of `ind1`'s functions with a subtree of `ind2`, which is left as it is.

    `function_prob` is the chance that the subtree begins with a function; the default is Koza's.
    """
    graft = ind2[ind2.searchSubtree(_random_node(ind2, random.random() < function_prob))]
    index = _random_node(ind1, function=True)
    place = slice(index, index + 1)
    for _ in range(random.randint(1, ind1[index].arity) if len(ind1) > 1 else 0):
        place = ind1.searchSubtree(place.stop)
    # A whole subtree for a whole subtree needs none of PrimitiveTree's slow checks.
    list.__setitem__(ind1, place, graft)
    return ind1, ind2


def mutSubtree(individual: Tree, growth: Growth) -> tuple[Tree]:
    """Replace a subtree of the `individual` with one of the same depth from `growth`."""
    place = individual.searchSubtree(_random_node(individual, function=True))
    individual[place] = growth.nodes(0, gp.PrimitiveTree(individual[place]).height, exact=True)
    return (individual,)


class _GrowthAsSet:
    """Looks to DEAP's operators like a primitive set whose one terminal is drawn anew each time."""

    def __init__(self, growth: Growth) -> None:
        self.growth, self.primitives = growth, growth.pset.primitives

    @property
    def terminals(self) -> dict[Any, list[gp.Terminal]]:
        return {self.growth.pset.ret: [self.growth.terminal()]}


def mutTree(individual: Tree, growth: Growth) -> tuple[Tree]:
    """Mutate the `individual` by a subtree, point, promotion or demotion, with equal chances.

    New nodes come from `growth`.
    """
    kind = random.randrange(4)
    if kind == 0:
        return mutSubtree(individual, growth)
    if kind == 1:
        return gp.mutShrink(individual)
    return (gp.mutNodeReplacement if kind == 2 else gp.mutInsert)(individual, _GrowthAsSet(growth))
