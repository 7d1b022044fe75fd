"""A data root, as MMAction2's fully supervised localizers want it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmaction.registry import DATASETS
from mmengine.logging import MMLogger
from torch import Tensor

from ..errors import InputError, listing
from ..formats import read_ground_truth
from ..structures import TimeGrid, Video
from .feature_dataset import FeatureDataset

PSEUDO_LABELS = 'pseudo_labels.json'
#: The first convolution of BMN and of TCANet has this many groups.
GROUPS = 4


def played_duration(video: Video, length: int, grid: TimeGrid) -> float:
    """A video's duration; its ``length`` snippets' where that is unknown or plainly too short."""
    last, end = grid.to_seconds(np.array([length - 1, length]), video.duration, video.fps)
    return video.duration if video.duration and video.duration > last else float(end)


def average_in_bins(features: Tensor, edges: np.ndarray) -> Tensor:
    """(T, C) features -> (C, B) means between B + 1 positions; zero outside the features."""
    edge = torch.from_numpy(edges).to(features.device)[:, None]
    row = torch.arange(len(features), device=features.device)
    covered = (edge[1:].minimum(row + 1) - edge[:-1].maximum(row)).clamp(min=0).float()
    return features.float().T @ (covered / covered.sum(dim=1, keepdim=True).clamp(min=1e-6)).T


@DATASETS.register_module()
class BoundaryDataset(FeatureDataset):
    """Videos rescaled to a fixed length, with the segments of their actions, for BMN and BSN.

    The pipeline gets what upstream's ``ActivityNetDataset`` and ``LoadLocalizationFeature``
    would give, and ``video``. Training leaves out the videos without a segment, on which
    upstream's losses fail.

    Args:
        temporal_dim: The model's. The video fills all bins but the last, since no proposal of
            BMN ends later than the start of that one.
        pseudo_labels: The folder or file that ``acsnet pseudo-label`` wrote. Training then takes
            its segments from there, and parses none of the data root's.
        kwargs: As for :class:`FeatureDataset`.
    """

    def __init__(
        self, temporal_dim: int = 100, pseudo_labels: str | Path | None = None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.temporal_dim = temporal_dim
        if self.test_mode:
            return
        self.supervision.notes.clear()  # it reads the times, or pseudo-labels, in any case
        if pseudo_labels is None:
            self._take_segments(self.ann_file)
            return
        path = Path(pseudo_labels).expanduser()
        path = path / PSEUDO_LABELS if path.is_dir() else path
        if not path.exists():
            raise InputError(
                f'{path} is missing. Write it with "acsnet pseudo-label --out DIR", and add: '
                '--cfg-options train_dataloader.dataset.pseudo_labels=DIR'
            )
        self._take_segments(path)

    def _take_segments(self, path: Path) -> None:
        source = read_ground_truth(path, subset=self.subset)
        events = {name: video.events for name, video in source.videos.items() if video.events}
        if foreign := sorted(set(events) - {video.name for video in self.videos}):
            raise InputError(
                f'{path} was made for another data root: subset {self.subset!r} of '
                f'{self.ann_file} lacks {listing(foreign)}'
            )
        if not events:
            raise InputError(
                f'{path}: no video of subset {self.subset!r} has segment times, which this model '
                'needs. "acsnet pseudo-label" makes some from video-level labels'
            )
        self._origin = f'The segments of {len(events)} of {len(self)} videos come from {path}'
        self.videos = [replace(v, events=events[v.name]) for v in self.videos if v.name in events]

    def full_init(self) -> None:
        super().full_init()
        if not self.test_mode:
            MMLogger.get_current_instance().info(self._origin)

    @property
    def feat_dim(self) -> int:
        """The channels of all streams, padded to suit the model's grouped convolution."""
        channels = sum(self.widths.values())
        return channels + -channels % GROUPS

    def supervision_of(self, index: int) -> Any:
        events = self.videos[index].events
        return (events.labels, events.segments.tolist()) if events else None

    def __getitem__(self, key: int | tuple[int, int]) -> Any:
        index = key[0] if isinstance(key, tuple) else key
        video, features = self.videos[index], torch.cat(list(self.streams(index).values()), dim=1)
        span = played_duration(video, len(features), self.time_grid)
        span *= self.temporal_dim / (self.temporal_dim - 1)
        seconds = np.linspace(0, span, self.temporal_dim + 1)
        binned = average_in_bins(
            features, self.time_grid.to_positions(seconds, video.duration, video.fps)
        )
        events = video.events
        rows = zip(events.labels, events.segments.tolist(), strict=True) if events else ()
        return self.pipeline(
            dict(
                raw_feature=torch.nn.functional.pad(binned, (0, 0, 0, self.feat_dim - len(binned))),
                annotations=[dict(label=label, segment=segment) for label, segment in rows],
                video=video,
                video_name=video.name,
                duration_second=span,
                # Whole snippets of 16 frames, or upstream would shorten the duration.
                duration_frame=16 * self.temporal_dim,
                feature_frame=16 * self.temporal_dim,
            )
        )
