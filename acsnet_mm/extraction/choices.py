"""From the options of ``acsnet extract`` to an extractor's settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats.extractor_settings import VERSION

DEFAULT_MODEL = 'microsoft/xclip-base-patch32'


def _stream_settings(model: Sequence[str]) -> dict[str, Any]:
    if len(model) == 2:
        from .recognizer import recognizer_settings

        return recognizer_settings(*model)
    if len(model) > 2 or model[0].endswith(('.py', '.pth')):
        raise InputError(
            f'{" ".join(model)}: give one Hugging Face name or folder, or an MMAction2 config '
            'followed by its checkpoint'
        )
    folder = Path(model[0])
    return {'type': 'HuggingFace', 'model': str(folder.resolve()) if folder.is_dir() else model[0]}


def make_settings(
    rgb: Sequence[str] | None = None,
    flow: Sequence[str] | None = None,
    fps: float | None = None,
    stride: int | None = None,
) -> dict[str, Any]:
    """Settings from the options of ``acsnet extract``; the default extractor's without any.

    Args:
        rgb, flow: ``[NAME_OR_FOLDER]`` for Hugging Face, ``[CONFIG, CHECKPOINT]`` for MMAction2.
        fps: Frames taken a second: 12.5, or 25 where a recognizer is used.
        stride: Frames in a snippet; by default those of 0.64 s.
    """
    streams = {
        'rgb': _stream_settings(rgb or [DEFAULT_MODEL]),
        'flow': _stream_settings(flow) if flow else {'type': 'FlowDescriptors'},
    }
    if fps is None:
        fps = 25 if any(stream['type'] == 'Recognizer' for stream in streams.values()) else 12.5
    if stride is None:
        stride = max(round(0.64 * fps), 2) if 0 < fps <= 240 else 2
    return {'version': VERSION, 'fps': fps, 'stride': stride, **streams}
