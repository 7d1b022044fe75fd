"""Resuming only what can be resumed, under the schedule that the config now has."""

import warnings
from typing import Any

from mmaction.registry import HOOKS
from mmengine.hooks import Hook
from mmengine.runner import Runner

from ...errors import InputError, listing
from ..checkpoints import is_resuming
from ..modules import unwrap


def changes_since(fingerprint: list[list[int]], dataset: Any) -> list[str]:
    """How a training set differs from the one that had this ``FeatureDataset.fingerprint``."""
    before = {name: rest for name, *rest in fingerprint}
    changed: dict[str, list[str]] = {'new videos': [], 'other labels': [], 'other features': []}
    for video, (name, labels, features) in zip(dataset.videos, dataset.fingerprint, strict=True):
        if name not in before:
            changed['new videos'].append(video.name)
            continue
        old_labels, old_features = before.pop(name)
        if labels != old_labels:
            changed['other labels'].append(video.name)
        if features != old_features:
            changed['other features'].append(video.name)
    changes = [f'{kind} ({listing(names, 3)})' for kind, names in changed.items() if names]
    return [*changes, f'{len(before)} of its videos missing'] if before else changes


def _rates(optimizer: dict) -> tuple[float, float]:
    """The highest first learning rate in an optimizer's state, and its weight decay."""
    groups = optimizer['param_groups']
    return max((x.get('initial_lr', x['lr']), x.get('weight_decay', 0)) for x in groups)


def _warn_of_other_rates(runner: Runner, saved: dict) -> None:
    """MMEngine restores the optimizer's settings with its state, whatever the config says."""
    if _rates(saved) != _rates(runner.optim_wrapper.state_dict()):
        rate, decay = _rates(saved)
        runner.logger.warning(
            f'A resumed run keeps its learning rate of {rate:g} and its weight decay of {decay:g}. '
            "To use the config's, start from these weights with --cfg-options load_from=RUN"
        )


@HOOKS.register_module()
class ResumeHook(Hook):
    """Refuses to resume on other training data, or with no step left for an unfinished run.

    If the number of steps has changed, the rest of the run follows the config's schedule. The
    checkpoint's would leave added steps at its final learning rate of 0.
    """

    priority = 'VERY_HIGH'

    def __init__(self) -> None:
        self._loaded: dict[str, Any] = {}

    def before_save_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        dataset = runner.train_dataloader.dataset
        checkpoint['meta']['training_data'] = getattr(dataset, 'fingerprint', None)

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        info = checkpoint.get('message_hub', {}).get('runtime_info', {})
        self._loaded = dict(checkpoint.get('meta') or {}, max_iters=info.get('max_iters'))
        if is_resuming(runner) and isinstance(runner.param_schedulers, list):
            same = info.get('max_iters') == runner.max_iters and 'param_schedulers' in checkpoint
            if not same and 'optimizer' in checkpoint:
                self._replay_schedule(runner, checkpoint)
        if is_resuming(runner) and 'param_groups' in checkpoint.get('optimizer', ()):
            _warn_of_other_rates(runner, checkpoint['optimizer'])

    @staticmethod
    def _replay_schedule(runner: Runner, checkpoint: dict) -> None:
        """Put the state that the config's schedule would have reached into the checkpoint."""
        with warnings.catch_warnings():
            warnings.simplefilter('ignore')  # that the optimizer has not stepped yet
            for unit, by_epoch in ('iter', False), ('epoch', True):
                for _ in range(checkpoint['meta'][unit]):
                    for scheduler in runner.param_schedulers:
                        if scheduler.by_epoch == by_epoch:
                            scheduler.step()
        checkpoint['param_schedulers'] = [each.state_dict() for each in runner.param_schedulers]
        planned, saved = runner.optim_wrapper.state_dict(), checkpoint['optimizer']
        saved.update(
            {k: v for k, v in planned.items() if k in ('param_groups', 'base_param_settings')}
        )

    def before_train(self, runner: Runner) -> None:
        if runner.iter == 0:
            return
        dataset, model = runner.train_dataloader.dataset, unwrap(runner.model)
        changes = []
        if self._loaded.get('training_data') and hasattr(dataset, 'fingerprint'):
            changes = changes_since(self._loaded['training_data'], dataset)
        if hasattr(model, 'classes') and (odd := sorted({*model.classes} ^ {*dataset.classes})):
            changes.append(f'other classes ({listing(odd)})')
        if changes:
            raise InputError(
                f'cannot resume: the training set now has {", and ".join(changes)}. Train again '
                'without --resume, or start from these weights with --cfg-options load_from=RUN'
            )
        planned = self._loaded.get('max_iters') or runner.iter
        if runner.iter >= runner.max_iters and (
            runner.iter < planned or not getattr(model, 'finished', True)
        ):
            raise InputError(
                f'cannot resume: the run has taken {runner.iter} steps and is not finished, but '
                f'the config ends at step {runner.max_iters}. Add: --cfg-options '
                f'train_cfg.max_iters={max(planned, runner.iter + 1)}'
            )
