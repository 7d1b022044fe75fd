"""Feature files: finding them in any of the field's layouts, and opening them without a copy."""

import mmap
import os
import re
import tempfile
import unicodedata
import warnings
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np

from ..errors import InputError, listing
from .names import strip_extension

FEATURE_SUFFIXES = ('.npy', '.csv')
STREAMS = ('rgb', 'flow')
#: Flow needs a frame more than RGB, so real extractions may differ by this many snippets.
MAX_STREAM_GAP = 2
#: About a week of video at 0.64 s a snippet.
MAX_SNIPPETS = 1_000_000

_STREAM_WORD = re.compile(r'(?<![a-z])(rgb|flow)s?(?![a-z])', re.IGNORECASE)
_STREAM_ENDING = re.compile(r'(.+)[-_.](rgb|flow)', re.IGNORECASE)


def check_array(array: np.ndarray, origin: object) -> None:
    """Refuse anything but a (snippets, channels) table of numbers."""
    if array.ndim != 2 or array.dtype.kind not in 'fiu':
        raise InputError(
            f'{origin}: expected numbers of shape (snippets, channels), '
            f'found {array.dtype} of shape {array.shape}'
        )
    if array.size == 0:
        raise InputError(f'{origin}: empty (shape {array.shape})')
    if len(array) > MAX_SNIPPETS:
        raise InputError(
            f'{origin}: {len(array):,} snippets is past the limit of {MAX_SNIPPETS:,}; '
            'split the video'
        )


def check_finite(array: np.ndarray, origin: object) -> None:
    """Refuse NaN and infinity, which spread through a maximum and a minimum."""
    if not (np.isfinite(array.max()) and np.isfinite(array.min())):
        raise InputError(f'{origin}: holds NaN or infinite values')


def as_streams(arrays: list[np.ndarray], origin: object) -> tuple[np.ndarray, np.ndarray]:
    """RGB and flow of equal length, from one array that holds both or from one for each."""
    if len(arrays) == 1:
        half, odd = divmod(arrays[0].shape[1], 2)
        if odd:
            raise InputError(f'{origin}: {2 * half + 1} channels cannot be two equal streams')
        return arrays[0][:, :half], arrays[0][:, half:]
    rgb, flow = arrays
    if abs(len(rgb) - len(flow)) > MAX_STREAM_GAP:
        raise InputError(
            f'{origin}: {len(rgb)} RGB snippets but {len(flow)} of flow; '
            f'the streams may differ by {MAX_STREAM_GAP} at most'
        )
    length = min(len(rgb), len(flow))
    return rgb[:length], flow[:length]


@cache
def _scratch() -> IO[bytes]:
    """A nameless file for parsed CSV features: parsed once, yet not held in memory."""
    return tempfile.TemporaryFile()


class FeatureFile:
    """One array on disk. Only its layout stays in memory; the system caches the values."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._parsed = path.suffix.lower() == '.csv'
        try:
            if path.stat().st_size == 0:
                raise InputError(f'{path}: empty file')
            if self._parsed:
                with warnings.catch_warnings():
                    warnings.simplefilter('ignore')  # a file without rows is refused below
                    array = np.loadtxt(path, np.float32, delimiter=',', skiprows=1, ndmin=2)
            else:
                array = np.lib.format.open_memmap(path, mode='r')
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


def _key(name: str) -> str:
    return strip_extension(unicodedata.normalize('NFC', name))


def _stream_of(folder: str) -> str | None:
    words = {word.lower() for word in _STREAM_WORD.findall(folder)}
    return words.pop() if len(words) == 1 else None


def video_name(path: Path) -> str:
    """The name of the video whose features a file holds."""
    return _key(path.stem)


def stream_paths(path: Path) -> list[Path]:
    """All feature files of a video, given one: itself, or its RGB and flow pair."""
    parts = path.absolute().parts
    for depth in [*reversed(range(len(parts) - 1)), len(parts) - 1]:  # a folder before the name
        words = list(_STREAM_WORD.finditer(parts[depth]))
        if not words or (depth < len(parts) - 1 and not _stream_of(parts[depth])):
            continue
        before, after = parts[depth][: words[-1].start()], parts[depth][words[-1].end() :]
        pair = []
        for stream in STREAMS:
            spellings = (
                Path(*parts[:depth], before + word + plural + after, *parts[depth + 1 :])
                for word in (stream, stream.upper(), stream.title())
                for plural in ('', 's')
            )
            pair += [other for other in spellings if other.is_file()][:1]
        if len(pair) == len(STREAMS):
            return pair
    return [path]


class FeatureIndex:
    """The feature files below a folder, by video name.

    A file is a video's RGB or flow stream if a folder above it, or the end of its name, says
    ``rgb`` or ``flow``. Any other file holds both streams.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        # file stem -> (stream, the folders that are part of the name, the path below the root)
        self._files: dict[str, list[tuple[str | None, str, str]]] = defaultdict(list)
        visited = set()
        for folder, subfolders, names in os.walk(root, followlinks=True):
            real = os.path.realpath(folder)
            subfolders[:] = [] if real in visited else sorted(s for s in subfolders if s[0] != '.')
            if real not in visited:
                visited.add(real)
                self._add(Path(folder).relative_to(root).parts, sorted(names))

    def _add(self, folders: tuple[str, ...], names: list[str]) -> None:
        depth = next((i for i, folder in enumerate(folders) if _stream_of(folder)), None)
        stream = None if depth is None else _stream_of(folders[depth])
        inner = ''.join(f'{_key(f)}/' for f in (folders if depth is None else folders[depth + 1 :]))
        for name in names:
            stem, suffix = os.path.splitext(name)
            if suffix.lower() in FEATURE_SUFFIXES and name[0] != '.':
                path = '/'.join((*folders, name))
                self._files[_key(stem)].append((stream, inner, path))
                if stream is None and (ending := _STREAM_ENDING.fullmatch(stem)):
                    self._files[_key(ending[1])].append((ending[2].lower(), inner, path))

    def find(self, name: str, subset: str = '') -> list[Path]:
        """A video's files: one with both streams, or RGB and then flow."""
        *folders, stem = _key(name).split('/')
        inner = ''.join(f'{folder}/' for folder in folders)
        spellings = (stem, f'v_{stem}', stem.removeprefix('v_'))
        found = next((self._files[s] for s in spellings if s in self._files), [])
        found = [file for file in found if f'/{file[1]}'.endswith(f'/{inner}')]
        for narrowed in (
            [file for file in found if file[1] == inner and file[0]],
            [file for file in found if subset and f'/{subset[:3]}' in f'/{file[2].lower()}'],
            [file for file in found if file[2].lower().endswith('.npy')],
        ):
            found = [file for file in narrowed if file in found] or found
        found = sorted(found, key=lambda file: file[0] != 'rgb')
        streams = tuple(file[0] for file in found)
        if streams in ((None,), STREAMS):
            return [self.root / file[2] for file in found]
        if not found:
            raise InputError(f'{name}: missing (no {stem}.npy or {stem}.csv below {self.root})')
        if len(found) == 1:
            other = 'flow' if streams == ('rgb',) else 'rgb'
            raise InputError(f'{name}: missing its {other} stream beside {self.root / found[0][2]}')
        raise InputError(
            f'{name}: several files could be its features ({listing(f[2] for f in found)}); '
            "set the data set's feature_dir to the folder to use"
        )
