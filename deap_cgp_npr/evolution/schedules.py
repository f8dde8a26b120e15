"""Mutation rates that change with the generation."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Decay:
    """A schedule that reads nothing but the generation, so the compiled loop can ask it ahead."""

    start: float
    end: float
    generations: int

    def __call__(self, generation: int) -> float:
        return min(1.0, self.start * (self.end / self.start) ** min(1, generation / self.generations))
