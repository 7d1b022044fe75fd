"""From a table to rows: the plain sheet, and the data sets with a layout of their own."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

from ...errors import InputError, listing
from ..names import fold, strip_extension
from ..text import located, warn_once
from . import boris, cells
from .clock import decimal_marks, parse_time
from .columns import Columns, title_key
from .options import SheetOptions
from .rows import Row, Sheet
from .table import Table

ROLES = ('video', 'label', 'start', 'end', 'time', 'subset', 'duration', 'score')

#: Data sets whose titles are too vague to be known alone: the titles that give each away, and the
#: roles of its columns.
_DATA_SETS = (
    ({'scene', 'actions', 'length'}, {'video': 'id', 'duration': 'length'}),  # Charades
    ({'verb', 'noun', 'starttimestamp'}, {'label': 'verb'}),  # EPIC-Kitchens
    ({'count', 'l1', 'l2'}, {'video': 'name'}),  # RepCount
)
#: A title each of Charades, EPIC-Kitchens, RepCount, BSN, AFSD, and DCASE or LLP.
_PUBLISHED = {'script', 'starttimestamp', 'l1', 'tinit', 'typeidx', 'eventlabel', 'eventlabels'}
_OTHER_UNIT = re.compile(
    r'(?<![a-z])(ms|msec|milli\w*|min|mins|minutes?|h|hours?|%)\s*[)\]]?$', re.IGNORECASE
)
_FRAMES = re.compile('frame', re.IGNORECASE)
_REPETITION = re.compile('[Ll][0-9]{1,6}')

Records = list[tuple[int, dict[str, str]]]


def sheet_columns(titles: list[str], options: SheetOptions) -> Columns:
    """The columns to read under this header: the user's choice, a data set's, or the usual."""
    keys = {title_key(title) for title in titles}
    preset = boris.columns(titles) if boris.is_export(titles) else {}
    for signature, columns in _DATA_SETS:
        if signature <= keys:
            lacking = Columns(ROLES, ROLES).missing(titles)
            preset = {role: x for role, x in columns.items() if x in keys and role in lacking}
    return Columns(ROLES, ('video', 'label'), {**preset, **options.columns}, takes_option=True)


def check_units(titles: Iterable[str]) -> None:
    """Refuse columns of times whose titles name another unit than seconds."""
    for title in titles:
        if _FRAMES.search(title) or (_OTHER_UNIT.search(fold(title)) and 'ss.' not in title):
            raise InputError(f'the column {title!r} must hold seconds, mm:ss or hh:mm:ss')


def _check_shape(table: Table, titles: Mapping[str, str]) -> None:
    if not table.lines:
        raise InputError('there are no rows below the header')
    if {'count', 'total_duration'} <= set(table.titles):
        raise InputError('this is a summary of counts, not a list of labels or events')
    for line, row in table.lines:
        if len(row) == 1 and strip_extension(row[0]) == row[0]:
            raise InputError(
                f'line {line} has one cell only: remove it if it is a note, or end it with '
                f'{table.separator!r} if it is a video in which nothing happens'
            )
    times = [titles.get(role, '') for role in ('start', 'end', 'time')]
    check_units([titles.get('duration', ''), *(x for x in times if not _FRAMES.search(x))])


def _holds_event_lengths(records: Records, mark: str) -> bool:
    """Whether the duration column is each event's end minus its start, and so not the video's."""
    rows = [[row[x] for x in ('start', 'end', 'duration')] for _, row in records]
    rows = [row for row in rows if all(row)]
    marks = decimal_marks(cell for row in rows for cell in row) or {mark}
    starts_late = False
    for row in rows:
        try:
            start, end, duration = (parse_time(cell, marks) for cell in row)
        except InputError:
            continue
        if abs(end - start - duration) > 0.11:
            return False
        starts_late |= start > 0.11
    return starts_late


def _plain_rows(records: Records, titles: Mapping[str, str]) -> Iterator[Row]:
    labels = [row['label'] for _, row in records]
    packed = 'start' not in titles and cells.are_packed_events(labels)
    xd_codes = cells.are_xd_codes(labels)
    if 'start' not in titles and not packed and not xd_codes:
        cells.refuse_times_in_labels(labels)
    split = cache(cells.split_labels)
    for line, row in records:
        start, end = row['start'], row['end']
        if start.lower() in cells.BLANK and end.lower() in cells.BLANK:
            start = end = '' if row['time'].lower() in cells.BLANK else row['time']
        where, cell = f'line {line}', row['label']
        events: list[tuple[Sequence[str], str, str]]
        with located(where):
            if packed:
                events = [([x], a, b) for x, a, b in cells.unpack_events(cell)] or [((), '', '')]
            elif xd_codes:
                events = [(cells.xd_labels(cell), start, end)]
            elif row['score'] and cell:  # a detection has one label, commas and all
                events = [([cell], start, end)]
            else:
                events = [(split(cell), start, end)]
        for event in events:
            yield Row(where, row['video'], *event, row['subset'], row['duration'])


def _repetition_rows(table: Table, rows: list[Row]) -> Iterator[Row]:
    """RepCount's: the columns L1, L2, ... hold each repetition's first and last frame."""
    titles = filter(_REPETITION.fullmatch, table.titles)
    places = {x: table.titles.index(x) for x in sorted(titles, key=lambda x: int(x[1:]))}
    for row, (_, record) in zip(rows, table.records(places), strict=False):
        frames = [*record.values(), '']
        yield row
        for start, end in filter(any, zip(frames[::2], frames[1::2], strict=False)):
            yield replace(row, start=start, end=end)


def _ignored_columns(table: Table, used: Collection[str]) -> list[str]:
    """The titles that have no role, and the places of untitled columns that hold words."""
    ignored = [repr(x) for x in table.titles if x and x not in used]
    for i in (i for i, title in enumerate(table.titles) if not title):
        if any(x and not x.isdigit() for _, row in table.lines for x in row[i : i + 1]):
            ignored.append(f'number {i + 1} (no title)')
    return ignored


def table_sheet(table: Table, options: SheetOptions) -> Sheet:
    """The rows of a table that has a video and a label column."""
    keys, frame_rate = {title_key(title) for title in table.titles}, options.frame_rate
    with located(table.origin):
        columns = sheet_columns(table.titles, options)
        titles = {role: table.titles[i] for role, i in columns.places(table.titles).items()}
        _check_shape(table, titles)
        records = list(table.read(columns))
        if boris.is_export(table.titles):
            rows = boris.export_rows(table, records)
            mark = ',' if any(',' in row.start for row in rows) else '.'  # never for thousands
            return Sheet(table.origin, table.name, rows, mark)
        last_line, last = records[-1]
        if len(records) > 1 and fold(last['video']).rstrip(':') in ('total', 'sum'):
            raise InputError(f'line {last_line} seems to hold totals, not a video: remove it')
        if _holds_event_lengths(records, table.decimal_mark):
            records = [(line, row | {'duration': ''}) for line, row in records]
        rows = list(_plain_rows(records, titles))
        used = [*titles.values(), 'flags']
        if {'count', 'l1', 'l2'} <= keys:
            used += filter(_REPETITION.fullmatch, table.titles)
            frame_rate = options.needed_frame_rate('the columns L1, L2, ... hold')
            rows = list(_repetition_rows(table, rows))
        for title in filter(_FRAMES.search, (titles.get(x, '') for x in ('start', 'end', 'time'))):
            frame_rate = options.needed_frame_rate(f'the column {title!r} holds')

    published = bool(keys & _PUBLISHED)
    ignored = _ignored_columns(table, used)
    if titles['label'] == 'verb' and 'label' not in options.columns:
        warn_once(f'{table.origin}: the classes are the verbs; for nouns add --columns label=noun')
    elif ignored and not options.columns:
        read = ', '.join(f'{role}={title}' for role, title in titles.items())
        warn_once(f'{table.origin}: ignoring the columns {listing(ignored)}; reading {read}')
    return Sheet(table.origin, table.name, rows, table.decimal_mark, frame_rate, published)
