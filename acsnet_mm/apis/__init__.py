"""The Python entry points."""

from .. import plugin  # noqa: F401
from .inference import inference_localizer, init_localizer
from .mixing import pseudo_label, rescore_proposals
from .pseudo_labels import write_pseudo_labels
from .training import load_config, score_localizer, train_localizer

__all__ = [
    'inference_localizer',
    'init_localizer',
    'load_config',
    'pseudo_label',
    'rescore_proposals',
    'score_localizer',
    'train_localizer',
    'write_pseudo_labels',
]
