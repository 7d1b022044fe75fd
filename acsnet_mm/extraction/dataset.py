"""From a folder of videos and a label sheet to a data root."""

import filecmp
import logging
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import InputError, listing
from ..formats import read_ground_truth, write_ground_truth
from ..formats.extractor_settings import difference, grid_of
from ..formats.features.provenance import (
    Record,
    read_record,
    stamp_of,
    write_features,
    write_record,
)
from ..formats.text import located
from ..formats.video_files import as_text, find_files, match_rows, name_files
from ..progress import progress
from ..structures import GroundTruth, Video
from .choices import make_settings
from .extractor import Extractor, build_extractor, extract_video

logger = logging.getLogger('acsnet_mm')
_SET_ASIDE = 'gt.previous.json'


@dataclass
class Outcome:
    """The names of the videos that were extracted, were up to date, and could not be read."""

    extracted: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)


def _earlier(out: Path) -> GroundTruth:
    """What earlier runs left in ``gt.json``. Anyone else's file is not ours to replace."""
    earlier = GroundTruth({})
    for target in filter(Path.exists, (out / _SET_ASIDE, out / 'gt.json')):
        found = read_ground_truth(target)
        if found.extractor is None:
            raise InputError(f'{target} was not written by "acsnet extract": choose another --out')
        earlier = replace(found, videos=earlier.videos | found.videos)
    return earlier


def _labelled(sheet: Path, files: dict[str, Path]) -> dict[str, Video]:
    """The sheet's videos, under the names of their files."""
    rows = read_ground_truth(sheet).videos
    with located(sheet):
        names = match_rows(rows, files)
    if not names:
        raise InputError(
            f'{sheet}: none of its videos ({listing(rows, 2)}) is among the files '
            f'({listing(files, 2)})'
        )
    if absent := [row for row in rows if row not in names]:
        logger.warning(f'{sheet}: found no file for {listing(absent, 20)}')
    return {name: replace(rows[row], name=name) for row, name in names.items()}


def _bring_up_to_date(features: Path, name: str, file: Path, extractor: Extractor) -> bool:
    """Extract a video unless that has been done. Returns whether it had to be."""
    record, source, stamp = read_record(features, name), os.path.abspath(file), stamp_of(file)
    elsewhere = record and record.source != source and os.path.exists(record.source)
    if record and elsewhere and not filecmp.cmp(file, record.source, shallow=False):
        raise InputError(
            f'{file}: in this data root the name {name!r} belongs to {record.source}. Give both '
            'folders in one command, or choose another --out'
        )
    if record and record.stamp == stamp and not difference(record.extractor, extractor.settings):
        if record.source != source:
            write_record(features, replace(record, source=source))
        return False
    found = extract_video(file, extractor)
    record = Record(name, extractor.settings, found.duration, source, stamp)
    write_features(features, record, found.rgb, found.flow)
    return True


def _from_other_inputs(earlier: GroundTruth, inputs: Sequence[str | Path]) -> dict[str, Path]:
    """The videos that earlier runs took from files or folders which this run does not read."""
    read = {Path(os.path.abspath(given)) for given in inputs}
    sources = {name: Path(video.source) for name, video in earlier.videos.items() if video.source}
    return {name: file for name, file in sources.items() if read.isdisjoint([file, *file.parents])}


def _outdated(out: Path, names: Iterable[str], settings: dict[str, Any]) -> dict[str, Path]:
    """Those of these videos whose features other settings made."""
    records = (read_record(out / 'features', name) for name in names)
    return {r.name: Path(r.source) for r in records if r and difference(r.extractor, settings)}


def _write_index(out: Path, videos: Iterable[Video], settings: dict[str, Any]) -> None:
    """Write ``gt.json``, with those of the videos whose features these settings made."""
    done = {}
    for video in videos:
        record = read_record(out / 'features', video.name)
        if record and not difference(record.extractor, settings):
            source = as_text(record.source)
            done[video.name] = replace(video, duration=record.duration, source=source)
    if done:
        write_ground_truth(out / 'gt.json', GroundTruth(done, grid_of(settings), settings))


def extract_data_root(
    inputs: Sequence[str | Path],
    out: Path,
    settings: dict[str, Any] | None = None,
    labels: Path | None = None,
    device: str | None = None,
) -> Outcome:
    """Extract videos into the data root ``out``, as ``acsnet extract`` does.

    A video that cannot be read is named on stderr, and left out of ``gt.json``.

    Args:
        inputs: Video files, and folders of them.
        settings: The extractor's. By default those that ``out`` was made with, if any.
        labels: A label sheet or an annotation file. Without one, ``out`` keeps its labels.
    """
    files = name_files(find_files(inputs))
    if not files:
        raise InputError(f'{listing(map(str, inputs))}: found no video file')
    earlier = _earlier(out)
    others = _from_other_inputs(earlier, inputs)
    videos = {name: earlier.videos.get(name, Video(name)) for name in others | files}
    if labels is not None:
        listed = _labelled(labels, others | files)
        if unlisted := [name for name in files if name not in listed]:
            logger.warning(f'{labels} has no row for {listing(unlisted, 20)}: not used in training')
        videos |= {name: Video(name) for name in unlisted} | listed
    out.mkdir(parents=True, exist_ok=True)

    extractor = build_extractor(settings or earlier.extractor or make_settings(), device)
    if earlier.extractor and (reason := difference(extractor.settings, earlier.extractor)):
        # Until it is written anew, gt.json would describe a mixture of two kinds of features.
        with suppress(FileNotFoundError):
            (out / 'gt.json').replace(out / _SET_ASIDE)
        logger.warning(f'{out}: {reason}, so every video has to be extracted again')
    files = _outdated(out, others, extractor.settings) | files
    outcome = Outcome()
    try:
        for name, file in progress(files.items(), 'extracting', unit='video'):
            try:
                extracted = _bring_up_to_date(out / 'features', name, file, extractor)
                (outcome.extracted if extracted else outcome.skipped).append(name)
            except InputError as error:
                tqdm.write(f'error: {error}', sys.stderr)
                outcome.failed.append(name)
    finally:
        for name in outcome.failed:  # features of that name are stale, or another file's
            del videos[name]
            if name in others:
                videos[name] = earlier.videos[name]
        _write_index(out, videos.values(), extractor.settings)
    if (out / 'gt.json').exists():
        (out / _SET_ASIDE).unlink(missing_ok=True)
    return outcome
