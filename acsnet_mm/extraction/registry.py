"""The registry of stream extractors, and what those that run a network share."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from mmengine.registry import Registry

from ..errors import InputError
from .video import Snippet

EXTRACTORS = Registry('extractor', scope='acsnet_mm')


class StreamExtractor(ABC):
    """Turns snippets into one stream's features. It is built from its settings and ``device``.

    Attributes:
        settings: Plain data to record besides what it was built from, such as its weights' digest.
    """

    settings: dict[str, Any]

    @abstractmethod
    def __call__(self, snippets: Sequence[Snippet]) -> np.ndarray:
        """(B, C) features of B snippets."""


def weights_digest(files: Sequence[Path], expected: str | None) -> str:
    """Tell weights apart by samples of their files, and refuse others than those ``expected``."""
    digest = hashlib.sha256()
    for file in files:
        with file.open('rb') as stream:
            for part in range(256):
                stream.seek(file.stat().st_size * part // 256)
                digest.update(stream.read(1 << 16))
    if expected not in (None, digest.hexdigest()[:16]):
        raise InputError(
            f'{files[0]}: these are not the weights that the training features were extracted '
            'with. Restore those, or extract and train again'
        )
    return digest.hexdigest()[:16]


def network_input(
    pictures: Sequence[np.ndarray],
    size: int,
    mean: Sequence[float],
    std: Sequence[float],
    device: torch.device,
) -> torch.Tensor:
    """(H, W, C) pictures as a normalised (N, C, size, size) batch.

    They are squeezed rather than cropped: an action may happen at the edge of a wide picture.
    """
    batch = torch.from_numpy(np.stack([cv2.resize(picture, (size, size)) for picture in pictures]))
    batch = (batch.to(device) - torch.tensor(mean, device=device)) / torch.tensor(
        std, device=device
    )
    return batch.permute(0, 3, 1, 2)


def _half_precision(device: torch.device) -> torch.dtype | None:
    """The 16-bit type that the hardware computes in, if it has one."""
    if device.type == 'cuda':
        return torch.float16
    if device.type == 'cpu' and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return None


def fast_precision(device: torch.device) -> torch.autocast:
    """16-bit arithmetic where the hardware has it, which halves the time."""
    dtype = _half_precision(device)
    return torch.autocast(device.type if dtype else 'cpu', dtype, enabled=dtype is not None)


def store_in_fast_precision(network: torch.nn.Module, device: torch.device) -> None:
    """Convert the linear layers once, which :func:`fast_precision` would do for every batch."""
    if dtype := _half_precision(device):
        for module in network.modules():
            if isinstance(module, torch.nn.Linear):
                module.to(dtype)
            else:  # with no tensor left that points into the weights' file, its memory is freed
                for parameter in module.parameters(recurse=False):
                    parameter.data = parameter.data.clone()
