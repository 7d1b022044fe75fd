"""How long each action lasts, by the model's own predictions on the training videos."""

from collections.abc import Sequence

import numpy as np
import torch
from mmaction.registry import MODELS
from mmengine.dist import all_reduce
from torch import Tensor

from ...temporal import runs
from ...temporal.smoothing import smooth
from ..packing import Outputs, PackedBatch
from .fitted import FittedBranch, TrainingShare

#: The smoothings, in snippets, under which lengths are measured.
SIGMAS = 0.6 * 2.5 ** np.arange(5)


def log_lengths(curve: np.ndarray) -> np.ndarray:
    """Under each of ``SIGMAS``, the stretches above half peak: their log length, by snippet."""
    curves = np.stack([smooth(curve, sigma) for sigma in SIGMAS])
    rows, segments = runs(curves > curves.max(axis=1, keepdims=True) / 2)
    lengths = segments[:, 1] - segments[:, 0]
    return np.bincount(rows, lengths * np.log(lengths)) / np.bincount(rows, lengths)


@MODELS.register_module()
class TimeScaleBranch(FittedBranch):
    """Tells the decoder each class's typical length, in snippets.

    That is the geometric mean length of the stretches in which its evidence is high. Noise cuts
    long actions into pieces, so the evidence is smoothed first, by a share of the very length
    that is sought: starting from no smoothing, the two are raised in turn until they agree.

    Args:
        smoothing: That share.
        prior_videos: Each class is blended with this many videos of the mean over all.

    Outputs:
        time_scale: (B, N), the same for every video (predict).
    """

    video_extras = ('time_scale',)
    lengths: Tensor

    def __init__(
        self,
        num_classes: int,
        in_channels: Sequence[int],
        alpha: float,
        smoothing: float = 0.08,
        prior_videos: float = 3.0,
    ) -> None:
        super().__init__(num_classes, in_channels, alpha)
        self.smoothing = smoothing
        self.prior_videos = prior_videos
        self.register_buffer('lengths', torch.ones(num_classes))

    def fit(self, videos: TrainingShare) -> None:
        logs, counts = np.zeros((self.num_classes, len(SIGMAS))), np.zeros((self.num_classes, 1))
        for batch, outputs in videos.read():
            evidence = outputs['evidence'].clamp(min=0).cpu().split(batch.packing.lengths)
            for video, label in batch.present.nonzero().tolist():
                if (curve := evidence[video][:, label].double().numpy()).max() > 1e-6:
                    logs[label] += log_lengths(curve)
                    counts[label] += 1
        for sums in (logs, counts):
            all_reduce(torch.from_numpy(sums))
        prior = self.prior_videos * logs.sum(axis=0) / max(counts.sum(), 1)
        for label, by_sigma in enumerate((logs + prior) / (counts + self.prior_videos)):
            log_length = by_sigma[0]
            for _ in range(10):
                log_length = np.interp(
                    np.log(self.smoothing) + log_length, np.log(SIGMAS), by_sigma
                )
            self.lengths[label] = np.exp(log_length)

    def apply_fit(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        return dict(time_scale=self.lengths.expand(len(batch.packing.lengths), -1))
