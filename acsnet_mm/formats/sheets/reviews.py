"""A person's verdicts on detected events: ``video,label,start,end,verdict``."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InputError
from ...structures import Events
from ..names import Spelling, fold, label_key, strip_extension
from ..text import located, to_segment
from .clock import check_clock, decimal_marks, parse_time
from .columns import Columns
from .rows import Row, Sheet
from .table import Table, read_tables

VERDICTS = ('correct', 'wrong', 'complete')

_COLUMNS = Columns(('video', 'label', 'start', 'end', 'verdict'), ('video', 'verdict'))


@dataclass(frozen=True)
class Review:
    """The verdicts on one video.

    Attributes:
        correct: These events happen, with these boundaries.
        wrong: This class does not happen here.
        complete: The video has no events but the correct ones.
    """

    correct: Events = field(default_factory=Events)
    wrong: Events = field(default_factory=Events)
    complete: bool = False


@dataclass(frozen=True)
class _Verdict:
    verdict: str
    label: str = ''
    start: float = 0
    end: float = 0


#: One video's verdicts, by the label's key and the times to the millisecond.
_Verdicts = dict[tuple[str, float, float], _Verdict]


def _verdict(row: dict[str, str], marks: set[str]) -> _Verdict:
    verdict = fold(row['verdict'])
    if verdict not in VERDICTS:
        raise InputError(f'the verdict {row["verdict"][:40]!r} is none of {", ".join(VERDICTS)}')
    if not row['video']:
        raise InputError('no video is named; repeat the name in each of its rows')
    event = row['label'], row['start'], row['end']
    if verdict == 'complete':
        if any(event):
            raise InputError('"complete" is said of a whole video: leave its label and times empty')
        return _Verdict(verdict)
    if not all(event):
        raise InputError(f'"{verdict}" needs a label, a start and an end')
    return _Verdict(verdict, event[0], *to_segment([parse_time(x, marks) for x in event[1:]]))


def _table_verdicts(table: Table, spelled: dict[tuple[str, ...], str]) -> dict[str, _Verdicts]:
    """By video, the last verdict on each event. Rows without a verdict say nothing.

    Args:
        spelled: The name that each video had first. This table's new videos are added.
    """
    videos: dict[str, _Verdicts] = defaultdict(dict)
    with located(table.origin):
        records = [(f'line {line}', row) for line, row in table.read(_COLUMNS) if row['verdict']]
        times = {row[role]: where for where, row in records for role in ('start', 'end')}
        check_clock(times)
        marks = decimal_marks(times) or {table.decimal_mark}
        for where, row in records:
            with located(where):
                each = _verdict(row, marks)
            name = spelled.setdefault(
                Spelling.of(row['video']).place, strip_extension(row['video'])
            )
            videos[name][label_key(each.label), round(each.start, 3), round(each.end, 3)] = each
    return videos


def _judges_again(later: _Verdict, earlier: _Verdict) -> bool:
    """Whether two verdicts on one class share half of the shorter. A click replaces no event."""
    shared = min(later.end, earlier.end) - max(later.start, earlier.start)
    shorter = min(earlier.end - earlier.start, later.end - later.start or math.inf)
    return shared >= shorter / 2 and label_key(later.label) == label_key(earlier.label)


def _review(verdicts: _Verdicts) -> Review:
    def events(verdict: str) -> Events:
        chosen = (x for x in verdicts.values() if x.verdict == verdict)
        return Events.from_rows((x.label, x.start, x.end) for x in chosen)

    complete = any(each.verdict == 'complete' for each in verdicts.values())
    return Review(events('correct'), events('wrong'), complete)


def read_reviews(paths: Iterable[str | Path]) -> dict[str, Review]:
    """The verdicts of these files, by the video's name without its extension.

    A later row replaces one with the same video, label and times. A later file also replaces the
    verdicts that its own overlap by half of either: another model's detections never have quite
    the same times.
    """
    videos: dict[str, _Verdicts] = defaultdict(dict)
    spelled: dict[tuple[str, ...], str] = {}
    for path in paths:
        for table in read_tables(Path(path).expanduser(), _COLUMNS):
            for name, later in _table_verdicts(table, spelled).items():
                kept = {
                    key: earlier
                    for key, earlier in videos[name].items()
                    if not any(_judges_again(each, earlier) for each in later.values())
                }
                videos[name] = kept | later
    return {name: _review(verdicts) for name, verdicts in videos.items()}


def is_review(table: Table) -> bool:
    """Whether a table that has videos and labels is a review, and so no plain list of events."""
    places = Columns(['verdict'], ()).places(table.titles)
    return bool(places) and any(fold(x['verdict']) in VERDICTS for _, x in table.records(places))


def complete_videos(table: Table) -> Sheet:
    """A review as ground truth: the correct events of the videos that are marked complete."""
    rows = []
    for name, verdicts in _table_verdicts(table, {}).items():
        if _review(verdicts).complete:
            rows.append(Row(name, name))
            correct = (each for each in verdicts.values() if each.verdict == 'correct')
            rows += [Row(name, name, [x.label], f'{x.start:f}', f'{x.end:f}') for x in correct]
    if not rows:
        raise InputError(
            f'{table.origin}: this review marks no video as complete, so it cannot say what a '
            'model misses'
        )
    return Sheet(table.origin, table.name, rows, is_review=True)
