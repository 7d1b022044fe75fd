import numpy as np
import pytest

from acsnet_mm.formats import Events, Localization


@pytest.fixture
def localization():
    """Build one from (start, end, label, score) rows."""

    def events(rows):
        numbers = np.array([(*row[:2], row[3]) for row in rows], float).reshape(-1, 3)
        return Events(numbers[:, :2], [row[2] for row in rows], numbers[:, 2])

    def build(name, rows, duration=6.0, truth=None, source=None):
        times = (np.arange(max(round(duration / 0.64), 1)) + 0.5) * 0.64
        rising = times / duration
        curves = dict(foreground=np.ones_like(times), action=rising, context=1 - rising)
        scores = {row[2]: row[3] for row in rows}
        known = None if truth is None else events(truth)
        return Localization(name, duration, events(rows), times, curves, scores, source, known)

    return build
