"""The user's own labels: a CSV file with a row for each video, or for each event."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..errors import InputError, listing
from ..structures import GroundTruth
from .clock import decimal_marks, parse_time, shifted_clock
from .database import Document, parse_document
from .names import label_key, strip_extension
from .subsets import ROLES, subset_role
from .table import Table, read_table
from .text import located, to_segment, warn_once

Segment = tuple[float, float]

_SECONDS = '(time)?(s|secs?|seconds?)?'
COLUMNS = {
    'video': '(video|file|clip|videofile)(s|name|id|path)?|path',
    'labels': '(label|class|action|event|tag)(s|es|names?)?|categor(y|ies)',
    'start': f't?(start|begin){_SECONDS}|from',
    'end': f't?(end|stop){_SECONDS}|to',
    'subset': 'subset|split|set',
    'duration': f'(video)?duration{_SECONDS}',
}
_TIMES = ('start', 'end', 'duration')
_OTHER_UNIT = re.compile(
    r'[(\[]\s*(in )?(ms|msec|milli\w*|frames?|min\w*|h|hours?|%)\s*[)\]]', re.I
)
_NOTHING = {'', '-', '\u2013', '\u2014', 'none'}
_UNCLEAR = {'n/a', 'na', '#n/a', 'nan', 'null', '?', '#ref!', '#value!', '#name?', '#div/0!'}


def _labels(cell: str) -> list[str]:
    labels = [' '.join(part.split()) for part in re.split(r'[;,|\n]', cell)]
    if any(label.lower() in _UNCLEAR for label in labels):
        raise InputError(
            f'the label {cell!r} is unclear: leave the cell empty if nothing happens in the '
            'video, or remove the row if that is not known'
        )
    return [label for label in labels if label.lower() not in _NOTHING]


def _names(table: Table) -> dict[str, str]:
    """Each name as typed, and the one under which its video is kept: with its extension."""
    normal = {row['video']: unicodedata.normalize('NFC', row['video']) for _, row in table.rows}
    files = defaultdict(set)
    for name in normal.values():
        if strip_extension(name) != name:
            files[strip_extension(name)].add(name)
    for line, row in table.rows:
        if len(found := files[normal[row['video']]]) > 1:
            raise InputError(
                f'line {line}: {row["video"]!r} could be any of {listing(sorted(found))}: '
                'give its extension'
            )
    return {typed: min(files[name], default=name) for typed, name in normal.items()}


def _add_video_facts(entry: dict[str, Any], row: dict[str, str], marks: set[str]) -> None:
    """Record a row's subset and duration, on which all rows of a video must agree."""
    if not row['video']:
        raise InputError('no video is named; repeat the name in each of its rows')
    if row['subset']:
        role = subset_role(row['subset'])
        if role not in ROLES:
            raise InputError(f'the subset {row["subset"]!r} is not train, validation or test')
        if subset_role(entry.setdefault('subset', row['subset'])) != role:
            raise InputError(f'an earlier row puts {row["video"]} in {entry["subset"]!r}')
    if row['duration']:
        duration = parse_time(row['duration'], marks)
        if not duration:
            raise InputError("a video's duration must be above 0")
        if entry.setdefault('duration', duration) != duration:
            raise InputError(
                f'an earlier row gives {row["video"]} the duration {entry["duration"]:g}; this '
                "column is the whole video's length, not an event's"
            )


def _segment(row: dict[str, str], duration: float | None, marks: set[str]) -> Segment | None:
    if row['start'] in _NOTHING and row['end'] in _NOTHING:
        return None
    if not (row['start'] and row['end']):
        raise InputError('give both start and end, or neither')
    if not _labels(row['labels']):
        raise InputError('it has times but no label')
    start, end = to_segment([parse_time(row[column], marks) for column in ('start', 'end')])
    if duration and (start >= duration or end > duration + 1):
        raise InputError(
            f'the event from {start:g} to {end:g} s runs past the end of the video, which has '
            f'the duration {duration:g} s'
        )
    return start, end


