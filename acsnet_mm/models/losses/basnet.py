"""BaSNet's losses, which CoLA and DELU use too."""

import torch
from mmaction.registry import MODELS
from torch import Tensor

from ..packing import Outputs, PackedBatch
from .base import VideoLoss, safe_log


@MODELS.register_module()
class SoftmaxLabelLoss(VideoLoss):
    """Cross-entropy between the softmax of a video's logits and its labels, scaled to sum to 1.

    With N + 1 logits the last is the background, which is the label of a video without action.
    With N logits such a video adds nothing.

    Args:
        output: The name of the logits.
        always_background: Whether every video has the background among its labels.
        binary: Sum each class's binary cross-entropy instead.
    """

    def __init__(
        self,
        output: str = 'video_logits',
        always_background: bool = False,
        binary: bool = False,
        **kwargs: float,
    ) -> None:
        super().__init__(**kwargs)
        self.output = output
        self.always_background = always_background
        self.binary = binary

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        predicted, labels = outputs[self.output].log_softmax(dim=1), batch.present
        if predicted.shape[1] > labels.shape[1]:
            empty = 1 - batch.has_action[:, None]
            background = torch.ones_like(empty) if self.always_background else empty
            labels = torch.cat([labels, background], dim=1)
        count = labels.sum(dim=1, keepdim=True)
        targets = labels / count.clamp(min=1)
        loss = -targets * predicted
        if self.binary:
            loss = loss - (1 - targets) * safe_log(1 - predicted.exp())
        return (loss * (count > 0)).sum(dim=1)


@MODELS.register_module()
class SparsityLoss(VideoLoss):
    """The mean of the (T,) output ``attention``, so that it is high only where it must be."""

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        return batch.packing.mean(outputs['attention'])
