"""Starting faster where nothing will be trained."""

import importlib
import sys
from types import SimpleNamespace
from typing import Any

#: MMEngine imports these for optimizers and for sharded training, and copes without them.
_FOR_TRAINING = ('transformers', 'torch.distributed.optim', 'torch.distributed.fsdp')
#: This one it needs, if only for a name.
_SHARDING = 'mmengine.model.wrappers.fully_sharded_distributed'


def import_mmengine_for_inference() -> None:
    """Import MMEngine's runner without the packages that take a third of a short prediction."""
    modules: dict[str, Any] = sys.modules
    hidden = [name for name in _FOR_TRAINING if name not in modules]
    modules.update(dict.fromkeys(hidden))
    modules.setdefault(_SHARDING, SimpleNamespace(MMFullyShardedDataParallel=None))
    try:
        importlib.import_module('mmengine.runner')
    finally:
        for name in hidden:
            del modules[name]
