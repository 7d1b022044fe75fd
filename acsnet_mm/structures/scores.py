"""What a decoder reads, and what it returns. Both count time in snippets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .grid import TimeGrid
from .records import Events, Video


@dataclass(frozen=True)
class SnippetScores:
    """A model's prediction for one video of T snippets and N classes.

    Attributes:
        classes: The N class names.
        video: (N,) video-level probability of each class.
        stream_foreground: (T, 2) foreground attention of RGB and flow (Eq. 2).
        stream_classes: (T, 2, N) class probabilities of RGB and flow (Eq. 3).
        alpha: The share of RGB when the streams are fused (Eq. 4-5).
        action: (T,) action attention (Eq. 11, 13).
        context: (T,) context attention (Eq. 12-13).
        offset: (T, N) action-context offset (Eq. 18).
        evidence: (T, N) how much speaks for each class; about 0 outside an action, 1 inside.
        extras: Whatever further parts of the model predict, by name.
    """

    classes: Sequence[str]
    video: np.ndarray
    stream_foreground: np.ndarray
    stream_classes: np.ndarray
    alpha: float
    action: np.ndarray
    context: np.ndarray
    offset: np.ndarray
    evidence: np.ndarray
    extras: dict[str, np.ndarray]

    def __len__(self) -> int:
        return len(self.action)

    def _fuse(self, streams: np.ndarray) -> np.ndarray:
        return self.alpha * streams[:, 0] + (1 - self.alpha) * streams[:, 1]

    @property
    def foreground(self) -> np.ndarray:
        """(T,) fused foreground attention (Eq. 4)."""
        return self._fuse(self.stream_foreground)

    def class_curves(self, labels: np.ndarray, with_offset: bool = False) -> np.ndarray:
        """(L, T) fused probability of the given classes (Eq. 5), or that plus offset (Eq. 29)."""
        curves = self._fuse(self.stream_classes[:, :, labels])
        return (curves + self.offset[:, labels] if with_offset else curves).T

    def with_alpha(self, alpha: float) -> 'SnippetScores':
        """The same prediction with the FB branch's streams fused in another proportion."""
        return replace(self, alpha=alpha)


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
    def concatenate(cls, parts: Sequence['Proposals']) -> 'Proposals':
        """The proposals of all the parts, of which there may be none."""
        return cls(
            np.concatenate([np.zeros((0, 2)), *(part.segments for part in parts)]),
            np.concatenate([np.zeros(0, int), *(part.labels for part in parts)]),
            np.concatenate([np.zeros(0), *(part.scores for part in parts)]),
        )

    def select(self, which: np.ndarray) -> 'Proposals':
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
