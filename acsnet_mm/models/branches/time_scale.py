"""How long each action lasts, by the model's own predictions on the training videos."""

from collections.abc import Sequence

import numpy as np
import torch
from mmaction.registry import MODELS
from torch import Tensor

from ...temporal import runs
from ..packing import PackedBatch
from .base import Outputs
from .fitted import FittedBranch, TrainingPass
from .pseudo_labels import soft_pseudo_labels


@MODELS.register_module()
class TimeScaleBranch(FittedBranch):
    """Tells the decoder each class's typical length, in snippets.

    That is the geometric mean, over the videos of a class and over their pseudo-labelled
    snippets, of the length of the stretch in which such a snippet lies.

    Args:
        prior_videos: Each class is blended with this many videos of the mean over all.

    Outputs:
        time_scale: (B, N), the same for every video (predict).
    """

    video_extras = ('time_scale',)
    lengths: Tensor

    def __init__(
        self, num_classes: int, in_channels: Sequence[int], alpha: float, prior_videos: float = 3.0
    ) -> None:
        super().__init__(num_classes, in_channels, alpha)
        self.prior_videos = prior_videos
        self.register_buffer('lengths', torch.ones(num_classes))

    def fit(self, videos: TrainingPass, count: int) -> None:
        logs, counts = np.zeros((2, self.num_classes))
        for batch, outputs in videos():
            action = soft_pseudo_labels(outputs['evidence'], batch.present, batch.packing) > 0.5
            masks = action.cpu().split(batch.packing.lengths)
            for video, label in batch.present.nonzero().tolist():
                lengths = np.diff(runs(masks[video][None, :, label].numpy())[1])
                if len(lengths):
                    logs[label] += np.average(np.log(lengths), weights=lengths)
                    counts[label] += 1
        prior = self.prior_videos * logs.sum() / max(counts.sum(), 1)
        self.lengths.copy_(torch.from_numpy(np.exp((logs + prior) / (counts + self.prior_videos))))

    def apply_fit(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        return dict(time_scale=self.lengths.expand(len(batch.packing.lengths), -1))
