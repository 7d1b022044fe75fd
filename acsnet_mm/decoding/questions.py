"""Choosing the events on which a person's verdict would teach the model most."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..structures import Proposals, SnippetScores
from ..temporal.suppression import nms
from .base import Decoder

#: No event that scores below this share of the cut-off is asked about.
LEAST_SHARE = 1 / 6


def choose_questions(
    decoder: Decoder, scores: SnippetScores, ranked: Proposals, labels: Sequence[str] | None
) -> Proposals:
    """Events of one video, each scored by how much a verdict would teach, the most first.

    A verdict on a class's best event also decides against its rivals in that video. So it is
    worth the snippets that are at stake: those of all the class's events, each weighted by its
    score against the best one's. The second best is worth a quarter of that, and so on.

    Args:
        ranked: All of the decoder's detections.
        labels: The video's classes, if known. No verdict is needed to rule out the others.
    """
    least = LEAST_SHARE * decoder.cutoff
    ranked = ranked.select(ranked.scores > least)
    if labels is not None:
        ranked = ranked.select(np.isin(scores.classes, labels)[ranked.labels])
    found = ranked.select(nms(ranked.segments, ranked.scores, ranked.labels, 0))
    worth = np.zeros(len(found.scores))
    for label in np.unique(found.labels):
        own = np.flatnonzero(found.labels == label)
        at_stake = np.diff(found.segments[own])[:, 0] @ found.scores[own] / found.scores[own[0]]
        worth[own] = at_stake / np.arange(1, len(own) + 1) ** 2
    return replace(found, scores=worth).select(np.argsort(-worth, kind='stable'))
