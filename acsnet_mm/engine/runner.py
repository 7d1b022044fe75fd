"""MMEngine's runner, with a few conveniences. The hooks do not depend on it."""

import copy
import io
import itertools
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from mmaction.registry import RUNNERS
from mmengine import Config, __version__
from mmengine.dist import is_distributed, master_only
from mmengine.fileio import join_path, put
from mmengine.logging import MMLogger
from mmengine.model import MMDistributedDataParallel, revert_sync_batchnorm
from mmengine.runner import Runner
from mmengine.runner.checkpoint import weights_to_cpu
from torch import nn

from ..errors import InputError
from ..formats import atomic_write
from .checkpoints import LAST_CHECKPOINT, find_checkpoint, to_plain
from .completion import complete_config
from .config_checks import check_parts
from .distributed import init_gloo
from .modules import runs_on_cpu, unwrap
from .terminal import quieten

#: Our configs name these hooks. Any other config gets them too, unless it has its own entry.
_DEFAULT_HOOKS = dict(
    model_record=dict(type='ModelRecordHook'),
    resume=dict(type='ResumeHook'),
    work_folder=dict(type='WorkFolderHook'),
)


@RUNNERS.register_module()
class ACSNetRunner(Runner):
    """Runs any MMAction2 model as MMEngine does, with these differences.

    - It checks a config, and completes it from the data.
    - It runs distributed without a GPU.
    - Its checkpoints hold plain data, and are written whole or not at all.
    - With ``quiet = True`` in the config, the terminal shows a progress bar in place of the log.
    """

    _load_from: str | None
    _built = itertools.count()

    @classmethod
    def from_cfg(cls, cfg: Config | dict) -> ACSNetRunner:
        cfg = copy.deepcopy(cfg) if isinstance(cfg, Config) else Config(cfg)
        check_parts(cfg)
        complete_config(cfg)
        if (cfg.get('optim_wrapper') or {}).get('type') == 'AmpOptimWrapper' and runs_on_cpu():
            raise InputError('AmpOptimWrapper needs a GPU. On a CPU, use CpuAmpOptimWrapper')
        # Loggers and message hubs are shared by name, and a name holds the time to the second.
        if (count := next(cls._built)) and not cfg.get('experiment_name'):
            cfg.experiment_name = f'{Path(cfg.filename or "run").stem}_{count}'
        return super().from_cfg(cfg)

    def setup_env(self, env_cfg: dict) -> None:
        if self.distributed and not is_distributed() and runs_on_cpu():
            init_gloo(self.launcher, env_cfg.get('dist_cfg', {}))
        super().setup_env(env_cfg)

    def build_logger(self, *args: Any, **kwargs: Any) -> MMLogger:
        logger = super().build_logger(*args, **kwargs)
        if self.cfg.get('quiet'):
            quieten(logger)
        return logger

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        if not runs_on_cpu() or (self.distributed and model_wrapper_cfg is not None):
            return super().wrap_model(model_wrapper_cfg, model)
        if not self.distributed:
            return revert_sync_batchnorm(model)  # MMEngine would move it to Apple's GPU
        unused = self.cfg.get('find_unused_parameters', False)
        return MMDistributedDataParallel(
            module=model, broadcast_buffers=False, find_unused_parameters=unused
        )

    def register_default_hooks(self, hooks: dict | None = None) -> None:
        bar = dict(progress_bar=dict(type='ProgressBarHook')) if self.cfg.get('quiet') else {}
        super().register_default_hooks(copy.deepcopy(_DEFAULT_HOOKS) | bar | dict(hooks or {}))

    def dump_config(self) -> None:
        """Nothing yet: ``WorkFolderHook`` writes the config, once it holds the folder."""

    @contextmanager
    def _announcing_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            self.call_hook('after_failure')
            raise

    def train(self) -> nn.Module:
        with self._announcing_failure():
            return super().train()

    def test(self) -> dict:
        if self._test_loop is None:
            raise InputError('the config has no test_cfg, test_dataloader and test_evaluator')
        with self._announcing_failure():
            return super().test()

    def load_or_resume(self) -> None:
        """As MMEngine's, but a work folder stands for its last checkpoint, even if it has moved."""
        pointer = Path(self.work_dir, LAST_CHECKPOINT)
        source = self._load_from or (pointer if self._resume and pointer.exists() else None)
        if source and not self._has_loaded:
            self._load_from = find_checkpoint(source)
        super().load_or_resume()

    def resume(self, filename: str, *args: Any, **kwargs: Any) -> None:
        self._resume, self._load_from = True, find_checkpoint(filename)
        super().resume(self._load_from, *args, **{'map_location': 'cpu', **kwargs})

    @master_only
    def save_checkpoint(
        self,
        out_dir: str,
        filename: str,
        file_client_args: dict | None = None,
        save_optimizer: bool = True,
        save_param_scheduler: bool = True,
        meta: dict | None = None,
        by_epoch: bool = True,
        backend_args: dict | None = None,
    ) -> None:
        """Save what MMEngine saves, less the logged scalars and the config, as plain data."""
        model = unwrap(self.model)
        meta = {
            'epoch': self.epoch + by_epoch,
            'iter': self.iter + (not by_epoch),
            **(meta or {}),
            'seed': self.seed,
            'experiment_name': self.experiment_name,
            'time': time.strftime('%Y%m%d_%H%M%S'),
            'mmengine_version': __version__,
            'dataset_meta': getattr(self.train_dataloader.dataset, 'metainfo', None),
        }
        # The config and the other checkpoints' places would tell of this machine's folders.
        info = self.message_hub.state_dict()['runtime_info']
        info = {key: value for key, value in info.items() if key not in ('cfg', 'last_ckpt')}
        hub = dict(log_scalars={}, runtime_info=info, resumed_keys=dict.fromkeys(info, True))
        checkpoint: dict[str, Any] = dict(meta=meta, message_hub=hub)
        if save_optimizer:
            checkpoint['optimizer'] = self.optim_wrapper.state_dict()
        if save_param_scheduler and (schedulers := self.param_schedulers) is not None:
            checkpoint['param_schedulers'] = (
                {name: [s.state_dict() for s in group] for name, group in schedulers.items()}
                if isinstance(schedulers, dict)
                else [s.state_dict() for s in schedulers]
            )
        checkpoint = dict(to_plain(checkpoint), state_dict=weights_to_cpu(model.state_dict()))
        self.call_hook('before_save_checkpoint', checkpoint=checkpoint)

        content = io.BytesIO()  # torch.save would report a full disk as an opaque error
        torch.save(checkpoint, content)
        if '://' in str(out_dir):  # an object store, whose writes are atomic
            path = join_path(out_dir, filename, backend_args=backend_args)
            put(content.getvalue(), path, backend_args=backend_args)
        else:
            with atomic_write(Path(out_dir, filename), durable=True) as file:
                file.write(content.getbuffer())
