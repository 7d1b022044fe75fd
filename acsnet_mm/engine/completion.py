"""Filling in what a config leaves to the data or to the checkpoint."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from mmaction.registry import DATASETS, MODELS
from mmengine import Config

from ..errors import InputError
from ..formats.text import warn_once
from ..models import WeakLocalizer
from ..structures import UNNAMED
from .checkpoints import metrics_of, read_checkpoint
from .restore import saved_configs


def datasets_of(cfg: Config) -> Iterator[dict]:
    """The configs of the training, validation and test sets that are there."""
    for stage in ('train', 'val', 'test'):
        if isinstance(loader := cfg.get(f'{stage}_dataloader'), dict):
            yield loader['dataset']


def is_weak_localizer(cfg: Config) -> bool:
    """Whether the config's model derives from :class:`WeakLocalizer`."""
    kind = cfg.model.get('type')
    kind = MODELS.get(kind) if isinstance(kind, str) else kind
    return isinstance(kind, type) and issubclass(kind, WeakLocalizer)


def _is_open(settings: Mapping, key: str) -> bool:
    return key in settings and settings[key] is None


def _streams_in(widths: dict[str, int], wanted: Sequence[str] | None) -> dict[str, int]:
    """The model's streams, given the data's. Only the config can have a single file split."""
    wanted = [wanted] if isinstance(wanted, str) else wanted
    if not wanted:
        return widths
    if list(widths) != [UNNAMED]:
        return {name: widths[name] for name in wanted} if widths.keys() >= {*wanted} else widths
    width, rest = divmod(widths[UNNAMED], len(wanted))
    if rest:
        raise InputError(
            f'the config splits each file into {" and ".join(wanted)}, but {widths[UNNAMED]} '
            'channels do not split evenly. Give their widths as model.in_channels=A,B, or keep '
            'one stream with model.streams=None'
        )
    return dict.fromkeys(wanted, width)


def _complete_model(model: dict, num_classes: int, widths: dict[str, int]) -> None:
    if _is_open(model, 'num_classes'):
        model['num_classes'] = num_classes
    if _is_open(model, 'in_channels'):
        widths = _streams_in(widths, model.get('streams'))
        model.update(streams=list(widths), in_channels=list(widths.values()))
    elif not model.get('streams') and np.size(model.get('in_channels', 0)) in (1, len(widths)):
        model['streams'] = list(widths)


def _complete_from_checkpoint(cfg: Config) -> None:
    weights, settings = read_checkpoint(cfg.load_from)
    saved = settings['model']
    widths = dict(zip(saved['streams'], saved['in_channels'], strict=True))
    _complete_model(cfg.model, saved['num_classes'], widths)
    older = settings.get('upgraded') and saved['type'] == cfg.model['type']
    if older and MODELS.build(cfg.model).state_dict().keys() != weights.keys():
        # The config of that name has other parts today.
        warn_once(f'{cfg.load_from} is from an earlier release, and is tested with its own recipe')
        cfg.model, decoder = saved_configs(settings)
        for metric in metrics_of(cfg):
            if 'decoder' in metric:
                metric['decoder'] = decoder


def _merged_grid(own: dict | None, given: dict) -> dict:
    """A data set's time grid, changed by the settings at the config's top level."""
    own = own or {}
    if given.get('segments') or (given.get('stride') and own.get('segments')):
        own = {}  # a grid of the other kind
    return {key: value for key, value in {**own, **given}.items() if value is not None}


def complete_datasets(cfg: Config) -> None:
    """Pass the top-level ``data_root`` and ``time_grid``, and the training subset, to data sets."""
    trained = (cfg.get('train_dataloader') or {}).get('dataset', {}).get('subset')
    for dataset in datasets_of(cfg):
        if _is_open(dataset, 'data_root'):
            dataset['data_root'] = cfg.get('data_root')
        if 'time_grid' in dataset:
            dataset['time_grid'] = _merged_grid(dataset['time_grid'], cfg.get('time_grid') or {})
        if _is_open(dataset, 'train_subset'):
            dataset['train_subset'] = trained
        if _is_open(dataset, 'temporal_dim'):
            dataset['temporal_dim'] = cfg.model.temporal_dim


def complete_config(cfg: Config) -> None:
    """Replace the None values of a config, in place.

    A localizer's ``num_classes``, ``in_channels`` and ``streams`` come from the training set or,
    where there is none, from the checkpoint. ``max_iters`` follows ``auto_schedule``.
    BMN's ``feat_dim`` comes from the data, and its data sets' ``temporal_dim`` from the model.
    """
    complete_datasets(cfg)
    dataset: Any = cache(lambda: DATASETS.build({**next(datasets_of(cfg)), 'pipeline': ()}))
    if _is_open(cfg.model, 'feat_dim'):
        cfg.model.feat_dim = dataset().feat_dim
    if not is_weak_localizer(cfg):
        return
    if cfg.get('train_dataloader') is None and cfg.get('load_from'):
        _complete_from_checkpoint(cfg)
    elif not all(cfg.model.get(key) for key in ('num_classes', 'in_channels', 'streams')):
        _complete_model(cfg.model, len(dataset().classes), dataset().widths)
    if _is_open(cfg.get('train_cfg') or {}, 'max_iters') and (rule := cfg.get('auto_schedule')):
        cfg.train_cfg.max_iters = max(rule.min_iters, round(rule.iters_per_video * len(dataset())))
