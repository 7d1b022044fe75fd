"""Choosing the events on which a person's verdict would teach the model most."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..structures import Localization, Proposals, SnippetScores
from ..temporal.suppression import nms
from .base import Decoder

#: No event that scores below this share of the cut-off is asked about.
LEAST_SHARE = 1 / 6


def choose_questions(
    decoder: Decoder, scores: SnippetScores, ranked: Proposals, labels: Sequence[str] | None
) -> Proposals:
    """Events of one video, each scored by how much a verdict would teach, the most first.

    A verdict settles every snippet of its event, so a long event is worth more. If the video's
    classes are known, a likely event is worth more too, since a confirmed one teaches more than a
    rejected one. If they are not, an event is worth most at the cut-off, where the model is least
    sure. A verdict on a class's best event also decides against its rivals, so the second best is
    worth a quarter, and so on.

    Args:
        ranked: All of the decoder's detections.
        labels: The video's classes, if known. No verdict is needed to rule out the others.
    """
    least = LEAST_SHARE * decoder.cutoff
    ranked = ranked.select(ranked.scores > least)
    if labels is not None:
        ranked = ranked.select(np.isin(scores.classes, labels)[ranked.labels])
    found = ranked.select(nms(ranked.segments, ranked.scores, ranked.labels, 0))
    worth = found.segments[:, 1] - found.segments[:, 0]
    if labels is None:
        worth *= np.minimum(found.scores, decoder.cutoff) / np.maximum(found.scores, decoder.cutoff)
    else:
        worth *= np.sqrt(found.scores)
    for label in np.unique(found.labels):
        own = np.flatnonzero(found.labels == label)
        worth[own] /= np.arange(1, len(own) + 1) ** 2
    return replace(found, scores=worth).best_first()


def queue_by_turns(videos: Sequence[Localization]) -> list[Localization]:
    """Score the questions of several videos anew, so that the classes take turns in the queue.

    A class's first verdict teaches more than another's tenth.
    """
    questions = sorted(
        (-worth, number, place, video.questions.labels[place])
        for number, video in enumerate(videos)
        for place, worth in enumerate(video.questions.scores.tolist())
    )
    asked: Counter[str] = Counter()
    turns: list[tuple[int, int, int, int]] = []
    for _, number, place, label in questions:
        asked[label] += 1
        turns.append((asked[label], len(turns), number, place))
    scores = [np.zeros(len(video.questions)) for video in videos]
    for score, (*_, number, place) in enumerate(sorted(turns, reverse=True), 1):
        scores[number][place] = score
    return [
        replace(video, questions=replace(video.questions, scores=own))
        for video, own in zip(videos, scores, strict=True)
    ]
