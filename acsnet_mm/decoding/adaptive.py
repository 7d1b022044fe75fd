"""A decoder for any localizer, whose levels follow the peak of each class's curve."""

import numpy as np

from ..structures import Proposals, SnippetScores
from ..temporal.segments import level_sets
from ..temporal.smoothing import smooth
from ..temporal.suppression import fuse_boundaries, soft_nms
from .base import Decoder
from .contrast import outer_inner_contrast

#: Pieces that stand out by less than this are dropped; a typical action has about 1.
MIN_CONTRAST = 0.01


class AdaptiveDecoder(Decoder):
    """Cuts each class's evidence at many levels, scores the pieces, and merges the duplicates.

    Scores lie in [0, 1], and no step of them is relative to the video, so they can be compared
    between videos. ``smoothing`` and ``min_length`` are shares of a class's time scale.

    Args:
        levels: How many thresholds, evenly spread below the peak of each curve.
        smoothing: The sigma of the Gaussian under which the evidence is cut.
        min_length: Pieces shorter than about this lose score.
        inflation: The margins of Eq. 28, as a share of the piece's length.
        fusion_iou: Boundaries are averaged among pieces with at least this IoU; None for not.
        nms_sigma: Of the Gaussian soft-NMS.
        class_power: Scores are multiplied by this power of the video-level probability.
        time_scale: In snippets, for a model that predicts none.
        max_classes: No more than this many classes of a video are localized.
    """

    def __init__(
        self,
        levels: int = 12,
        smoothing: float = 0.05,
        min_length: float = 0.25,
        inflation: float = 0.4,
        fusion_iou: float | None = 0.7,
        nms_sigma: float = 0.35,
        class_power: float = 0.35,
        time_scale: float = 8.0,
        max_classes: int = 30,
        class_threshold: float = 0.01,
        cutoff: float = 0.3,
    ) -> None:
        super().__init__(class_threshold, cutoff)
        self.levels = (np.arange(levels) + 1) / (levels + 1)
        self.smoothing = smoothing
        self.min_length = min_length
        self.inflation = inflation
        self.fusion_iou = fusion_iou
        self.nms_sigma = nms_sigma
        self.class_power = class_power
        self.time_scale = time_scale
        self.max_classes = max_classes

    def likely_labels(self, scores: SnippetScores) -> np.ndarray:
        labels = super().likely_labels(scores)
        return labels[np.argsort(-scores.video[labels], kind='stable')[: self.max_classes]]

    def _time_scales(self, scores: SnippetScores) -> np.ndarray:
        return scores.video_extras.get('time_scale', np.full(len(scores.video), self.time_scale))

    def _decode_class(self, evidence: np.ndarray, scale: float) -> tuple[np.ndarray, np.ndarray]:
        """The (K, 2) segments of one (T,) curve, and their scores."""
        curve = smooth(evidence, self.smoothing * scale)
        _, segments = level_sets(curve[None], curve.max() * self.levels)
        segments = segments[segments[:, 1] - segments[:, 0] > 0.3]
        lengths, group = segments[:, 1] - segments[:, 0], np.zeros(len(segments), int)
        margins = np.maximum(self.inflation * lengths, 1)
        score = outer_inner_contrast(evidence[None], group, segments, margins=margins)
        score *= -np.expm1(-lengths / (self.min_length * scale))
        kept = score > MIN_CONTRAST
        segments, score, group = segments[kept], score[kept], group[kept]
        if self.fusion_iou is not None:
            segments = fuse_boundaries(segments, score, group, self.fusion_iou)
        score = soft_nms(segments, score, group, self.nms_sigma, MIN_CONTRAST)
        return segments[score > 0], score[score > 0]

    def decode(self, scores: SnippetScores, labels: np.ndarray) -> Proposals:
        scales = self._time_scales(scores)
        found = []
        for label in labels.tolist():
            evidence = scores.class_curves[:, label].astype(np.float64)
            segments, score = self._decode_class(evidence, float(scales[label]))
            score = np.tanh(score * float(scores.video[label]) ** self.class_power)
            found.append(Proposals(segments, np.full(len(score), label), score))
        proposals = Proposals.concatenate(found)
        return proposals.best_first()

    def actionness(self, scores: SnippetScores) -> np.ndarray:
        weights = scores.video**self.class_power
        weights = weights / max(weights.sum(), 1e-12)
        sigma = 3 * self.smoothing * float(weights @ self._time_scales(scores))
        curve = smooth((scores.class_curves @ weights).clip(0), sigma)
        return np.tanh(curve) * scores.video_extras.get('any_action', 1.0)
