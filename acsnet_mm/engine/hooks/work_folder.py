"""The work folder: one run at a time, and no file of an earlier run or of the user is lost."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

from mmaction.registry import HOOKS
from mmengine.dist import barrier, is_main_process
from mmengine.hooks import Hook
from mmengine.runner import Runner

from ...errors import listing
from ...formats import atomic_write
from ...formats.earlier_files import move_aside
from ...formats.locking import lock_folder
from ...formats.outputs import is_own_output, write_result
from ..checkpoints import LAST_CHECKPOINT, find_checkpoint, resumed_from, to_plain

DETECTIONS, METRICS = 'detections.json', 'metrics.json'
CROSS_VALIDATION = 'cross_validation.json'
RESULTS = (DETECTIONS, METRICS, CROSS_VALIDATION, 'class_scores.json', 'proposals.json')


def set_aside(runner: Runner, paths: list[Path]) -> None:
    """Move files that are in a run's way, and say so."""
    if moved := move_aside(paths):
        names = listing(path.name for path in moved)
        runner.logger.warning(f'Moved the earlier {names} to {moved[0].parent}')


@HOOKS.register_module()
class WorkFolderHook(Hook):
    """Locks the work folder, sets earlier files aside, and writes the config and test results.

    Rank 0 holds the lock for all ranks of its job.
    """

    priority = 'BELOW_NORMAL'  # after the checks, and before the checkpoint hook

    _lock = ExitStack()  # one for the process, whose runs take turns

    def before_run(self, runner: Runner) -> None:
        self._lock.close()  # under MMEngine's own runner, a run that failed still holds it
        if is_main_process():
            remedy = 'Wait for it to end, or choose another folder with --work-dir'
            self._lock.enter_context(lock_folder(runner.work_dir, remedy))
        barrier()

    def after_run(self, runner: Runner) -> None:
        self._lock.close()

    def after_failure(self, runner: Runner) -> None:
        """Called by :class:`ACSNetRunner` in place of ``after_run``."""
        self._lock.close()

    def before_train(self, runner: Runner) -> None:
        folder, resumed = Path(runner.work_dir).resolve(), resumed_from(runner)
        pointer = folder / LAST_CHECKPOINT
        continues = pointer.is_file() and resumed == Path(find_checkpoint(pointer)).resolve()
        # The checkpoint hook deletes the files that these entries name.
        info = runner.message_hub.runtime_info
        for key in [k for k in info if k.startswith(('best_', 'keep_ckpt_ids', 'last_ckpt'))]:
            elsewhere = key.startswith('best_ckpt') and Path(info[key]).resolve().parent != folder
            if elsewhere or not continues:
                del info[key]
        barrier()  # every rank has looked before any file moves
        if is_main_process():
            if not (resumed and resumed.parent == folder):
                earlier = [folder / name for name in (LAST_CHECKPOINT, *RESULTS)]
                set_aside(runner, earlier + sorted(folder.glob('*.pth')))
            elif runner.iter < runner.max_iters:  # they will not be those of the last checkpoint
                set_aside(runner, [folder / name for name in RESULTS])
            for partial in folder.glob('.*.pth.*.partial'):  # a save that was killed
                partial.unlink()
            self._write_config(runner)

    @staticmethod
    def _write_config(runner: Runner) -> None:
        cfg = runner.cfg
        path = Path(runner.work_dir, Path(cfg.filename or f'{runner.timestamp}.py').name)
        if path.resolve() != Path(cfg.filename or '').resolve():
            text = cfg.dump()
            if path.is_file() and path.read_bytes() != text.encode():
                set_aside(runner, [path])
            with atomic_write(path) as file:
                file.write(text.encode())

    @staticmethod
    def _our_metric(runner: Runner) -> Any:
        return next((m for m in runner.test_evaluator.metrics if hasattr(m, 'summary')), None)

    def before_test(self, runner: Runner) -> None:
        if is_main_process():
            results = [Path(runner.work_dir, name) for name in RESULTS]
            set_aside(runner, [p for p in results if p.is_file() and not is_own_output(p)])
        if metric := self._our_metric(runner):
            metric.out_file = metric.out_file or Path(runner.work_dir, DETECTIONS)

    def after_test_epoch(self, runner: Runner, metrics: dict | None = None) -> None:
        if is_main_process():
            ours, figures = self._our_metric(runner), dict(metrics or {})
            if ours:
                others = {k: v for k, v in figures.items() if not k.startswith(f'{ours.prefix}/')}
                figures = ours.summary | others
            write_result(Path(runner.work_dir, METRICS), to_plain(figures))
