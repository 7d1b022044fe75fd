"""What the paths given to ``acsnet predict`` hold, and what is known of each video."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats import VIDEO_EXTENSIONS, match_names, read_ground_truth
from ..formats.features import FEATURE_SUFFIXES, stream_paths, video_name
from ..formats.features.provenance import find_record
from ..formats.video_files import find_files, name_files
from ..structures import TimeGrid, Video


@dataclass(frozen=True)
class Source:
    """A video file, or a video's feature file (the RGB one of a pair).

    Attributes:
        grid, extractor, simulated: What the features' record or data root says of them.
    """

    path: Path
    video: Video
    grid: TimeGrid | None = None
    extractor: dict[str, Any] | None = None
    simulated: bool = False

    @property
    def is_features(self) -> bool:
        """False for a video file."""
        return self.path.suffix.lower() in FEATURE_SUFFIXES


def _files(given: Path, videos: bool) -> dict[Path, str]:
    if not given.is_dir():
        return {given: given.stem}  # a missing one is reported in its turn
    # A CSV file beside other inputs is a label sheet or a result.
    for suffixes in {'.npy', *(VIDEO_EXTENSIONS if videos else ())}, VIDEO_EXTENSIONS, {'.csv'}:
        if files := find_files([given], suffixes):
            return files
    raise InputError(f'{given}: found no video or feature file')


def _feature_source(file: Path) -> Source:
    paths = stream_paths(file)
    name = video_name(paths[0])
    if len({path.name for path in paths}) > 1:
        name = re.sub(r'[-_.]rgb$', '', name, flags=re.IGNORECASE)
    if record := find_record(file):
        video = Video(record.name, duration=record.duration, source=record.source)
        return Source(paths[0], video, record.grid, record.extractor)
    return Source(paths[0], Video(name))


def _from_data_root(root: Path, sources: list[Source], truth: bool) -> Iterable[Source]:
    """Add what ``gt.json`` says of those of the feature files below it that it lists."""
    try:
        gt = read_ground_truth(root, times=truth)
    except InputError as error:
        logging.getLogger('acsnet_mm').warning(f'ignoring {error}')
        yield from sources
        return
    spellings = []  # the name behind ever fewer of its folders
    for source in sources:
        folders = Path(os.path.abspath(source.path)).relative_to(root).parts[:-1]
        stem = source.video.name.rpartition('/')[2]
        spellings.append(['/'.join([*folders[i:], stem]) for i in range(len(folders) + 1)])
    known = match_names({name for names in spellings for name in names}, gt.videos)
    for source, names in zip(sources, spellings, strict=True):
        video = next((gt.videos[known[name]] for name in names if name in known), None)
        if video is None:
            yield source
        else:
            extractor = source.extractor or gt.extractor
            yield Source(source.path, video, source.grid or gt.grid, extractor, gt.simulated)


def find_sources(
    inputs: Iterable[str | Path], videos: bool = True, truth: bool = True
) -> list[Source]:
    """The videos in these files and folders, each once and under a name of its own.

    Args:
        videos: False takes a folder's video files only if it has no ``.npy`` files.
        truth: Whether to read segments from the ``gt.json`` above a feature file.
    """
    found: dict[str, Source] = {}
    for given in inputs:
        for file, name in _files(Path(given).expanduser(), videos).items():
            source = Source(file, Video(name, source=str(file)))
            source = _feature_source(file) if source.is_features else source
            found.setdefault(os.path.abspath(source.path), source)

    roots = defaultdict(list)
    for path, source in found.items():
        if source.is_features:
            roots[next((f for f in Path(path).parents if (f / 'gt.json').is_file()), None)].append(
                source
            )
    sources = {source.path: source for source in found.values()}
    for root, below in roots.items():
        if root is not None:
            sources |= {source.path: source for source in _from_data_root(root, below, truth)}

    names = name_files({path: source.video.name for path, source in sources.items()})
    return [
        replace(sources[path], video=replace(sources[path].video, name=name))
        for name, path in names.items()
    ]
