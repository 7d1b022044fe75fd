"""Dense optical flow, in units that depend on neither resolution nor frame rate."""

import functools
import math

import cv2
import numpy as np

from .video import Snippet

_NOISE = 1.5  # grey levels: a smaller change is compression or sensor noise
_CUT = 8  # grey levels


def _above_noise(change: np.ndarray) -> np.ndarray:
    """(H, W) in [0, 1]: whether grey levels change around each pixel."""
    return (cv2.blur(np.abs(change), (7, 7)) / _NOISE - 0.5).clip(0, 1)


@functools.lru_cache(maxsize=4)
def _pixel_positions(height: int, width: int) -> np.ndarray:
    """(H, W, 2) x and y of each pixel."""
    return np.stack(np.meshgrid(np.arange(width, dtype='f'), np.arange(height, dtype='f')), -1)


def _is_cut(before: np.ndarray, after: np.ndarray, flow: np.ndarray) -> bool:
    """Whether two (H, W) pictures are of different shots: most of them differs despite the flow."""
    targets = (flow + _pixel_positions(*before.shape))[::2, ::2]  # a quarter of the pixels will do
    moved_back = cv2.remap(after, targets, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    error = before[::2, ::2].astype(np.float32) - moved_back
    return bool(np.median(np.abs(error - np.median(error))) > _CUT)


def optical_flow(snippet: Snippet, pixels: int) -> tuple[np.ndarray, np.ndarray]:
    """The motion between a snippet's successive frames (DIS; Kroeger et al., 2016).

    Args:
        pixels: The area at which flow is computed.

    Returns:
        (F - 1, H, W, 2) velocity to the right and downwards, in picture sizes (the square root
        of the area) a second; zero across cuts and where nothing changes, as flow is a guess there.
        And (H, W, 1) in [0, 1]: whether there is texture on which motion could be seen.
    """
    height, width = snippet.frames[0].shape[:2]
    scale = math.sqrt(pixels / (height * width))
    size = round(width * scale), round(height * scale)
    times, distinct = np.unique(snippet.times, return_index=True)
    grey = [
        cv2.resize(
            cv2.cvtColor(snippet.frames[i], cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA
        )
        for i in distinct
    ]
    solver = cv2.DISOpticalFlow_create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
    solver.setFinestScale(0)
    velocity = np.zeros((max(len(grey) - 1, 1), size[1], size[0], 2), np.float32)
    for i, seconds in enumerate(np.diff(times).tolist()):
        moved = _above_noise(cv2.absdiff(grey[i], grey[i + 1]).astype(np.float32))
        if not moved.any():
            continue
        flow = solver.calc(grey[i], grey[i + 1], None)
        if not _is_cut(grey[i], grey[i + 1], flow):
            velocity[i] = flow * cv2.merge([moved / (seconds * math.sqrt(pixels))] * 2)
    texture = _above_noise(cv2.Laplacian(grey[len(grey) // 2], cv2.CV_32F) / 2)
    return velocity[spread(len(velocity), len(snippet.frames) - 1)], texture[..., None]


def spread(available: int, wanted: int) -> list[int]:
    """``wanted`` evenly spaced indices below ``available``, repeated if there are too few."""
    return [int((i + 0.5) * available / wanted) for i in range(wanted)]
