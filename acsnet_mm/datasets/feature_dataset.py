"""The data set: one subset of a data root."""

import json
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmaction.registry import DATASETS
from mmengine.dataset import Compose
from mmengine.logging import MMLogger
from torch import Tensor
from torch.utils.data import Dataset

from ..errors import InputError, listing
from ..formats import match_names, select_subset, split_subsets
from ..formats.features import FeatureIndex, VideoFeatures
from ..formats.ground_truth import AnnotationFile
from ..formats.missing import usable_videos
from ..formats.text import warn_once
from ..structures import TimeGrid, Video, describe_streams
from ..temporal.grid_check import (
    SLACK_SNIPPETS,
    Extent,
    TimeGridError,
    check_events_fit,
    check_grid,
    fitting_grid,
)
from .reviews import check_within
from .scan import Scan, scan_features
from .supervision import Supervision, read_supervision
from .times import Times

#: The statistics of the features come from a sample of about this many values.
SAMPLED_VALUES = 2**24


class NoHeldOutVideos(InputError):
    """The data root has no labelled subset besides the one that is trained on."""


def as_tensor(array: np.ndarray) -> Tensor:
    """A tensor on the array's memory, or on a float32 copy where torch cannot share that."""
    shared = array.dtype in (np.float32, np.float16) and array.flags.writeable
    return torch.from_numpy(array if shared and min(array.strides) > 0 else array.astype('f4'))


def _annotation_file(data_root: str | Path | None, ann_file: str) -> Path:
    if data_root is None:
        raise InputError('the config names no data root; give one with --data-root')
    if not Path(data_root).expanduser().is_dir():
        raise InputError(f'{data_root} is no data root, nor a folder; give one with --data-root')
    path = Path(data_root).expanduser() / ann_file
    if not path.exists():
        raise InputError(
            f'{path} is missing; "acsnet prepare" writes it for features, and "acsnet extract" '
            'for videos'
        )
    return path


