"""Choosing the device for work outside the runner."""

import torch

from .errors import InputError


def choose_device(device: str | torch.device | None) -> torch.device:
    """The given device, once it is known to work; by default a GPU if there is one."""
    try:
        return torch.empty(
            0, device=device or ('cuda' if torch.cuda.is_available() else 'cpu')
        ).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f'cannot use the device {device}: {error}') from error
