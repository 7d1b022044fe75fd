"""What every loss of a localizer does."""

from torch import Tensor, nn

from ..packing import Outputs, PackedBatch


def safe_log(probability: Tensor) -> Tensor:
    """The logarithm, finite at 0."""
    return (probability + 1e-8).log()


class VideoLoss(nn.Module):
    """A loss that is computed for each video alone, and averaged over the batch.

    Args:
        loss_weight: Multiplies the loss.
        start: The share of the training schedule before which the loss is 0.

    Attributes:
        fb_only: Whether it reads ACSNet's FB branch alone. While only such losses are active,
            the other branches are not run.
        min_streams: ACSNet leaves the loss out if the features have fewer streams.
    """

    fb_only = False
    min_streams = 1

    def __init__(self, loss_weight: float = 1.0, start: float = 0.0) -> None:
        super().__init__()
        self.loss_weight = loss_weight
        self.start = start

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        """The (B,) losses."""
        raise NotImplementedError

    def is_active(self, batch: PackedBatch) -> bool:
        """Whether the loss can be other than 0 for this batch."""
        return batch.progress >= self.start and self.loss_weight != 0

    def forward(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        """The weighted mean loss."""
        if not self.is_active(batch):
            # A step in which no loss is active must still be able to call backward.
            return batch.streams[0].new_zeros((), requires_grad=True)
        losses = self.per_video(outputs, batch)
        if batch.labels_known is not None:
            losses = losses * batch.labels_known
        return self.loss_weight * losses.mean()
