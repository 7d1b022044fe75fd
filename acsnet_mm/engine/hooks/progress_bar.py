"""A progress bar, for a terminal that does not show the log."""

from typing import Any

from mmaction.registry import HOOKS
from mmengine.hooks import Hook
from mmengine.runner import Runner

from ...progress import progress


@HOOKS.register_module()
class ProgressBarHook(Hook):
    """Shows the training steps and the test batches on rank 0."""

    priority = 'VERY_HIGH'  # the bar closes before the model's last fit shows its own

    def before_train_epoch(self, runner: Runner) -> None:
        if not hasattr(self, 'bar') or self.bar.disable:
            self._open(runner, 'Training', runner.max_iters, runner.iter)

    def before_test_epoch(self, runner: Runner) -> None:
        self._open(runner, 'Testing', len(runner.test_dataloader), 0)

    def _open(self, runner: Runner, title: str, total: int, done: int) -> None:
        hidden = runner.rank > 0 or runner.cfg.get('log_level', 'INFO') not in ('INFO', 'DEBUG')
        self.bar = progress(None, title, total=total, initial=done, leave=False, disable=hidden)

    def _after_iter(self, runner: Runner, *args: Any, mode: str = 'train', **kwargs: Any) -> None:
        if mode != 'val':
            self.bar.update()
            if self.bar.n == self.bar.total:
                self.bar.close()
