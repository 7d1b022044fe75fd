"""Figures over several seeds: the mean, the deviation, and paired differences."""

from collections.abc import Sequence
from statistics import mean, stdev

from scipy.special import stdtrit


def deviation(values: Sequence[float]) -> float | None:
    """The sample standard deviation; None for a single value."""
    return stdev(values) if len(values) > 1 else None


def paired_difference(
    values: Sequence[float], baseline: Sequence[float]
) -> tuple[float, float | None, float | None]:
    """The mean difference, seed by seed, and the ends of its 95% interval under Student's t.

    Example:
        >>> [round(x, 2) for x in paired_difference([12, 23, 34], [10, 20, 30])]
        [3, 0.52, 5.48]
    """
    differences = [value - base for value, base in zip(values, baseline, strict=True)]
    centre, spread = mean(differences), deviation(differences)
    if spread is None:
        return centre, None, None
    margin = float(stdtrit(len(differences) - 1, 0.975)) * spread / len(differences) ** 0.5
    return centre, centre - margin, centre + margin
