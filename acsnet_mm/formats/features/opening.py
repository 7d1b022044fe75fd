"""Opening feature files without a copy."""

import mmap
import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np

from ...errors import InputError
from ...structures import RGB_AND_FLOW, UNNAMED
from .csv_features import read_csv_features
from .shapes import as_snippets, check_finite, common_length

#: The file of one of a video's streams, or a file for each crop of its frames.
StreamFile = Path | tuple[Path, ...]

SAVE_AS_NPY = "Save each video's (snippets, channels) array as <video>.npy, with numpy.save"


@cache
def _scratch() -> IO[bytes]:
    """A nameless file for parsed or averaged features: made once, yet not held in memory."""
    return tempfile.TemporaryFile()


def crops_of(file: StreamFile) -> tuple[Path, ...]:
    """The paths of a stream's one file, or of its crops."""
    return file if isinstance(file, tuple) else (file,)


def _load(path: Path) -> np.ndarray:
    """A file's (T, C) array; mapped, if the file holds it just so."""
    try:
        if path.stat().st_size == 0:
            raise InputError(f'{path}: empty file')
        if path.suffix.lower() == '.csv':
            return as_snippets(read_csv_features(path), path)
        return as_snippets(np.lib.format.open_memmap(path, mode='r'), path)
    except InputError:
        raise
    except Exception as error:  # numpy's header parser raises many kinds
        cause = str(error)
        if 'greater than file size' in cause:
            cause = 'truncated'
        elif 'Python objects' in cause:
            cause = f'it holds pickled objects, which could run code. {SAVE_AS_NPY}'
        raise InputError(f'{path}: not a readable feature file ({cause})') from error


class FeatureFile:
    """One array on disk. Only its layout stays in memory; the system caches the values."""

    def __init__(self, file: StreamFile) -> None:
        self.path = crops_of(file)[0]
        array, *others = map(_load, crops_of(file))
        if any(other.shape != array.shape for other in others):
            raise InputError(f'{self.path}: the files of its other crops have other shapes')
        if others:
            array = np.array([array, *others], np.float32).mean(axis=0)
        self._computed = not isinstance(array, np.memmap)
        if isinstance(array, np.memmap):
            self._offset = array.offset
        else:
            array, self._offset = np.ascontiguousarray(array), _scratch().tell()
            _scratch().write(array.data)
            _scratch().flush()
        self.shape, self.dtype, self._strides = array.shape, array.dtype, array.strides

    def read(self) -> np.ndarray:
        """The (T, C) array, mapped privately: writing to it never changes the file."""
        skip = self._offset % mmap.ALLOCATIONGRANULARITY
        size = skip + self.shape[0] * self.shape[1] * self.dtype.itemsize
        handle = os.dup(_scratch().fileno()) if self._computed else os.open(self.path, os.O_RDONLY)
        try:
            mapped = mmap.mmap(handle, size, access=mmap.ACCESS_COPY, offset=self._offset - skip)
        finally:
            os.close(handle)
        return np.ndarray(self.shape, self.dtype, mapped, skip, self._strides)


@dataclass(frozen=True)
class VideoFeatures:
    """A video's feature files, by the name of their stream."""

    files: dict[str, FeatureFile]
    length: int

    @classmethod
    def open(cls, paths: Mapping[str, StreamFile] | Sequence[Path]) -> VideoFeatures:
        """Read the layout of the files, but not their values.

        Args:
            paths: By stream. A list is one unnamed stream, or RGB and flow.
        """
        if not isinstance(paths, Mapping):
            paths = dict(zip([UNNAMED] if len(paths) == 1 else RGB_AND_FLOW, paths, strict=True))
        files = {stream: FeatureFile(path) for stream, path in paths.items()}
        lengths = {stream: file.shape[0] for stream, file in files.items()}
        return cls(files, common_length(lengths, next(iter(files.values())).path))

    @property
    def path(self) -> Path:
        """The first stream's file, for messages."""
        return next(iter(self.files.values())).path

    @property
    def widths(self) -> dict[str, int]:
        """The number of channels of each stream."""
        return {stream: file.shape[1] for stream, file in self.files.items()}

    def read(self, check: bool = False) -> dict[str, np.ndarray]:
        """Each (T, C) stream. With ``check``, NaN and infinity are refused."""
        arrays = {stream: file.read()[: self.length] for stream, file in self.files.items()}
        if check:
            for stream, array in arrays.items():
                check_finite(array, self.files[stream].path)
        return arrays


def check_not_transposed(videos: Sequence[VideoFeatures]) -> None:
    """Refuse files that all have the same number of rows, while their widths differ."""
    widths = {max(video.widths.values()) for video in videos}
    if len({video.length for video in videos}) == 1 and len(widths) > min(
        3, max(1, len(videos) / 2)
    ):
        raise InputError(
            f'{videos[0].path}: every video has {videos[0].length} rows, and their numbers of '
            'columns differ, so the features seem to be (channels, snippets). Transpose them: '
            'numpy.save(path, numpy.load(path).T)'
        )
