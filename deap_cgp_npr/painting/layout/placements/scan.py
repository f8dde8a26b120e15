"""Every pixel, row by row."""

from ..cells import ByCoverage

PLACEMENT = ByCoverage(shuffled=False)
