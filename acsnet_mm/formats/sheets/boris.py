"""The tables that BORIS exports, in versions 7 to 9.

"Aggregated events" has a row for each event. "Tabular events" has a row for each key press, so a
state is a START row and a later STOP row.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...errors import InputError
from ..text import warn_once
from .rows import Row
from .table import Table

#: By role, its titles in lower case, the newest first. ``Duration (s)`` is the event's. Titles
#: must be exact, since a project's own variables become columns too, under any name.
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
    lowered = {title.lower() for title in titles}
    paired = {'start (s)', 'behavior type'} <= lowered
    presses = 'time' in lowered and not lowered.isdisjoint({'status', 'behavior type'})
    return 'behavior' in lowered and (paired or presses)


def columns(titles: Sequence[str]) -> dict[str, str]:
    """The title for each role; ``''`` where the export has no such column."""
    lowered = {title.lower() for title in titles}
    chosen = {role: next((x for x in known if x in lowered), '') for role, known in _TITLES.items()}
    return {role: title for role, title in chosen.items() if title or role != 'video'}


def _cells(table: Table, pattern: str) -> list[tuple[str, ...]]:
    """Of each row, the cells whose whole title fits."""
    places = {str(i): i for i, x in enumerate(table.titles) if re.fullmatch(pattern, x.lower())}
    return [tuple(record.values()) for _, record in table.records(places)]


def _check_timeline(table: Table, rows: Sequence[Row]) -> None:
    """Refuse observations whose times do not count from the start of one video file."""
    offsets = [cell for cells in _cells(table, r'time offset \(s\)') for cell in cells]
    offsets += [x[1] for _, x in table.above if len(x) > 1 and x[0].lower() == 'time offset (s)']
    if shifted := [offset for offset in offsets if re.search('[1-9]', offset)]:
        raise InputError(
            f"an observation has the time offset {shifted[0]}, so its times are not the video's: "
            'set the offset to 0 in BORIS, and export again'
        )
    players = [cells for _, cells in table.above if cells and cells[0].lower() == 'player #1']
    observations = _cells(table, 'observation id')
    first: dict[tuple[str, ...], str] = {}
    for row, observation in zip(rows, observations, strict=True):
        if row.video.lower() in _NO_FILE:
            raise InputError(
                f'{row.where} names no media file. If observations are named after their videos, '
                "add --columns 'video=Observation id'"
            )
        # Without the column, the lines above the header list the one observation's files.
        second_file = observation and first.setdefault(observation, row.video) != row.video
        if second_file or len(players) > 1 or ';' in row.video + row.duration:
            raise InputError(
                f'{row.where}: the observation plays several files in a row, and its times run on '
                'from one into the next. Give each video an observation of its own, or join the '
                'files into one video'
            )
    if len({row.video for row in rows}) < len(first):
        warn_once(f'{table.origin}: a video has several observations; the events of all are kept')


def _paired(table: Table, rows: Sequence[Row]) -> list[Row]:
    """A row for each POINT, and for each START with its STOP."""
    kinds = _cells(table, 'behavior type')
    if not kinds[0]:
        kinds = _cells(table, 'status')
    actors = _cells(table, 'observation id|subject|modifier.*')
    events: list[Row] = []
    started: dict[tuple[str, ...], int] = {}
    for row, (kind, *_), actor in zip(rows, kinds, actors, strict=True):
        key = (row.video, *row.labels, *actor)
        if kind.upper() == 'STOP' and key in started:
            index = started.pop(key)
            events[index] = replace(events[index], end=row.end)
        elif kind.upper() == 'START' and key not in started:
            started[key] = len(events)
            events.append(row)
        elif kind.upper() == 'POINT':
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
