"""What the metric keeps of each video: little, so that one rank can gather them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import InputError
from ..structures import Events, Video
from .frames import FrameCounts


@dataclass(frozen=True)
class VideoResult:
    """A video, and the detections or the unlabelled proposals that a localizer made of it."""

    video: Video
    ranked: Events


@dataclass(frozen=True)
class DecodedResult(VideoResult):
    """The result of a model that predicts snippet scores."""

    clean: Events
    classes: Sequence[str]
    class_scores: np.ndarray
    frames: FrameCounts | None


def _events(items: Sequence[dict]) -> Events:
    return Events(
        np.array([item['segment'] for item in items], np.float64).reshape(-1, 2),
        [str(item.get('label', '')) for item in items],
        np.array([item.get('score', 1) for item in items], np.float64),
    )


def _video(meta: dict[str, Any]) -> Video:
    """The video that our data sets, or MMAction2's ``ActivityNetDataset``, describe."""
    if 'video' in meta:
        return meta['video']
    if not {'video_name', 'annotations'} <= set(meta):
        raise InputError("add 'video_name' and 'annotations' to the test pipeline's meta_keys")
    events = _events(meta['annotations'])
    labels = tuple(sorted(set(events.labels)))
    return Video(
        meta['video_name'], '', labels, events, meta.get('duration_second'), benchmark=True
    )


def proposal_results(samples: Sequence[Any], predictions: Sequence[Any]) -> list[VideoResult]:
    """Pair a batch's data samples with predictions in the shape of MMAction2's localizers.

    Args:
        predictions: For each video, ``dict(proposal_list=[dict(segment, score)])``, in seconds.
            A localizer that knows the class adds ``label``.
    """
    if not all(isinstance(each, dict) and 'proposal_list' in each for each in predictions):
        raise InputError(
            'LocalizationMetric needs snippet_scores or a proposal_list for each video, and the '
            "model predicts neither. BSN's TEM is an intermediate step: keep ANetMetric for it"
        )
    if len(predictions) != len(samples):
        raise InputError(
            f'the model predicted {len(predictions)} results for a batch of {len(samples)} '
            'videos. Add: --cfg-options test_dataloader.batch_size=1'
        )
    return [
        VideoResult(_video(sample.metainfo), _events(prediction['proposal_list']))
        for sample, prediction in zip(samples, predictions, strict=True)
    ]
