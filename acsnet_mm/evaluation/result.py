"""The result of an evaluation, as numbers, as JSON and as a table."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import listing


def _count(number: int, noun: str, plural: str = 's') -> str:
    return f'{number:,} {noun}{"" if number == 1 else plural}'


@dataclass(frozen=True)
class Evaluation:
    """Scores of a set of detections, as fractions.

    Attributes:
        iou: The H thresholds.
        per_class: The (H,) AP of each class that has an instance.
        num_instances: Ground-truth segments in the ``num_videos`` evaluated videos.
        num_ambiguous: Ambiguous segments that the protocol used.
        unknown_videos: How many detections lie on each video that is not evaluated. They are
            false positives.
        unknown_labels: How many have each label that is not a known class. They are not scored.
        reversed_segments: Detections that end before they start. They match nothing, except
            under ``thumos14``, which swaps their times.
        interval: (H + 1, 2) 95% bootstrap interval of each mAP and then of their average.
        simulated: Whether the ground truth is that of a simulated data root.
    """

    protocol: str
    iou: list[float]
    per_class: dict[str, np.ndarray]
    num_videos: int
    num_instances: int
    num_detections: int
    num_ambiguous: int
    unknown_videos: dict[str, int]
    unknown_labels: dict[str, int]
    reversed_segments: int
    interval: np.ndarray | None = None
    subset: str | None = None
    simulated: bool = False

    @property
    def mAP(self) -> np.ndarray:
        """(H,) mean AP over the classes."""
        return np.mean(list(self.per_class.values()), axis=0)

    @property
    def average_mAP(self) -> float:
        """The mean of :attr:`mAP` over the thresholds."""
        return float(self.mAP.mean())

    def to_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        result = {
            'iou': self.iou,
            'mAP': self.mAP.tolist(),
            'average_mAP': self.average_mAP,
            'protocol': self.protocol,
            'subset': self.subset,
            'simulated': self.simulated,
            'num_videos': self.num_videos,
            'num_instances': self.num_instances,
            'num_detections': self.num_detections,
            'num_ambiguous': self.num_ambiguous,
            'detections_on_unknown_videos': sum(self.unknown_videos.values()),
            'detections_with_unknown_labels': sum(self.unknown_labels.values()),
            'reversed_segments': self.reversed_segments,
            'per_class': {name: ap.tolist() for name, ap in self.per_class.items()},
        }
        if self.interval is not None:
            result['mAP_interval'] = self.interval[:-1].tolist()
            result['average_mAP_interval'] = self.interval[-1].tolist()
        return result

    def notes(self) -> list[str]:
        """A sentence on each kind of detection that does not fit the ground truth."""
        notes = []
        if self.unknown_videos:
            notes.append(
                f'{sum(self.unknown_videos.values()):,} detections on videos that are not '
                f'evaluated count as false positives: {listing(self.unknown_videos, 3)}'
            )
        if self.unknown_labels:
            notes.append(
                f'{sum(self.unknown_labels.values()):,} detections with labels that the ground '
                f'truth lacks are not scored: {listing(map(repr, self.unknown_labels), 3)}'
            )
        if self.reversed_segments:
            notes.append(f'{self.reversed_segments:,} detections end before they start')
        return notes

    def table(self, per_class: bool = False) -> str:
        """Percentages under a line that names the protocol, followed by :meth:`notes`."""
        rows = [(name, [*ap, ap.mean()]) for name, ap in self.per_class.items() if per_class]
        rows.append(('mAP (%)', [*self.mAP, self.average_mAP]))
        if self.interval is not None:
            rows += [('95% from', list(self.interval[:, 0])), ('95% to', list(self.interval[:, 1]))]
        cells = [('IoU', [*(f'{x:g}' for x in self.iou), 'average'])]
        cells += [(name, [f'{100 * x:.2f}' for x in values]) for name, values in rows]
        width = max(len(name) for name, _ in cells)
        subset = f'{self.subset} ' if self.subset else ''
        sizes = [
            _count(len(self.per_class), 'class', 'es'),
            _count(self.num_instances, 'instance'),
            _count(self.num_detections, 'detection'),
        ]
        if self.protocol != 'activitynet':
            sizes.append(_count(self.num_ambiguous, 'Ambiguous segment'))
        videos = _count(self.num_videos, f'{subset}video')
        title = f'{self.protocol} protocol, {videos}: {", ".join(sizes)}'
        lines = [name.ljust(width) + ''.join(f' {x:>7}' for x in row) for name, row in cells]
        return '\n'.join([title, *lines, *self.notes()])
