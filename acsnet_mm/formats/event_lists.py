"""Events as text: a terminal table, CSV and WebVTT."""

import csv
import html
import io
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from ..structures import Events, Localization
from .atomic import atomic_write
from .outputs import check_outputs
from .safe_text import file_name, one_line, to_cell
from .sheets.clock import format_time

CSV_HEADER = 'video,label,start,end,score\r\n'


def in_time_order(events: Events) -> Iterator[tuple[str, float, float, float]]:
    """The label, start, end and score of each event, the earliest first."""
    for i in np.argsort(events.segments[:, 0], kind='stable').tolist():
        start, end = events.segments[i].tolist()
        yield events.labels[i], start, end, float(events.scores[i])


def format_table(localizations: Sequence[Localization], limit: int = 20) -> str:
    """Each video's ``limit`` best events, in time order."""
    blocks = []
    for video in localizations:
        count = len(video.events)
        found = f'{count or "no"} event{"" if count == 1 else "s"}'
        shown = f', the best {limit} shown' if count > limit else ''
        lines = [f'{one_line(video.name)} ({video.duration:.1f} s): {found}{shown}']
        if count:
            lines.append(f'  {"start":12}  {"end":12}  {"score":>6}  label')
        best = video.events.select(np.argsort(-video.events.scores, kind='stable')[:limit])
        for label, start, end, score in in_time_order(best):
            lines.append(
                f'  {format_time(start)}  {format_time(end)}  {score:6.3f}  {one_line(label)}'
            )
        blocks.append('\n'.join(lines))
    return '\n\n'.join(blocks)


def write_csv(path: str | Path, localizations: Sequence[Localization]) -> None:
    """Write one row for each event: video, label, start and end in seconds, and score."""
    text = io.StringIO()
    text.write(CSV_HEADER)
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        (to_cell(video.name), to_cell(label), round(start, 3), round(end, 3), round(score, 6))
        for video in localizations
        for label, start, end, score in in_time_order(video.events)
    )
    with atomic_write(path) as stream:
        stream.write(text.getvalue().encode(errors='replace'))


def webvtt_paths(path: Path, names: Sequence[str]) -> list[Path]:
    """A subtitle file belongs to one video, so several videos give ``STEM.VIDEO.vtt`` each."""
    if len(names) == 1:
        return [path]
    return [path.with_suffix(f'.{file_name(name)}.vtt') for name in names]


def write_webvtt(path: str | Path, localizations: Sequence[Localization]) -> list[Path]:
    """Write the events as subtitles, and return the files: see :func:`webvtt_paths`."""
    paths = webvtt_paths(Path(path), [video.name for video in localizations])
    check_outputs(paths)  # the caller may not know these names
    for out, video in zip(paths, localizations, strict=True):
        cues = [
            f'{format_time(start)} --> {format_time(max(end, start + 0.001))}\n'
            f'{html.escape(one_line(label), quote=False)} ({score:.2f})\n'
            for label, start, end, score in in_time_order(video.events)
        ]
        with atomic_write(out) as stream:
            stream.write('\n'.join(['WEBVTT\n', *cues]).encode())
    return paths
