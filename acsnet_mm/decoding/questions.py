"""Choosing the events on which a person's verdict would teach the model most."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..structures import Proposals, SnippetScores
from .base import Decoder

#: No event that scores below this share of the cut-off is asked about.
LEAST_SHARE = 1 / 3


def choose_questions(
    decoder: Decoder, scores: SnippetScores, ranked: Proposals, labels: Sequence[str] | None
) -> Proposals:
    """Events of one video, each with a score from 0 to 1 for how much a verdict would teach.

    Args:
        ranked: All of the decoder's detections.
        labels: The video's classes, if known. No verdict is needed to rule out the others.
    """
    if labels is not None:
        ranked = ranked.select(np.isin(scores.classes, labels)[ranked.labels])
    found = decoder.clean(ranked, LEAST_SHARE * decoder.cutoff)
    doubt = np.minimum(found.scores / decoder.cutoff, decoder.cutoff / found.scores)
    return replace(found, scores=doubt).select(np.argsort(-doubt, kind='stable'))
