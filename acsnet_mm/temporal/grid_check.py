"""Checking a time grid against the features' lengths, and times against their videos' ends."""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..errors import InputError, listing
from ..structures import TimeGrid, Video

#: Extractors round, pad or drop the last window, so lengths are off by a snippet or two.
SLACK_SNIPPETS = 2.0
TYPICAL_TOLERANCE = 0.02
OUTLIER_TOLERANCE = 0.1
#: Benchmarks have a few events past their video's end. From this share of the videos on, the
#: cause is a wrong grid or unit.
OVERRUN_SHARE = 0.1
_CUSTOMARY = [TimeGrid(fps, stride) for fps in (25, 30) for stride in (16, 10, 8, 4, 15, 32)]


class TimeGridError(InputError):
    """The features' time grid is unknown or wrong."""


class Extent(NamedTuple):
    """A video's length in snippets and, where known, its duration and frame rate."""

    name: str
    length: int
    duration: float | None
    fps: float | None


def _misfit(grid: TimeGrid, videos: Sequence[Extent]) -> np.ndarray:
    """The signed share by which each video's length is off, beyond the slack."""
    expected = np.array([grid.expected_length(v.duration or 1.0, v.fps) for v in videos])
    gap = np.array([v.length for v in videos]) - expected
    slack = 0 if grid.segments else SLACK_SNIPPETS
    return np.sign(gap) * (np.abs(gap) - slack).clip(0) / expected


def _fits(grid: TimeGrid, videos: Sequence[Extent]) -> bool:
    return bool(np.median(np.abs(_misfit(grid, videos))) <= TYPICAL_TOLERANCE)


def fitting_grid(videos: Sequence[Extent]) -> TimeGrid:
    """The grid that explains the videos' lengths best, a customary one where that fits."""
    if len(videos) > 1 and len({v.length for v in videos}) == 1:
        return TimeGrid(segments=videos[0].length)
    timed = [v for v in videos if v.duration]
    if not timed:
        return TimeGrid(fps=25, stride=16)
    customary = list(_CUSTOMARY)
    if all(v.fps for v in timed):
        customary[:0] = [TimeGrid(None, stride, 16) for stride in (4, 8, 16)]
    best = min(customary, key=lambda grid: np.abs(_misfit(grid, timed)).mean())
    if _fits(best, timed):
        return best
    step = np.median([(v.duration or 0) / v.length for v in timed])
    return TimeGrid(fps=25, stride=round(25 * float(step), 2))


def check_grid(grid: TimeGrid, videos: Sequence[Extent], remedy: Callable[[TimeGrid], str]) -> None:
    """Refuse a grid that does not fit the typical video, and warn of single outliers.

    Args:
        remedy: Says how to set the grid that fits; ends the error message.
    """
    known = [v for v in videos if grid.segments or (v.duration and (grid.fps or v.fps))]
    if not known:
        return
    misfit = _misfit(grid, known)
    if not _fits(grid, known):
        typical = known[np.argsort(misfit)[len(known) // 2]]
        right = fitting_grid(known)
        expected = grid.expected_length(typical.duration or 1.0, typical.fps)
        raise TimeGridError(
            f'the time grid {grid} does not fit the features: {typical.name} should have about '
            f'{expected:.0f} snippets but has {typical.length}. The grid that would fit is '
            f'{right}; {remedy(right)}'
        )
    outliers = [v.name for v, m in zip(known, misfit, strict=True) if abs(m) > OUTLIER_TOLERANCE]
    if outliers:
        logging.getLogger('acsnet_mm').warning(
            f'the features of {len(outliers)} videos are longer or shorter than their duration '
            f'implies under the time grid {grid}: {listing(outliers, 20)}'
        )


def check_events_fit(
    grid: TimeGrid,
    videos: Sequence[Video],
    lengths: Sequence[int],
    remedy: Callable[[TimeGrid], str],
) -> None:
    """Refuse a grid under which many videos' events lie past their features, and warn of a few.

    This is the only evidence of a wrong grid where durations are not known. Videos that have a
    duration are left to :func:`check_grid`, and those whose times were not read are passed over.

    Args:
        lengths: Each video's number of snippets.
        remedy: Says how to set a grid; ends the error message.
    """
    timed = [
        (video, length, float(video.known_events.segments.max()))
        for video, length in zip(videos, lengths, strict=True)
        if video.known_events and not video.duration and (grid.fps or video.fps)
    ]

    def overruns(grid: TimeGrid) -> list[tuple[Video, int, float]]:
        return [
            (video, length, end)
            for video, length, end in timed
            if grid.to_positions(np.array(end), fps=video.fps) > length + SLACK_SNIPPETS
        ]

    late = [] if grid.segments else overruns(grid)
    if not late:
        return
    video, length, end = late[0]
    reach = float(grid.to_seconds(np.array(length), fps=video.fps))
    fault = (
        f'in {len(late)} of {len(timed)} videos an event lies past the end of the features: under '
        f'the time grid {grid} those of {video.name} end at {reach:.1f} s, '
        f'and an event at {end:g} s'
    )
    if len(late) < OVERRUN_SHARE * len(timed):
        logging.getLogger('acsnet_mm').warning(fault)
        return
    wider = [each for each in _CUSTOMARY if len(overruns(each)) < OVERRUN_SHARE * len(timed)]
    if not wider:
        raise TimeGridError(f'{fault}. The times seem to be frames or milliseconds: give seconds')
    raise TimeGridError(
        f'{fault}. Either these times are wrong or, more likely, the grid. If it is {wider[0]}, '
        f'{remedy(wider[0])}'
    )


def lie_outside(segments: np.ndarray, durations: np.ndarray | float) -> np.ndarray:
    """(K,) whether each of (K, 2) segments starts after its video's end, or ends far beyond it."""
    return (segments[:, 0] > durations) | (segments[:, 1] / 2 > durations + 0.5)


def check_events_end_in_time(videos: Sequence[Video]) -> None:
    """Refuse times to learn from if many videos' lie past their duration, and warn of a few."""
    timed = [video for video in videos if video.known_events and video.duration]
    late = [v.name for v in timed if lie_outside(v.known_events.segments, v.duration or 0).any()]
    fault = (
        f'in {len(late)} of {len(timed)} timed videos an event lies past the end: {listing(late)}'
    )
    if len(late) > max(OVERRUN_SHARE * len(timed), 1):
        raise InputError(f'{fault}. If their times are frames or milliseconds, give seconds')
    if late:
        logging.getLogger('acsnet_mm').warning(f'{fault}. What lies past the end is left out')


def check_seconds(segments: np.ndarray, durations: np.ndarray, what: str) -> None:
    """Refuse times of which most lie far outside their video: they are in another unit.

    Args:
        segments: (K, 2) start and end.
        durations: (K,) seconds of each segment's video; NaN where that is not known.
        what: Names the segments in the message.
    """
    outside = lie_outside(segments, durations)
    known = np.isfinite(durations).sum()
    if 2 * outside.sum() > known:
        first = outside.argmax()
        start, end = segments[first]
        raise InputError(
            f'{outside.sum():,} of {known:,} {what} lie past the end of their video, such as '
            f'{start:g} to {end:g} in a video of {durations[first]:g} s. The times seem to be '
            'frames, snippets or milliseconds: convert them to seconds'
        )
