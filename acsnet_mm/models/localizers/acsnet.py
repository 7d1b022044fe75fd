"""The Action-Context Separation Network."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from itertools import takewhile
from types import MappingProxyType
from typing import Any

import torch
from mmaction.registry import MODELS
from mmengine.dist import broadcast, is_main_process
from mmengine.logging import MMLogger

from ...errors import InputError
from ..branches import Branch, FittedBranch, RetiredBranch, TrainingSet
from ..losses import VideoLoss
from ..packing import Outputs, PackedBatch
from .base import BatchScores, WeakLocalizer, build_parts


@MODELS.register_module()
class ACSNet(WeakLocalizer):
    """Action-Context Separation Network (Liu et al., AAAI 2021).

    Args:
        alpha: The share of the first stream, RGB, when the streams are fused. By default all
            have the same share.
        fb_branch, ac_branch: The configs of the paper's two branches.
        extra_branches: The configs of further branches by name, run in order after those two.
            None switches one off.
        kwargs: As for :class:`WeakLocalizer`.

    Example:
        >>> model = ACSNet(num_classes=3, in_channels=[8, 8])
        >>> model.standardizer.fit(torch.rand(100, 16))
        >>> samples = model([torch.rand(50, 16), torch.rand(7, 16)], mode='predict')
        >>> samples[1].snippet_scores.class_curves.shape
        (7, 3)
    """

    def __init__(
        self,
        alpha: float | None = None,
        fb_branch: Mapping | None = MappingProxyType({}),
        ac_branch: Mapping | None = MappingProxyType({}),
        extra_branches: Mapping[str, dict | None] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if fb_branch is None or ac_branch is None:
            raise InputError(
                'ACSNet needs both fb_branch and ac_branch. The FB branch learns the same with '
                'or without the other, so to score it alone, set test_evaluator.decoder.variant=0'
            )
        self.alpha = 1 / len(self.widths) if alpha is None else alpha
        self.branches: Any = build_parts(
            dict(
                fb={'type': 'ForegroundBackgroundBranch', **fb_branch},
                ac={'type': 'ActionContextBranch', **ac_branch},
                **(extra_branches or {}),
            ),
            num_classes=self.num_classes,
            in_channels=list(self.widths.values()),
            alpha=self.alpha,
        )
        self.learns_from_times = any(each.learns_from_times for each in self._fitted_branches)
        self._dropped = [
            name
            for name, loss in self.losses.items()
            if len(self.widths) < getattr(loss, 'min_streams', 1)
        ]
        for name in self._dropped:
            del self.losses[name]

    def compute(self, batch: PackedBatch) -> Outputs:
        outputs: Outputs = {}
        for branch in self.branches.values():
            outputs.update(branch(batch, outputs))
        return outputs

    def loss(self, batch: PackedBatch) -> Outputs:
        """Each loss, and for the log the share of snippets that each attention selects."""
        fb_only = all(
            isinstance(loss, VideoLoss) and (loss.fb_only or not loss.is_active(batch))
            for loss in self.losses.values()
        )
        outputs = self.branches['fb'](batch, {}) if fb_only else self.compute(batch)
        result = self.apply_losses(outputs, batch)
        labelled = batch.has_action[batch.packing.video]
        for name in ('foreground',) if fb_only else ('foreground', 'action'):
            selected = (outputs[name] > 0.5) * labelled
            result[f'{name}_share'] = selected.sum() / labelled.sum().clamp(min=1)
        return result

    def _predict(self, batch: PackedBatch, before: Branch | None = None) -> Outputs:
        """The predictions of all branches, or of those before the given one."""
        outputs: Outputs = {}
        for branch in takewhile(lambda branch: branch is not before, self.branches.values()):
            outputs.update(branch.predict(batch, outputs))
        return outputs

    def score(self, batch: PackedBatch) -> BatchScores:
        outputs, branches = self._predict(batch), self.branches.values()
        return BatchScores(
            outputs['video'],
            outputs['evidence'],
            outputs.get('actionness', outputs['foreground']),
            {name: outputs[name] for b in branches for name in b.extras if name in outputs},
            {name: outputs[name] for b in branches for name in b.video_extras if name in outputs},
        )

    def output_names(self, classes: Sequence[str]) -> dict[str, list[Hashable]]:
        return {
            f'branches.{name}.{layer}': outputs
            for name, branch in self.branches.items()
            for layer, outputs in branch.output_names(classes).items()
        }

    def fit(self, dataset: Any) -> None:
        super().fit(dataset)
        for name in self._dropped:
            MMLogger.get_current_instance().info(
                f'The {name} loss compares two streams. These features have one, so it is left out'
            )

    @property
    def _fitted_branches(self) -> list[FittedBranch]:
        return [branch for branch in self.branches.values() if isinstance(branch, FittedBranch)]

    @property
    def finished(self) -> bool:
        return all(branch.fitted for branch in self._fitted_branches)

    def unfinish(self) -> None:
        for branch in self._fitted_branches:
            if isinstance(branch, RetiredBranch):
                raise InputError(
                    f'{type(branch).__name__} only serves checkpoints of release 0.2.0, and cannot '
                    "be trained. Use today's config acsnet_plus, which has an AssignmentBranch"
                )
            branch.fitted.fill_(False)

    @property
    def reach(self) -> int | None:
        """How many snippets on each side bear on one's predictions; None if there is no bound."""
        extra = list(self.branches.values())[2:]
        reaches: list[Any] = [getattr(branch, 'reach', None) for branch in extra]
        return sum(reaches) if reaches and None not in reaches and self.finished else None

    @torch.no_grad()
    def finish(self, dataset: Any) -> None:
        """Fit each ``FittedBranch`` in turn."""
        for branch in self._fitted_branches:
            if is_main_process():
                branch.fit(TrainingSet(dataset, self.pack, partial(self._predict, before=branch)))
                branch.fitted.fill_(True)
            for buffer in branch.buffers():
                broadcast(buffer)
            if branch.cross_validated is not None:
                self.cross_validated = branch.cross_validated
