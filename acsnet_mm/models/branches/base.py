"""What every branch of ACSNet does."""

from collections.abc import Hashable, Sequence

from mmengine.model import BaseModule
from torch import Tensor

from ..class_layers import last_class_layer
from ..packing import Outputs, PackedBatch


class Branch(BaseModule):
    """A part of :class:`ACSNet`, which passes it these arguments.

    Args:
        num_classes: N, the number of action classes.
        in_channels: The widths of the S streams.
        alpha: The share of the first stream when the streams are fused.

    Attributes:
        extras: The names of the (T, ...) predictions that reach the decoder as ``extras``.
        video_extras: The same for (B, ...) predictions and ``video_extras``.
    """

    extras: Sequence[str] = ()
    video_extras: Sequence[str] = ()

    def __init__(self, num_classes: int, in_channels: Sequence[int], alpha: float) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.in_channels = list(in_channels)
        self.alpha = alpha

    def fuse(self, streams: Tensor) -> Tensor:
        """(T, S, ...) -> (T, ...): the weighted mean of RGB and flow (Eq. 4, 5 and 13).

        With more than two streams, the first stands for RGB, and the highest of the others for
        flow, so that streams which see nothing do not outvote one that does.
        """
        if len(self.in_channels) == 1:
            return streams[:, 0]
        return self.alpha * streams[:, 0] + (1 - self.alpha) * streams[:, 1:].amax(dim=1)

    def forward(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        """The outputs that the losses and the later branches read.

        Args:
            outputs: Those of the earlier branches.
        """
        raise NotImplementedError

    def predict(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        """The outputs that the decoder and the later branches read."""
        return self(batch, outputs)

    def output_names(self, classes: Sequence[str]) -> dict[str, list[Hashable]]:
        """See :meth:`WeakLocalizer.output_names`."""
        return last_class_layer(self, self.num_classes, classes)
