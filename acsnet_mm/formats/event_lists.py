"""A model's events as a terminal table, JSON, CSV, a workbook and WebVTT. Each shows the flags."""

import html
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np

from ..structures import Events, Localization
from ..structures.localization import FLAGS
from .atomic import atomic_write
from .detections import write_detections
from .outputs import check_outputs
from .safe_text import file_name, one_line
from .sheets.clock import format_time
from .table_writers import Cells, write_table

TITLES = ('video', 'label', 'start', 'end', 'score', 'flags')


def flags_in_words(video: Localization) -> str:
    """Why a video's result is to be distrusted; ``''`` if it is not."""
    return '; '.join(f'{flag}: {FLAGS[flag]}' for flag in video.flags)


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
        if video.flags:
            lines.append(f'  ! {flags_in_words(video)}')
        if count:
            lines.append(f'  {"start":12}  {"end":12}  {"score":>6}  label')
        best = video.events.best_first(limit)
        for label, start, end, score in in_time_order(best):
            lines.append(
                f'  {format_time(start)}  {format_time(end)}  {score:6.3f}  {one_line(label)}'
            )
        blocks.append('\n'.join(lines))
    return '\n\n'.join(blocks)


def write_results(path: str | Path, localizations: Sequence[Localization]) -> None:
    """Write ActivityNet's result JSON. If any video has flags, they are under ``"flags"``."""
    flags = {video.name: video.flags for video in localizations if video.flags}
    extras = {'flags': flags} if flags else {}
    write_detections(path, {video.name: video.events for video in localizations}, **extras)


def write_events(path: str | Path, localizations: Sequence[Localization]) -> None:
    """Write a row for each event: video, label, start and end in seconds, score and flags.

    A workbook also has a row for each video without events. A CSV file is for programs: it has
    events only, and the column of flags only if some video has one.
    """
    is_workbook = Path(path).suffix.lower() == '.xlsx'
    titles = TITLES if is_workbook or any(video.flags for video in localizations) else TITLES[:-1]
    rows: list[Cells] = []
    for video in localizations:
        flags = ';'.join(video.flags)
        for label, start, end, score in in_time_order(video.events):
            rows.append((video.name, label, round(start, 3), round(end, 3), round(score, 6), flags))
        if is_workbook and not video.events:
            rows.append((video.name, '', '', '', '', flags))
    write_table(path, titles, (row[: len(titles)] for row in rows))


def per_video_paths(path: Path, names: Sequence[str]) -> list[Path]:
    """For a format that holds one video: several videos give ``STEM.VIDEO.SUFFIX`` each."""
    if len(names) == 1:
        return [path]
    return [path.with_suffix(f'.{file_name(name)}{path.suffix}') for name in names]


def write_for_each_video(
    path: Path, localizations: Sequence[Localization], encode: Callable[[Localization, Path], bytes]
) -> list[Path]:
    """Write what ``encode`` makes of each video and its path, and return the paths."""
    paths = per_video_paths(path, [video.name for video in localizations])
    check_outputs(paths)  # the caller may not know these names
    for out, video in zip(paths, localizations, strict=True):
        with atomic_write(out) as stream:
            stream.write(encode(video, out))
    return paths


def _as_webvtt(video: Localization, _: Path) -> bytes:
    blocks = ['WEBVTT\n']
    if video.flags:
        blocks.append(f'NOTE {flags_in_words(video)}\n')
    for label, start, end, score in in_time_order(video.events):
        blocks.append(
            f'{format_time(start)} --> {format_time(max(end, start + 0.001))}\n'
            f'{html.escape(one_line(label), quote=False)} ({score:.2f})\n'
        )
    return '\n'.join(blocks).encode()


def write_webvtt(path: str | Path, localizations: Sequence[Localization]) -> list[Path]:
    """Write the events as subtitles, a file for each video, and return the files."""
    return write_for_each_video(Path(path), localizations, _as_webvtt)
