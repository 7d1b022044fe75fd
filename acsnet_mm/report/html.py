"""The report: one HTML file that needs no server and no network."""

import base64
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
import numpy as np

from .. import extraction
from ..errors import InputError
from ..formats import VIDEO_EXTENSIONS, atomic_write
from ..structures import Events, Localization
from ..structures.localization import FLAGS
from .style import class_colours, curve_colours


def _rows(events: Events, classes: dict[str, int]) -> list[list[float]]:
    """``[start, end, score, class index]`` for each event, the best first."""
    events = events.best_first()
    numbers = np.column_stack([events.segments.round(3), events.scores.round(6)]).tolist()
    return [[*row, classes[label]] for row, label in zip(numbers, events.labels, strict=True)]


def _packed(curve: np.ndarray) -> str:
    """A curve in [0, 1] at one byte a snippet."""
    return base64.b64encode((curve.clip(0, 1) * 255).round().astype(np.uint8).tobytes()).decode()


def _link(source: Path | None, report: Path) -> str | None:
    """The video's address from the report, so that the two can be moved together."""
    if source is None or not source.is_file():
        return None
    if source.absolute().anchor != report.absolute().anchor:  # another Windows drive
        return source.absolute().as_uri()
    return quote(os.fsencode(Path(os.path.relpath(source, report.parent)).as_posix()))


def _origin(source: Path) -> float:
    """The video file's own timestamp at second 0, which a browser cannot be asked for."""
    try:
        with extraction.open_video(source) as video:
            return video.origin
    except InputError:  # no video extra, or the file is not the video any more
        return 0


def _video_data(video: Localization, classes: dict[str, int], report: Path) -> dict[str, Any]:
    likely = sorted(video.class_scores.items(), key=lambda item: -item[1])[:3]
    link = _link(video.source, report)
    return {
        'name': video.name,
        'duration': float(video.duration),
        'file': video.source.name if video.source else None,
        'link': link,
        'bytes': video.source.stat().st_size if video.source and link else None,
        'flags': [f'Caution: {FLAGS[flag]}.' for flag in video.flags],
        'partial': 'partial' in video.flags,
        'questions': _rows(video.questions, classes),
        'origin': _origin(video.source) if video.source and link else 0,
        'events': _rows(video.events, classes),
        'truth': None if video.truth is None else _rows(video.truth, classes),
        'centres': video.times[[0, -1]].tolist(),  # snippets are evenly spaced between the two
        'curves': {name: _packed(curve) for name, curve in video.curves.items()},
        'likely': [[label, round(float(score), 3)] for label, score in likely],
    }


def write_report(
    path: str | Path,
    localizations: Sequence[Localization],
    title: str = 'Detected events',
    note: str | None = None,
) -> None:
    """Write the report. Videos are linked by relative path, not copied into it.

    Args:
        note: Shown beside the title, such as ``'Simulated data'``.
    """
    if not localizations:
        raise InputError(f'{path}: a report needs at least one video')
    colours = class_colours(localizations)
    classes = {label: index for index, label in enumerate(colours)}
    data = {
        'classes': list(colours.items()),
        'curves': list(curve_colours(localizations).items()),
        'extensions': sorted(each.removeprefix('.') for each in VIDEO_EXTENSIONS),
        'videos': [_video_data(video, classes, Path(path)) for video in localizations],
    }
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / 'assets'), autoescape=True
    )
    templates.policies['json.dumps_kwargs'] = {'separators': (',', ':')}
    page = templates.get_template('report.html').render(title=title, note=note, data=data)
    with atomic_write(path) as stream:
        stream.write(page.encode(errors='replace'))
