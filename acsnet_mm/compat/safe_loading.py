"""Loading MMEngine's checkpoints without running anything that they contain."""

import hashlib
import pickle
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.fileio import get_local_path
from mmengine.logging import HistoryBuffer
from mmengine.runner.checkpoint import CheckpointLoader

from ..errors import InputError
from .old_checkpoints import has_old_format, load_old_format


def _history_method(owner: object, name: str) -> Callable:
    """``getattr``, for the four methods that a pickled ``HistoryBuffer`` names."""
    if owner is not HistoryBuffer or name not in ('min', 'max', 'mean', 'current'):
        raise pickle.UnpicklingError(f'GLOBAL getattr(..., {name!r})')
    return getattr(HistoryBuffer, name)


def _plain_dtype(name: str, *_: object) -> np.dtype:
    """``numpy.dtype``, for numbers and text only."""
    dtype = np.dtype(name, copy=True)
    if dtype.kind not in 'biufSU':
        raise pickle.UnpicklingError(f'GLOBAL numpy.dtype({name!r})')
    return dtype


def _empty_array(*_: object) -> np.ndarray:
    """The array that a pickle goes on to fill. ``numpy.ndarray`` itself could make objects."""
    return np.empty(0)


def _allowed() -> list:
    """What stock MMEngine pickles beside tensors and plain values."""
    reducers = dict(_reconstruct=_empty_array, scalar=np.float64().__reduce__()[0])
    return [
        HistoryBuffer,
        (_history_method, 'builtins.getattr'),
        (_empty_array, 'numpy.ndarray'),
        (np.ndarray, '\n'),  # a pickle may fill one, but cannot spell this name to call it
        (_plain_dtype, 'numpy.dtype'),
        *{type(np.dtype(code)) for code in '?bBhHiIlLqQefdSU'},
        *[
            (function, f'numpy.{core}.multiarray.{name}')
            for name, function in reducers.items()
            for core in ('core', '_core')
        ],
    ]


def load_checkpoint(path: str | Path, map_location: Any = 'cpu') -> dict:
    """Load a checkpoint of tensors, plain values and MMEngine's logs; refuse any other."""
    with Path(path).expanduser().open('rb') as file:
        try:
            with torch.serialization.safe_globals(_allowed()):
                if has_old_format(file):
                    checkpoint = load_old_format(file)
                else:
                    checkpoint = torch.load(file, map_location=map_location, weights_only=True)
        except Exception as error:  # a damaged file fails in many ways
            if pickled := re.search(r'GLOBAL (\S+)', str(error)):
                raise InputError(
                    f'{path}: refused, because it carries the pickled object {pickled[1]}, and '
                    'loading that could run code'
                ) from error
            raise InputError(f'{path}: not a checkpoint, or a damaged one') from error
    if not isinstance(checkpoint, dict):
        raise InputError(f'{path}: not a checkpoint, but a {type(checkpoint).__name__}')
    if isinstance(checkpoint.get('meta'), dict):
        checkpoint['meta'].pop('config', None)  # Runner.resume would run it as Python
    return checkpoint


def load_from_local(path: str, map_location: Any = 'cpu') -> dict:
    """MMEngine logs a loader under the part of its name that follows ``load_from_``."""
    return load_checkpoint(path, map_location)


def load_from_http(url: str, map_location: Any = 'cpu') -> dict:
    path = Path(torch.hub.get_dir(), 'checkpoints', hashlib.sha256(url.encode()).hexdigest())
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.hub.download_url_to_file(url, str(path))
    return load_checkpoint(path, map_location)


def load_from_store(uri: str, map_location: Any = 'cpu') -> dict:
    with get_local_path(uri) as path:
        return load_checkpoint(path, map_location)


def load_checkpoints_safely() -> None:
    """MMEngine's loader for files fails on its own checkpoints, and that for URLs runs code."""
    CheckpointLoader.register_scheme('', load_from_local, force=True)
    CheckpointLoader.register_scheme(('http://', 'https://'), load_from_http, force=True)
    stores = (r'(\S+\:)?s3://', r'(\S+\:)?petrel://')
    CheckpointLoader.register_scheme(stores, load_from_store, force=True)
