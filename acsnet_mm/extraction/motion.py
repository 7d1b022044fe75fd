"""The default motion stream: descriptors of optical flow, which need no weights.

They follow improved dense trajectories (Wang and Schmid, 2013): the camera's motion is taken
out, and what remains is described by its directions and its motion boundaries.
"""

import functools
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from .flow import optical_flow
from .registry import EXTRACTORS, StreamExtractor
from .video import Snippet

_PIXELS = 160 * 112
_CELL = 4  # pixels
_WORDS = 128  # for each of two scales
_STILL, _BRISK = 0.015, 0.15  # picture sizes a second


def remove_camera(velocity: np.ndarray, texture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Split (N, H, W, 2) velocity into the camera's and the rest.

    Returns:
        The (N, H, W, 2) rest, and the (N, 3, 2) affine motion that most of the picture follows.
    """
    count, height, width, _ = velocity.shape
    y, x = np.mgrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    basis = np.stack([np.ones_like(x), x, y], -1).astype(np.float32)
    points, seen = basis[3::6, 3::6].reshape(-1, 3), velocity[:, 3::6, 3::6].reshape(count, -1, 2)
    camera = np.zeros((count, 3, 2), np.float32)
    camera[:, 0] = np.median(seen, axis=1)
    for _ in range(3):  # reweighted least squares, in which moving objects count for little
        error = np.square(seen - points @ camera).sum(-1, keepdims=True)
        weight = 1 / (1 + error / (np.median(error, axis=1, keepdims=True) + 1e-5)) ** 2
        weighted = (points * weight).transpose(0, 2, 1)
        camera = np.linalg.solve(weighted @ points + 1e-3 * np.eye(3, dtype='f'), weighted @ seen)
    rest = velocity - (basis.reshape(-1, 3) @ camera).reshape(velocity.shape)
    return rest * np.where(velocity == 0, texture, 1), camera


def _signed(values: Tensor) -> Tensor:
    """The positive and the negative part of each channel, so that averaging cancels nothing."""
    return torch.cat([values, -values], 1).relu()


def _channels(velocity: Tensor) -> tuple[Tensor, Tensor]:
    """(N, 32, H, W) non-negative responses to (N, 2, H, W) velocity, and its speed in [0, 1)."""
    speed = velocity.square().sum(1, keepdim=True).sqrt()
    moving = (speed - _STILL).relu() / (speed + _BRISK)
    velocity = velocity * moving / (speed + 1e-6)
    angles = torch.arange(8) * torch.pi / 4
    along = torch.einsum('nchw,cd->ndhw', velocity, torch.stack([angles.cos(), angles.sin()]))
    directions = (along - 0.7 * moving).relu() / 0.3  # each responds within 45 degrees
    (uy, ux), (vy, vx) = (torch.gradient(part, dim=(1, 2)) for part in velocity.unbind(1))
    boundaries = 2 * torch.stack([ux, uy, vx, vy, ux + vy, vx - uy], 1)  # with divergence and curl
    acceleration = velocity.diff(dim=0, prepend=velocity[:1])
    responses = [directions, directions * moving**2, _signed(boundaries), _signed(acceleration)]
    return torch.cat(responses, 1), moving


@functools.cache
def _vocabulary() -> Tensor:
    """Fixed random filters over 3x3 cells. ``RandomState`` gives the same in every NumPy."""
    filters = np.random.RandomState(0).standard_normal((_WORDS, 64, 3, 3)) / 12
    return torch.from_numpy(filters).float()


def _weighted(maps: Tensor, weight: Tensor, scale: int = 1) -> Tensor:
    """The (C,) mean of (C, H, W) maps over what moves, be that large or small."""
    weight = F.avg_pool2d(weight, scale)
    return (maps * weight).sum((1, 2)) / (weight.sum() + 1 / scale**2)


def describe(snippet: Snippet) -> np.ndarray:
    """The (1132,) motion descriptor of one snippet."""
    rest, camera = remove_camera(*optical_flow(snippet, _PIXELS))
    size = rest.shape[2] // _CELL, rest.shape[1] // _CELL
    cells = np.stack([cv2.resize(field, size, interpolation=cv2.INTER_AREA) for field in rest])
    channels, moving = _channels(torch.from_numpy(cells).permute(0, 3, 1, 2))
    whole, weight = channels.mean(0), moving.mean(0) ** 2

    # What moves how, where, and how that varies in time.
    parts = [_weighted(whole, weight), F.avg_pool2d(whole, 3, 1).amax((1, 2))]
    parts += [F.adaptive_avg_pool2d(whole, grid) for grid in ((3, 1), (1, 3))]
    parts += [channels.mean((2, 3)).std(0, correction=0), channels.mean((2, 3)).amax(0)]

    # The layout of the liveliest region, in 3x3 parts.
    y, x = divmod(int(F.avg_pool2d(moving.mean(0), 7, 1, 3).argmax()), size[0])
    parts.append(F.avg_pool2d(F.pad(whole, (4, 4, 4, 4))[:, y : y + 9, x : x + 9], 3))

    # Local patterns in space and time, wherever in the picture they occur.
    middle = len(channels) // 2
    halves = torch.cat([channels[: max(middle, 1)].mean(0), channels[middle:].mean(0)])
    for scale in (2, 4):
        words = F.conv2d(F.avg_pool2d(halves, scale), _vocabulary(), padding=1).relu()
        parts += [_weighted(words, weight, scale), words.amax((1, 2))]

    parts.append(_signed(torch.from_numpy(camera / _BRISK).flatten(1).tanh()).mean(0))
    return torch.cat([part.flatten() for part in parts]).numpy()


@EXTRACTORS.register_module()
class FlowDescriptors(StreamExtractor):
    """Directions, boundaries and local patterns of optical flow, and the camera's motion."""

    def __init__(self, device: torch.device) -> None:
        self.settings = {}

    def __call__(self, snippets: Sequence[Snippet]) -> np.ndarray:
        with ThreadPoolExecutor(min(torch.get_num_threads(), 8)) as pool:
            return np.stack(list(pool.map(describe, snippets)))
