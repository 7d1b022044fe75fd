"""The JSON in which MultiTHUMOS and Charades circulate, with ``[class, start, end]`` actions."""

from pathlib import Path
from typing import Any

from ...errors import InputError
from ..text import expect, located, to_label, to_number
from .options import SheetOptions
from .rows import Row, Sheet


def is_multithumos(document: dict[str, Any]) -> bool:
    """Whether a JSON file has this shape."""
    return bool(document) and all(isinstance(x, dict) and 'actions' in x for x in document.values())


def multithumos_sheet(document: dict[str, Any], path: Path, options: SheetOptions) -> Sheet:
    """A row for each video, and one for each of its actions."""
    rows = []
    for name, entry in document.items():
        where = f'video {name!r}'
        with located(f'{path}: {where}'):
            subset = expect(entry.get('subset') or '', str, '"subset"')
            duration = entry.get('duration')
            duration = '' if duration is None else str(to_number(duration, '"duration"'))
            rows.append(Row(where, name, subset=subset, duration=duration))
            for action in expect(entry['actions'], list, '"actions"'):
                if len(expect(action, list, 'an action')) != 3:
                    raise InputError('each action must be [class, start, end]')
                rows.append(Row(where, name, [to_label(action[0])], *map(str, action[1:])))
    return Sheet(str(path), path.stem, rows, frame_rate=options.frame_rate, published=True)
