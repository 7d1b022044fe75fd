"""What the paths given to ``acsnet predict`` hold, and what is known of each video."""

import logging
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats import VIDEO_EXTENSIONS, read_ground_truth
from ..formats.features import (
    FEATURE_SUFFIXES,
    StreamFile,
    crop_files,
    crops_of,
    stream_paths,
    video_name,
    without_ending,
)
from ..formats.features.provenance import find_record
from ..formats.names import NameIndex
from ..formats.video_files import find_files, name_files
from ..structures import UNNAMED, GroundTruth, TimeGrid, Video


@dataclass(frozen=True)
class Source:
    """A video file, or a video's feature files.

    Attributes:
        path: The video file, or the first stream's.
        files: The feature files by stream; empty for a video file.
        grid, extractor, simulated: What the features' record or data root says of them.
    """

    path: Path
    video: Video
    files: Mapping[str, StreamFile] = field(default_factory=dict)
    grid: TimeGrid | None = None
    extractor: dict[str, Any] | None = None
    simulated: bool = False

    @property
    def is_features(self) -> bool:
        """False for a video file."""
        return bool(self.files)

    @property
    def paths(self) -> list[Path]:
        """Every file that is read."""
        return [path for file in self.files.values() for path in crops_of(file)] or [self.path]


def _files(given: Path, videos: bool) -> dict[Path, str]:
    if not given.is_dir():
        return {given: given.stem}  # a missing one is reported in its turn
    # A CSV file beside other inputs is a label sheet or a result.
    for suffixes in {'.npy', *(VIDEO_EXTENSIONS if videos else ())}, VIDEO_EXTENSIONS, {'.csv'}:
        if files := find_files([given], suffixes):
            return files
    raise InputError(f'{given}: found no video or feature file')


def _feature_source(file: Path, streams: Sequence[str]) -> Source:
    files = stream_paths(file, streams)
    if files.keys() > set(streams):  # given the file of a stream that the model does not read
        files = {stream: files[stream] for stream in streams}
    first = next(iter(files.values()))
    if record := find_record(file):
        video = Video(record.name, duration=record.duration, source=record.source)
        return Source(first, video, files, record.grid, record.extractor)
    return Source(first, Video(video_name(files)), files)


def _sources_in(given: Path, streams: Sequence[str], videos: bool) -> list[Source]:
    sources = [
        _feature_source(file, streams)
        if file.suffix.lower() in FEATURE_SUFFIXES
        else Source(file, Video(name, source=str(file)))
        for file, name in _files(given, videos).items()
    ]
    # A lone file beside a video's named streams is a further one, which the model does not read.
    whole = {s.path.stem for s in sources if s.files and UNNAMED not in s.files}
    return [s for s in sources if UNNAMED not in s.files or s.path.stem not in whole]


def _as_crops(source: Source) -> Source:
    """The source with all crops of its video, if its files are one crop of a set."""
    crops = {stream: crop_files(crops_of(file)[0]) for stream, file in source.files.items()}
    if not all(crops.values()):
        return source
    video = replace(source.video, name=without_ending(source.video.name))
    return replace(source, path=next(iter(crops.values()))[0], video=video, files=crops)


def _from_data_root(root: Path | None, sources: list[Source], truth: bool) -> Iterable[Source]:
    """Add what ``gt.json`` says of those of the feature files below it that it lists."""
    gt = GroundTruth({})
    try:
        gt = gt if root is None else read_ground_truth(root, times=truth)
    except InputError as error:
        logging.getLogger('acsnet_mm').warning(f'ignoring {error}')
    index = NameIndex((name, name) for name in gt.videos)
    for source in sources:
        folder = Path(os.path.abspath(source.path)).parent
        stem = source.video.name.rpartition('/')[2]
        listed = index.find(f'{folder}/{stem}')
        if not listed:
            source = _as_crops(source)
            if not (folder / f'{without_ending(stem)}{source.path.suffix}').exists():
                listed = index.find(f'{folder}/{without_ending(stem)}')  # as in clip_i3d.npy
        if len(listed) != 1:
            yield source
        else:
            extractor, grid = source.extractor or gt.extractor, source.grid or gt.grid
            video = gt.videos[listed[0]]
            yield Source(source.path, video, source.files, grid, extractor, gt.simulated)


def find_sources(
    inputs: Iterable[str | Path], streams: Sequence[str], videos: bool, truth: bool
) -> list[Source]:
    """The videos in these files and folders, each once and under a name of its own.

    Args:
        streams: The names of the model's.
        videos: False takes a folder's video files only if it has no ``.npy`` files.
        truth: Whether to read segments from the ``gt.json`` above a feature file.
    """
    found: dict[str, Source] = {}
    for given in inputs:
        for source in _sources_in(Path(given).expanduser(), streams, videos):
            found.setdefault(os.path.abspath(source.path), source)

    roots = defaultdict(list)
    for path, source in found.items():
        if source.is_features:
            above = (folder for folder in Path(path).parents if (folder / 'gt.json').is_file())
            roots[next(above, None)].append(source)
    sources = {source.path: source for source in found.values()}
    for root, below in roots.items():
        for source, completed in zip(below, _from_data_root(root, below, truth), strict=True):
            if completed.path != source.path:  # a later crop
                del sources[source.path]
            sources[completed.path] = completed

    names = name_files({path: source.video.name for path, source in sources.items()})
    return [
        replace(sources[path], video=replace(sources[path].video, name=name))
        for name, path in names.items()
    ]
