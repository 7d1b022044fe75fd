"""Patches for ``import mmaction.models``."""

import importlib.util
import pkgutil
import sys
import warnings
from pathlib import Path
from types import ModuleType


def stand_in_for_drn() -> None:
    """Every release omits the ``localizers/drn`` folder, and imports it nonetheless."""
    spec = importlib.util.find_spec('mmaction')
    if spec and spec.origin and (Path(spec.origin).parent / 'models/localizers/drn').is_dir():
        return  # a source checkout has it

    class DRN:
        def __init__(self, *args: object, **kwargs: object) -> None:
            raise ImportError("DRN is missing from MMAction2's releases; install it from source")

    for name in ('mmaction.models.localizers.drn', 'mmaction.models.localizers.drn.drn'):
        vars(sys.modules.setdefault(name, ModuleType(name))).setdefault('DRN', DRN)


def skip_multimodal_models() -> None:
    """VindLU is imported whenever transformers is present, and fails beside version 5."""
    from mmaction.utils import dependency

    if dependency.satisfy_requirement('transformers>=4.56'):
        dependency.WITH_MULTIMODAL = False


def silence_missing_ops() -> None:
    """mmcv-lite warns at every start of a compiled operator that no localizer uses."""
    warnings.filterwarnings('ignore', 'Fail to import ``MultiScaleDeformableAttention``')


def silence_old_names() -> None:
    """MMEngine uses old names for the gradient scaler and for an option of distributed models."""
    warnings.filterwarnings('ignore', r'`(torch\.cuda\.amp\.GradScaler|broadcast_buffers`)')


def silence_start_method() -> None:
    """MMEngine takes Python's default way to start a process for a choice that it overrules."""
    warnings.filterwarnings('ignore', 'Multi-processing start method .* setting `forkserver`')


def restore_find_loader() -> None:
    """MMEngine and MMCV call ``pkgutil.find_loader``, which Python 3.14 removed."""
    vars(pkgutil)['find_loader'] = importlib.util.find_spec  # both only test for None
