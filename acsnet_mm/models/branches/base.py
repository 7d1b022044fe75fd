"""What every branch of the localizer does."""

from collections.abc import Sequence

from mmengine.model import BaseModule
from torch import Tensor

from ..packing import PackedBatch

#: Named tensors. Each branch adds to those of the branches before it.
Outputs = dict[str, Tensor]


class Branch(BaseModule):
    """A part of :class:`ACSNet`, which passes it these arguments.

    Args:
        num_classes: N, the number of action classes.
        in_channels: The widths of the RGB and the flow stream.
        alpha: The share of RGB when the streams are fused.

    Attributes:
        extras: The names of the (T, ...) predictions that reach the decoder as ``extras``.
        video_extras: The same for (B, ...) predictions.
    """

    extras: Sequence[str] = ()
    video_extras: Sequence[str] = ()

    def __init__(self, num_classes: int, in_channels: Sequence[int], alpha: float) -> None:
        super().__init__()
        self.num_classes = num_classes
        self.in_channels = list(in_channels)
        self.alpha = alpha

    def fuse(self, streams: Tensor) -> Tensor:
        """(T, 2, ...) -> (T, ...): the weighted mean of RGB and flow (Eq. 4, 5 and 13)."""
        rgb, flow = streams.unbind(dim=1)
        return flow.lerp(rgb, self.alpha)

    def snippet_weights(self, stream: int) -> list[Tensor]:
        """The parameters that it will give to ``batch.product``: all run as one product."""
        return []

    def forward(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        """The outputs that the losses and the later branches read."""
        raise NotImplementedError

    def predict(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        """The outputs that the decoder and the later branches read."""
        return self(batch, outputs)
