"""What a decoder reads, and what it returns. Both count time in snippets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from ..errors import InputError
from .grid import TimeGrid
from .records import Events, Video

#: The name of a (T,) extra that is 1 where another recording seems to begin, and else 0.
CUT = 'cut'


@dataclass(frozen=True)
class SnippetScores:
    """Any localizer's prediction for one video of T snippets and N classes.

    Attributes:
        classes: The N class names.
        video: (N,) probability that the video contains each class.
        class_curves: (T, N) how much speaks for each class: about 0 outside it and 1 inside.
        actionness: (T,) from 0 to 1, how much speaks for any action.
        extras: Further (T, ...) predictions of this kind of model, by name.
        video_extras: Further predictions for the video as a whole, by name.
    """

    classes: Sequence[str]
    video: np.ndarray
    class_curves: np.ndarray
    actionness: np.ndarray
    extras: dict[str, np.ndarray] = field(default_factory=dict)
    video_extras: dict[str, np.ndarray] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.actionness)

    def extra(self, name: str) -> np.ndarray:
        """One of ``extras``, without which the caller cannot work."""
        if name not in self.extras:
            raise InputError(
                f'this decoder or table needs the prediction {name!r}, which the model does not '
                'make. Use one that suits the model'
            )
        return self.extras[name]

    @property
    def attentions(self) -> dict[str, np.ndarray]:
        """The (T,) curves to draw: the extras of that shape, or else the actionness."""
        curves = {name: x for name, x in self.extras.items() if x.ndim == 1 and name != CUT}
        return curves or dict(actionness=self.actionness)

    @property
    def scenes(self) -> list[slice]:
        """The rows between cuts, which are all rows if the model predicts none."""
        edges = np.union1d([0, len(self)], np.flatnonzero(self.extras.get(CUT, ())))
        return [slice(*ends) for ends in pairwise(edges.tolist())]


@dataclass(frozen=True)
class Proposals:
    """K scored segments of one video.

    Attributes:
        segments: (K, 2) positions, where snippet ``i`` spans ``[i, i + 1)``.
        labels: (K,) class indices.
        scores: (K,) higher is better.
    """

    segments: np.ndarray
    labels: np.ndarray
    scores: np.ndarray

    @classmethod
    def concatenate(cls, parts: Sequence[Proposals]) -> Proposals:
        """The proposals of all the parts, of which there may be none."""
        return cls(
            np.concatenate([np.zeros((0, 2)), *(part.segments for part in parts)]),
            np.concatenate([np.zeros(0, int), *(part.labels for part in parts)]),
            np.concatenate([np.zeros(0), *(part.scores for part in parts)]),
        )

    def best_first(self) -> Proposals:
        """The same, by falling score. Equal scores keep their order."""
        return self.select(np.argsort(-self.scores, kind='stable'))

    def select(self, which: np.ndarray) -> Proposals:
        """The proposals at the given indices, or under the given mask."""
        return Proposals(self.segments[which], self.labels[which], self.scores[which])

    def to_events(self, classes: Sequence[str], grid: TimeGrid, video: Video) -> Events:
        """The same segments in seconds, under their class names."""
        seconds = grid.to_seconds(self.segments, video.duration, video.fps).clip(0)
        if video.duration:
            # The last snippet may be a partial one. A larger excess means a wrong duration,
            # as some published files have, and then the features are the better witness.
            end = grid.to_positions(np.array(video.duration), video.duration, video.fps)
            partial = (self.segments[:, 1] < end + 1) & (self.segments[:, 0] < end)
            seconds[partial] = seconds[partial].clip(max=video.duration)
        labels = [classes[label] for label in self.labels.tolist()]
        return Events(seconds, labels, self.scores.astype(np.float64))
