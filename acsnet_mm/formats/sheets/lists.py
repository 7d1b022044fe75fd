"""Lists without a header, whose fields stand between spaces: MMAction2's, UCF-Crime's and XD's."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...errors import InputError, listing
from ..names import strip_extension, tidy
from ..subsets import role_in_name
from ..text import located, numbered_lines, read_text, warn_once
from .cells import xd_labels
from .options import SheetOptions
from .rows import Row, Sheet

UCF_CRIME_FPS = 30.0
_LONGEST_LINE = 2000

_UCF_TRAIN = re.compile(r'(?P<label>\w+)[/\\](?P<video>\w+_x264\.mp4)')
_UCF_TEST = re.compile(r'(?P<video>\S+\.mp4)\s+(?P<label>[A-Za-z]\w*)(?P<frames>(\s+-?\d+){4})')
_XD = re.compile(
    r'(?P<video>.+_label_(?P<label>[ABG\d-]+)(\.mp4|(__\d)?\.npy)?)(?P<frames>(\s+\d+\s+\d+)*)'
)
_NUMBERED = re.compile(r'(?P<video>[^,;\t]*?[^\s,;])(?P<label>(\s+\d+(\.\d+)?)+)')
_SHAPES = {
    _UCF_TRAIN: 'Class/video.mp4',
    _UCF_TEST: 'video.mp4 Class start end start end',
    _XD: 'video_label_CODE start end ...',
    _NUMBERED: 'path label ...',
}

Lines = list[tuple[str, re.Match[str]]]


def _pairs(frames: str) -> list[tuple[str, str]]:
    numbers = frames.split()
    return [pair for pair in zip(numbers[::2], numbers[1::2], strict=True) if pair != ('-1', '-1')]


def _ucf_crime_rows(lines: Lines, name: str) -> Iterator[Row]:
    for where, line in lines:
        labels = [] if 'normal' in line['label'].lower() else [line['label']]
        frames = line.groupdict().get('frames', '')
        subset = 'test' if frames else role_in_name(name) or 'train'
        for start, end in _pairs(frames) or [('', '')]:
            yield Row(where, line['video'], labels, start, end, subset)


def _xd_violence_rows(lines: Lines, path: Path) -> Iterator[Row]:
    mixed = []
    for where, line in lines:
        labels, pairs = xd_labels(line['label']), _pairs(line['frames'])
        if pairs and len(labels) > 1:
            mixed.append(where)
            pairs = []
        for start, end in pairs or [('', '')]:
            yield Row(where, line['video'], labels, start, end)
    if mixed:
        warn_once(
            f'{path}: videos with several classes keep their labels but not their times, since '
            f'the list does not say which class a segment shows ({listing(mixed, 3)})'
        )


def _numbered_rows(lines: Lines) -> list[Row]:
    rows = [Row(where, line['video'], line['label'].split()) for where, line in lines]
    unclear = any('.' in line['label'] for _, line in lines)
    if all(len(row.labels) > 1 for row in rows):
        firsts = {row.labels[0] for row in rows}
        unclear |= any(strip_extension(row.video) == row.video for row in rows)
        unclear |= 2 * len(firsts) > len(rows) and max(map(len, firsts)) > 1
    if unclear:
        raise InputError(
            'its numbers could be classes, counts of frames or times. Write "path label" '
            'for each label, or save it as CSV with a header such as "video,label,start,end"'
        )
    return rows


def read_list(path: Path, options: SheetOptions) -> Sheet | None:
    """The rows of a list, or None if most of the file's lines have no known shape."""
    lines = [(f'line {number}', tidy(line)) for number, line in numbered_lines(read_text(path))]
    if any(len(line) > _LONGEST_LINE for _, line in lines):
        return None
    for shape, example in _SHAPES.items():
        fitting = [(where, match) for where, line in lines if (match := shape.fullmatch(line))]
        if 2 * len(fitting) <= len(lines):
            continue
        with located(path):
            for where, line in lines:
                if not shape.fullmatch(line):
                    raise InputError(f'{where}: expected "{example}", found {line[:80]!r}')
            frame_rate = options.frame_rate
            if shape is _NUMBERED:
                rows = _numbered_rows(fitting)
            elif shape is _XD:
                rows = list(_xd_violence_rows(fitting, path))
                if any(row.start for row in rows):
                    frame_rate = options.needed_frame_rate(
                        "XD-Violence's videos have 24 frames a second, and this list holds"
                    )
            else:
                rows = list(_ucf_crime_rows(fitting, path.stem))
                frame_rate = frame_rate or UCF_CRIME_FPS
        return Sheet(str(path), path.stem, rows, frame_rate=frame_rate, published=True)
    return None
