"""The tables that BORIS exports, in versions 7 to 9.

"Aggregated events" has a row for each event. "Tabular events" has a row for each key press, so a
state is a START row and a later STOP row.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...errors import InputError
from ..names import fold, label_key
from ..text import warn_once
from .rows import Row
from .table import Table

#: By role, its titles, the newest first. ``Duration (s)`` is the event's. Titles must fit in
#: full, since a project's own variables become columns too, under any name.
_TITLES = {
    'video': ('media file name', 'media file path', 'media file'),
    'label': ('behavior',),
    'start': ('start (s)',),
    'end': ('stop (s)',),
    'time': ('time',),
    'duration': ('media duration (s)', 'total length', 'total media length'),
    'score': (),
}
_NO_FILE = ('', 'na', 'live', 'not found')


def is_export(titles: Sequence[str]) -> bool:
    """Whether this is the header of one of the two tables."""
    keys = set(map(label_key, titles))
    paired = {'start(s)', 'behaviortype'} <= keys
    presses = 'time' in keys and not keys.isdisjoint({'status', 'behaviortype'})
    return 'behavior' in keys and (paired or presses)


def columns(titles: Sequence[str]) -> dict[str, str]:
    """The title for each role; ``''`` where the export has no such column."""
    keys = set(map(label_key, titles))
    chosen = {
        role: next((x for x in known if label_key(x) in keys), '')
        for role, known in _TITLES.items()
    }
    return {role: title for role, title in chosen.items() if title or role != 'video'}


def _cells(table: Table, pattern: str) -> list[tuple[str, ...]]:
    """Of each row, the cells whose title fits once it is in lower case and without spaces."""
    places = {str(i): i for i, x in enumerate(table.titles) if re.fullmatch(pattern, label_key(x))}
    return [tuple(record.values()) for _, record in table.records(places)]


def _check_timeline(table: Table, rows: Sequence[Row]) -> None:
    """Refuse observations whose times do not count from the start of one video file."""
    above = [(label_key(x[0]), x[1]) for _, x in table.above if len(x) > 1]
    offsets = [cell for cells in _cells(table, r'timeoffset\(s\)') for cell in cells]
    offsets += [value for key, value in above if key == 'timeoffset(s)']
    if shifted := [offset for offset in offsets if re.search('[1-9]', fold(offset))]:
        raise InputError(
            f"an observation has the time offset {shifted[0]}, so its times are not the video's: "
            'set the offset to 0 in BORIS, and export again'
        )
    players = [file for key, file in above if key == 'player#1']
    observations = _cells(table, 'observationid')
    first: dict[tuple[str, ...], str] = {}
    for row, observation in zip(rows, observations, strict=True):
        if row.video.lower() in _NO_FILE:
            raise InputError(
                f'{row.where} names no media file. If observations are named after their videos, '
                "add --columns 'video=Observation id'"
            )
        # Without the column, the lines above the header list the one observation's files.
        second_file = observation and first.setdefault(observation, row.video) != row.video
        in_a_row = second_file or len(players) > 1 or ';' in row.video + row.duration
        if in_a_row and observation != (row.video,):
            raise InputError(
                f'{row.where}: the observation plays several files in a row, and its times run on '
                'from one into the next. Give each video an observation of its own. Or join the '
                'files into one video, name it after the observation, and add '
                "--columns 'video=Observation id,duration='"
            )
    if len({row.video for row in rows}) < len(first):
        warn_once(f'{table.origin}: a video has several observations; the events of all are kept')


def _paired(table: Table, rows: Sequence[Row]) -> list[Row]:
    """A row for each POINT, and for each START with its STOP."""
    kinds = _cells(table, 'behaviortype')
    if not kinds[0]:
        kinds = _cells(table, 'status')
    actors = _cells(table, 'observationid|subject|modifier.*')
    events: list[Row] = []
    started: dict[tuple[str, ...], int] = {}
    for row, (kind, *_), actor in zip(rows, kinds, actors, strict=True):
        key = tuple(map(label_key, (row.video, *row.labels, *actor)))
        if fold(kind) == 'stop' and key in started:
            index = started.pop(key)
            events[index] = replace(events[index], end=row.end)
        elif fold(kind) == 'start' and key not in started:
            started[key] = len(events)
            events.append(row)
        elif fold(kind) == 'point':
            events.append(row)
        else:
            expected = 'STOP' if key in started else 'START or POINT'
            raise InputError(f'{row.where}: expected {expected} of this behavior, found {kind!r}')
    for index in started.values():
        raise InputError(
            f'{events[index].where}: this START has no STOP. Close it with "Fix unpaired events" '
            'in BORIS, and export again'
        )
    return events


def export_rows(table: Table, records: Sequence[tuple[int, dict[str, str]]]) -> list[Row]:
    """A row for each event, from the cells under :func:`columns`."""
    rows = [
        Row(
            f'line {line}',
            record['video'],
            [record['label']] if record['label'] else [],
            record['start'] or record['time'],
            record['end'] or record['time'],
            record['subset'],
            record['duration'].partition('|')[0].replace('NA', ''),  # the first player's
        )
        for line, record in records
    ]
    _check_timeline(table, rows)
    return rows if columns(table.titles)['start'] else _paired(table, rows)
