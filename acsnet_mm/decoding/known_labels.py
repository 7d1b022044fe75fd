"""Decoding a video whose labels are known into segments that another model can learn from."""

from dataclasses import replace

import numpy as np

from ..structures import Proposals, SnippetScores
from ..structures.scores import CUT
from ..temporal.smoothing import smooth
from .base import Decoder

#: The Gaussian by which scores are smoothed first, as a share of the median event length.
SMOOTHING = 0.125


def smoothed(scores: SnippetScores, sigma: float) -> SnippetScores:
    """The prediction with each curve under a Gaussian of ``sigma`` snippets. Cuts stay sharp."""
    return replace(
        scores,
        class_curves=smooth(scores.class_curves, sigma),
        actionness=smooth(scores.actionness, sigma),
        extras={
            name: values if name == CUT else smooth(values, sigma)
            for name, values in scores.extras.items()
        },
    )


def decode_known(
    decoder: Decoder, scores: SnippetScores, labels: np.ndarray, cutoff: float | None = None
) -> Proposals:
    """Each label's clean list, in order of time. A label keeps at least its best event."""
    ranked = decoder.decode(scores, labels)
    cutoff = decoder.cutoff if cutoff is None else cutoff
    parts = []
    for label in np.unique(ranked.labels):
        own = ranked.select(ranked.labels == label)
        parts.append(decoder.clean(own, min(cutoff, own.scores.max())))
    found = Proposals.concatenate(parts)
    return found.select(np.argsort(found.segments[:, 0], kind='stable'))
