"""Saving checkpoints so that no crash and no later run can lose one."""

from pathlib import Path

from mmaction.registry import HOOKS
from mmengine.dist import barrier, is_main_process
from mmengine.hooks import CheckpointHook
from mmengine.runner import Runner

from ..errors import listing
from ..formats import atomic_write
from ..metrics.localization import SIDE_FILES
from .checkpoints import LAST_CHECKPOINT, find_checkpoint


def set_aside(runner: Runner, paths: list[Path]) -> None:
    """Move an earlier run's files into a folder of their own, beside where they were."""
    for path in paths:
        folder = path.parent / f'before_{runner.timestamp}'
        while (folder / path.name).exists():
            folder = folder.with_name(f'{folder.name}_')
        folder.mkdir(exist_ok=True)
        path.replace(folder / path.name)
    if paths:
        names = listing(path.name for path in paths)
        runner.logger.warning(f"Moved an earlier run's {names} to {folder}")


@HOOKS.register_module()
class SafeCheckpointHook(CheckpointHook):
    """MMEngine's hook, but it saves before it deletes, and deletes only what its own run saved."""

    def before_train(self, runner: Runner) -> None:
        info, folder = runner.message_hub.runtime_info, Path(runner.work_dir).resolve()
        resumed = runner.resumed_from and Path(runner.resumed_from).resolve()
        pointer = folder / LAST_CHECKPOINT
        continues = pointer.is_file() and resumed == Path(find_checkpoint(pointer)).resolve()
        barrier()  # every rank has looked before any file moves
        if not continues:
            for key in [k for k in info if k.startswith(('best_', 'keep_ckpt_ids', 'last_ckpt'))]:
                del info[key]
        if is_main_process() and not (resumed and resumed.parent == folder):
            results = (LAST_CHECKPOINT, 'detections.json', 'metrics.json', *SIDE_FILES)
            earlier = [folder / name for name in results] + sorted(folder.glob('*.pth'))
            set_aside(runner, [path for path in earlier if path.is_file()])
        for partial in folder.glob('.*.pth.*.partial') if is_main_process() else ():
            partial.unlink()  # a save that was killed
        for key in [k for k in info if k.startswith('best_ckpt')]:
            if Path(info[key]).resolve().parent != folder:  # the work folder is a copy
                del info[key]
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
        if step not in self._saved and Path(self.last_ckpt).is_file():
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
