"""ActivityNet's shape of annotations, ``{"database": {video: {...}}}``, to records and back.

Every other dialect is first put into this shape, so the rules for reading it hold for all.
Labels are read apart from times: what is wrong with a time cannot reach training.
"""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..errors import InputError
from ..structures import Events, GroundTruth, TimeGrid, Video
from ..temporal.grid_check import check_seconds
from .names import fold, label_key, unify_labels
from .subsets import subset_role
from .text import expect, located, to_label, to_number, to_segment

FORMAT_VERSION = 1

Document = dict[str, Any]
#: Gives a file's document. Its argument says of a subset's name whether its times are parsed.
Reader = Callable[[Callable[[str], bool]], Document]

#: THUMOS14's names, UCF-Crime's, and ActivityNet's YouTube ids.
_BENCHMARK_NAME = re.compile(
    r'video_(validation|test)_\d{7}|\w+_x264|(v_)?(?=.+[A-Z])(?=.*[a-z])[\w-]{11}'
)


def _field(entry: dict[str, Any], key: str, kind: type, default: Any = None) -> Any:
    value = entry.get(key)
    return default if value is None else expect(value, kind, f'"{key}"')


def _positive(entry: dict[str, Any], key: str) -> float | None:
    if entry.get(key) is None:
        return None
    number = to_number(entry[key], f'"{key}"')
    if number <= 0:
        raise InputError(f'"{key}" must be above 0, not {number:g}')
    return number


def _labels(entry: dict[str, Any]) -> tuple[str, ...] | None:
    if entry.get('labels') is None and entry.get('annotations') is None:
        return None
    timed = [
        expect(annotation, dict, 'an annotation').get('label')
        for annotation in _field(entry, 'annotations', list, [])
    ]
    return tuple(map(to_label, _field(entry, 'labels', list, []) + timed))


def _is_benchmark(document: Document) -> bool:
    """Whether a file is THUMOS14's, ActivityNet's or UCF-Crime's: it says so, or its names do."""
    names = document['database']
    named = sum(bool(_BENCHMARK_NAME.fullmatch(name)) for name in names) > 0.9 * len(names)
    return _field(document, 'benchmark', bool, named or 'taxonomy' in document)


def parse_labels(document: Document, where: object) -> GroundTruth:
    """Everything in a document but its segments. ``where`` names it in messages."""
    with located(where):
        version = document.get('format_version', FORMAT_VERSION)
        if to_number(version, '"format_version"') > FORMAT_VERSION:
            raise InputError(
                f'it has format version {version}, and this release reads up to '
                f'{FORMAT_VERSION}: upgrade acsnet_mm'
            )
        database = expect(document['database'], dict, '"database"')
        if not database:
            raise InputError('it lists no videos')
        benchmark, subsets, typed = _is_benchmark(document), {}, {}
        for name, entry in database.items():
            with located(f'video {name!r}'):
                subsets[name] = _field(expect(entry, dict, 'its entry'), 'subset', str, '')
                typed[name] = _labels(entry)

        spelling = unify_labels((x for labels in typed.values() for x in labels or ()), where)
        labelled = {subset_role(subsets[name]) for name, labels in typed.items() if labels}
        videos = {}
        for name, entry in database.items():
            if labels := typed[name]:
                labels = tuple(sorted({spelling[label] for label in labels}))
            elif subset_role(subsets[name]) not in labelled and entry.get('labels') is None:
                labels = None  # secret, as in ActivityNet's testing
            with located(f'video {name!r}'):
                videos[name] = Video(
                    name,
                    fold(subsets[name]),
                    labels,
                    duration=_positive(entry, 'duration'),
                    fps=_positive(entry, 'fps'),
                    source=_field(entry, 'source', str),
                    benchmark=benchmark,
                )

        grid = document.get('time_grid')
        return GroundTruth(
            videos,
            None if grid is None else TimeGrid.from_dict(grid),
            _field(document, 'extractor', dict),
            _field(document, 'simulated', bool, False),
        )


def _with_times(video: Video, entry: dict[str, Any]) -> Video:
    if ambiguous := _field(entry, 'ambiguous', list, []):
        video = replace(video, ambiguous=np.array([to_segment(each) for each in ambiguous]))
    if not video.labels:
        return video if video.labels is None else replace(video, events=Events())
    annotations = entry.get('annotations') or []
    spelling = {label_key(label): label for label in video.labels}
    rows = [
        (spelling[label_key(str(annotation['label']))], *to_segment(annotation['segment']))
        for annotation in annotations
        if annotation.get('segment') is not None
    ]
    if not rows:
        return video
    if len(rows) == len(annotations):
        return replace(video, events=Events.from_rows(rows))
    return replace(video, partial_events=Events.from_rows(rows))


def add_times(
    gt: GroundTruth, document: Document, where: object, videos: Iterable[Video] | None = None
) -> GroundTruth:
    """``gt`` with the segments that its document gives for these videos, or for all."""
    timed = {}
    for video in gt.videos.values() if videos is None else videos:
        with located(f'{where}: video {video.name!r}'):
            timed[video.name] = _with_times(video, document['database'][video.name])
    segments = [video.known_events.segments for video in timed.values()]
    durations = [video.duration or math.nan for video in timed.values()]
    with located(where):
        check_seconds(
            np.concatenate([np.zeros((0, 2)), *segments]),
            np.repeat(durations, [len(each) for each in segments]),
            'events',
        )
    return replace(gt, videos=gt.videos | timed)


def parse_document(document: Document, where: object) -> GroundTruth:
    """A whole document, times included."""
    return add_times(parse_labels(document, where), document, where)


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _entry(video: Video) -> dict[str, Any]:
    labels, events = video.labels, video.known_events
    annotations: list[dict[str, Any]] | None = None
    if video.events is not None or events:
        rows = zip(events.labels, events.segments.tolist(), strict=True)
        annotations = [{'label': label, 'segment': segment} for label, segment in rows]
        untimed = [label for label in labels or () if label not in events.labels]
        if video.events is None:  # an annotation without a segment says that times are lacking
            annotations += [{'label': label} for label in untimed or events.labels[:1]]
        if events and (video.events is None or not untimed):
            labels = None
    return _given(
        subset=video.subset or None,
        duration=video.duration,
        fps=video.fps,
        source=video.source,
        labels=labels,
        annotations=annotations,
        ambiguous=video.ambiguous.tolist() or None,
    )


def to_document(gt: GroundTruth) -> Document:
    """The inverse of :func:`parse_document`."""
    return _given(
        format_version=FORMAT_VERSION,
        time_grid=gt.grid.to_dict() if gt.grid else None,
        extractor=gt.extractor,
        simulated=gt.simulated or None,
        benchmark=any(video.benchmark for video in gt.videos.values()),
        database={name: _entry(video) for name, video in gt.videos.items()},
    )
