"""The Python entry points."""

from .. import plugin  # noqa: F401
from .inference import inference_localizer, init_localizer
from .training import load_config, score_localizer, train_localizer

__all__ = [
    'inference_localizer',
    'init_localizer',
    'load_config',
    'score_localizer',
    'train_localizer',
]
