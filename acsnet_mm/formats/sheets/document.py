"""From rows to annotations: the rules that hold for every kind of sheet."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from ...errors import InputError, listing
from ..database import Document, Reader
from ..names import Spelling, label_key, strip_extension, tidy
from ..subsets import ROLES, role_in_name, subset_role
from ..text import counted, located, to_segment, warn_once
from .clock import check_clock, decimal_marks, parse_time
from .options import SheetOptions
from .rows import Row, Sheet

Segment = tuple[float, float]
Entry = dict[str, Any]

#: An end may lie this far past the video's: so many seconds, or this share of the duration.
OVERRUN_SECONDS = 3.0
OVERRUN_SHARE = 0.1
#: A published table may have this share of impossible events. They are left out.
IMPOSSIBLE_SHARE = 0.05

#: Labels that may well mean that nothing happens, as a :func:`label_key`.
_QUIET = re.compile(
    r'normal([_-]?videos?\w*)?|background|negative|ambiguous|nothing|no[_-]?(action|event)'
)
_CROP = re.compile(r'__\d(?=\.npy$)')


class _Impossible(InputError):
    """An event ends before it starts, or lies outside its video."""


def quiet_labels(labels: Iterable[str], options: SheetOptions) -> set[str]:
    """Those of the labels that mean that nothing happens.

    Raises:
        InputError: If a label may mean that, and the options do not say whether it does.
    """
    labels = list(dict.fromkeys(labels))
    nothing, kept = ({*map(label_key, x)} for x in (options.nothing, options.keep_labels))
    for label in labels:
        if _QUIET.fullmatch(label_key(label)) and label_key(label) not in nothing | kept:
            raise InputError(
                f'the label {label!r} can be read in two ways. If it means that nothing happens, '
                f'add --nothing "{label}". If it is an action to find, add --keep-label "{label}"'
            )
    if absent := [x for x in options.nothing if label_key(x) not in map(label_key, labels)]:
        raise InputError(f'--nothing: no label is {absent[0]!r}; they are {listing(labels, 25)}')
    return {label for label in labels if label_key(label) in nothing}


def _names(rows: Sequence[Row]) -> dict[str, str]:
    """Each name as typed, and the one under which its video is kept: with its extension."""
    normal = {row.video: tidy(row.video) for row in rows}
    # The lists of UCF-Crime's and XD-Violence's features have a row for each of ten crops.
    if all(map(_CROP.search, normal)):
        labels = {(_CROP.sub('', row.video), *row.labels) for row in rows}
        if len(labels) == len({video for video, *_ in labels}):
            normal = {typed: _CROP.sub('', name) for typed, name in normal.items()}
    files = defaultdict(set)
    for name in normal.values():
        if (stem := strip_extension(name)) != name:
            files[stem].add(name)
    for typed, name in normal.items():
        if len(found := files.get(name, {name})) > 1:
            where = next(row.where for row in rows if row.video == typed)
            raise InputError(
                f'{where}: {typed!r} could be any of {listing(sorted(found))}: give its extension'
            )
        normal[typed] = min(found)
    return normal


def _check_names(sheets: Sequence[tuple[Sheet, dict[str, str]]]) -> None:
    """Refuse a video that is spelled in two ways, or is in two sheets."""
    first: dict[tuple[str, ...], tuple[str, Sheet]] = {}
    for sheet, names in sheets:
        for typed, name in names.items():
            earlier, its_sheet = first.setdefault(Spelling.of(name).place, (name, sheet))
            if its_sheet is not sheet:
                raise InputError(
                    f'{sheet.origin}: {name} is also in {its_sheet.origin}: keep it in one'
                )
            if earlier != name and strip_extension(earlier) != strip_extension(name):
                where = next(row.where for row in sheet.rows if row.video == typed)
                raise InputError(
                    f'{sheet.origin}: {where}: {name!r} and {earlier!r} differ only in letter '
                    'case, width, punctuation or the ending: spell a video in one way, or rename '
                    'one of the two'
                )


def _add_video_facts(entry: Entry, row: Row, marks: set[str]) -> None:
    """Record a row's subset and duration, on which all rows of a video must agree."""
    if not row.video:
        raise InputError('no video is named; repeat the name in each of its rows')
    if row.subset:
        role = subset_role(row.subset)
        if role not in ROLES:
            raise InputError(f'the subset {row.subset!r} is not train, validation or test')
        if subset_role(entry.setdefault('subset', row.subset)) != role:
            raise InputError(f'an earlier row puts {row.video} in {entry["subset"]!r}')
    if row.duration:
        duration = parse_time(row.duration, marks)
        if not duration:
            raise InputError("a video's duration must be above 0")
        if entry.setdefault('duration', duration) != duration:
            raise InputError(
                f'an earlier row gives {row.video} the duration {entry["duration"]:g}; this column '
                "is the whole video's length. To ignore it, add --columns duration="
            )


def _segment(row: Row, sheet: Sheet, duration: float | None, marks: set[str]) -> Segment:
    """A row's times in seconds."""
    if not (row.start and row.end):
        raise InputError('give both start and end, or neither. A click has the same time in both')
    if not row.labels:
        raise InputError('it has times but no label')
    start, end = (parse_time(text, marks) for text in (row.start, row.end))
    if sheet.frame_rate:
        if ':' in row.start + row.end or start % 1 or end % 1:
            raise InputError(f'{row.start} and {row.end} are not both frame numbers')
        start, end = start / sheet.frame_rate, end / sheet.frame_rate
    if end < start:
        raise _Impossible(f'the segment from {start:g} to {end:g} ends before it starts')
    duration = duration or math.inf
    overrun = end - duration
    if overrun > max(OVERRUN_SECONDS, OVERRUN_SHARE * duration) or (
        overrun > 0 and start >= duration
    ):
        raise _Impossible(
            f'the event from {start:g} to {end:g} s runs past the end of the video, which has '
            f'the duration {duration:g} s. If the times are frames, add --frame-rate'
        )
    return to_segment([start, end])


