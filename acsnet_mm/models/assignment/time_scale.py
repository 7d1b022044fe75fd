"""How long a typical action lasts, measured without any times."""

from collections.abc import Sequence

import numpy as np

from ...temporal import runs
from ...temporal.smoothing import smooth

#: The smoothings, in snippets, under which lengths are measured.
SIGMAS = 0.5 * 2.4 ** np.arange(5)
#: The smoothing that is right for an action, as a share of its length.
SMOOTHING = 0.12
MAX_CURVES = 1000


def _log_lengths(curve: np.ndarray) -> np.ndarray:
    """Under each of ``SIGMAS``, the stretches above half peak: their log length, by snippet."""
    curves = np.stack([smooth(curve, sigma) for sigma in SIGMAS])
    rows, segments = runs(curves > curves.max(axis=1, keepdims=True) / 2)
    lengths = segments[:, 1] - segments[:, 0]
    return np.bincount(rows, lengths * np.log(lengths)) / np.bincount(rows, lengths)


def typical_length(curves: Sequence[np.ndarray]) -> float:
    """The geometric mean length of the stretches in which (T,) curves are high.

    Noise cuts long actions into pieces, so the curves are smoothed first, by a share of the very
    length that is sought: starting from little smoothing, the two are raised until they agree.

    Example:
        >>> round(typical_length([np.repeat([0.0, 1, 0], 20)]))
        20
    """
    sample = curves[:: len(curves) // MAX_CURVES + 1]
    logs = [_log_lengths(curve.clip(0)) for curve in sample if curve.max() > 1e-6]
    if not logs:
        return 1.0
    by_sigma = np.mean(logs, axis=0)
    log_length = by_sigma[0]
    for _ in range(10):
        log_length = np.interp(np.log(SMOOTHING) + log_length, np.log(SIGMAS), by_sigma)
    return float(np.exp(log_length))
