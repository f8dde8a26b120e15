"""A random pixel or, if that is painted, the next bare one."""

from ..cells import ByCoverage

PLACEMENT = ByCoverage(shuffled=True, moves_on=True)
