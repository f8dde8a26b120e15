"""The steps of k-means, with no chance in them. Points and centres are columns."""

import numpy as np

from ..photo.fields import Field


def squared_gaps(points: Field, centers: Field) -> Field:
    """Return a row for each centre."""
    return np.square(points[:, None] - centers[:, :, None]).sum(axis=0)


def outlier(points: Field, centers: Field, share: float, weights: Field | float = 1) -> tuple[Field, float]:
    """Return the point that is further from every centre than that share of them are, and how far."""
    gaps = np.sqrt(squared_gaps(points, centers).min(axis=0)) * weights
    far = np.argsort(gaps, kind="stable")[int(share * len(gaps))]
    return points[:, far], gaps[far]


def group_sums(points: Field, centers: Field, weights: Field) -> tuple[Field, Field]:
    """Return the weighted sum of the points that are nearest to each centre, and their weight."""
    nearest = squared_gaps(points, centers).argmin(axis=0)
    sums = np.array([np.bincount(nearest, weights * each, centers.shape[1]) for each in (*points, 1)])
    return sums[:-1], sums[-1]


def spread_ratio(goal: Field, source: Field) -> float:
    """Return how many times as widely the hues of the first Oklab colours are spread."""
    return np.sqrt(goal[1:].var(axis=1).sum() / (source[1:].var(axis=1).sum() + 1e-6))