@DATASETS.register_module()
class FeatureDataset(Dataset):
    """Videos as named streams of snippet features, with the classes that occur in them.

    Features stay on disk and are mapped as they are needed, so memory does not grow with the
    data set. Unless ``test_mode`` or ``use_times`` is set, no segment time is even parsed.

    Args:
        data_root: The folder that holds the annotation file and, anywhere below it, the features.
        pipeline: Transforms of the dictionary that :meth:`__getitem__` makes.
        ann_file: The annotation file, relative to ``data_root``.
        feature_dir: Where to look for features, if ``data_root`` holds several kinds.
        subset: By default the first labelled subset for training, and the next in test mode.
        train_subset: In test mode, the subset that is trained on, if not the default one.
        names: In place of a subset: these videos, whether they have labels or not.
        time_grid: The features' grid, for an annotation file that records none.
        test_mode: Whether the videos are to be scored instead of trained on.
        skip_missing: Leave out the videos that have no features, which are otherwise an error.
        use_times: Learn from the training videos' clicks and timed segments too.
        reviews: Files of verdicts to learn from, the earliest first.

    Attributes:
        classes: Those of the training subset, sorted, whichever subset this is.
        missing: The names of the videos that are left out for having no features.
        supervision: What there is to learn from, in a training set.
    """

    def __init__(
        self,
        data_root: str | Path | None,
        pipeline: Sequence[dict | Callable] = (),
        ann_file: str = 'gt.json',
        feature_dir: str = '',
        subset: str | None = None,
        train_subset: str | None = None,
        names: Sequence[str] | None = None,
        time_grid: dict | None = None,
        test_mode: bool = False,
        skip_missing: bool = False,
        use_times: bool = False,
        reviews: Sequence[str | Path] = (),
    ) -> None:
        self.ann_file = _annotation_file(data_root, ann_file)
        self.data_root = Path(data_root or '').expanduser()
        self.feature_dir = self.data_root / feature_dir
        self.pipeline = Compose(pipeline)
        self.test_mode = test_mode
        self._default_grid = TimeGrid.from_dict(time_grid) if time_grid else None
        self._resident: list[dict[str, Tensor]] | None = None

        file = AnnotationFile(self.ann_file)
        self.annotations = truth = file.labels
        self.extractor, self.simulated = truth.extractor, truth.simulated
        trained, held_out = split_subsets(truth, train_subset if test_mode else subset)
        training = select_subset(truth, trained) if trained else []
        self.supervision = Supervision()
        self.missing: list[str] = []
        if names is not None:
            self.subset, self.videos = None, self._named(names)
        elif test_mode:
            self.subset = subset or held_out
            if self.subset is None:
                raise NoHeldOutVideos(f'{self.ann_file} has no labelled subset to score')
            self.videos = select_subset(file.with_times(self.subset), self.subset)
        elif trained:
            self.subset = trained
            self.supervision = read_supervision(file, trained, use_times, reviews)
            self.videos = training = self.supervision.videos
        else:
            raise InputError(f'{self.ann_file} has no labelled subset to train on')
        if names is None:
            present = self._index if skip_missing else None
            self.videos, self.missing = usable_videos(self.videos, self.data_root, present)
        labels = {label for video in training or self.videos for label in video.labels or ()}
        self.classes = sorted(
            labels.union(*(times.events.labels for times in self.supervision.times.values()))
        )
        self._class_index = {name: index for index, name in enumerate(self.classes)}

    def _named(self, names: Sequence[str]) -> list[Video]:
        matches = match_names(names, self.annotations.videos)
        if unknown := [name for name in names if name not in matches]:
            raise InputError(f'{self.data_root} lacks these videos: {listing(unknown)}')
        return [self.annotations.videos[matches[name]] for name in names]

    @cached_property
    def _index(self) -> FeatureIndex:
        return FeatureIndex(self.feature_dir, self.annotations.videos)

    @cached_property
    def _scan(self) -> Scan:
        return scan_features(self._index, self.videos)

    @cached_property
    def widths(self) -> dict[str, int]:
        """The number of channels of each stream, found without reading every file."""
        layouts = []
        for video in self.videos[:5]:  # one of them may be faulty, which the scan then reports
            with suppress(InputError):
                layouts.append(
                    VideoFeatures.open(self._index.find(video.name, video.subset)).widths
                )
        return max(layouts, key=layouts.count) if layouts else self._scan.features[0].widths

    @property
    def lengths(self) -> list[int]:
        """Each video's number of snippets."""
        return [features.length for features in self._scan.features]

    def sample_snippets(self) -> dict[str, Tensor]:
        """Snippets that are spread evenly over all videos, as (T, C) streams."""
        starts = np.cumsum([0, *self.lengths])
        count = min(starts[-1], max(SAMPLED_VALUES // sum(self.widths.values()), 1000))
        wanted = np.linspace(0, starts[-1] - 1, count).round().astype(int)
        parts = []
        for index, rows in enumerate(np.split(wanted, wanted.searchsorted(starts[1:-1]))):
            if len(rows):
                parts.append([x[rows - starts[index]] for x in self.streams(index).values()])
        return dict(zip(self.widths, map(torch.cat, zip(*parts, strict=True)), strict=True))

    @cached_property
    def time_grid(self) -> TimeGrid:
        """The grid that the annotation file records, or else the config's; checked."""
        extents = [
            Extent(video.name, length, video.duration, video.fps)
            for video, length in zip(self.videos, self.lengths, strict=True)
        ]
        recorded, configured = self.annotations.grid, self._default_grid
        grid = recorded or configured

        def remedy(right: TimeGrid) -> str:
            if recorded:
                return f'write "time_grid": {json.dumps(right.to_dict())} into {self.ann_file}'
            settings = {**dict.fromkeys(grid.to_dict() if grid else ()), **right.to_dict()}
            options = ' '.join(f'time_grid.{key}={value}' for key, value in settings.items())
            return f'add --cfg-options {options}'

        if grid is None:
            guess = fitting_grid(extents)
            raise TimeGridError(
                'the time grid of the features is not known. Record it with "acsnet prepare ... '
                f'--fps FPS --stride FRAMES". Or, if it is {guess}, {remedy(guess)}'
            )
        if recorded and configured and recorded != configured:
            warn_once(f'using the time grid {recorded} of {self.ann_file}, not {configured}')
        check_grid(grid, extents, remedy)
        check_events_fit(grid, self.videos, self.lengths, remedy)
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
            supervision=self.supervision.name,
            missing=self.missing,
        )

    def supervision_of(self, index: int) -> Any:
        """All that training is told about a video, as plain data."""
        video = self.videos[index]
        return video.labels, self.supervision.times.get(video.name, Times()).rows()

    @cached_property
    def fingerprint(self) -> list[list[int]]:
        """For each video, checksums of its name, of its labels and of its features."""
        return [
            [zlib.crc32(ascii(text).encode()) for text in (video.name, self.supervision_of(i))]
            + [self._scan.checksums[i]]
            for i, video in enumerate(self.videos)
        ]

    def check_reviews(self) -> None:
        """Refuse verdicts on times that their videos do not have."""
        for video, length in zip(self.videos, self.lengths, strict=True):
            if review := self.supervision.reviews.get(video.name):
                rows = np.array(length + SLACK_SNIPPETS)
                seconds = video.duration or float(self.time_grid.to_seconds(rows, fps=video.fps))
                check_within(video.name, review, seconds)

    def full_init(self) -> None:
        """Check every file and the time grid. The runner calls this before any work starts."""
        grid, logger = self.time_grid, MMLogger.get_current_instance()
        self.check_reviews()
        kind = 'simulated videos' if self.simulated else 'videos'
        logger.info(
            f'{"Held out:" if self.test_mode else "Training on"} {len(self):,} {kind} (subset '
            f'{self.subset!r} of {self.ann_file}), {len(self.classes)} classes, '
            f'{describe_streams(self.widths)}, time grid {grid}'
        )
        for note in self.supervision.notes:
            logger.info(note)
        for lack, names in ('labels', self.supervision.unlabelled), ('features', self.missing):
            if names:
                logger.warning(
                    f'{len(names):,} videos have no {lack}, and are left out: {listing(names)}'
                )

    def keep_on(self, device: torch.device, budget: int) -> bool:
        """Hold all features on a device from now on, if they fit into ``budget`` bytes."""
        if 4 * sum(self.lengths) * sum(self.widths.values()) <= budget:
            self._resident = [
                {name: stream.to(device) for name, stream in self.streams(i).items()}
                for i in range(len(self))
            ]
        return self._resident is not None

    def streams(self, index: int) -> dict[str, Tensor]:
        """A video's (T, C) features, by stream."""
        if self._resident is not None:
            return self._resident[index]
        return {name: as_tensor(x) for name, x in self._scan.features[index].read().items()}

    def labels(self, index: int) -> list[int]:
        """The indices in ``classes`` of a video's labels. A class that training lacks has none."""
        video = self.videos[index]
        names = {
            *(video.labels or ()),
            *self.supervision.times.get(video.name, Times()).events.labels,
        }
        return sorted(self._class_index[name] for name in names if name in self._class_index)

    def labels_known(self, index: int) -> bool:
        """False for a video of which only some reviewed events are known."""
        return self.videos[index].labels is not None

    def timed(self, index: int) -> bool:
        """Whether training may use any click, time or verdict of a video."""
        return self.videos[index].name in self.supervision.times

    def known(self, index: int) -> Tensor | None:
        """A video's (T, N) ``PackedBatch.known``; None if training has no times for it."""
        video, length = self.videos[index], self._scan.features[index].length
        if not self.timed(index):
            return None
        known = self.supervision.times[video.name].by_snippet(
            video, length, self.time_grid, self._class_index
        )
        return torch.from_numpy(known).float()

    def __len__(self) -> int:
        return len(self.videos)

    def __getitem__(self, key: int | tuple[int, int]) -> Any:
        """The video at an index, or at an (index, seed) pair that also fixes its augmentation."""
        index, seed = key if isinstance(key, tuple) else (key, None)
        return self.pipeline(
            dict(
                streams=self.streams(index),
                labels=self.labels(index),
                labels_known=self.labels_known(index),
                known=self.known(index),
                video=self.videos[index],
                time_grid=self.time_grid,
                seed=seed,
            )
        )
