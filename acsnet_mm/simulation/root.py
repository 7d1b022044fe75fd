"""Writing a simulated data root, in the layout of the public THUMOS14 features."""

from pathlib import Path

import numpy as np

from ..errors import InputError
from ..formats import atomic_write, write_json
from ..formats.json_files import read_json
from ..progress import progress
from ..structures import RGB_AND_FLOW
from .features import World, simulate


def _is_simulated(root: Path) -> bool:
    try:
        return read_json(root / 'gt.json')['simulated'] is True
    except OSError, ValueError, KeyError, TypeError:
        return False


def write_simulated(
    videos: dict[str, dict], out: str | Path, dim: int, seed: int = 0, world: World | None = None
) -> None:
    """Write ``gt.json`` and ``features/<subset>/{rgb,flow}/<video>.npy``.

    Args:
        videos: ActivityNet's ``database``; each video has a subset and a duration.
        dim: The channels of each stream.
    """
    out = Path(out)
    if out.exists() and any(out.iterdir()) and not _is_simulated(out):
        raise InputError(f'{out} holds other data than a simulation: choose an empty folder')
    for name, video in videos.items():
        if {'/', '\\'} & set(name + video['subset']) or video['subset'] == '..':
            raise InputError(f'video {name!r}: its name and subset must not be paths')
    grid = dict(fps=25, stride=16)
    write_json(out / 'gt.json', dict(simulated=True, time_grid=grid, database=videos))
    arrays = simulate(videos, dim, seed, world or World())
    for name, streams in progress(arrays, 'Simulating', total=len(videos)):
        for stream, features in zip(RGB_AND_FLOW, streams, strict=True):
            path = out / 'features' / videos[name]['subset'] / stream / f'{name}.npy'
            with atomic_write(path) as file:
                np.save(file, features)