def _check_shape(table: Table, path: Path) -> None:
    if not table.rows:
        raise InputError('there are no rows below the header')
    for line, row in table.rows:
        if line in table.bare and strip_extension(row['video']) == row['video']:
            raise InputError(
                f'line {line} has one cell only: remove it if it is a note, or end it with '
                f'{table.separator!r} if it is a video in which nothing happens'
            )
    for column in _TIMES:
        if _OTHER_UNIT.search(title := table.titles.get(column, '')):
            raise InputError(f'the column {title!r} must hold seconds, mm:ss or hh:mm:ss')
    if table.ignored:
        warn_once(
            f'{path}: ignoring the columns {listing(map(repr, table.ignored))}; '
            f'those read are {", ".join(COLUMNS)}'
        )


def read_sheet_table(path: Path) -> Table:
    """A sheet's cells, as text."""
    return read_table(path, COLUMNS, required=('video', 'labels'))


def _check_clock(table: Table) -> None:
    lines = {row[column]: line for line, row in reversed(table.rows) for column in _TIMES}
    if cell := shifted_clock(lines):
        raise InputError(
            f'line {lines[cell]}: {cell!r} looks like mm:ss that a spreadsheet took for hours and '
            f'minutes. Write the times in seconds, or as {cell}.0 if hh:mm:ss is meant'
        )


def _annotations(
    events: list[tuple[int, str, Segment | None]], name: str, path: Path
) -> list[dict[str, Any]]:
    """A video's annotations, from the line, label and times of each label in its rows."""
    lines: dict[tuple[str, Segment | None], int] = {}
    timed = {label_key(label) for _, label, segment in events if segment}
    annotations = []
    for line, label, segment in events:
        key = label_key(label), segment
        if segment and key in lines:
            warn_once(f'{path}: line {line} repeats an event of line {lines[key]}; it counts once')
        elif segment or key[0] not in timed:
            lines[key] = line
            annotations.append({'label': label, 'segment': segment})
            if timed and not segment:
                warn_once(f'{path}: line {line} has no times, so {name} cannot be scored in time')
    return annotations


def sheet_document(path: Path, timed: Callable[[str], bool]) -> Document:
    """A sheet in ActivityNet's shape.

    Args:
        timed: Says of a subset's name whether its times are to be read.
    """
    table = read_sheet_table(path)
    marks = decimal_marks(row[column] for _, row in table.rows for column in _TIMES)
    marks = marks or {',' if table.separator == ';' else '.'}
    database: dict[str, dict[str, Any]] = defaultdict(dict)
    events: dict[str, list[tuple[int, str, Segment | None]]] = defaultdict(list)
    with located(path):
        _check_shape(table, path)
        names = _names(table)
        for line, row in table.rows:
            with located(f'line {line}'):
                _add_video_facts(database[names[row['video']]], row, marks)
        wanted = {name for name, entry in database.items() if timed(entry.get('subset', ''))}
        if wanted:
            _check_clock(table)
        for line, row in table.rows:
            name = names[row['video']]
            with located(f'line {line}'):
                duration = database[name].get('duration')
                segment = _segment(row, duration, marks) if name in wanted else None
                events[name] += [(line, label, segment) for label in _labels(row['labels'])]
    for name, entry in database.items():
        entry['labels'] = []  # an empty cell means no action, not an unknown one
        entry['annotations'] = _annotations(events[name], name, path)
    return {'benchmark': False, 'database': dict(database)}


def read_sheet(path: str | Path) -> GroundTruth:
    """Read a CSV of ``video`` and ``labels``, and optionally start, end, subset and duration.

    Several labels in a cell are separated by ``;``, ``,`` or ``|``; an empty cell says that
    nothing happens. Names are kept as they are typed, folders and extension included.
    """
    return parse_document(sheet_document(Path(path), timed=lambda _: True), path)
