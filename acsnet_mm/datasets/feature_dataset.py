"""The data set: one subset of a data root."""

import json
import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmaction.registry import DATASETS
from mmengine.dataset import Compose
from mmengine.logging import print_log
from torch import Tensor
from torch.utils.data import Dataset

from ..errors import InputError
from ..formats import read_ground_truth, select_subset, split_subsets
from ..formats.features import FeatureIndex, VideoFeatures
from ..structures import TimeGrid
from ..temporal.grid_check import Extent, TimeGridError, check_grid, fitting_grid
from .scan import Scan, scan_features


class NoHeldOutVideos(InputError):
    """The data root has no labelled subset besides the one that is trained on."""


def as_tensor(array: np.ndarray) -> Tensor:
    """A tensor on the array's memory, or on a float32 copy where torch cannot share that."""
    shared = array.dtype in (np.float32, np.float16) and array.flags.writeable
    return torch.from_numpy(array if shared and min(array.strides) > 0 else array.astype('f4'))


@DATASETS.register_module()
class FeatureDataset(Dataset):
    """Videos as two streams of snippet features, with the classes that occur in them.

    Features stay on disk and are mapped as they are needed, so memory does not grow with the
    data set. Unless ``test_mode`` is set, no segment time is even parsed.

    Args:
        data_root: The folder that holds the annotation file and, anywhere below it, the features.
        pipeline: Transforms of ``dict(streams, labels, video, time_grid, seed)``.
        ann_file: The annotation file, relative to ``data_root``.
        feature_dir: Where to look for features, if ``data_root`` holds several kinds.
        subset: By default the first labelled subset for training, and the next in test mode.
        time_grid: The features' grid, for an annotation file that records none.
        test_mode: Whether the videos are to be scored instead of trained on.
    """

    def __init__(
        self,
        data_root: str | None,
        pipeline: Sequence[dict | Callable] = (),
        ann_file: str = 'gt.json',
        feature_dir: str = '',
        subset: str | None = None,
        time_grid: dict | None = None,
        test_mode: bool = False,
    ) -> None:
        if data_root is None:
            raise InputError('the config names no data root; give one with --data-root')
        if not Path(data_root).expanduser().is_dir():
            raise InputError(f'the data root {data_root} is no folder; give one with --data-root')
        self.data_root = Path(data_root).expanduser()
        self.ann_file = self.data_root / ann_file
        if not self.ann_file.exists():
            raise InputError(
                f'{self.ann_file} is missing; "acsnet prepare" writes it for features, and '
                '"acsnet extract" for videos'
            )
        self.feature_dir = self.data_root / feature_dir
        self.pipeline = Compose(pipeline)
        self.test_mode = test_mode
        self._default_grid = TimeGrid.from_dict(time_grid) if time_grid else None
        self._resident: list[list[Tensor]] | None = None

        truth = read_ground_truth(self.ann_file, times=False)
        if test_mode:
            self.subset = subset or split_subsets(truth)[1]
            if self.subset is None:
                raise NoHeldOutVideos(f'{self.ann_file} has no labelled subset to score')
            truth = read_ground_truth(self.ann_file, subset=self.subset)
            self.videos = select_subset(truth, self.subset)
        else:
            self.subset = split_subsets(truth, train=subset)[0]
            if self.subset is None:
                raise InputError(f'{self.ann_file} has no labelled subset to train on')
            self.videos = [v for v in select_subset(truth, self.subset) if v.labels is not None]
        self.classes = sorted({label for video in self.videos for label in video.labels or ()})
        self._class_index = {name: index for index, name in enumerate(self.classes)}
        self._recorded_grid = truth.grid
        self.extractor, self.simulated = truth.extractor, truth.simulated

    @cached_property
    def _index(self) -> FeatureIndex:
        return FeatureIndex(self.feature_dir)

    @cached_property
    def _scan(self) -> Scan:
        return scan_features(self._index, self.videos)

    @cached_property
    def widths(self) -> tuple[int, int]:
        """The channels of RGB and of flow, found without reading every file."""
        for video in self.videos:
            with suppress(InputError):
                return VideoFeatures.open(self._index.find(video.name, video.subset)).widths
        return self._scan.features[0].widths

    @property
    def lengths(self) -> list[int]:
        """Each video's number of snippets."""
        return [features.length for features in self._scan.features]

    @property
    def statistics(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the deviation of each channel, RGB first."""
        return self._scan.mean, self._scan.std

    @cached_property
    def time_grid(self) -> TimeGrid:
        """The grid that the annotation file records, or else the config's; checked."""
        extents = [
            Extent(video.name, length, video.duration, video.fps)
            for video, length in zip(self.videos, self.lengths, strict=True)
        ]
        recorded, configured = self._recorded_grid, self._default_grid
        grid = recorded or configured

        def remedy(right: TimeGrid) -> str:
            if recorded:
                return f'write "time_grid": {json.dumps(right.to_dict())} into {self.ann_file}'
            settings = {**dict.fromkeys(grid.to_dict() if grid else ()), **right.to_dict()}
            return 'add --cfg-options ' + ' '.join(
                f'time_grid.{k}={v}' for k, v in settings.items()
            )

        if grid is None:
            guess = fitting_grid(extents)
            raise TimeGridError(
                'the time grid of the features is not known. Record it with "acsnet prepare ... '
                f'--fps FPS --stride FRAMES". Or, if it is {guess}, {remedy(guess)}'
            )
        if recorded and configured and recorded != configured:
            message = f"Using the time grid {recorded} of {self.ann_file}, not the config's"
            print_log(message, 'current', logging.WARNING)
        check_grid(grid, extents, remedy)
        return grid

    @property
    def metainfo(self) -> dict[str, Any]:
        """Plain facts about the data, which a checkpoint keeps and a metric reads."""
        return dict(
            classes=self.classes,
            subset=self.subset,
            time_grid=self.time_grid.to_dict(),
            extractor=self.extractor,
            simulated=self.simulated,
        )

    def full_init(self) -> None:
        """Check every file and the time grid. The runner calls this before any work starts."""
        print_log(
            f'{"Scoring" if self.test_mode else "Training on"} subset {self.subset!r} of '
            f'{self.ann_file}: {len(self)} videos, {len(self.classes)} classes, time grid '
            f'{self.time_grid}' + (', simulated data' if self.simulated else ''),
            'current',
        )

    def keep_on(self, device: torch.device, budget: int) -> bool:
        """Hold all features on a device from now on, if they fit into ``budget`` bytes."""
        if 4 * sum(self.lengths) * sum(self.widths) <= budget:
            self._resident = [[x.to(device) for x in self.streams(i)] for i in range(len(self))]
        return self._resident is not None

    def streams(self, index: int) -> list[Tensor]:
        """A video's (T, C) RGB and flow features."""
        if self._resident is not None:
            return self._resident[index]
        return [as_tensor(stream) for stream in self._scan.features[index].read()]

    def labels(self, index: int) -> list[int]:
        """The indices in ``classes`` of a video's labels."""
        return [self._class_index[label] for label in self.videos[index].labels or ()]

    def __len__(self) -> int:
        return len(self.videos)

    def __getitem__(self, key: int | tuple[int, int]) -> Any:
        """The video at an index, or at an (index, seed) pair that also fixes its augmentation."""
        index, seed = key if isinstance(key, tuple) else (key, None)
        return self.pipeline(
            dict(
                streams=self.streams(index),
                labels=self.labels(index),
                video=self.videos[index],
                time_grid=self.time_grid,
                seed=seed,
            )
        )
