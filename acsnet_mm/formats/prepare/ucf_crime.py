"""UCF-Crime (Sultani et al., 2018): its official lists, and those of its 32-segment features."""

import re
from pathlib import Path, PurePosixPath
from typing import Any

from ...errors import InputError
from ...structures import GroundTruth
from .. import strip_extension
from ..database import parse_document
from ..folders import nearby_files
from ..sheets.lists import UCF_CRIME_FPS as FPS
from ..text import located, numbered_lines, read_text, to_segment

#: The data set's own: the training videos, and the test videos with their frames.
OFFICIAL_LISTS = ('Anomaly_Train.txt', 'Temporal_Anomaly_Annotation*.txt')
LISTS = {
    'train_anomaly.txt': 'train',
    'train_normal.txt': 'train',
    'test_anomalyv2.txt': 'test',
    'test_normalv2.txt': 'test',
}
_TEST_NUMBERS = re.compile(r'\d{1,9}( -1|( \d{1,9} \d{1,9})+)')


def official_lists(folder: Path) -> list[Path]:
    """The official lists in or below a folder, unless it has the other kind. They are sheets."""
    if any((folder / name).is_file() for name in LISTS):
        return []
    return [path for name in OFFICIAL_LISTS for path in nearby_files(folder, name)[:1]]


def _parse_line(line: str, subset: str, normal: bool) -> tuple[str, dict[str, Any]]:
    """``Class/video.mp4``, then for a test video its frame count and its instances' frames."""
    file, *numbers = re.split(r'[\s|,\[\]]+', line.rstrip(']'))
    path = PurePosixPath(file.replace('\\', '/'))
    if not path.parent.name or strip_extension(path.name) == path.name:
        raise InputError(f'expected "Class/video.mp4", found {line[:80]!r}')
    label = path.parent.name
    entry: dict[str, Any] = {'subset': subset, 'labels': [] if normal else [label]}
    if subset == 'test':
        if not _TEST_NUMBERS.fullmatch(' '.join(numbers)) or normal != (numbers[1] == '-1'):
            shape = 'video frames -1' if normal else 'video|frames|[start, end, ...]'
            raise InputError(f'expected "{shape}", found {line[:80]!r}')
        frames, *times = (int(number) for number in numbers if number != '-1')
        segments = [to_segment(times[i : i + 2]) for i in range(0, len(times), 2)]
        if any(start >= frames for start, _ in segments):
            raise InputError(f'an instance starts after the last of {frames} frames')
        annotations = [
            {'label': label, 'segment': [start / FPS, min(end, frames) / FPS]}
            for start, end in segments
        ]
        entry |= {'duration': frames / FPS, 'fps': FPS, 'annotations': annotations}
    return strip_extension(path.name), entry


def read_ucf_crime(folder: Path) -> GroundTruth:
    """The lists in a folder. Repeated lines count once, and instances end with their video."""
    missing = [name for name in LISTS if not (folder / name).is_file()]
    if missing:
        raise InputError(
            f"{folder}: UCF-Crime's {', '.join(missing)} not found; give the folder that holds "
            'them with --annotations'
        )
    database: dict[str, dict[str, Any]] = {}
    for file, subset in LISTS.items():
        for number, line in numbered_lines(read_text(folder / file)):
            with located(f'{folder / file}: line {number}'):
                name, entry = _parse_line(line, subset, normal='normal' in file)
                if database.setdefault(name, entry) != entry:
                    raise InputError(f'{name} is listed before, with another subset, class or time')
    return parse_document({'time_grid': {'segments': 32}, 'database': database}, folder)
