"""The decoder of ACSNet+, under which an event's score depends on its surroundings only."""

import numpy as np

from ..structures import Proposals, SnippetScores
from ..temporal.segments import level_sets
from ..temporal.smoothing import smooth
from ..temporal.suppression import fuse_boundaries, soft_nms
from .base import Decoder
from .contrast import outer_inner_contrast

#: The bound of the levels, and the least score. A typical action has 1 on this scale.
HIGHEST, MIN_SCORE = 1.25, 0.005
#: The score of an event with the model's ``least_contrast``.
CUTOFF = 0.3
#: No more values than this are compared with the levels at once, whatever the video's length.
BLOCK = 2**18


class LevelDecoder(Decoder):
    """Cuts each class's curve at fixed levels, scores the pieces, and merges the duplicates.

    It reads the class curves and the model's constants ``time_scale``, ``min_length`` and
    ``least_contrast``, but nothing that depends on the whole video. Scores lie in [0, 1].

    Args:
        levels: How many, evenly spread.
        smoothing: The sigma of the Gaussian under which the curves are cut, as a share of the
            time scale.
        inflation: The margins of Eq. 28, as a share of the piece's length.
        fusion_iou: Boundaries are averaged among pieces with at least this IoU; None for not.
        nms_sigma: Of the Gaussian soft-NMS.
        time_scale: In snippets, for a model that predicts none.
    """

    def __init__(
        self,
        levels: int = 16,
        smoothing: float = 0.05,
        inflation: float = 0.25,
        fusion_iou: float | None = 0.7,
        nms_sigma: float = 0.25,
        time_scale: float = 8.0,
        class_threshold: float = 0.0,
        cutoff: float = CUTOFF,
    ) -> None:
        super().__init__(class_threshold, cutoff)
        steps = (np.arange(levels) + 0.5) / levels
        self.levels = HIGHEST * steps
        self.smoothing = smoothing
        self.inflation = inflation
        self.fusion_iou = fusion_iou
        self.nms_sigma = nms_sigma
        self.time_scale = time_scale

    def _time_scale(self, scores: SnippetScores) -> float:
        return float(np.mean(scores.video_extras.get('time_scale', self.time_scale)))

    def _decode_block(self, scores: SnippetScores, labels: np.ndarray) -> Proposals:
        scale, curves = self._time_scale(scores), scores.class_curves[:, labels]
        row, segments = level_sets(smooth(curves, self.smoothing * scale).T, self.levels)
        long_enough = segments[:, 1] - segments[:, 0] > 0.3
        row, segments = row[long_enough], segments[long_enough]
        lengths = segments[:, 1] - segments[:, 0]
        margins = np.maximum(self.inflation * lengths, 1)
        score = outer_inner_contrast(curves.T, row, segments, margins=margins)
        score *= -np.expm1(-lengths / scores.video_extras.get('min_length', scale / 4))
        kept = score > MIN_SCORE
        row, segments, score = row[kept], segments[kept], score[kept]
        if self.fusion_iou is not None:
            segments = fuse_boundaries(segments, score, row, self.fusion_iou)
        score = soft_nms(segments, score, row, self.nms_sigma, MIN_SCORE)
        gain = np.arctanh(CUTOFF) / scores.video_extras.get('least_contrast', np.arctanh(CUTOFF))
        return Proposals(segments, labels[row], np.tanh(gain * score)).select(score > 0)

    def decode(self, scores: SnippetScores, labels: np.ndarray) -> Proposals:
        labels = labels[scores.class_curves.max(axis=0)[labels] > self.levels[0]]
        size = max(BLOCK // len(scores), 1)
        blocks = [labels[start : start + size] for start in range(0, len(labels), size)]
        found = Proposals.concatenate([self._decode_block(scores, block) for block in blocks])
        return found.best_first()

    def actionness(self, scores: SnippetScores) -> np.ndarray:
        return smooth(scores.actionness, 3 * self.smoothing * self._time_scale(scores))
