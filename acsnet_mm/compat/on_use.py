"""The patches that change a result. Each waits until its class is first used."""

from collections.abc import Callable
from functools import cache, wraps
from typing import Any

from . import anet_metric, localizers


def _on_first_use(kind: Any, *patches: Callable[[Any], None]) -> None:
    upstream = kind.__init__

    @wraps(upstream)
    def patch_and_build(self: Any, *args: Any, **kwargs: Any) -> None:
        kind.__init__ = upstream
        for patch in patches:
            patch(kind)
        upstream(self, *args, **kwargs)

    kind.__init__ = patch_and_build


@cache
def patch_other_localizers() -> None:
    """Have BMN, PEM, TCANet and ``ANetMetric`` patched when the first of each is built."""
    from mmaction.evaluation import ANetMetric  # importable only after the package's patches
    from mmaction.models import BMN, PEM, BMNLoss, TCANet

    _on_first_use(BMN, localizers.predict_every_video)
    _on_first_use(PEM, localizers.predict_every_video)
    _on_first_use(TCANet, localizers.keep_tcanet_scores, localizers.predict_every_video)
    _on_first_use(BMNLoss, localizers.keep_bmn_loss_finite)
    _on_first_use(
        ANetMetric,
        anet_metric.restore_trapz,
        anet_metric.gather_ground_truth,
        anet_metric.keep_video_names,
    )
