"""The typed records into which every annotation and detection file is read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .grid import TimeGrid


@dataclass(frozen=True)
class Events:
    """Labelled segments of one video: its detections, or its ground truth.

    Attributes:
        segments: (K, 2) float64 start and end, in seconds.
        labels: K class names; ``''`` for a proposal that has none.
        scores: (K,) float64; ones for ground truth.
    """

    segments: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))
    labels: Sequence[str] = ()
    scores: np.ndarray = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[str, float, float]]) -> Events:
        """Ground truth from the label, start and end of each event."""
        rows = list(rows)
        segments = np.array([row[1:] for row in rows], np.float64).reshape(-1, 2)
        return cls(segments, [row[0] for row in rows], np.ones(len(rows)))

    def __len__(self) -> int:
        return len(self.labels)

    def best_first(self, limit: int | None = None) -> Events:
        """The ``limit`` best or all, by falling score. Equal scores keep their order."""
        return self.select(np.argsort(-self.scores, kind='stable')[:limit])

    def select(self, which: np.ndarray) -> Events:
        """The events at the given indices, or under the given mask."""
        index = np.arange(len(self))[which]
        labels = [self.labels[i] for i in index.tolist()]
        return Events(self.segments[index], labels, self.scores[index])


#: Each video's detections, by its name.
Detections = dict[str, Events]


@dataclass(frozen=True)
class Video:
    """What an annotation file says of one video.

    Attributes:
        subset: As the file spells it, in lower case; ``''`` if it names none.
        labels: The classes that occur, sorted. Empty: nothing happens. None: not known.
        events: When they occur. None: not all known. Empty: nothing happens. An event whose
            start equals its end is a point: a click somewhere in an action, or an instant.
        ambiguous: (A, 2) seconds that THUMOS14 marks as Ambiguous.
        source: The video file, where the features were extracted from one.
        partial_events: The times that are known although ``events`` is None, because some of
            the labels have none.
        benchmark: Whether it comes from a benchmark's own annotations. There a zero-length event
            is a slip of the annotators that matches nothing, as in the official tools.
    """

    name: str
    subset: str = ''
    labels: tuple[str, ...] | None = None
    events: Events | None = None
    duration: float | None = None
    fps: float | None = None
    ambiguous: np.ndarray = field(default_factory=lambda: np.zeros((0, 2)))
    source: str | None = None
    partial_events: Events = field(default_factory=Events)
    benchmark: bool = False

    @property
    def known_events(self) -> Events:
        """Every event whose time is known, whether or not there are others."""
        return self.partial_events if self.events is None else self.events


@dataclass(frozen=True)
class GroundTruth:
    """An annotation file.

    Attributes:
        videos: By name, in the file's order.
        grid: The time grid of the features beside the file, if it records one.
        extractor: The settings of the extractor that made them, if it records one.
        simulated: Whether the features beside the file are simulated.
    """

    videos: dict[str, Video]
    grid: TimeGrid | None = None
    extractor: dict[str, Any] | None = None
    simulated: bool = False
