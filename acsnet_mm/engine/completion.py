"""Filling in what a config leaves to the data, the checkpoint or the machine."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from mmaction.registry import DATASETS, MODELS
from mmengine import Config

from ..errors import InputError
from ..models import ACSNet
from .checkpoints import read_checkpoint
from .modules import runs_on_cpu


def datasets_of(cfg: Config) -> Iterator[dict]:
    """The configs of the training, validation and test sets that are there."""
    for stage in ('train', 'val', 'test'):
        if isinstance(loader := cfg.get(f'{stage}_dataloader'), dict):
            yield loader['dataset']


def is_acsnet(cfg: Config) -> bool:
    """Whether the config's model is ACSNet or derives from it."""
    kind = cfg.model.get('type')
    kind = MODELS.get(kind) if isinstance(kind, str) else kind
    return isinstance(kind, type) and issubclass(kind, ACSNet)


def check_shape(model: ACSNet, num_classes: int | None, widths: Sequence[int], origin: Any) -> None:
    """Refuse a model that does not fit the data or the checkpoint, and name the options to set."""
    options = []
    if num_classes not in (None, len(model.classes)):
        options.append(f'model.num_classes={num_classes}')
    if list(widths) != model.standardizer.widths:
        options.append('model.in_channels=' + ','.join(map(str, dict.fromkeys(widths))))
    if options:
        raise InputError(
            f"the config's model has {len(model.classes)} classes and "
            f'{model.standardizer.widths} RGB and flow channels, which {origin} does not have. '
            f'Add: --cfg-options {" ".join(options)}'
        )


def _complete_model(cfg: Config) -> None:
    wanted = [key for key in ('num_classes', 'in_channels') if cfg.model.get(key, 0) is None]
    if not wanted:
        return
    if cfg.get('train_dataloader') is None and cfg.get('load_from'):
        found = read_checkpoint(cfg.load_from)[1]['model']
    else:
        dataset = DATASETS.build({**next(datasets_of(cfg)), 'pipeline': ()})
        found = dict(num_classes=len(dataset.classes), in_channels=list(dataset.widths))
    cfg.model.update({key: found[key] for key in wanted})


def _complete_schedule(cfg: Config) -> None:
    rule, loop, optimizer = cfg.auto_schedule, cfg.train_cfg, cfg.optim_wrapper.optimizer
    if loop.get('max_iters', 0) is None:
        videos = len(DATASETS.build({**cfg.train_dataloader.dataset, 'pipeline': ()}))
        loop.max_iters = max(rule.min_iters, round(rule.iters_per_video * videos))
    # Adam moves each weight by about lr, and so a logit by lr times the number of channels.
    # Fewer channels also need larger weights for the same logit, and so less decay.
    channels = float(np.mean(cfg.model.get('in_channels', 1024)))
    if optimizer.get('lr', 0) is None:
        optimizer.lr = min(rule.lr_times_channels / channels, rule.max_lr)
    if optimizer.get('weight_decay', 0) is None:
        optimizer.weight_decay = rule.decay_per_channel * channels


def _complete_boundary_model(cfg: Config) -> None:
    for dataset in datasets_of(cfg):
        if dataset.get('temporal_dim', 0) is None:
            dataset['temporal_dim'] = cfg.model.temporal_dim
    if cfg.model.get('feat_dim', 0) is None:
        cfg.model.feat_dim = DATASETS.build({**next(datasets_of(cfg)), 'pipeline': ()}).feat_dim


def complete_datasets(cfg: Config) -> None:
    """Give the top-level ``data_root`` and ``time_grid`` to each data set whose own is None."""
    for dataset in datasets_of(cfg):
        for key in ('data_root', 'time_grid'):
            if dataset.get(key, 0) is None:
                dataset[key] = cfg.get(key)


def complete_config(cfg: Config) -> None:
    """Complete a config in place.

    An ACSNet whose ``num_classes`` or ``in_channels`` is None takes it from the training set or,
    where there is none, from the checkpoint. A ``max_iters``, ``lr`` or ``weight_decay`` of None
    follows ``auto_schedule``. BMN's ``feat_dim`` comes from the data, and its data sets'
    ``temporal_dim`` from the model.
    """
    complete_datasets(cfg)
    if is_acsnet(cfg):
        _complete_model(cfg)
        if cfg.get('auto_schedule') and cfg.get('train_cfg'):
            _complete_schedule(cfg)
    else:
        _complete_boundary_model(cfg)

    checkpoint_hook = (cfg.get('default_hooks') or {}).get('checkpoint') or {}
    if checkpoint_hook.get('type') == 'CheckpointHook':
        checkpoint_hook['type'] = 'SafeCheckpointHook'
    wrapper = cfg.get('optim_wrapper') or {}
    if wrapper.get('type') == 'AmpOptimWrapper' and runs_on_cpu():
        wrapper['type'] = 'CpuAmpOptimWrapper'
        for key in ('loss_scale', 'dtype'):
            wrapper.pop(key, None)
