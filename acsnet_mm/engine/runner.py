"""MMEngine's runner, made safe to interrupt and able to run distributed without a GPU."""

import copy
import io
import itertools
import time
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson
import torch
from mmaction.registry import RUNNERS
from mmengine import Config, __version__
from mmengine.dist import broadcast_object_list, is_distributed, master_only
from mmengine.fileio import join_path, put
from mmengine.model import MMDistributedDataParallel
from mmengine.optim import BaseOptimWrapper
from mmengine.runner import Runner
from mmengine.runner.checkpoint import weights_to_cpu
from torch import nn

from ..allocator import reuse_freed_memory
from ..errors import InputError, listing
from ..formats import atomic_write
from ..metrics import LocalizationMetric, build_decoder
from ..models import ACSNet
from .checkpoint_hook import set_aside
from .checkpoints import (
    LAST_CHECKPOINT,
    check_extractor,
    check_weights,
    decoder_of,
    describe_model,
    find_checkpoint,
    inference_settings,
    to_plain,
    warn_if_unfinished,
)
from .completion import check_shape, complete_config
from .distributed import init_gloo
from .modules import runs_on_cpu, unwrap
from .schedule import replanned_if_extended


@RUNNERS.register_module()
class ACSNetRunner(Runner):
    """Runs any MMAction2 model. Its checkpoints hold plain data, and are written atomically.

    Attributes:
        resumed_from: The checkpoint that this run continues, if any.
    """

    resumed_from: str | None = None
    _load_from: str | None
    _built = itertools.count()

    @classmethod
    def from_cfg(cls, cfg: Config | dict) -> 'ACSNetRunner':
        cfg = copy.deepcopy(cfg) if isinstance(cfg, Config) else Config(cfg)
        complete_config(cfg)
        # Loggers and message hubs are shared by name, and a name holds the time to the second.
        if (count := next(cls._built)) and not cfg.get('experiment_name'):
            cfg.experiment_name = f'{Path(cfg.filename or "run").stem}_{count}'
        return super().from_cfg(cfg)

    def setup_env(self, env_cfg: dict) -> None:
        if self.distributed and not is_distributed() and runs_on_cpu():
            init_gloo(self.launcher, env_cfg.get('dist_cfg', {}))
        super().setup_env(env_cfg)
        reuse_freed_memory()

    def wrap_model(self, model_wrapper_cfg: dict | None, model: nn.Module) -> nn.Module:
        if isinstance(model, ACSNet) and runs_on_cpu() and not self.distributed:
            return model
        if not self.distributed or not runs_on_cpu() or model_wrapper_cfg is not None:
            return super().wrap_model(model_wrapper_cfg, model)
        unused = self.cfg.get('find_unused_parameters', False)
        return MMDistributedDataParallel(
            module=model, broadcast_buffers=False, find_unused_parameters=unused
        )

    @master_only
    def dump_config(self) -> None:
        """Keep a training run's complete config in its work folder, replacing no one's file."""
        path = Path(self.work_dir, Path(self.cfg.filename or f'{self.timestamp}.py').name)
        if self._train_loop is None or path.resolve() == Path(self.cfg.filename or '').resolve():
            return
        text = self.cfg.pretty_text if path.suffix == '.py' else self.cfg.dump()
        if path.is_file() and path.read_bytes() != text.encode():
            set_aside(self, [path])
        with atomic_write(path) as file:
            file.write(text.encode())

    @cached_property
    def shared_seed(self) -> int:
        """Rank 0's seed, which is the one that a checkpoint keeps."""
        seeds = [self.seed]
        broadcast_object_list(seeds)
        return int(seeds[0])

    def _check_shape(self, dataset: Any, num_classes: int | None) -> None:
        model = unwrap(self.model)
        if isinstance(model, ACSNet) and hasattr(dataset, 'widths'):
            check_shape(model, num_classes, dataset.widths, dataset.data_root)

    def train(self) -> nn.Module:
        if self._train_loop is not None:
            dataset = self.train_dataloader.dataset
            self._check_shape(dataset, len(getattr(dataset, 'classes', ())) or None)
            build_decoder(decoder_of(self.cfg))  # checkpoints are useless with a faulty one
        return super().train()

    def test(self) -> dict:
        """Score the test set, and write ``metrics.json`` and ``detections.json``."""
        if self._test_loop is None:
            raise InputError('the config has no test_cfg, test_dataloader and test_evaluator')
        self._check_shape(self.test_dataloader.dataset, None)
        ours = [m for m in self.test_evaluator.metrics if isinstance(m, LocalizationMetric)]
        for metric in ours[:1]:
            metric.out_file = metric.out_file or Path(self.work_dir, 'detections.json')
        metrics = super().test()
        if self.rank == 0:
            prefixes = tuple(f'{metric.prefix}/' for metric in ours[:1])
            summary = dict(ours[0].summary) if ours else {}
            summary.update({k: v for k, v in metrics.items() if not k.startswith(prefixes)})
            with atomic_write(Path(self.work_dir, 'metrics.json')) as file:
                file.write(orjson.dumps(to_plain(summary), option=orjson.OPT_INDENT_2))
        return metrics

    def load_or_resume(self) -> None:
        pointer = Path(self.work_dir, LAST_CHECKPOINT)
        if not self._has_loaded and self._resume and self._load_from is None and pointer.exists():
            self._load_from = str(pointer)
        super().load_or_resume()

    def resume(self, filename: str, *args: Any, **kwargs: Any) -> None:
        self.resumed_from = find_checkpoint(filename)
        with replanned_if_extended(self):
            super().resume(self.resumed_from, *args, **kwargs)
        model, dataset = unwrap(self.model), self.train_dataloader.dataset
        if isinstance(model, ACSNet) and model.classes != list(dataset.classes):
            changed = sorted(set(model.classes) ^ set(dataset.classes))
            raise InputError(f'cannot resume {filename}: the classes differ ({listing(changed)})')

    def load_checkpoint(self, filename: str, *args: Any, **kwargs: Any) -> dict:
        filename, model = find_checkpoint(filename), unwrap(self.model)
        checkpoint = super().load_checkpoint(filename, *args, **kwargs)
        fine_tuning = self.resumed_from is None and isinstance(self.optim_wrapper, BaseOptimWrapper)
        if isinstance(model, ACSNet) and not fine_tuning:
            self._adopt(model, checkpoint, filename)
        elif not fine_tuning:
            check_weights(model, checkpoint, filename)
        return checkpoint

    def _adopt(self, model: ACSNet, checkpoint: dict, filename: str) -> None:
        """Check a checkpoint against the config and the data, and take its class names."""
        settings = inference_settings(checkpoint, filename)
        saved = settings['model']
        check_shape(model, saved['num_classes'], saved['in_channels'], filename)
        check_weights(model, checkpoint, filename, exactly=True)
        if self.resumed_from is None:
            warn_if_unfinished(model, filename)
        model.classes = settings['classes']
        dataset = (self.train_dataloader if self.resumed_from else self.test_dataloader).dataset
        if hasattr(dataset, 'extractor'):
            check_extractor(dataset.extractor, settings['extractor'], dataset.data_root)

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
        """Save what MMEngine saves, less the logged scalars, as plain data."""
        model = unwrap(self.model)
        meta = {
            'epoch': self.epoch + by_epoch,
            'iter': self.iter + (not by_epoch),
            **(meta or {}),
            'cfg': self.message_hub.get_info('cfg'),
            'seed': self.seed,
            'experiment_name': self.experiment_name,
            'time': time.strftime('%Y%m%d_%H%M%S'),
            'mmengine_version': __version__,
            'dataset_meta': getattr(self.train_dataloader.dataset, 'metainfo', None),
        }
        if isinstance(model, ACSNet):
            meta['acsnet'] = describe_model(self.cfg, model, meta['dataset_meta'])
        info = self.message_hub.state_dict()['runtime_info']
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
