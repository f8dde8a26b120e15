"""A random pixel, unless it is painted."""

from ..cells import ByCoverage

PLACEMENT = ByCoverage(shuffled=True, skips=True)
