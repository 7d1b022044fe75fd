"""The text files of the THUMOS14 challenge: annotations by class, and detections."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError
from ..structures import Detections, Events
from .database import Document
from .folders import nearby_files
from .text import located, numbered_lines, read_text, to_number, to_segment

#: The 20 detection classes, by the index in UCF101 with which detection files name them.
CLASSES = {
    '7': 'BaseballPitch',
    '9': 'BasketballDunk',
    '12': 'Billiards',
    '21': 'CleanAndJerk',
    '22': 'CliffDiving',
    '23': 'CricketBowling',
    '24': 'CricketShot',
    '26': 'Diving',
    '31': 'FrisbeeCatch',
    '33': 'GolfSwing',
    '36': 'HammerThrow',
    '40': 'HighJump',
    '45': 'JavelinThrow',
    '51': 'LongJump',
    '68': 'PoleVault',
    '79': 'Shotput',
    '85': 'SoccerPenalty',
    '92': 'TennisSwing',
    '93': 'ThrowDiscus',
    '97': 'VolleyballSpiking',
}
_CLASS_FILE = re.compile(r'([A-Z][A-Za-z]+)_(val|validation|test)\.txt')


def class_files(folder: Path) -> list[tuple[Path, str, str]]:
    """Each ``<Class>_<subset>.txt`` up to two folders down, with its class and subset."""
    names = [(path, _CLASS_FILE.fullmatch(path.name)) for path in nearby_files(folder, '*.txt')]
    return [
        (path, name[1], 'test' if name[2] == 'test' else 'validation')
        for path, name in names
        if name
    ]


def _instances(path: Path, times: bool) -> Iterator[tuple[str, tuple[float, float] | None]]:
    for number, line in numbered_lines(read_text(path)):
        video, *segment = line.split()
        with located(f'{path}: line {number} should be "video start end"'):
            yield video, to_segment(segment) if times else None


def read_ambiguous(path: str | Path) -> dict[str, np.ndarray]:
    """Each video's (A, 2) seconds in an ``Ambiguous_<subset>.txt``, or in a folder's."""
    path = Path(path)
    files = [path]
    if path.is_dir():
        files = [file for file, label, _ in class_files(path) if label == 'Ambiguous']
    segments = defaultdict(list)
    for file in files:
        for video, segment in _instances(file, times=True):
            segments[video].append(segment)
    if not segments:
        raise InputError(f'{path}: no Ambiguous segments here; give Ambiguous_test.txt')
    return {video: np.array(pairs) for video, pairs in segments.items()}


def read_class_files(folder: Path, timed: Callable[[str], bool]) -> Document:
    """The challenge's annotation folder, for one subset or both, in ActivityNet's shape.

    Args:
        timed: Says of a subset's name whether its times are to be read.
    """
    database: dict[str, dict[str, Any]] = {}
    seen: dict[tuple[str, str], Path] = {}
    for path, label, subset in class_files(folder):
        if seen.setdefault((label, subset), path) != path:
            raise InputError(
                f'{folder}: holds two sets of annotations, in {seen[label, subset].parent} and '
                f'{path.parent}: name one of them'
            )
        for video, segment in _instances(path, timed(subset)):
            entry = database.setdefault(
                video, {'subset': subset, 'annotations': [], 'ambiguous': []}
            )
            if entry['subset'] != subset:
                raise InputError(f'{path}: {video} is in the {entry["subset"]} files too')
            if label == 'Ambiguous':
                entry['ambiguous'].append(segment)
            else:
                entry['annotations'].append({'label': label, 'segment': segment})
    return {'benchmark': True, 'database': dict(sorted(database.items()))}


def parse_text_detections(text: str, path: Path) -> Detections:
    """Lines of ``video start end class score``. A class index is kept as its text."""
    numbers, labels = defaultdict(list), defaultdict(list)
    for number, line in numbered_lines(text):
        try:
            video, start, end, label, score = line.split()
            numbers[video].append(
                (to_number(start, 'start'), to_number(end, 'end'), to_number(score, 'score'))
            )
        except ValueError as error:
            cause = error if isinstance(error, InputError) else f'found {line[:80]!r}'
            raise InputError(
                f'{path}: line {number} should be "video start end class score": {cause}'
            ) from None
        labels[video].append(label)
    arrays = {video: np.array(rows) for video, rows in numbers.items()}
    return {video: Events(a[:, :2], labels[video], a[:, 2]) for video, a in arrays.items()}
