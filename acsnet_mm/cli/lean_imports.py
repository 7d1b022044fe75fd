"""Starting faster, without the packages that MMEngine imports in case they are wanted."""

import gc
import importlib
import importlib.util
import sys
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

#: MMEngine imports these for optimizers and for sharded training, and copes without them.
_FOR_TRAINING = ('transformers', 'torch.distributed.optim', 'torch.distributed.fsdp')
#: This one it needs, if only for a name.
_SHARDING = 'mmengine.model.wrappers.fully_sharded_distributed'


def _import_runner_without(packages: Sequence[str]) -> None:
    modules: dict[str, Any] = sys.modules
    if 'mmengine.runner' in modules:
        return
    hidden = [name for name in packages if name not in modules]
    modules.update(dict.fromkeys(hidden))
    # The objects that torch's import makes live for good, so the collector need never visit them.
    gc.disable()
    try:
        importlib.import_module('mmengine.runner')
    finally:
        gc.freeze()
        gc.enable()
        for name in hidden:
            del modules[name]


def import_mmengine_for_inference() -> None:
    """Import MMEngine's runner without the packages that take a third of a short prediction."""
    modules: dict[str, Any] = sys.modules
    modules.setdefault(_SHARDING, SimpleNamespace(MMFullyShardedDataParallel=None))
    _import_runner_without(_FOR_TRAINING)


def import_mmengine_for_training() -> None:
    """Import MMEngine's runner, and leave transformers until a config names its optimizer."""
    _import_runner_without(['transformers'])
    from mmengine.registry import OPTIMIZERS

    if 'Adafactor' not in OPTIMIZERS.module_dict and importlib.util.find_spec('transformers'):
        OPTIMIZERS.register_module('Adafactor', module=_adafactor)


def _adafactor(params: Any, **settings: Any) -> Any:
    from transformers import Adafactor

    return Adafactor(params, **settings)
