"""Keeping videos' features between runs of ``acsnet predict``.

A cache is a folder with one ``.npz`` file for each video and extractor. A file is replaced in one
step, so runs may share the folder, and anything in it may be deleted at any time.
"""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from ..formats import atomic_write
from ..formats.extractor_settings import grid_of
from ..formats.features.provenance import stamp_of
from .extractor import Extraction, Extractor, extract_video


def _entry(cache: Path, video: Path, settings: dict[str, Any]) -> Path:
    key = json.dumps([os.path.realpath(video), settings], sort_keys=True)
    return cache / f'{hashlib.sha256(key.encode()).hexdigest()[:32]}.npz'


def _read(entry: Path, stamp: list[int], settings: dict[str, Any]) -> Extraction | None:
    """The stored features, unless they are missing, damaged, or of a file that has changed."""
    try:
        with entry.open('rb') as file, np.load(file, allow_pickle=False) as stored:
            if stored['stamp'].tolist() != stamp:
                return None
            duration, damage = float(stored['duration']), str(stored['damage']) or None
            return Extraction(stored['rgb'], stored['flow'], duration, grid_of(settings), damage)
    except FileNotFoundError, BadZipFile, EOFError, KeyError, ValueError:
        return None


def is_cached(path: Path, settings: dict[str, Any], cache: Path) -> bool:
    """Whether the cache has features of this file, which may have changed since."""
    return _entry(cache, path, settings).exists()


def extract_cached(
    path: str | Path,
    settings: dict[str, Any],
    load_extractor: Callable[[], Extractor],
    cache: str | Path,
) -> Extraction:
    """``extract_video(path, extractor, partial=True)``, unless the cache has its result.

    Args:
        settings: The extractor's complete settings, as a checkpoint holds them.
        load_extractor: Returns that extractor. It is called only if the video has to be read.
        cache: The folder, which is made if need be.
    """
    entry, stamp = _entry(Path(cache), Path(path), settings), stamp_of(Path(path))
    if found := _read(entry, stamp, settings):
        return found
    found = extract_video(path, load_extractor(), partial=True)
    with atomic_write(entry) as file:
        np.savez(
            file,
            rgb=found.rgb,
            flow=found.flow,
            duration=found.duration,
            damage=found.damage or '',
            stamp=stamp,
        )
    return found
