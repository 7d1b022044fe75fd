"""The Python entry points.

Each is imported when it is first used, so that inference does not wait for MMAction2's own models.
"""

import importlib
from typing import TYPE_CHECKING, Any

from .. import compat  # noqa: F401

if TYPE_CHECKING:
    from .export import export_localizer
    from .inference import inference_localizer, init_localizer
    from .mixing import pseudo_label, rescore_proposals
    from .pseudo_label_files import write_pseudo_labels
    from .training import load_config, score_localizer, train_localizer

_MODULES = {
    'export_localizer': 'export',
    'inference_localizer': 'inference',
    'init_localizer': 'inference',
    'load_config': 'training',
    'pseudo_label': 'mixing',
    'rescore_proposals': 'mixing',
    'score_localizer': 'training',
    'train_localizer': 'training',
    'write_pseudo_labels': 'pseudo_label_files',
}
__all__ = [
    'export_localizer',
    'inference_localizer',
    'init_localizer',
    'load_config',
    'pseudo_label',
    'rescore_proposals',
    'score_localizer',
    'train_localizer',
    'write_pseudo_labels',
]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(importlib.import_module(f'{__name__}.{_MODULES[name]}'), name)
