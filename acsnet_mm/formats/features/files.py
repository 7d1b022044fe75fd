"""Opening feature files without a copy."""

import mmap
import os
import tempfile
import warnings
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np

from ...errors import InputError
from .streams import as_streams, check_array, check_finite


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
    """A video's features: one file with both streams side by side, or an RGB and a flow file."""

    files: tuple[FeatureFile, ...]
    length: int
    widths: tuple[int, int]

    @classmethod
    def open(cls, paths: list[Path]) -> 'VideoFeatures':
        """Read the layout of the files, but not their values."""
        files = tuple(FeatureFile(path) for path in paths)
        rgb, flow = as_streams([np.broadcast_to(0, file.shape) for file in files], paths[0])
        return cls(files, len(rgb), (rgb.shape[1], flow.shape[1]))

    def read(self, check: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """The (T, C) RGB and flow streams; with ``check``, NaN and infinity are refused."""
        arrays = [file.read() for file in self.files]
        if check:
            for file, array in zip(self.files, arrays, strict=True):
                check_finite(array, file.path)
        return as_streams(arrays, self.files[0].path)
