"""Finding a config's typos, and its settings that would do nothing, before any work starts."""

import difflib
from collections.abc import Iterable, Iterator
from typing import Any

from mmaction import registry
from mmengine import Config, Registry

from ..errors import InputError
from ..signatures import signature_of
from .completion import is_weak_localizer

_COUNTS = ('_dataloader.batch_size', 'train_cfg.max_iters', 'train_cfg.max_epochs')


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message that names the nearest known spelling, if any is near."""
    close = difflib.get_close_matches(name, list(known), n=1)
    return f'. Did you mean {close[0]}?' if close else ''


def dotted(settings: Any, path: str = '') -> Iterator[tuple[str, Any]]:
    """Every nested setting, under its dotted path."""
    items = enumerate(settings) if isinstance(settings, list) else settings.items()
    for key, value in items:
        yield f'{path}{key}', value
        if isinstance(value, dict | list):
            yield from dotted(value, f'{path}{key}.')


def _arguments(kind: type) -> set[str] | None:
    """The names that a class takes, or None if it takes any."""
    names: set[str] = set()
    for owner in kind.__mro__[:-1]:
        if '__init__' in vars(owner):
            parameters = signature_of(vars(owner)['__init__']).parameters.values()
            names |= {parameter.name for parameter in parameters}
            if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
                return names
            if not kind.__module__.startswith('acsnet_mm'):  # it may use the rest itself
                return None
    return None


def _check_part(path: str, part: Any, where: Registry) -> None:
    if not isinstance(part, dict) or not isinstance(name := part.get('type'), str):
        return
    kind = where.get(name)
    if kind is None:
        hint = suggestion(name, where.module_dict) or '. Is its module in custom_imports?'
        raise InputError(f'{path}: {name} is not in the registry of {where.name}{hint}')
    known = _arguments(kind) if isinstance(kind, type) else None
    for key in part.keys() - {'type', 'priority', '_scope_'}:
        if known is not None and key not in known:
            raise InputError(f'{path}: {name} has no setting {key!r}{suggestion(key, known)}')


def _registry_of(path: str, nested_model: bool) -> Registry | None:
    """The registry that builds the part at a dotted path, where that is certain."""
    match path.split('.'):
        case ['model']:
            return registry.MODELS
        case ['model', part, *_] if nested_model and part not in ('init_cfg', 'data_preprocessor'):
            return registry.MODELS
        case ['train_cfg' | 'val_cfg' | 'test_cfg']:
            return registry.LOOPS
        case ['val_evaluator' | 'test_evaluator', *rest]:
            return registry.TASK_UTILS if 'decoder' in rest else registry.METRICS
        case [_, 'dataset']:
            return registry.DATASETS
        case [_, 'dataset', 'pipeline', _]:
            return registry.TRANSFORMS
        case ['default_hooks' | 'custom_hooks', _]:
            return registry.HOOKS
        case ['optim_wrapper', 'optimizer']:
            return registry.OPTIMIZERS
    return None


def check_parts(cfg: Config) -> None:
    """Refuse a type that is not registered, a setting that it does not take, and a count of 0."""
    nested_model = is_weak_localizer(cfg)
    for path, part in dotted(dict(cfg)):
        if (where := _registry_of(path, nested_model)) is not None:
            _check_part(path, part, where)
        is_loss = nested_model and path.rpartition('.')[0] == 'model.losses'
        if is_loss and isinstance(part, dict) and 'type' not in part:
            others = (name for name in cfg.model.losses if not path.endswith(f'.{name}'))
            hint = suggestion(path.rpartition('.')[2], others) or '. A new one needs a type'
            raise InputError(f'{path}: the model has no such loss{hint}')
        if path.endswith(_COUNTS) and isinstance(part, int | float) and part < 1:
            raise InputError(f'{path} must be at least 1, not {part}')


def check_validation(cfg: Config) -> None:
    """Refuse a validation schedule that has no validation to run."""
    asked = [key for key in ('val_interval', 'val_begin') if key in (cfg.get('train_cfg') or {})]
    if asked and cfg.get('val_cfg') is None:
        raise InputError(
            f'train_cfg.{asked[0]} has no effect without val_dataloader, val_evaluator and '
            'val_cfg. docs/training.md shows how to add them'
        )
