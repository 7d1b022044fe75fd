"""What every loss of the localizer does."""

from torch import Tensor, nn

from ..branches import Outputs
from ..packing import PackedBatch


def safe_log(probability: Tensor) -> Tensor:
    """The logarithm, finite at 0."""
    return (probability + 1e-8).log()


class VideoLoss(nn.Module):
    """A loss that is computed for each video alone, and averaged over the batch.

    Args:
        loss_weight: Multiplies the loss.
        start: The share of the training schedule before which the loss is 0.
    """

    def __init__(self, loss_weight: float = 1.0, start: float = 0.0) -> None:
        super().__init__()
        self.loss_weight = loss_weight
        self.start = start

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        """The (B,) losses."""
        raise NotImplementedError

    def forward(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        """The weighted mean loss."""
        if batch.progress < self.start or not self.loss_weight:
            return batch.streams[0].new_zeros(())
        return self.loss_weight * self.per_video(outputs, batch).mean()
