"""One small cure for each defect of MMAction2 1.2.0 and MMEngine 0.10.7.

Importing this package applies them, so it comes before any other use of MMAction2.
"""

from . import checkpoints, configs, imports
from .checkpoints import load_checkpoint

imports.explain_missing_libgl()
imports.stand_in_for_drn()
imports.skip_multimodal_models()
imports.silence_missing_ops()
configs.resolve_package_bases()
checkpoints.load_checkpoints_safely()

__all__ = ['load_checkpoint']
