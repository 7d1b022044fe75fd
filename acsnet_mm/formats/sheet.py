"""The user's own labels: a CSV file with a row for each video, or for each event."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..errors import InputError, listing
from .clock import decimal_marks, parse_time
from .database import Document, parse_document
from .names import label_key, strip_extension
from .records import GroundTruth
from .subsets import ROLES, subset_role
from .table import Table, read_table
from .text import located, to_segment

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
_UNCLEAR = {'n/a', 'na', '#n/a', 'nan', 'null', '?', '#ref!', '#value!', '#name?'}

logger = logging.getLogger('acsnet_mm')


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


def _segment(
    row: dict[str, str], duration: float | None, marks: set[str]
) -> tuple[float, float] | None:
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


def _check_columns(table: Table, path: Path) -> None:
    if not table.rows:
        raise InputError('there are no rows below the header')
    for column in _TIMES:
        if _OTHER_UNIT.search(title := table.titles.get(column, '')):
            raise InputError(f'the column {title!r} must hold seconds, mm:ss or hh:mm:ss')
    if table.ignored:
        logger.warning(
            f'{path}: ignoring the columns {listing(map(repr, table.ignored))}; '
            f'those read are {", ".join(COLUMNS)}'
        )


def read_sheet_table(path: Path) -> Table:
    """A sheet's cells, as text."""
    return read_table(path, COLUMNS, required=('video', 'labels'))


def sheet_document(path: Path, timed: Callable[[str], bool]) -> Document:
    """A sheet in ActivityNet's shape.

    Args:
        timed: Says of a subset's name whether its times are to be read.
    """
    table = read_sheet_table(path)
    marks = decimal_marks(row[column] for _, row in table.rows for column in _TIMES)
    marks = marks or {',': {'.'}}.get(table.separator, set())
    database: dict[str, dict[str, Any]] = {}
    with located(path):
        _check_columns(table, path)
        names = _names(table)
        for line, row in table.rows:
            entry = database.setdefault(names[row['video']], {'annotations': []})
            with located(f'line {line}'):
                _add_video_facts(entry, row, marks)
        first_lines: dict[tuple[Any, ...], int] = {}
        repeated = []
        for line, row in table.rows:
            name = names[row['video']]
            entry, segment = database[name], None
            with located(f'line {line}'):
                if timed(entry.get('subset', '')):
                    segment = _segment(row, entry.get('duration'), marks)
                for label in _labels(row['labels']):
                    key = name, label_key(label), segment
                    if segment and key in first_lines:
                        repeated.append(f'{line} (as {first_lines[key]})')
                        continue
                    first_lines[key] = line
                    entry['annotations'].append({'label': label, 'segment': segment})
    if repeated:
        logger.warning(f'{path}: repeated events count once: lines {listing(repeated)}')
    partly = [
        name
        for name, entry in database.items()
        if len({annotation['segment'] is None for annotation in entry['annotations']}) > 1
    ]
    if partly:
        logger.warning(
            f'{path}: only some rows of {listing(partly)} have times, so only the labels are kept'
        )
    return {'database': database}


def read_sheet(path: str | Path) -> GroundTruth:
    """Read a CSV of ``video`` and ``labels``, and optionally start, end, subset and duration.

    Several labels in a cell are separated by ``;``, ``,`` or ``|``; an empty cell says that
    nothing happens. Names are kept as they are typed, folders and extension included.
    """
    return parse_document(sheet_document(Path(path), timed=lambda _: True), path)
