"""Opening feature files without a copy."""

import mmap
import os
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np

from ...errors import InputError
from ...structures import RGB_AND_FLOW, UNNAMED
from .streams import check_array, check_finite, common_length


@cache
def _scratch() -> IO[bytes]:
    """A nameless file for parsed CSV features: parsed once, yet not held in memory."""
    return tempfile.TemporaryFile()


def _is_header(cells: list[str]) -> bool:
    """Whether a first row names the columns: in words, or by counting them as pandas does."""
    numbers = []
    for cell in cells:
        with suppress(ValueError):
            numbers.append(float(cell.strip('" \n')))
    return any(numbers == list(range(first, first + len(numbers))) for first in (0, 1))


def _read_csv(path: Path) -> np.ndarray:
    """A CSV file's numbers, without its header or an untitled first column of row numbers."""
    with path.open(encoding='utf-8-sig') as stream, warnings.catch_warnings():
        warnings.simplefilter('ignore')  # a file without rows is refused later
        first = stream.readline()
        if not _is_header(first.split(',')):
            stream.seek(0)
        array = np.loadtxt(stream, np.float32, delimiter=',', quotechar='"', ndmin=2)
    return np.ascontiguousarray(array[:, 1:]) if first.startswith((',', '"",')) else array


class FeatureFile:
    """One array on disk. Only its layout stays in memory; the system caches the values."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._parsed = path.suffix.lower() == '.csv'
        try:
            if path.stat().st_size == 0:
                raise InputError(f'{path}: empty file')
            array = _read_csv(path) if self._parsed else np.lib.format.open_memmap(path, mode='r')
        except InputError:
            raise
        except Exception as error:  # numpy's header parser raises many kinds
            cause = 'truncated' if 'greater than file size' in str(error) else error
            raise InputError(f'{path}: not a readable feature file ({cause})') from error
        check_array(array, path)
        self.shape, self.dtype, self._strides = array.shape, array.dtype, array.strides
        if isinstance(array, np.memmap):
            self._offset = array.offset
        else:
            self._offset = _scratch().tell()
            _scratch().write(array.data)
            _scratch().flush()

    def read(self) -> np.ndarray:
        """The (T, C) array, mapped privately: writing to it never changes the file."""
        skip = self._offset % mmap.ALLOCATIONGRANULARITY
        size = skip + self.shape[0] * self.shape[1] * self.dtype.itemsize
        handle = os.dup(_scratch().fileno()) if self._parsed else os.open(self.path, os.O_RDONLY)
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
    def open(cls, paths: Mapping[str, Path] | Sequence[Path]) -> 'VideoFeatures':
        """Read the layout of the files, but not their values.

        Args:
            paths: By stream. A list is one unnamed stream, or RGB and flow.
        """
        if not isinstance(paths, Mapping):
            paths = dict(zip([UNNAMED] if len(paths) == 1 else RGB_AND_FLOW, paths, strict=True))
        files = {stream: FeatureFile(path) for stream, path in paths.items()}
        lengths = {stream: file.shape[0] for stream, file in files.items()}
        return cls(files, common_length(lengths, next(iter(paths.values()))))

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
