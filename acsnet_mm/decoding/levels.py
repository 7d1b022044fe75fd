"""The decoder of ACSNet+, under which an event's score depends on its surroundings only."""

from dataclasses import replace

import numpy as np

from ..structures import Proposals, SnippetScores
from ..temporal.segments import level_sets
from ..temporal.smoothing import smooth
from ..temporal.suppression import fuse_boundaries, soft_nms
from .base import Decoder
from .contrast import outer_inner_contrast
from .parts import with_parts
from .usual_lengths import favour_usual_lengths, towards_usual_lengths

#: The bound of the levels, and the least score. A typical action has 1 on this scale.
HIGHEST, MIN_SCORE = 1.25, 0.005
#: The score of an event with the model's ``least_contrast``.
CUTOFF = 0.3
#: The sigma of the Gaussian on the actionness, as a share of the time scale.
ACTIONNESS_SMOOTHING = 0.15
#: No more values than this are compared with the levels at once, whatever the video's length.
BLOCK = 2**18


class LevelDecoder(Decoder):
    """Cuts each class's curve at fixed levels, scores the pieces, and merges the duplicates.

    It reads the class curves and the model's constants ``time_scale``, ``length_prior``,
    ``min_length`` and ``least_contrast``, but nothing that depends on the whole video. If the model
    predicts a ``cut``, each side of it is decoded as a video of its own. Scores lie in [0, 1].

    Args:
        levels: How many, evenly spread.
        smoothing: The sigma of the Gaussian under which the curves are cut, as a share of the
            time scale. At a few low levels they are cut again under one of half of
            ``min_length``, which joins what noise has split.
        inflation: The margins of Eq. 28, as a share of the piece's length.
        fusion_iou: Boundaries are averaged among pieces with at least this IoU; None for not.
        nms_sigma: Of the Gaussian soft-NMS.
        time_scale: In snippets, for a model that predicts none.
    """

    is_local = True

    def __init__(
        self,
        levels: int = 16,
        smoothing: float = 0.035,
        inflation: float = 0.15,
        fusion_iou: float | None = 0.7,
        nms_sigma: float = 0.15,
        time_scale: float = 8.0,
        class_threshold: float = 0.0,
        cutoff: float = CUTOFF,
    ) -> None:
        super().__init__(class_threshold, cutoff)
        steps = (np.arange(levels) + 0.5) / levels
        self.levels = HIGHEST * steps
        self.coarse_levels = self.levels[: (levels + 1) // 2 : 2]
        self.smoothing = smoothing
        self.inflation = inflation
        self.fusion_iou = fusion_iou
        self.nms_sigma = nms_sigma
        self.time_scale = time_scale

    def _time_scale(self, scores: SnippetScores) -> float:
        return float(np.mean(scores.video_extras.get('time_scale', self.time_scale)))

    def _pieces(
        self, curves: np.ndarray, sigma: float, levels: np.ndarray, min_length: float
    ) -> Proposals:
        """Smooth and cut (T, R) curves. The pieces' labels are the curves' columns."""
        row, segments = level_sets(smooth(curves, sigma).T, levels)
        long_enough = segments[:, 1] - segments[:, 0] > 0.3
        row, segments = row[long_enough], segments[long_enough]
        lengths = segments[:, 1] - segments[:, 0]
        margins = np.maximum(self.inflation * lengths, 1)
        score = outer_inner_contrast(curves.T, row, segments, margins=margins)
        score *= -np.expm1(-lengths / min_length)
        found = Proposals(segments, row, score).select(score > MIN_SCORE)
        if self.fusion_iou is None:
            return found
        fused = fuse_boundaries(found.segments, found.scores, found.labels, self.fusion_iou)
        return replace(found, segments=fused)

    def _decode_block(self, scores: SnippetScores, labels: np.ndarray) -> Proposals:
        scale, curves = self._time_scale(scores), scores.class_curves[:, labels]
        min_length = float(scores.video_extras.get('min_length', scale / 4))
        fine = self._pieces(curves, self.smoothing * scale, self.levels, min_length)
        coarse = self._pieces(curves, min_length / 2, self.coarse_levels, min_length)
        found = Proposals.concatenate([fine, coarse])
        # Bounded before the suppression, a strong event's duplicates stay behind weaker events.
        gain = np.arctanh(CUTOFF) / scores.video_extras.get('least_contrast', np.arctanh(CUTOFF))
        found = replace(found, scores=np.tanh(gain * found.scores))
        prior = scores.video_extras.get('length_prior', np.zeros((len(scores.classes), 2)))[labels]
        found = favour_usual_lengths(found, prior, len(scores))
        score = soft_nms(found.segments, found.scores, found.labels, self.nms_sigma, MIN_SCORE)
        found = replace(found, scores=score).select(score > 0)
        found = with_parts(towards_usual_lengths(found, prior, len(scores), min_length), curves.T)
        return replace(found, labels=labels[found.labels])

    def _decode_scene(self, scores: SnippetScores, labels: np.ndarray, rows: slice) -> Proposals:
        scene = replace(
            scores, class_curves=scores.class_curves[rows], actionness=scores.actionness[rows]
        )
        labels = labels[scene.class_curves.max(axis=0)[labels] > self.levels[0]]
        size = max(BLOCK // len(scene), 1)
        blocks = [labels[start : start + size] for start in range(0, len(labels), size)]
        found = Proposals.concatenate([self._decode_block(scene, block) for block in blocks])
        # A fused boundary may be rounded past the cut, and would then overlap the next event.
        return replace(found, segments=found.segments.clip(0, len(scene)) + rows.start)

    def decode(self, scores: SnippetScores, labels: np.ndarray) -> Proposals:
        scenes = [self._decode_scene(scores, labels, rows) for rows in scores.scenes]
        return Proposals.concatenate(scenes).best_first()

    def actionness(self, scores: SnippetScores) -> np.ndarray:
        return smooth(scores.actionness, ACTIONNESS_SMOOTHING * self._time_scale(scores))
