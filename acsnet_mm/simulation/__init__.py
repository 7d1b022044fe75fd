"""Simulated data, for the demo, the tests and experiments without a download."""

from .features import World, simulate
from .root import write_simulated
from .timelines import make_timelines

__all__ = ['World', 'make_timelines', 'simulate', 'write_simulated']