def _parse_times(
    rows: Sequence[tuple[Row, Entry]], sheet: Sheet, marks: set[str]
) -> list[tuple[Row, Entry, Segment | None]]:
    """Each row with its segment, cut to its video. Impossible events of a published table go."""
    check_clock({x: row.where for row, _ in rows for x in (row.start, row.end, row.duration)})
    parsed: list[tuple[Row, Entry, Segment | None]] = []
    impossible, clipped = [], []
    for row, entry in rows:
        segment, duration = None, entry.get('duration')
        with located(row.where):
            try:
                segment = _segment(row, sheet, duration, marks) if row.start or row.end else None
            except _Impossible as error:
                impossible.append(f'{row.where}: {error}')
                continue
        if segment and duration and segment[1] > duration:
            clipped.append(row.where)
            segment = segment[0], duration
        parsed.append((row, entry, segment))
    if impossible:
        places = listing(dict.fromkeys(fault.partition(':')[0] for fault in impossible), 20)
        if not sheet.published or len(impossible) > IMPOSSIBLE_SHARE * len(rows):
            raise InputError(impossible[0] + (f' (all such: {places})' if impossible[1:] else ''))
        warn_once(
            f'{sheet.origin}: leaving out {counted(len(impossible), "event")} that cannot be '
            f'right, for ending before the start or lying outside the video ({places})'
        )
    if clipped:
        warn_once(
            f'{sheet.origin}: {counted(len(clipped), "event")} ended a little after the video, and '
            f'now end with it ({listing(dict.fromkeys(clipped), 3)})'
        )
    return parsed


def _add_events(rows: Sequence[tuple[Row, Entry, Segment | None]], origin: str) -> None:
    """Put each label of each row among its video's annotations."""
    timed: dict[int, set[str]] = defaultdict(set)
    for row, entry, segment in rows:
        if segment:
            timed[id(entry)].update(map(label_key, row.labels))
    seen, repeats, untimed = set(), [], []
    for row, entry, segment in rows:
        for label in row.labels:
            key = id(entry), label_key(label), segment
            if segment and key in seen:
                repeats.append(row.where)
            elif segment or label_key(label) not in timed[id(entry)]:
                seen.add(key)
                entry['annotations'].append({'label': label, 'segment': segment})
                if timed[id(entry)] and not segment:
                    untimed.append(row.where)
    if repeats:
        warn_once(f'{origin}: an event that is listed twice counts once ({listing(repeats)})')
    if untimed:
        warn_once(
            f'{origin}: a video with times for only some of its labels can be trained on, but '
            f'gives no mAP ({listing(untimed)})'
        )


def _decimal_marks(sheet: Sheet) -> set[str]:
    times = (x for row in sheet.rows for x in (row.start, row.end, row.duration))
    return decimal_marks(times) or {sheet.decimal_mark}


def _entries(sheet: Sheet, names: dict[str, str], subset: str, marks: set[str]) -> dict[str, Entry]:
    """A sheet's videos, with their times as text."""
    # An empty list of labels says that nothing happens, not that they are unknown.
    database: dict[str, Entry] = {x: {'labels': [], 'annotations': []} for x in names.values()}
    for row in sheet.rows:
        entry = database[names[row.video]]
        if row.subset or row.duration or not row.video:
            with located(row.where):
                _add_video_facts(entry, row, marks)
        text = [row.start, row.end] if row.start else None
        entry['annotations'] += [{'label': label, 'segment': text} for label in row.labels]
    for entry in database.values():
        entry.setdefault('subset', subset)
    return database


def _without(quiet: set[str], row: Row) -> Row:
    labels = [label for label in row.labels if label not in quiet]
    if len(labels) == len(row.labels):
        return row
    return replace(row, labels=labels) if labels else replace(row, labels=(), start='', end='')


def sheet_reader(sheets: Sequence[Sheet], options: SheetOptions) -> Reader:
    """One or more sheets in ActivityNet's shape. Times stay text until they are asked for.

    Of several sheets with names such as ``train`` and ``test``, each gives its videos that subset.
    """
    with located(listing(sheet.origin for sheet in sheets)):
        labels = (x for each in sheets if not each.is_review for r in each.rows for x in r.labels)
        quiet = quiet_labels(labels, options)
    roles = [role_in_name(sheet.name) for sheet in sheets]
    database: dict[str, Entry] = {}
    named = []
    for sheet, role in zip(sheets, roles, strict=True):
        if quiet:
            sheet = replace(sheet, rows=[_without(quiet, row) for row in sheet.rows])
        with located(sheet.origin):
            names, marks = _names(sheet.rows), _decimal_marks(sheet)
            database |= _entries(sheet, names, role if len(set(roles)) > 1 else '', marks)
        named.append((sheet, names, marks))
    _check_names([(sheet, names) for sheet, names, _ in named])

    def read(timed: Callable[[str], bool]) -> Document:
        parsed: dict[str, Entry] = {}
        for sheet, names, marks in named:
            wanted = [name for name in names.values() if timed(database[name]['subset'])]
            if wanted and any(row.start or row.end or row.duration for row in sheet.rows):
                parsed |= {name: database[name] | {'annotations': []} for name in wanted}
                rows = [(x, parsed[names[x.video]]) for x in sheet.rows if names[x.video] in parsed]
                with located(sheet.origin):
                    _add_events(_parse_times(rows, sheet, marks), sheet.origin)
        return {'benchmark': False, 'database': database | parsed}

    return read
