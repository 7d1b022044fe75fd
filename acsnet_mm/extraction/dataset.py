"""From a folder of videos and a label sheet to a data root."""

import logging
import os
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..errors import InputError, listing
from ..formats import SheetOptions
from ..formats.extractor_settings import difference
from ..formats.features.provenance import (
    RECORD_VERSION,
    Record,
    digest_of,
    foreign_features,
    read_record,
    rename_features,
    stamp_of,
    write_features,
    write_record,
)
from ..formats.folder_labels import labels_from_folders
from ..formats.locking import lock_folder
from ..formats.subsets import role_in_name
from ..formats.video_files import as_text, find_files, name_files
from ..progress import progress
from ..structures import Video
from .choices import make_settings
from .doubts import warn_of_copies_in_training, warn_of_doubtful_labels
from .extractor import Extractor, build_extractor, extract_video
from .index import read_index, write_index
from .inputs import warn_of_unknown_files
from .labelling import labels_from_sheets, with_earlier_subsets
from .naming import name_in_root
from .video import is_mirrored

logger = logging.getLogger('acsnet_mm')


@dataclass
class Outcome:
    """Videos' names, by what happened to them.

    Attributes:
        skipped: Their features were up to date.
        failed: They could not be read, or their place is taken.
        unlabelled, labelled: Those in ``gt.json``, from this run or an earlier one.
    """

    extracted: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    unlabelled: list[str] = field(default_factory=list)
    labelled: list[str] = field(default_factory=list)

    def fail(self, name: str, cause: object) -> None:
        """Print why a video is left out."""
        tqdm.write(f'error: {cause}', sys.stderr)
        self.failed.append(name)


def _bring_up_to_date(features: Path, name: str, file: Path, extractor: Extractor) -> bool:
    """Extract a video unless that has been done. Returns whether it had to be."""
    record, source, stamp = read_record(features, name), os.path.abspath(file), stamp_of(file)
    if (
        record
        and record.stamp == stamp
        and not difference(record.extractor, extractor.settings)
        and not (record.version == 1 and is_mirrored(file))
    ):
        current = replace(record, source=source, version=RECORD_VERSION)
        if current != record:
            write_record(features, current)
        return False
    if foreign := foreign_features(features, name):
        raise InputError(
            f'{foreign}: "acsnet extract" did not write this file, so it stays as it is. Move it '
            'away, or choose another --out'
        )
    found = extract_video(file, extractor)
    record = Record(
        name, extractor.settings, found.duration, source, stamp, RECORD_VERSION, digest_of(file)
    )
    write_features(features, record, found.rgb, found.flow)
    return True


def _from_other_inputs(videos: Iterable[Video], inputs: Sequence[str | Path]) -> dict[str, Path]:
    """The videos that earlier runs took from files or folders which this run does not read."""
    read = {Path(os.path.abspath(given)) for given in inputs}
    sources = {video.name: Path(video.source) for video in videos if video.source}
    return {name: file for name, file in sources.items() if read.isdisjoint([file, *file.parents])}


def _outdated(features: Path, names: Iterable[str], settings: dict[str, Any]) -> dict[str, Path]:
    """Those of these videos whose features other settings made."""
    records = (read_record(features, name) for name in names)
    return {r.name: Path(r.source) for r in records if r and difference(r.extractor, settings)}


def _renamed(videos: dict[str, Video], moved: dict[str, Record]) -> dict[str, Video]:
    """The videos, with those that have been moved under their new names."""
    renamed = {name: replace(videos[record.name], name=name) for name, record in moved.items()}
    old_names = {record.name for record in moved.values()}
    return {name: video for name, video in videos.items() if name not in old_names} | renamed


def _all_videos(
    earlier: dict[str, Video], given: dict[str, Video], present: dict[str, Path]
) -> dict[str, Video]:
    """Every video ever seen, with its latest labels. Only those present keep a ``source``."""
    videos = {}
    for name, video in ({name: Video(name) for name in present} | earlier | given).items():
        source = as_text(os.path.abspath(present[name])) if name in present else None
        if source or video.labels is not None:
            videos[name] = replace(video, source=source)
    return videos


def extract_data_root(
    inputs: Sequence[str | Path],
    out: Path,
    settings: dict[str, Any] | None = None,
    labels: Path | Sequence[Path] = (),
    device: str | None = None,
    from_folders: bool = False,
    options: SheetOptions | None = None,
) -> Outcome:
    """Extract videos into the data root ``out``, as ``acsnet extract`` does.

    A video that cannot be read is named on stderr, and left out of ``gt.json``.

    Args:
        inputs: Video files, and folders of them.
        settings: The extractor's. By default those that ``out`` was made with, if any.
        labels: Label sheets, or an annotation file. Without any, ``out`` keeps its labels.
        from_folders: Take each video's label from the name of its folder instead.
        options: How to read the sheet, or the folders' names.
    """
    files = name_files(find_files(inputs))
    warn_of_unknown_files(inputs)
    if not files:
        raise InputError(f'{listing(map(str, inputs))}: found no video file')
    sheets = [labels] if isinstance(labels, str | Path) else list(labels or ())
    features, outcome = out / 'features', Outcome()
    with lock_folder(out, 'Wait until it has finished, or choose another --out'):
        earlier = read_index(out)
        naming = name_in_root(features, earlier.videos, files)
        for name, file in naming.refused.items():
            outcome.fail(
                name,
                f'{file}: in this data root the name {name!r} belongs to {naming.owners[name]}. '
                'Move it into a subfolder of the folder that you give, or choose another --out',
            )
        known = _renamed(earlier.videos, naming.moved)
        files, others = naming.files, _from_other_inputs(known.values(), inputs)
        given = {}
        if from_folders:
            given = labels_from_folders(files, inputs, options)
        elif sheets:
            given = labels_from_sheets(sheets, naming, others, options)
        if from_folders or any(role_in_name(Path(sheet).stem) for sheet in sheets):
            given = with_earlier_subsets(given, known)
        warn_of_doubtful_labels(given, known, naming)
        videos = _all_videos(known, given, others | files)

        extractor = build_extractor(settings or earlier.extractor or make_settings(), device)
        if earlier.extractor and (reason := difference(extractor.settings, earlier.extractor)):
            logger.warning(f'{out}: {reason}, so every video has to be extracted again')
        work = _outdated(features, others, extractor.settings) | files
        write_index(out, videos, extractor.settings)
        try:
            for name, record in naming.moved.items():
                rename_features(features, record, name)
            for name, file in progress(work.items(), 'extracting', unit='video'):
                try:
                    extracted = _bring_up_to_date(features, name, file, extractor)
                    (outcome.extracted if extracted else outcome.skipped).append(name)
                except InputError as error:
                    outcome.fail(name, error)
                    if name in files:  # any features of that name are of what the file once held
                        videos[name] = replace(videos[name], source=None)
        finally:
            ready = write_index(out, videos, extractor.settings)
            if not ready and earlier.extractor:  # nothing was replaced, so keep what there was
                ready = write_index(out, videos, earlier.extractor)
    warn_of_copies_in_training(features, ready)
    outcome.labelled = [name for name, video in ready.items() if video.labels is not None]
    outcome.unlabelled = [name for name, video in ready.items() if video.labels is None]
    return outcome
