"""Rebuilding a model and its decoder from a checkpoint, without trusting the checkpoint."""

from pathlib import Path
from typing import Any

from mmaction.registry import MODELS, TASK_UTILS
from mmengine.registry import DefaultScope, Registry

from ..decoding import DECODERS, Decoder
from ..errors import InputError
from ..models import Branch, WeakLocalizer
from .checkpoints import read_checkpoint, warn_if_unfinished

_TRAINING_ONLY = ('losses', 'data_preprocessor', 'init_cfg', '_scope_')

for _decoder in DECODERS:  # their own package must not import MMAction2
    TASK_UTILS.register_module(module=_decoder)


def _vetted(value: Any, registry: Registry, bases: tuple[type, ...]) -> Any:
    """A config without its training-only parts, all of whose types are known to be ours.

    A registry would import and call whatever dotted name it is given as a ``type``.
    """
    if isinstance(value, list | tuple):
        return [_vetted(item, registry, bases) for item in value]
    if not isinstance(value, dict):
        return value
    if 'type' in value:
        kind = registry.module_dict.get(str(value['type']))
        if not (isinstance(kind, type) and issubclass(kind, bases)):
            raise InputError(
                f'it needs {value["type"]!r}, which is no registered part of a localizer. If that '
                'is your own class, import its module first, or name it with --custom-imports'
            )
    return {k: _vetted(v, registry, bases) for k, v in value.items() if k not in _TRAINING_ONLY}


def _with_classes(value: Any, registry: Registry) -> Any:
    """A vetted config with classes for its types. Looking up a name imports all of MMAction2."""
    if not isinstance(value, dict):
        return value
    return {
        key: registry.module_dict[item] if key == 'type' else _with_classes(item, registry)
        for key, item in value.items()
    }


def saved_configs(settings: dict[str, Any]) -> tuple[dict, dict]:
    """The configs of the model and of the decoder in a checkpoint's settings, safe to build."""
    return (
        _vetted(settings['model'], MODELS, (WeakLocalizer, Branch)),
        _vetted(settings['decoder'], TASK_UTILS, (Decoder,)),
    )


@DefaultScope.overwrite_default_scope('mmaction')  # another OpenMMLab library's may be active
def restore(checkpoint: str | Path) -> tuple[WeakLocalizer, Decoder, dict[str, Any]]:
    """The model, the decoder and the inference settings of a checkpoint or a work folder."""
    weights, settings = read_checkpoint(checkpoint)
    try:
        model_cfg, decoder_cfg = saved_configs(settings)
        model = MODELS.build(_with_classes(model_cfg, MODELS))
        decoder = TASK_UTILS.build(_with_classes(decoder_cfg, TASK_UTILS))
        model.load_state_dict({k: v for k, v in weights.items() if not k.startswith('losses.')})
        model.classes = list(settings['classes'])
    except (InputError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(f'{checkpoint}: cannot rebuild its model: {error}') from error
    warn_if_unfinished(model, checkpoint)
    return model.eval(), decoder, settings
