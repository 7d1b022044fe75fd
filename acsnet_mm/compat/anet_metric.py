"""Patches for ``ANetMetric``."""

from collections.abc import Sequence
from functools import wraps
from typing import Any

import numpy as np


def restore_trapz(metric: Any) -> None:
    """AR@AN calls ``np.trapz``, which NumPy 2.4 removed. Only that module gets it back."""
    from mmaction.evaluation.functional import accuracy

    class NumPy:
        def __getattr__(self, name: str) -> Any:
            return getattr(np, 'trapezoid' if name == 'trapz' else name)

    accuracy.np = NumPy()


def gather_ground_truth(metric: Any) -> None:
    """Each rank keeps its videos' ground truth to itself, so rank 0 scores only its own share."""
    upstream_process, upstream_compute = metric.process, metric.compute_ARAN

    @wraps(upstream_process)
    def process(self: Any, data_batch: dict, predictions: Sequence) -> None:
        upstream_process(self, data_batch, predictions)
        if self.metric_type == 'AR@AN':
            for i in range(-len(predictions), 0):
                truth = self.ground_truth[self.results[i]['video_name'][2:]]
                self.results[i] = dict(self.results[i], ground_truth=truth)

    @wraps(upstream_compute)
    def compute(self: Any, results: list[dict]) -> dict:
        self.ground_truth = {r['video_name'][2:]: r['ground_truth'] for r in results}
        return upstream_compute(self, results)

    metric.process, metric.compute_ARAN = process, compute


def keep_video_names(metric: Any) -> None:
    """Two letters are cut off every name, ``v_`` or not, so ``a1_x`` and ``b2_x`` become one."""
    upstream = metric.process

    def prefixed(name: str) -> str:
        return 'v_' + name.removeprefix('v_')

    @wraps(upstream)
    def process(self: Any, data_batch: dict, predictions: Sequence) -> None:
        if self.metric_type == 'AR@AN':
            predictions = [dict(p, video_name=prefixed(p['video_name'])) for p in predictions]
            samples = [
                sample.new(metainfo=dict(sample.metainfo, video_name=prefixed(sample.video_name)))
                for sample in data_batch['data_samples']
            ]
            data_batch = dict(data_batch, data_samples=samples)
        upstream(self, data_batch, predictions)

    metric.process = process
