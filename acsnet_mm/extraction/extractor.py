"""From a video file to two streams of features."""

import ctypes
import itertools
import platform
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..devices import choose_device
from ..errors import InputError
from ..formats.extractor_settings import STREAMS, check_settings, grid_of
from ..formats.features.provenance import stamp_of
from ..progress import progress
from ..signatures import signature_of
from ..structures import TimeGrid
from . import huggingface, motion, recognizer  # noqa: F401 (they register themselves)
from .registry import EXTRACTORS, StreamExtractor
from .video import open_video

_BATCH_FRAMES = 128
_BAR = '{l_bar}{bar}| {n:.0f} s of video [{elapsed}<{remaining}]'
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == 'glibc' else None


@dataclass(frozen=True)
class Extractor:
    """The two stream extractors, and the complete settings from which to build them again."""

    settings: dict[str, Any]
    streams: dict[str, StreamExtractor]


@dataclass(frozen=True)
class Extraction:
    """One video's features.

    Attributes:
        rgb: (T, C) float16 appearance.
        flow: (T, C') float16 motion.
        duration: Seconds; of a damaged file, those that could be read.
        damage: None if the whole video was read. Otherwise a message that says why not.
    """

    rgb: np.ndarray
    flow: np.ndarray
    duration: float
    grid: TimeGrid
    damage: str | None = None


def _build_stream(settings: dict[str, Any], device: torch.device) -> StreamExtractor:
    options = {key: value for key, value in settings.items() if key != 'type'}
    # Not EXTRACTORS.build, which would import and call whatever a checkpoint names as `type`.
    kind = EXTRACTORS.module_dict.get(settings['type'])
    if kind is None:
        known = ', '.join(EXTRACTORS.module_dict)
        raise InputError(f'unknown extractor {settings["type"]}: expected one of {known}')
    try:
        signature_of(kind).bind(device=device, **options)
    except TypeError as error:
        raise InputError(f'extractor {settings["type"]}: {error}') from error
    return kind(device=device, **options)


def build_extractor(
    settings: dict[str, Any], device: str | torch.device | None = None
) -> Extractor:
    """Load the models that ``settings`` name, on a GPU if there is one.

    Args:
        settings: From :func:`~.settings.make_settings`, a ``gt.json`` or a checkpoint.
    """
    check_settings(settings)
    device = choose_device(device)
    streams = {name: _build_stream(settings[name], device) for name in STREAMS}
    complete = {name: settings[name] | stream.settings for name, stream in streams.items()}
    return Extractor(settings | complete, streams)


def _release_freed_memory() -> None:
    """Hand the holes in the heap back to the system. They would add up over a long video."""
    if _GLIBC:
        _GLIBC.malloc_trim(0)


def extract_video(path: str | Path, extractor: Extractor, partial: bool = False) -> Extraction:
    """Extract one video, holding two batches of frames at a time.

    Args:
        partial: Of a file that is damaged, cut short or still being recorded, return the part
            that can be read, with ``damage`` set.

    Raises:
        InputError: The file is corrupt or truncated, or holds no video.
    """
    fps, stride = extractor.settings['fps'], extractor.settings['stride']
    stamp = stamp_of(Path(path))
    # These grow in place. Joining a list of arrays would hold the features twice.
    stores, length = [bytearray() for _ in STREAMS], 0
    with (
        open_video(path, partial) as video,
        ThreadPoolExecutor(len(STREAMS)) as pool,
        progress(None, Path(path).name[:40], bar_format=_BAR, leave=False, delay=5) as bar,
    ):
        bar.total = video.duration + stride / fps
        snippets = video.snippets(fps, stride)
        running: list[Future] = []
        while True:  # the next batch is decoded while both streams work on this one
            batch = list(itertools.islice(snippets, max(_BATCH_FRAMES // stride, 1)))
            for store, job in zip(stores, running, strict=False):
                rows = job.result().astype(np.float16)
                if not np.isfinite(rows).all():
                    raise InputError(
                        f"{path}: the features are not finite. Check the extractor's weights"
                    )
                store += rows.tobytes()
            bar.update(length * stride / fps - bar.n)
            _release_freed_memory()
            if not batch:
                break
            running = [pool.submit(extractor.streams[name], batch) for name in STREAMS]
            length += len(batch)
    rgb, flow = (np.frombuffer(store, np.float16).reshape(length, -1) for store in stores)
    damage = video.damage
    if partial and stamp_of(Path(path)) != stamp:
        damage = f'{path}: it is still being written'
    return Extraction(rgb, flow, round(video.duration, 6), grid_of(extractor.settings), damage)
