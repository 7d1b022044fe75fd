"""Detections in a table: our own CSV files and workbooks, and those that pandas writes."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ...errors import InputError
from ...structures import Detections, Events
from ..text import located, to_number, warn_once
from .clock import check_clock, decimal_marks, parse_time
from .columns import Columns
from .dialects import check_units
from .elan import read_eaf
from .options import SheetOptions
from .table import Table, read_tables

_COLUMNS = Columns(('video', 'label', 'start', 'end', 'score'), ('video', 'start', 'end'))


def _time(text: str, marks: set[str]) -> float:
    """A detection may start before its video does."""
    return -parse_time(text[1:], marks) if text.startswith('-') else parse_time(text, marks)


def _table_rows(table: Table) -> Iterator[tuple[str, str, tuple[float, ...]]]:
    """Each row's video, label, and start, end and score; no numbers if it names only a video."""
    places = _COLUMNS.places(table.titles)
    check_units([table.titles[places[role]] for role in ('start', 'end')])
    if 'score' not in places:
        warn_once(f'{table.origin}: no column is titled "score", so all detections rank equally')
    records = list(table.read(_COLUMNS))
    times = {row[role]: f'line {line}' for line, row in records for role in ('start', 'end')}
    check_clock(times)
    marks = decimal_marks(times) or {table.decimal_mark}
    for line, row in records:
        with located(f'line {line}'):
            if not row['video']:
                raise InputError('no video is named; repeat the name in each of its rows')
            numbers: tuple[float, ...] = ()
            if row['label'] or row['start'] or row['end']:
                score = row['score'].replace(',', '.') if 'score' in places else 1
                start, end = _time(row['start'], marks), _time(row['end'], marks)
                numbers = start, end, to_number(score, 'the score')
        yield row['video'], row['label'], numbers


def read_detection_table(path: Path) -> Detections:
    """The detections of a CSV file, a workbook or an ELAN file. Without scores, each has 1."""
    if path.suffix.lower() == '.eaf':
        header, *rows = read_eaf(path, SheetOptions()).rows
        events = ((row.labels[0], float(row.start), float(row.end)) for row in rows if row.start)
        return {header.video: Events.from_rows(events)}
    labels: dict[str, list[str]] = defaultdict(list)
    numbers: dict[str, list[float]] = defaultdict(list)
    for table in read_tables(path, _COLUMNS):
        with located(table.origin):
            for video, label, row in _table_rows(table):
                numbers[video] += row
                if row:
                    labels[video].append(label)
    arrays = {video: np.array(values).reshape(-1, 3) for video, values in numbers.items()}
    return {video: Events(a[:, :2], labels[video], a[:, 2]) for video, a in arrays.items()}
