"""Starting faster, without the packages that OpenMMLab imports in case they are wanted."""

import importlib
import importlib.util
import sys
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from .garbage import lasting_objects

#: MMEngine imports these for optimizers and for sharded training, and copes without them.
_FOR_TRAINING = ('transformers', 'torch.distributed.optim', 'torch.distributed.fsdp')
#: This one it needs, if only for a name.
_SHARDING = 'mmengine.model.wrappers.fully_sharded_distributed'


def _import(module: str, stand_ins: Mapping[str, object]) -> None:
    """Import a module, which finds these in place of some packages. None hides a package."""
    modules: dict[str, Any] = sys.modules
    if module in modules:
        return
    replaced = {name: each for name, each in stand_ins.items() if name not in modules}
    modules.update(replaced)
    try:
        with lasting_objects():
            importlib.import_module(module)
    finally:
        for name in replaced:
            del modules[name]


def import_mmengine_for_inference() -> None:
    """Import MMEngine's runner without the packages that take a third of a short prediction."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault(_SHARDING, SimpleNamespace(MMFullyShardedDataParallel=None))
    _import('mmengine.runner', dict.fromkeys(_FOR_TRAINING))


def import_for_training() -> None:
    """Import the runner and the data sets, but not yet transformers or scipy.stats."""
    _import('mmengine.runner', {'transformers': None})
    from mmengine.registry import OPTIMIZERS

    from .. import compat  # noqa: F401 (comes before any use of MMAction2)

    _import('mmaction.datasets', {'scipy.stats': SimpleNamespace(mode=_mode)})
    if 'Adafactor' not in OPTIMIZERS.module_dict and importlib.util.find_spec('transformers'):
        OPTIMIZERS.register_module('Adafactor', module=_adafactor)


def _adafactor(params: Any, **settings: Any) -> Any:
    from transformers import Adafactor

    return Adafactor(params, **settings)


def _mode(*args: Any, **kwargs: Any) -> Any:
    from scipy.stats import mode

    return mode(*args, **kwargs)
