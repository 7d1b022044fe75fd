"""The W-TALC family's download: a folder of annotation arrays, and one pickle of features."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import InputError
from ...progress import progress
from ...structures import GroundTruth, TimeGrid
from .. import atomic_write, read_ambiguous
from ..database import parse_document
from ..text import expect, located
from .arrays import load_items

#: By the extractor's part of ``<name>-<extractor>-JOINTFeatures.npy``.
GRIDS = {'I3D': TimeGrid(fps=25, stride=16), 'UNT': TimeGrid(fps=10, stride=4)}
_OPTIONAL = {'duration': 'duration', 'fps': 'original_fps'}


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, list) else value


def _column(path: Path, count: int) -> list[Any]:
    items = load_items(path)
    if len(items) != count:
        raise InputError(f'{path}: holds {len(items)} videos, but videoname.npy lists {count}')
    return items


def read_wtalc(folder: Path) -> GroundTruth:
    """An annotation folder. Labels are those of ``labels.npy``, not ``labels_all.npy``."""
    names = _plain(load_items(folder / 'videoname.npy'))
    files = {'subset': 'subset', 'labels': 'labels', 'segments': 'segments'}
    files |= {key: file for key, file in _OPTIONAL.items() if (folder / f'{file}.npy').exists()}
    columns = {key: _plain(_column(folder / f'{f}.npy', len(names))) for key, f in files.items()}
    ambiguous = read_ambiguous(folder) if any(folder.glob('Ambiguous_*.txt')) else {}
    database = {}
    for index, name in enumerate(names):
        with located(f'{folder}: video {name!r}'):
            if expect(name, str, 'its name') in database:
                raise InputError('videoname.npy lists it twice')
            if not name.isprintable() or not name or set(name) & set('/\\:'):
                raise InputError('its name cannot be the name of a file')
            entry = {key: column[index] for key, column in columns.items()}
            labels, segments = (expect(entry.pop(x), list, x) for x in ('labels', 'segments'))
            if len(labels) != len(segments):
                raise InputError(f'it has {len(labels)} labels for {len(segments)} segments')
        for key in _OPTIONAL:
            if isinstance(entry.get(key), list) and len(entry[key]) == 1:
                entry[key] = entry[key][0]
        entry['annotations'] = [
            {'label': label, 'segment': segment}
            for label, segment in zip(labels, segments, strict=True)
        ]
        database[name] = entry | {'ambiguous': _plain(ambiguous.get(name, []))}
    return parse_document({'database': database}, folder)


def features_grid(path: Path) -> TimeGrid | None:
    """The time grid that the name of a features file implies."""
    return next((grid for key, grid in GRIDS.items() if f'-{key}-' in path.name.upper()), None)


def _npy_bytes(array: np.ndarray) -> bytes:
    stream = io.BytesIO()
    np.save(stream, np.ascontiguousarray(array, np.float32))
    return stream.getvalue()


def unpack_features(path: Path, names: Sequence[str], out: Path) -> None:
    """Write each video's (T, C) features to ``out/<video>.npy``. No file there is replaced."""
    missing = {}
    for name, array in zip(names, _column(path, len(names)), strict=True):
        if not (isinstance(array, np.ndarray) and array.ndim == 2 and array.dtype.kind in 'fiu'):
            raise InputError(f'{path}: the features of {name} are not a T x C array of numbers')
        target = out / f'{name}.npy'
        if not target.exists():
            missing[target] = array
        elif target.read_bytes() != _npy_bytes(array):
            raise InputError(
                f'{target} exists, and holds other features than {path.name}: move it away, or '
                'prepare another folder with --annotations and --features'
            )
    for target, array in progress(missing.items(), 'unpacking', unit='video'):
        with atomic_write(target) as stream:
            stream.write(_npy_bytes(array))
