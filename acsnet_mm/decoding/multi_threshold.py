"""The decoder that BaSNet, CoLA and DELU publish, each with its own settings."""

from collections.abc import Sequence

import numpy as np

from ..structures import Proposals, SnippetScores
from ..temporal import runs
from ..temporal.suppression import nms, soft_nms
from .base import Decoder
from .contrast import outer_inner_contrast

BASNET_THRESHOLDS = tuple(i / 40 for i in range(10))


class MultiThresholdDecoder(Decoder):
    """Cuts curves at fixed thresholds, scores the pieces by contrast, and removes duplicates.

    The defaults are BaSNet's.

    Args:
        curve_thresholds: At which each class's curve is cut. In the contrast of these pieces,
            whatever lies below the threshold counts as 0.
        actionness_thresholds: At which the actionness is cut, for all classes alike.
        curves: The name of a (T, N) extra prediction to use in place of the class curves.
        upsample: Curves are first interpolated to this many points a snippet.
        inflation: The margins of the contrast, as a share of the piece's length.
        class_weight: This much of the video-level probability is added to a score.
        class_power: The sum is multiplied by this power of that probability. Not published.
        nms_threshold: Of two detections of a class with a higher IoU, the worse is dropped.
        nms_sigma: If given, Gaussian soft-NMS takes its place, and keeps the positive scores.
        nms_padding: For either, each piece counts as this many snippets longer.
    """

    def __init__(
        self,
        curve_thresholds: Sequence[float] = BASNET_THRESHOLDS,
        actionness_thresholds: Sequence[float] = (),
        curves: str | None = None,
        upsample: int = 24,
        inflation: float = 0.25,
        class_weight: float = 0.0,
        class_power: float = 0.0,
        nms_threshold: float = 0.7,
        nms_sigma: float | None = None,
        nms_padding: float = 0.0,
        class_threshold: float = 0.25,
        cutoff: float = 0.3,
    ) -> None:
        super().__init__(class_threshold, cutoff)
        self.curve_thresholds = np.reshape(curve_thresholds, (-1, 1))
        self.actionness_thresholds = np.reshape(actionness_thresholds, (-1, 1))
        self.curves = curves
        self.upsample = upsample
        self.inflation = inflation
        self.class_weight = class_weight
        self.class_power = class_power
        self.nms_threshold = nms_threshold
        self.nms_sigma = nms_sigma
        self.nms_padding = nms_padding

    def scoring_curves(self, scores: SnippetScores, labels: np.ndarray) -> np.ndarray:
        curves = scores.extra(self.curves) if self.curves else scores.class_curves
        return curves[:, labels].T

    def _upsampled(self, curve: np.ndarray) -> np.ndarray:
        """A (T,) curve, linear between the snippets' centres, at T * upsample points."""
        points = (np.arange(len(curve) * self.upsample) + 0.5) / self.upsample
        return np.interp(points, np.arange(len(curve)) + 0.5, curve)

    def _pieces(self, curve: np.ndarray, shared: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The (K, 2) pieces of an upsampled curve, then the shared ones; and their contrast."""
        cut = np.where(curve > self.curve_thresholds, curve, 0)
        level, own = runs(cut > 0)
        rows = np.concatenate([level, np.full(len(shared), len(cut))])
        pieces = np.concatenate([own, shared])
        return pieces, outer_inner_contrast(np.vstack([cut, curve]), rows, pieces, self.inflation)

    def _without_duplicates(self, found: Proposals) -> Proposals:
        padded = found.segments + np.array([0, self.nms_padding])
        if self.nms_sigma is None:
            return found.select(nms(padded, found.scores, found.labels, self.nms_threshold))
        score = soft_nms(padded, found.scores, found.labels, self.nms_sigma, 0)
        return Proposals(found.segments, found.labels, score).select(score > 0).best_first()

    def decode(self, scores: SnippetScores, labels: np.ndarray) -> Proposals:
        shared = runs(self._upsampled(scores.actionness) > self.actionness_thresholds)[1]
        found = []
        for label, curve in zip(labels, self.scoring_curves(scores, labels), strict=True):
            pieces, contrast = self._pieces(self._upsampled(curve), shared)
            probability = float(scores.video[label])
            score = (contrast + self.class_weight * probability) * probability**self.class_power
            found.append(Proposals(pieces / self.upsample, np.full(len(score), label), score))
        return self._without_duplicates(Proposals.concatenate(found))
