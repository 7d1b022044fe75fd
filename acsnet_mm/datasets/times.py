"""Clicks, timed segments and rejected events, and what they say of each snippet."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..structures import Events, TimeGrid, Video
from ..temporal.grid_check import SLACK_SNIPPETS

Row = tuple[str, float, float]


@dataclass(frozen=True)
class Times:
    """What is known of when the classes of one video occur, in seconds.

    Attributes:
        events: These happen. One whose start equals its end is a click somewhere in an event.
        exhaustive: The classes that have no events but those.
        wrong: These classes do not happen here.
    """

    events: Events = field(default_factory=Events)
    exhaustive: frozenset[str] = frozenset()
    wrong: Events = field(default_factory=Events)

    @classmethod
    def of(cls, video: Video) -> Times:
        """A video's annotated times. A class that has segments and no click is fully timed."""
        events = video.known_events
        clicks = events.select(events.segments[:, 0] == events.segments[:, 1])
        return cls(events, frozenset(events.labels) - frozenset(clicks.labels))

    def rows(self) -> tuple[list, list, list]:
        """The same as plain data."""
        return event_rows(self.events), sorted(self.exhaustive), event_rows(self.wrong)

    def by_snippet(
        self, video: Video, length: int, grid: TimeGrid, classes: Mapping[str, int]
    ) -> np.ndarray:
        """(T, N) 1 where a class is known to be under way, -1 where it is known not to be.

        Example:
            >>> times = Times(Events.from_rows([('a', 2, 4), ('b', 1.5, 1.5)]))
            >>> times.by_snippet(Video('v'), 6, TimeGrid(1, 1), dict(a=0, b=1)).T.tolist()
            [[0, -1, 1, 1, -1, 0], [0, 1, 0, 0, 0, 0]]
        """

        def snippets(events: Events) -> list[tuple[int, int, int]]:
            """The class, first snippet and end of each: those whose centre it holds, or one.

            An event after the video's end has none, and a rejected one may be of no class.
            """
            positions = grid.to_positions(events.segments, video.duration, video.fps)
            spans = np.ceil(positions - 0.5).clip(0, length).astype(int)
            middle = positions.mean(axis=1).clip(0, length - 1).astype(int)
            spans = np.where(np.diff(spans) > 0, spans, middle[:, None] + [0, 1])
            rows = zip(
                events.labels, spans, positions[:, 0] <= length + SLACK_SNIPPETS, strict=True
            )
            return [(classes[x], a, b) for x, (a, b), inside in rows if inside and x in classes]

        known = np.zeros((length, len(classes)), np.int8)
        known[:, [classes[label] for label in self.exhaustive]] = -1
        for label, start, end in snippets(self.wrong):
            known[start:end, label] = -1
        timed = self.events.select(np.diff(self.events.segments)[:, 0] > 0)
        for label, start, end in snippets(timed):
            known[max(start - 1, 0) : end + 1, label] = -1  # it has these boundaries
        for label, start, end in snippets(self.events):
            known[start:end, label] = 1
        return known


def event_rows(events: Events) -> list[Row]:
    """The label, start and end of each event."""
    return [(x, a, b) for x, (a, b) in zip(events.labels, events.segments.tolist(), strict=True)]
