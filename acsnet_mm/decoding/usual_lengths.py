"""Using what times and clicks have taught about how long each class lasts.

A prior is (R, 2): for each label, the mean logarithm of its length, and one over the spread of that
logarithm. Where the second is 0, nothing is known and nothing changes.
"""

from dataclasses import replace

import numpy as np

from ..structures import Proposals


def _excess(found: Proposals, prior: np.ndarray, length: int) -> np.ndarray:
    """(K,) the logarithm of each length over the usual one.

    A piece that reaches the edge of its video may go on, so it is never too short.
    """
    start, end = found.segments.T
    excess = np.log(end - start) - prior[found.labels, 0]
    return np.where((start < 1) | (end > length - 1), excess.clip(min=0), excess)


def favour_usual_lengths(found: Proposals, prior: np.ndarray, length: int) -> Proposals:
    """A piece whose length is 2 spreads off keeps 70% of its score, and at 6, a third."""
    spreads = _excess(found, prior, length) * prior[found.labels, 1]
    return replace(found, scores=found.scores / np.sqrt(1 + spreads**2 / 4))


def towards_usual_lengths(
    found: Proposals, prior: np.ndarray, length: int, uncertainty: float
) -> Proposals:
    """Average each length with the usual one, by how sure each of the two is. Centres stay.

    Args:
        length: The video's.
        uncertainty: Of a detected length, in snippets. So short pieces change most.
    """
    lengths = found.segments[:, 1] - found.segments[:, 0]
    doubt = (uncertainty / lengths * prior[found.labels, 1]) ** 2
    change = -doubt / (1 + doubt) * _excess(found, prior, length).clip(-1, 1)
    growth = lengths * np.expm1(change) / 2
    return replace(found, segments=(found.segments + growth[:, None] * [-1, 1]).clip(0, length))
