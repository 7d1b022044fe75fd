"""An extractor's settings: plain data, recorded beside features and in checkpoints.

::

    {"version": 1, "fps": 12.5, "stride": 8,
     "rgb": {"type": "HuggingFace", "model": "microsoft/xclip-base-patch32", "digest": "..."},
     "flow": {"type": "FlowDescriptors"}}
"""

from typing import Any

from ..errors import InputError
from ..structures import TimeGrid

#: Trained models depend on what each version computes: add a version, never change one.
VERSION = 1
#: The streams that every extractor gives: appearance and motion.
STREAMS = ('rgb', 'flow')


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
