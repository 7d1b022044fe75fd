"""What every decoder does."""

from abc import ABC, abstractmethod

import numpy as np

from ..structures import Proposals, SnippetScores
from ..temporal.suppression import nms, overlapping_pairs

#: Two events are one action under two names above this IoU, and below this ratio of scores.
SAME_TIME, WEAKER = 0.6, 0.6


class Decoder(ABC):
    """Turns one video's snippet scores into segments.

    Args:
        class_threshold: Classes of at least this video-level probability are localized, and
            always the most probable one.
        cutoff: The least score of an event in the clean list.

    Attributes:
        is_local: Whether a class's detections depend on its own curve alone, and on nothing that
            is relative to the whole video. Then a long video can be predicted in pieces.
    """

    is_local = False

    def __init__(self, class_threshold: float = 0.1, cutoff: float = 0.3) -> None:
        self.class_threshold = class_threshold
        self.cutoff = cutoff

    @abstractmethod
    def decode(self, scores: SnippetScores, labels: np.ndarray) -> Proposals:
        """The detections of the given class indices, best first."""

    def likely_labels(self, scores: SnippetScores) -> np.ndarray:
        """The indices of the classes worth localizing."""
        return np.flatnonzero(scores.video >= min(self.class_threshold, scores.video.max()))

    def __call__(self, scores: SnippetScores) -> Proposals:
        """The ranked list, which mAP scores: many detections, which may overlap."""
        return self.decode(scores, self.likely_labels(scores))

    def clean(self, ranked: Proposals, cutoff: float | None = None) -> Proposals:
        """The list to show a person: confident events, best first.

        No two events of one class overlap. Events of different classes may, but where two cover
        the same time and one is clearly weaker, that one is taken for a second name of the other.
        """
        cutoff = self.cutoff if cutoff is None else cutoff
        sure = ranked.select(ranked.scores >= cutoff)
        events = sure.select(nms(sure.segments, sure.scores, sure.labels, 0))
        first, second, overlap = overlapping_pairs(events.segments, np.zeros_like(events.labels))
        better, weaker = np.minimum(first, second), np.maximum(first, second)
        same = (overlap > SAME_TIME) & (events.scores[weaker] < WEAKER * events.scores[better])
        return events.select(np.setdiff1d(np.arange(len(events.scores)), weaker[same]))

    def scoring_curves(self, scores: SnippetScores, labels: np.ndarray) -> np.ndarray:
        """(L, T) the curves of the given classes, whose contrast scores a segment."""
        return scores.class_curves[:, labels].T

    def actionness(self, scores: SnippetScores) -> np.ndarray:
        """(T,) how likely it is that any action is under way; frame AUC scores this curve."""
        return scores.actionness
