"""The time grid: the only place that turns snippets into seconds."""

import math
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from ..errors import InputError


@dataclass(frozen=True)
class TimeGrid:
    """Where in a video each row of its features lies.

    Row ``i`` was computed from ``window`` frames, starting at frame ``i * stride``. It stands
    for the ``stride`` frames around that window's centre::

        frame     0       4       8      12        stride 4, window 8
        row 0     [---========---)
        row 1             [---========---)
        position      0       1       2

    Args:
        fps: The rate at which frames were taken. None means each video's own rate.
        stride: Frames from one snippet to the next.
        window: Frames in a snippet; ``stride`` if None.
        segments: In place of the three above: every video was cut into this many equal parts.
    """

    fps: float | None = None
    stride: float | None = None
    window: float | None = None
    segments: int | None = None

    def __post_init__(self) -> None:
        given = self.to_dict()
        for name, value in given.items():
            if not isinstance(value, int | float) or not 0 < value < math.inf:
                raise InputError(f'time grid: {name} must be a positive number, not {value!r}')
        if set(given) != {'segments'} and ('segments' in given or 'stride' not in given):
            raise InputError(
                f'time grid {given}: give either stride (with fps and window), or segments alone'
            )

    @classmethod
    def from_dict(cls, settings: Any) -> TimeGrid:
        """Build a grid from a config or a file, where any key or value may stand."""
        known = [field.name for field in fields(cls)]
        if not isinstance(settings, dict) or not set(settings) <= set(known):
            raise InputError(f'time grid {settings!r}: expected some of {", ".join(known)}')
        return cls(**settings)

    def to_dict(self) -> dict[str, float]:
        """The settings that are not None."""
        return {name: value for name, value in asdict(self).items() if value is not None}

    def __str__(self) -> str:
        return 'dict(' + ', '.join(f'{k}={v:g}' for k, v in self.to_dict().items()) + ')'

    def for_length(self, length: int) -> TimeGrid:
        """The grid of a video with this many rows. Pooled rows share its duration, however many.

        Example:
            >>> TimeGrid(segments=32).for_length(64).to_seconds(np.array([64]), duration=10).item()
            10.0
        """
        return TimeGrid(segments=length) if self.segments else self

    def _scale(self, duration: float | None, fps: float | None) -> tuple[float, float]:
        """Seconds per snippet, and the second at which position 0 lies."""
        if self.stride is None:
            if duration is None or self.segments is None:
                raise InputError(f"the time grid {self} needs the video's duration")
            return duration / self.segments, 0.0
        fps = self.fps or fps
        if fps is None:
            raise InputError(f"the time grid {self} needs the video's frame rate")
        return self.stride / fps, ((self.window or self.stride) - self.stride) / 2 / fps

    def to_seconds(
        self, positions: np.ndarray, duration: float | None = None, fps: float | None = None
    ) -> np.ndarray:
        """Seconds at the given positions, where snippet ``i`` spans ``[i, i + 1)``.

        Example:
            >>> TimeGrid(fps=25, stride=16).to_seconds(np.array([0, 2.5])).tolist()
            [0.0, 1.6]
        """
        step, origin = self._scale(duration, fps)
        return np.asarray(positions, np.float64) * step + origin

    def to_positions(
        self, seconds: np.ndarray, duration: float | None = None, fps: float | None = None
    ) -> np.ndarray:
        """The inverse of :meth:`to_seconds`."""
        step, origin = self._scale(duration, fps)
        return (np.asarray(seconds, np.float64) - origin) / step

    def expected_length(self, duration: float, fps: float | None = None) -> float:
        """How many snippets a video of this duration has, before rounding."""
        step, origin = self._scale(duration, fps)
        return max((duration - 2 * origin) / step, 1.0)
