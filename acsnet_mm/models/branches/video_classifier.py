"""A video-level classifier whose probabilities can be trusted on unseen videos."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from mmaction.registry import MODELS
from mmengine.dist import all_reduce
from torch import Tensor

from ..packing import Outputs, PackedBatch
from .fitted import FittedBranch, TrainingShare

#: Bounds the fit's memory: beyond this many numbers in all descriptors, videos are left out.
MAX_DESCRIPTOR_VALUES = 2**25


def ridge_regression(x: Tensor, y: Tensor, penalty: float) -> tuple[Tensor, Tensor]:
    """Fit (V, N) targets from (V, D) inputs.

    Returns:
        The (D, N) weights, and for each row what a fit without that row would predict.
    """
    wide = len(x) < x.shape[1]
    gram = x @ x.T if wide else x.T @ x
    gram.diagonal().add_(penalty)
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(gram))
    if wide:
        weights, leverage = x.T @ (inverse @ y), 1 - penalty * inverse.diagonal()
    else:
        weights = inverse @ (x.T @ y)
        leverage = torch.cat([((rows @ inverse) * rows).sum(dim=1) for rows in x.split(512)])
    return weights, y - (y - x @ weights) / (1 - leverage[:, None])


def platt_scaling(x: Tensor, y: Tensor) -> Tensor:
    """The (D,) weights of a logistic regression of 0/1 targets (...) on (..., D) inputs.

    The targets are softened as if one more example of each kind had been wrong, so the weights
    stay finite where the examples are separable.
    """
    x, y = x.flatten(0, -2).double(), y.flatten().double()
    positives = y.sum()
    y = torch.where(y > 0, (positives + 1) / (positives + 2), 1 / (len(y) - positives + 2))
    weights, damping = x.new_zeros(x.shape[1]), 1e-3 * torch.eye(x.shape[1]).to(x)
    for _ in range(25):  # Newton's method
        p = (x @ weights).sigmoid()
        hessian = (x.T * (p * (1 - p))) @ x + damping
        weights -= torch.linalg.solve(hessian, x.T @ (p - y) + damping @ weights)
    return weights


def _class_terms(scores: Tensor) -> Tensor:
    """(B, N) -> (B, N, 4): a class's score, the best one, their sum, and 1."""
    shared = (scores.amax(dim=1, keepdim=True), scores.sum(dim=1, keepdim=True))
    return torch.stack(torch.broadcast_tensors(scores, *shared, scores.new_ones(())), dim=2)


def _any_terms(scores: Tensor) -> Tensor:
    """(B, N) -> (B, 2): the sum of the scores, and 1."""
    return _class_terms(scores)[:, 0, 2:]


@MODELS.register_module()
class VideoClassifierBranch(FittedBranch):
    """Ridge regression on each video's mean action feature and its variation over time.

    Videos without any action count as negatives of every class. The scores are turned into
    probabilities on leave-one-out predictions, so they are as confident as is right for a video
    that was not trained on, and several classes can each be near 1.

    Args:
        penalty: Of the regression, whose inputs have length 1.

    Outputs:
        video: (B, N) replaces the FB branch's (predict).
        any_action: (B,) the probability that the video contains any action (predict).
    """

    video_extras = ('any_action',)
    mean: Tensor
    std: Tensor
    weights: Tensor
    bias: Tensor
    class_calibration: Tensor
    any_calibration: Tensor

    def __init__(
        self, num_classes: int, in_channels: Sequence[int], alpha: float, penalty: float = 2.0
    ) -> None:
        super().__init__(num_classes, in_channels, alpha)
        self.penalty = penalty
        width = 2 * sum(in_channels)
        self.register_buffer('mean', torch.zeros(width))
        self.register_buffer('std', torch.ones(width))
        self.register_buffer('weights', torch.zeros(width, num_classes))
        self.register_buffer('bias', torch.zeros(num_classes))
        self.register_buffer('class_calibration', torch.zeros(4))
        self.register_buffer('any_calibration', torch.zeros(2))

    @staticmethod
    def _describe(batch: PackedBatch, outputs: Outputs) -> Tensor:
        packing, action = batch.packing, outputs['action'] + 1e-3
        uniform = 1 / packing.sizes[packing.video]
        weights = torch.stack([action / packing.sum(action)[packing.video], uniform], dim=1)
        parts = []
        for stream in batch.streams:
            acting, mean = packing.pool(weights, stream).unbind(dim=1)
            parts += [acting, packing.mean((stream - mean[packing.video]).square_()).sqrt()]
        return torch.cat(parts, dim=1)

    def _normalise(self, descriptors: Tensor) -> Tensor:
        return F.normalize((descriptors - self.mean) / self.std, dim=1)

    def fit(self, videos: TrainingShare) -> None:
        kept = min(videos.total, max(MAX_DESCRIPTOR_VALUES // len(self.mean), 1000))
        order = torch.randperm(videos.total, generator=torch.Generator().manual_seed(0))
        slots = order[videos.indices].clamp(max=kept).to(self.mean.device)
        x = self.mean.new_zeros(kept + 1, len(self.mean))  # the last row takes those left out
        y = self.mean.new_zeros(kept + 1, self.num_classes)
        for batch, outputs in videos.read():
            rows, slots = slots.tensor_split([len(batch.present)])
            x[rows], y[rows] = self._describe(batch, outputs), batch.present
        x, y = x[:kept], y[:kept]
        for part in (x, y):
            all_reduce(part)

        std = x.std(dim=0, correction=0)
        self.mean.copy_(x.mean(dim=0))
        self.std.copy_(std.clamp(min=max(float(std.mean()) / 10, 1e-6)))
        self.bias.copy_(y.mean(dim=0))
        weights, held_out = ridge_regression(self._normalise(x), y - self.bias, self.penalty)
        self.weights.copy_(weights)
        self.class_calibration.copy_(platt_scaling(_class_terms(held_out + self.bias), y))
        self.any_calibration.copy_(platt_scaling(_any_terms(held_out + self.bias), y.amax(dim=1)))

    def apply_fit(self, batch: PackedBatch, outputs: Outputs) -> Outputs:
        scores = self._normalise(self._describe(batch, outputs)) @ self.weights + self.bias
        return dict(
            video=(_class_terms(scores) @ self.class_calibration).sigmoid(),
            any_action=(_any_terms(scores) @ self.any_calibration).sigmoid(),
        )
