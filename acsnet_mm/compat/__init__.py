"""One small patch for each defect of MMAction2 1.2.0 and MMEngine 0.10.7.

Importing this package applies those without which MMAction2 does not load, so it comes before any
other use of MMAction2. docs/upstream.md lists them all.
"""

from ..errors import explain_missing_libgl

with explain_missing_libgl():
    from . import configs, imports, safe_loading
    from .on_use import patch_other_localizers
    from .safe_loading import load_checkpoint

imports.restore_find_loader()
imports.stand_in_for_drn()
imports.skip_multimodal_models()
imports.silence_missing_ops()
imports.silence_old_names()
imports.silence_start_method()
configs.resolve_package_bases()
safe_loading.load_checkpoints_safely()

__all__ = ['load_checkpoint', 'patch_other_localizers']
