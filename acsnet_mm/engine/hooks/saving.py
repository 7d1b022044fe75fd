"""Saving checkpoints so that no crash and no later run can lose one."""

from pathlib import Path

from mmaction.registry import HOOKS
from mmengine.dist import is_main_process
from mmengine.hooks import CheckpointHook
from mmengine.runner import Runner

from ...formats import atomic_write
from ..checkpoints import LAST_CHECKPOINT
from .work_folder import set_aside


@HOOKS.register_module()
class SafeCheckpointHook(CheckpointHook):
    """MMEngine's hook, but it saves before it deletes, and replaces only what its own run saved."""

    def before_train(self, runner: Runner) -> None:
        self._saved: set[int] = set()
        super().before_train(runner)

    def _save_checkpoint_with_step(self, runner: Runner, step: int, meta: dict) -> None:
        def path(step: int) -> str:
            return self.file_backend.join_path(self.out_dir, self.filename_tmpl.format(step))

        expired = []
        if self.max_keep_ckpts > 0 and step not in self.keep_ckpt_ids:
            if len(self.keep_ckpt_ids) == self.max_keep_ckpts:
                expired.append(path(self.keep_ckpt_ids.popleft()))
            self.keep_ckpt_ids.append(step)
            runner.message_hub.update_info('keep_ckpt_ids', list(self.keep_ckpt_ids))
        self.last_ckpt = path(step)
        runner.message_hub.update_info('last_ckpt', self.last_ckpt)
        if not is_main_process():
            return
        if step not in self._saved:
            set_aside(runner, [Path(self.last_ckpt)])
        self._saved.add(step)
        runner.save_checkpoint(
            self.out_dir,
            self.filename_tmpl.format(step),
            save_optimizer=self.save_optimizer,
            save_param_scheduler=self.save_param_scheduler,
            meta=meta,
            by_epoch=self.by_epoch,
            backend_args=self.backend_args,
            **self.args,
        )
        with atomic_write(Path(runner.work_dir, LAST_CHECKPOINT)) as pointer:
            pointer.write(self.last_ckpt.encode())
        for old in filter(self.file_backend.isfile, expired):
            self.file_backend.remove(old)
