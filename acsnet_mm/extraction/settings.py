"""An extractor's settings: plain data, recorded beside features and in checkpoints.

::

    {"version": 1, "fps": 12.5, "stride": 8,
     "rgb": {"type": "HuggingFace", "model": "microsoft/xclip-base-patch32", "digest": "..."},
     "flow": {"type": "FlowDescriptors"}}
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats.features import STREAMS
from ..temporal import TimeGrid

DEFAULT_MODEL = 'microsoft/xclip-base-patch32'
#: Trained models depend on what each version computes: add a version, never change one.
VERSION = 1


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


def grid_of(settings: dict[str, Any]) -> TimeGrid:
    """The time grid of the features that these settings give."""
    return TimeGrid(fps=settings['fps'], stride=settings['stride'])


def check_settings(settings: Any) -> None:
    """Refuse settings that this release cannot follow."""
    if not isinstance(settings, dict) or settings.get('version') != VERSION:
        raise InputError(f'extractor settings of an unknown version; update acsnet_mm: {settings}')
    fps, stride = settings.get('fps'), settings.get('stride')
    if not isinstance(fps, int | float) or not 0 < fps <= 240:
        raise InputError(f'fps must be above 0 and at most 240, not {fps}')
    if not isinstance(stride, int) or not 2 <= stride <= 512:
        raise InputError(f'stride must be from 2 to 512 frames, not {stride}')
    for name in STREAMS:
        if not (
            isinstance(settings.get(name), dict) and isinstance(settings[name].get('type'), str)
        ):
            raise InputError(f'the extractor settings give no type for the {name} stream')


def difference(found: Any, expected: Any, key: str = 'extractor') -> str | None:
    """How two extractors' settings differ, in words; None if they give the same features."""
    if found == expected:
        return None
    if not (isinstance(found, dict) and isinstance(expected, dict)):
        return f'{key} is {found}, not {expected}'
    same_weights = 'digest' in found and found['digest'] == expected.get('digest')
    for name in {**expected, **found}:
        if same_weights and name in ('model', 'checkpoint'):  # they have only moved
            continue
        if reason := difference(found.get(name), expected.get(name), f'{key}.{name}'):
            return reason
    return None
