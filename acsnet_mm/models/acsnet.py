"""The localizer."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any

import torch
from mmaction.registry import MODELS
from mmaction.structures import ActionDataSample
from mmengine.model import BaseDataPreprocessor, BaseModel
from torch import Tensor, nn

from ..errors import InputError
from ..structures import SnippetScores
from .branches import Branch, Outputs
from .losses import VideoLoss
from .packing import PackedBatch, Packing
from .standardizer import Standardizer, VideoInput

#: Eq. 27 and the FB branch's losses. docs/method.md gives the reason for each weight.
PAPER_LOSSES: dict[str, dict | None] = dict(
    foreground=dict(type='ForegroundLoss'),
    background=dict(type='BackgroundLoss', loss_weight=0.1),
    action_context=dict(type='ActionContextLoss', start=1 / 3),
    guidance=dict(type='GuidanceLoss', start=1 / 3),
    consistency=dict(type='ForegroundConsistencyLoss', loss_weight=10.0, start=1 / 3),
    no_action=dict(type='NoActionLoss'),
)
_SNIPPET_SCORES = ('stream_foreground', 'stream_classes', 'action', 'context', 'offset', 'evidence')

Inputs = Sequence[VideoInput] | Tensor


class _PassThrough(BaseDataPreprocessor):
    """Leaves a batch where it is: the standardizer moves it to the device as it packs it."""

    def forward(self, data: dict, training: bool = False) -> dict:
        return data


class _ReachAll(torch.autograd.Function):
    """A loss as it is, but with a gradient of 0 for each of the given parameters.

    DistributedDataParallel wants one for every parameter, whichever losses are on.
    """

    @staticmethod
    def forward(ctx: Any, loss: Tensor, *parameters: Tensor) -> Tensor:
        ctx.shapes = [parameter.shape for parameter in parameters]
        return loss.clone()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, ...]:
        return gradients[0], *map(gradients[0].new_zeros(()).expand, ctx.shapes)


@MODELS.register_module()
class ACSNet(BaseModel):
    """Action-Context Separation Network (Liu et al., AAAI 2021).

    It predicts scores for snippets and knows nothing of seconds, thresholds or files.

    Args:
        num_classes: The number of action classes.
        in_channels: The width of each stream, or the widths of RGB and of flow.
        alpha: The share of RGB when the streams are fused.
        fb_branch, ac_branch: The configs of the two branches.
        extra_branches: The configs of further branches by name, run in order after those two.
        losses: The configs of the losses by name; the paper's by default. Here and in
            ``extra_branches``, None switches an entry off.

    Attributes:
        classes: The class names, from the training set or the checkpoint.
        progress: The share of the schedule that is done; the training loop sets it.

    Example:
        >>> model = ACSNet(num_classes=3, in_channels=8)
        >>> samples = model([torch.rand(50, 16), torch.rand(7, 16)], mode='predict')
        >>> samples[1].snippet_scores.offset.shape
        (7, 3)
    """

    def __init__(
        self,
        num_classes: int,
        in_channels: int | Sequence[int] = 1024,
        alpha: float = 0.5,
        fb_branch: dict | None = None,
        ac_branch: dict | None = None,
        extra_branches: dict[str, dict | None] | None = None,
        losses: dict[str, dict | None] | None = None,
        data_preprocessor: dict | nn.Module | None = None,
        init_cfg: dict | None = None,
    ) -> None:
        super().__init__(data_preprocessor or _PassThrough(), init_cfg)
        if not num_classes or not in_channels:
            raise InputError('set model.num_classes and model.in_channels, or use ACSNetRunner')
        widths = [in_channels] * 2 if isinstance(in_channels, int) else list(in_channels)
        self.alpha = alpha
        self.classes = [str(index) for index in range(num_classes)]
        self.progress = 1.0
        self.standardizer = Standardizer(widths)
        branches = dict(
            fb={'type': 'ForegroundBackgroundBranch', **(fb_branch or {})},
            ac={'type': 'ActionContextBranch', **(ac_branch or {})},
            **(extra_branches or {}),
        )
        shared = dict(num_classes=num_classes, in_channels=widths, alpha=alpha)
        self.branches: Any = _build_all(branches, shared)
        self.losses = _build_all(PAPER_LOSSES if losses is None else losses, {})

    def fit(self, dataset: Any) -> None:
        """Take from the training set what no gradient teaches: class names and statistics."""
        self.classes = list(dataset.classes)
        self.standardizer.fit(*map(torch.from_numpy, dataset.statistics))

    def forward(
        self,
        inputs: Inputs,
        data_samples: list[ActionDataSample] | None = None,
        mode: str = 'tensor',
    ) -> Outputs | list[ActionDataSample]:
        """Run on a batch of videos of any lengths.

        Args:
            inputs: For each video, its (T, C) RGB and flow features, or one tensor with both.
            data_samples: For ``loss``, each with its class indices as ``gt_label``.
            mode: ``loss`` returns the losses; ``predict`` the data samples, each with its
                ``snippet_scores``; ``tensor`` the branches' outputs, the videos end to end.
        """
        if mode == 'predict':
            return self.predict(inputs, data_samples)
        if mode == 'loss':
            return self.loss(inputs, data_samples or [])
        if mode == 'tensor':
            return self._forward(self.pack(inputs))
        raise ValueError(f'mode must be loss, predict or tensor, not {mode!r}')

    def pack(self, inputs: Inputs, labels: Sequence[Sequence[int]] | None = None) -> PackedBatch:
        """Standardise videos and lay them end to end, with their class indices if given."""
        streams, lengths = self.standardizer(inputs)
        batch = PackedBatch(streams, Packing(lengths, streams[0].device), progress=self.progress)
        if labels is not None:
            if len(labels) != len(lengths):
                raise ValueError('mode loss needs one data sample, with gt_label, for each video')
            present = torch.zeros(len(labels), len(self.classes))
            for row, indices in zip(present.numpy(), labels, strict=True):
                row[list(indices)] = 1
            batch.labels = present.to(streams[0], non_blocking=True)
            batch.all_labelled = all(map(len, labels))
        return batch

    def _forward(self, batch: PackedBatch) -> Outputs:
        outputs: Outputs = {}
        for branch in _with_products(batch, self.branches.values()):
            outputs.update(branch(batch, outputs))
        return outputs

    def predict_packed(self, batch: PackedBatch, before: Branch | None = None) -> Outputs:
        """The predictions of all branches, or of those before the given one."""
        outputs: Outputs = {}
        branches = takewhile(lambda branch: branch is not before, self.branches.values())
        with torch.autocast(batch.streams[0].device.type, enabled=False):  # as they were fitted
            for branch in _with_products(batch, branches):
                outputs.update(branch.predict(batch, outputs))
        return outputs

    def loss(self, inputs: Inputs, data_samples: list[ActionDataSample]) -> Outputs:
        """Each loss, and for the log the share of snippets that each attention selects."""
        batch = self.pack(inputs, [sample.gt_label.tolist() for sample in data_samples])
        fb_only = all(
            isinstance(loss, VideoLoss) and (loss.fb_only or not loss.is_active(batch))
            for loss in self.losses.values()
        )
        outputs = self.branches['fb'](batch, {}) if fb_only else self._forward(batch)
        result = {f'loss_{name}': loss(outputs, batch) for name, loss in self.losses.items()}
        first = next(iter(result))
        result[first] = _ReachAll.apply(result[first], *self.parameters())

        labelled = batch.has_action[batch.packing.video]
        for name in ('foreground',) if fb_only else ('foreground', 'action'):
            selected = (outputs[name] > 0.5) * labelled
            result[f'{name}_share'] = selected.sum() / labelled.sum().clamp(min=1)
        return result

    @torch.no_grad()
    def predict(
        self, inputs: Inputs, data_samples: list[ActionDataSample] | None = None
    ) -> list[ActionDataSample]:
        """Give each data sample its ``snippet_scores`` and its video-level ``pred_score``."""
        batch = self.pack(inputs)
        outputs, lengths = self.predict_packed(batch), batch.packing.lengths
        branches = list(self.branches.values())
        by_snippet = [*_SNIPPET_SCORES, *(name for branch in branches for name in branch.extras)]
        by_video = ['video', *(name for branch in branches for name in branch.video_extras)]
        parts = {
            name: values.split(lengths) if name in by_snippet else values.unbind()
            for name in by_snippet + by_video
            if name in outputs
            for values in [outputs[name].float().cpu()]
        }
        data_samples = data_samples or [ActionDataSample() for _ in lengths]
        for i, sample in enumerate(data_samples):
            extras = {name: part[i].numpy() for name, part in parts.items()}
            scores = {name: extras.pop(name) for name in ('video', *_SNIPPET_SCORES)}
            sample.pred_score = parts['video'][i]
            sample.snippet_scores = SnippetScores(
                classes=self.classes, alpha=self.alpha, extras=extras, **scores
            )
        return data_samples


def _with_products(batch: PackedBatch, branches: Iterable[Branch]) -> list[Branch]:
    """The branches, once the batch holds the products that they will ask for."""
    branches = list(branches)
    if len(batch.streams[0]) > 2**15:  # holding them all would add 400 MB to a day of video
        return branches
    for stream in range(len(batch.streams)):
        if weights := [w for branch in branches for w in branch.snippet_weights(stream)]:
            batch.multiply_together(stream, weights)
    return branches


def _build_all(configs: dict[str, Any], shared: dict) -> nn.ModuleDict:
    return nn.ModuleDict(
        {name: MODELS.build({**shared, **cfg}) for name, cfg in configs.items() if cfg is not None}
    )
