"""Checking the settings that ``--cfg-options`` gives, against the config that they override."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mmengine import Config
from mmengine.runner import Runner
from torch.utils.data import DataLoader

from ..errors import InputError
from .config_checks import dotted, suggestion

_LOADER = (*inspect.signature(DataLoader).parameters, 'num_batch_per_epoch', '_delete_')
_NUMBERS = ('.lr', '.weight_decay', '.loss_weight', '.dropout', '.batch_size', '.max_iters')
_PATHS = ('data_root', 'load_from', 'work_dir')
#: Read at a config's top level, besides the arguments of MMEngine's runner.
_TOP_LEVEL = (
    'activation_checkpointing',
    'compile',
    'custom_imports',
    'data_root',
    'efficient_conv_bn_eval',
    'find_unused_parameters',
    'model_wrapper_cfg',
    'runner_type',
    'sync_bn',
    'time_grid',
)


def paths_as_text(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with a folder such as ``2024`` as text again, which the parser made a number."""
    return {
        key: str(value) if key.endswith(_PATHS) and isinstance(value, int) else value
        for key, value in options.items()
    }


def check_given_once(options: Mapping[str, Any], **folders: str | Path | None) -> None:
    """Refuse an option that a flag such as ``--data-root`` would overrule."""
    for key, folder in folders.items():
        if folder is not None and options.get(key) and Path(options[key]) != Path(folder):
            flag = key.replace('_', '-')
            raise InputError(f'--{flag} {folder} and {key}={options[key]} disagree: give one')


def _check_number(key: str, old: Any, new: Any) -> None:
    """The parser makes a list of ``0,001``, and leaves any other mistake as text."""
    comma = isinstance(new, list) and isinstance(old, float)
    if key.endswith(_NUMBERS) and type(old) in (int, float) and (comma or isinstance(new, str)):
        raise InputError(f'{key} takes a number such as {old}, with a period for decimals')


def _check_nested(key: str) -> None:
    """Refuse a wrong name in those parts of a config that no registered type checks."""
    match key.split('.'):
        case [loader, name] if loader.endswith('_dataloader') and name not in _LOADER:
            raise InputError(f'the config has no setting {key}{suggestion(name, _LOADER)}')
        case ['optim_wrapper', 'lr' | 'weight_decay' as name]:
            meant = f'optim_wrapper.optimizer.{name}'
            raise InputError(f'the config has no setting {key}. Did you mean {meant}?')


def check_options(cfg: Config, options: Mapping[str, Any]) -> None:
    """Refuse an override that nothing would read, and one that is no number where one belongs."""
    known = [*cfg, *inspect.signature(Runner).parameters, *_TOP_LEVEL]
    settings = dict(dotted(dict(cfg)))
    for key, value in options.items():
        if (first := key.split('.')[0]) not in known:
            meant = [path for path in settings if path.endswith(f'.{key}')]
            hint = f'. Did you mean {" or ".join(meant)}?' if meant else suggestion(first, known)
            raise InputError(f'the config has no setting {key}{hint}')
        _check_nested(key)
        _check_number(key, settings.get(key), value)
