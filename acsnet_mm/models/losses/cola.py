"""CoLA's snippet contrast."""

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from torch import Tensor

from ..packing import Outputs, PackedBatch, Packing
from .base import VideoLoss
from .ranking import first_rows, top_mask


def _count_around(mask: Tensor, packing: Packing, before: int, after: int) -> Tensor:
    """(T,) how many rows are set, from ``before`` rows before each to ``after`` rows after it."""
    rows, start = torch.arange(len(mask), device=mask.device), first_rows(packing)
    end = start + packing.sizes[packing.video]
    total = F.pad(mask.cumsum(dim=0), (1, 0))
    return total[(rows + after + 1).minimum(end)] - total[(rows - before).maximum(start)]


def erode(mask: Tensor, packing: Packing, size: int) -> Tensor:
    """``scipy.ndimage.binary_erosion`` of each video's (T,) mask by a window of this size."""
    return _count_around(mask, packing, size // 2, (size - 1) // 2) == size


def dilate(mask: Tensor, packing: Packing, size: int) -> Tensor:
    """``scipy.ndimage.binary_dilation``, likewise."""
    return _count_around(mask, packing, (size - 1) // 2, size // 2) > 0


@MODELS.register_module()
class SnippetContrastLoss(VideoLoss):
    """Draws the hard snippets near a boundary to the easy ones of their side, by InfoNCE.

    Snippets above the median ``actionness`` count as action. Hard action lies just inside their
    boundaries, and hard background just outside. A video without action adds nothing.

    Args:
        easy_ratio, hard_ratio: One snippet in so many is taken, of each kind.
        small_window, large_window: Hard snippets lie between the erosions, or the dilations, by
            these numbers of snippets.
        dropout: The chance that a snippet is passed over as an easy one, drawn at each step.
    """

    def __init__(
        self,
        easy_ratio: int = 5,
        hard_ratio: int = 20,
        small_window: int = 3,
        large_window: int = 6,
        dropout: float = 0.6,
        temperature: float = 0.07,
        **kwargs: float,
    ) -> None:
        super().__init__(**kwargs)
        self.easy_ratio = easy_ratio
        self.hard_ratio = hard_ratio
        self.small_window = small_window
        self.large_window = large_window
        self.dropout = dropout
        self.temperature = temperature

    def easy_snippets(self, actionness: Tensor, packing: Packing) -> Tensor:
        """(T, 2) masks of easy action and easy background."""
        kept = torch.rand_like(actionness) >= self.dropout
        sides = actionness, packing.max(actionness)[packing.video] - actionness
        return torch.stack([top_mask(x * kept, packing, self.easy_ratio) for x in sides], dim=1)

    def hard_snippets(self, actionness: Tensor, packing: Packing) -> Tensor:
        """(T, 2) masks of hard action and hard background."""
        action = torch.cat([rows > rows.median() for rows in packing.split(actionness)])
        small, large = self.small_window, self.large_window
        inner = erode(action, packing, small) & ~erode(action, packing, large)
        outer = dilate(action, packing, large) & ~dilate(action, packing, small)
        sides = actionness * inner, actionness * outer
        return torch.stack([top_mask(x, packing, self.hard_ratio) for x in sides], dim=1)

    def per_video(self, outputs: Outputs, batch: PackedBatch) -> Tensor:
        packing, actionness = batch.packing, outputs['actionness'].detach()
        easy = self.easy_snippets(actionness, packing)
        hard = self.hard_snippets(actionness, packing)
        sums = packing.pool(torch.cat([hard, easy], dim=1).float(), outputs['embedding']).float()
        queries, keys = F.normalize(sums, dim=2).chunk(2, dim=1)  # each (B, 2, C)
        positive = (queries * keys).sum(dim=2) / self.temperature

        videos = zip(packing.split(outputs['embedding']), queries, strict=True)
        products = torch.cat([rows @ query.T for rows, query in videos]).float()
        cosine = products / outputs['embedding'].norm(dim=1, keepdim=True).clamp(min=1e-6)
        # Each side's negatives are the easy snippets of the other side.
        negative = packing.sum((cosine / self.temperature).exp() * easy.flip(1))
        loss = (positive.exp() + negative).log() - positive
        return loss.sum(dim=1) * batch.has_action
