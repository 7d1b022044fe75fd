"""What a checkpoint holds, and where a work folder's latest one is."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
from mmaction.registry import MODELS, TASK_UTILS
from mmengine import Config, Registry
from mmengine.optim import BaseOptimWrapper
from mmengine.runner import Runner
from torch import Tensor

from ..compat import load_checkpoint
from ..decoding import DEFAULT_DECODER
from ..errors import InputError
from ..formats.extractor_settings import difference
from ..models import WeakLocalizer
from ..signatures import signature_of
from .migration import upgrade

FORMAT_VERSION = 2
LAST_CHECKPOINT = 'last_checkpoint'
_FROM_THE_DATA = ('classes', 'time_grid', 'extractor', 'simulated', 'supervision')


def to_plain(value: Any) -> Any:
    """The same data in the types that ``torch.load(weights_only=True)`` accepts."""
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, dict):
        # A scheduler's milestones are a Counter, which torch accepts and the scheduler needs.
        kind: Any = type(value) if type(value).__name__ == 'Counter' else dict
        return kind({to_plain(key): to_plain(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(to_plain, value))
    if isinstance(value, type):  # a config may name a registered class by the class itself
        return value.__name__
    if isinstance(value, Tensor):
        return value.cpu()  # so that it opens on a machine without a GPU
    return value if isinstance(value, str | int | float | None) else str(value)


def _spelled_out(cfg: Any, registry: Registry) -> Any:
    """A config with every default written into it, so that a later release's defaults are moot."""
    if not isinstance(cfg, dict):
        return cfg
    kind = cfg.get('type')
    kind = registry.module_dict.get(kind) if isinstance(kind, str) else kind
    parameters = signature_of(kind).parameters.values() if kind else ()
    defaults = {p.name: p.default for p in parameters if isinstance(p.default, str | int | float)}
    return defaults | {key: _spelled_out(value, registry) for key, value in cfg.items()}


def metrics_of(cfg: Config) -> list[dict]:
    """The configs of the metrics that test, or else of those that validate."""
    evaluator = cfg.get('test_evaluator') or cfg.get('val_evaluator') or []
    return [evaluator] if isinstance(evaluator, dict) else evaluator


def decoder_of(cfg: Config) -> dict:
    """The config of the decoder that a run's checkpoints keep."""
    metrics = metrics_of(cfg)
    decoder: dict = next((metric['decoder'] for metric in metrics if metric.get('decoder')), {})
    return {'type': DEFAULT_DECODER, **decoder}


def describe_model(cfg: Config, model: WeakLocalizer, data: dict[str, Any]) -> dict[str, Any]:
    """All that inference needs beside the weights, given the training set's metainfo."""
    shape = dict(streams=list(model.widths), in_channels=list(model.widths.values()), init_cfg=None)
    settings = dict(
        format_version=FORMAT_VERSION,
        model=_spelled_out({**cfg.model, **shape}, MODELS),
        decoder=_spelled_out(decoder_of(cfg), TASK_UTILS),
        **{key: data.get(key) for key in _FROM_THE_DATA},
    )
    return to_plain(settings)


def find_checkpoint(path: str | Path) -> str:
    """The checkpoint that a file, a URL, a work folder or its ``last_checkpoint`` stands for."""
    if '://' in str(path):
        return str(path)
    path = Path(path).expanduser()
    pointer = path / LAST_CHECKPOINT if path.is_dir() else path
    if pointer.name != LAST_CHECKPOINT:
        return str(path)
    if not pointer.is_file():
        raise InputError(f'{pointer.parent} holds no {LAST_CHECKPOINT}: nothing was trained there')
    named = Path(pointer.read_text(encoding='utf-8').strip())
    beside = pointer.with_name(named.name)  # the folder may have been moved or copied
    return str(beside if beside.is_file() else named)


def is_training(runner: Runner) -> bool:
    """Whether a runner is about to train, or has trained, and does not merely test."""
    return isinstance(runner.optim_wrapper, BaseOptimWrapper)


def is_resuming(runner: Runner) -> bool:
    """Whether the checkpoint that a runner loads is one whose training it continues."""
    return is_training(runner) and runner._resume


def resumed_from(runner: Runner) -> Path | None:
    """The checkpoint that a run continues, if it continues one."""
    source = runner._load_from or Path(runner.work_dir, LAST_CHECKPOINT)
    return (
        Path(find_checkpoint(source)).resolve() if runner.iter and Path(source).exists() else None
    )


def inference_settings(checkpoint: dict, path: str | Path) -> dict[str, Any]:
    """The ``model``, ``decoder``, ``classes``, ``time_grid`` and ``extractor`` of a checkpoint."""
    meta = checkpoint.get('meta')
    settings = meta.get('acsnet') if isinstance(meta, dict) else None
    if not isinstance(settings, dict):
        raise InputError(f'{path}: not the checkpoint of a weakly supervised localizer')
    if settings.get('format_version') != FORMAT_VERSION:
        raise InputError(
            f'{path}: checkpoint format {settings.get("format_version")}, but this release reads '
            f'formats up to {FORMAT_VERSION}; upgrade acsnet_mm'
        )
    return settings


def warn_if_unfinished(model: WeakLocalizer, path: str | Path) -> None:
    """Say so if a model lacks the parts that are fitted after the last step."""
    if not model.finished:
        logging.getLogger('acsnet_mm').warning(
            f'{path} is from an unfinished run, and predicts without the parts that are fitted '
            'last. Finish it with "acsnet train ... --resume"'
        )


def check_extractor(found: dict | None, trained_on: dict | None, origin: object) -> None:
    """Refuse features that are recorded as coming from another extractor than a model's."""
    if found is None:
        return
    unknown = 'its training features were not made by "acsnet extract"'
    if reason := difference(found, trained_on) if trained_on else unknown:
        raise InputError(
            f"{origin}: these features come from another extractor than the model's: {reason}"
        )


def read_checkpoint(path: str | Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    """The weights and the inference settings of a checkpoint or a work folder."""
    file = find_checkpoint(path)
    checkpoint = upgrade(load_checkpoint(file))
    settings = inference_settings(checkpoint, file)
    return checkpoint['state_dict'], settings
