"""What ``acsnet extract`` keeps of each video::

    features/rgb/NAME.npy, features/flow/NAME.npy    (T, C) float16
    features/records/NAME.json                       how, and from which file, they were made

A record is written twice: before the features, without its stamp, to mark them as ours; and after
them. So features whose record has a stamp are whole.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ...structures import TimeGrid
from .. import atomic_write
from ..extractor_settings import STREAMS, grid_of

#: Features of version 1 show a mirrored video upside down. All others are the same in both.
RECORD_VERSION = 2


@dataclass(frozen=True)
class Record:
    """How one video's features were made.

    Attributes:
        name: The video's name in ``gt.json``.
        extractor: The extractor's settings.
        duration: Seconds.
        source: The video file's absolute path.
        stamp: That file's size and modification time.
        digest: See :func:`digest_of`. The records of release 0.2.0 have none.
    """

    name: str
    extractor: dict[str, Any]
    duration: float
    source: str
    stamp: list[int]
    version: int = 1
    digest: str | None = None

    @property
    def grid(self) -> TimeGrid:
        """The features' time grid."""
        return grid_of(self.extractor)


def stamp_of(video: Path) -> list[int]:
    """What tells that a file has changed."""
    try:
        status = video.stat()
    except OSError as error:  # a link to nothing
        raise InputError(f'{video}: {error.strerror}') from error
    return [status.st_size, status.st_mtime_ns]


def digest_of(video: Path) -> str:
    """What tells a video from another of its size: a digest of its first megabyte."""
    with video.open('rb') as file:
        return hashlib.sha256(file.read(2**20)).hexdigest()[:16]


def _record_path(features: Path, name: str) -> Path:
    return features / 'records' / f'{name}.json'


def _stream_paths(features: Path, name: str) -> list[Path]:
    return [features / stream / f'{name}.npy' for stream in STREAMS]


def read_record(features: Path, name: str) -> Record | None:
    """A video's record, if it and both streams are in the folder ``features``."""
    if not all(path.is_file() for path in _stream_paths(features, name)):
        return None
    try:
        stored = json.loads(_record_path(features, name).read_bytes())
        record = Record(**{key: stored[key] for key in Record.__annotations__ if key in stored})
    except FileNotFoundError, ValueError, TypeError:
        return None
    return record if record.stamp else None


def find_copies(features: Path, names: Iterable[str], others: Iterable[str]) -> dict[str, str]:
    """For each of these videos that was read from a copy of one of the others' files, that one."""

    def contents(names: Iterable[str]) -> dict[str, tuple[int, str]]:
        records = filter(None, (read_record(features, name) for name in names))
        return {each.name: (each.stamp[0], each.digest) for each in records if each.digest}

    owners = {content: name for name, content in contents(others).items()}
    return {name: owners[x] for name, x in contents(names).items() if x in owners}


def foreign_features(features: Path, name: str) -> Path | None:
    """A file where this video's features would go that ``acsnet extract`` did not write."""
    if _record_path(features, name).exists():
        return None
    return next(filter(Path.exists, _stream_paths(features, name)), None)


def find_record(feature_file: str | Path) -> Record | None:
    """The record of either stream's file; None if ``acsnet extract`` did not write it."""
    path = Path(os.path.realpath(feature_file))
    for folder in (folder for folder in path.parents if folder.name in STREAMS):
        if record := read_record(
            folder.parent, path.relative_to(folder).with_suffix('').as_posix()
        ):
            return record
    return None


def write_record(features: Path, record: Record) -> None:
    """Write a record beside features that are already there."""
    with atomic_write(_record_path(features, record.name)) as stream:
        stream.write(json.dumps(asdict(record)).encode())


def write_features(features: Path, record: Record, rgb: np.ndarray, flow: np.ndarray) -> None:
    """Write both streams and their record."""
    write_record(features, replace(record, stamp=[]))
    for path, array in zip(_stream_paths(features, record.name), (rgb, flow), strict=True):
        with atomic_write(path) as stream:
            np.save(stream, array)
    write_record(features, record)


def rename_features(features: Path, record: Record, name: str) -> None:
    """Move a video's features and their record to another name, unless a user's file is there."""
    if foreign_features(features, name):
        return
    write_record(features, replace(record, name=name, stamp=[]))
    for old, new in zip(*(_stream_paths(features, x) for x in (record.name, name)), strict=True):
        new.parent.mkdir(parents=True, exist_ok=True)
        old.replace(new)
    write_record(features, replace(record, name=name))
    _record_path(features, record.name).unlink()
