"""One small cure for each defect of MMAction2 1.2.0 and MMEngine 0.10.7.

Importing this package applies them, so it comes before any other use of MMAction2.
docs/upstream.md lists them.
"""

from . import configs, imports, localizers, metrics, safe_loading
from .safe_loading import load_checkpoint

imports.explain_missing_libgl()
imports.stand_in_for_drn()
imports.skip_multimodal_models()
imports.silence_missing_ops()
configs.resolve_package_bases()
safe_loading.load_checkpoints_safely()
localizers.keep_tcanet_scores()
localizers.predict_every_video()
localizers.keep_bmn_loss_finite()
metrics.restore_trapz()
metrics.gather_ground_truth()
metrics.keep_video_names()

__all__ = ['load_checkpoint']
