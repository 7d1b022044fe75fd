"""The result of an evaluation, as numbers, as JSON and as a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import listing
from ..formats.safe_text import one_line
from ..formats.text import counted
from .diagnosis import Diagnosis
from .protocols import WTALC_SNIPPET


@dataclass(frozen=True)
class Evaluation:
    """Scores of a set of detections, as fractions.

    Attributes:
        iou: The H thresholds.
        per_class: The (H,) AP of each class that has an instance.
        instances: How many ground-truth events each class has in the ``num_videos`` videos.
        num_ambiguous: Ambiguous segments that the protocol used.
        unknown_videos: How many detections lie on each video that is not evaluated. They are
            false positives.
        unknown_labels: How many have each label that is not a known class. They are not scored.
        reversed_segments: Detections that end before they start. They match nothing, except
            under ``thumos14``, which swaps their times.
        interval: (H + 1, 2) 95% bootstrap interval of each mAP and then of their average.
        simulated: Whether the ground truth is that of a simulated data root.
        num_points: Instances of no length, each found by any detection that contains it.
        snippet: The seconds to which ``wtalc`` rounded.
        supervision: What the model learned from, in words, if that is known.
        missing: The subset's videos that were left out: see ``formats.missing``.
        untimed: Those that were left out because not all their labels have times.
        unlisted: Those that a JSON file of detections does not name. They are scored.
        errors: What kinds of errors the detections make, if that was asked.
    """

    protocol: str
    iou: list[float]
    per_class: dict[str, np.ndarray]
    num_videos: int
    instances: dict[str, int]
    num_detections: int
    num_ambiguous: int
    unknown_videos: dict[str, int]
    unknown_labels: dict[str, int]
    reversed_segments: int
    interval: np.ndarray | None = None
    subset: str | None = None
    simulated: bool = False
    num_points: int = 0
    snippet: float | None = None
    supervision: str | None = None
    missing: Sequence[str] = ()
    untimed: Sequence[str] = ()
    unlisted: Sequence[str] = ()
    errors: Diagnosis | None = None

    @property
    def num_instances(self) -> int:
        """The ground-truth events of all classes."""
        return sum(self.instances.values())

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
            'supervision': self.supervision,
            'num_videos': self.num_videos,
            'num_instances': self.num_instances,
            'num_points': self.num_points,
            'num_detections': self.num_detections,
            'num_ambiguous': self.num_ambiguous,
            'detections_on_unknown_videos': sum(self.unknown_videos.values()),
            'detections_with_unknown_labels': sum(self.unknown_labels.values()),
            'reversed_segments': self.reversed_segments,
            'per_class': {name: ap.tolist() for name, ap in self.per_class.items()},
            'instances_per_class': self.instances,
            'missing_videos': list(self.missing),
        }
        if self.interval is not None:
            result['mAP_interval'] = self.interval[:-1].tolist()
            result['average_mAP_interval'] = self.interval[-1].tolist()
        if self.errors:
            result['errors'] = self.errors.to_dict()
        return result

    def notes(self) -> list[str]:
        """A sentence on each thing that a reader of the scores has to know."""
        notes = []
        if self.missing:
            notes.append(
                f'Not scored: {counted(len(self.missing), "video")} without features, or not in '
                f'the split lists ({listing(self.missing, 3)})'
            )
        if self.untimed:
            notes.append(
                f'Not scored: {counted(len(self.untimed), "video")} without segment times '
                f'({listing(self.untimed, 3)})'
            )
        if self.unlisted:
            notes.append(
                f'The detections do not name {counted(len(self.unlisted), "video")}, whose events '
                f'count as missed ({listing(self.unlisted, 3)})'
            )
        if self.num_points:
            notes.append(
                f'{counted(self.num_points, "point event")} (start equals end): at every IoU, a '
                'point is found by a detection that contains it'
            )
        if self.snippet not in (None, WTALC_SNIPPET):
            notes.append(
                f"Snippets of {self.snippet:g} s match no published evaluator: the W-TALC family's "
                f'always rounds to {WTALC_SNIPPET} s'
            )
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

    def _class_row(self, name: str) -> tuple[str, list[str]]:
        ap = self.per_class[name]
        scores = [f'{100 * x:.2f}' for x in [*ap, ap.mean()]]
        return one_line(name), [*scores, f'{self.instances[name]:9,}']

    def title(self) -> str:
        """What was scored, and by which protocol."""
        subset = f'{self.subset} ' if self.subset else ''
        sizes = [
            counted(len(self.per_class), 'class', 'es'),
            counted(self.num_instances, 'instance'),
            counted(self.num_detections, 'detection'),
        ]
        if self.protocol != 'activitynet':
            sizes.append(counted(self.num_ambiguous, 'Ambiguous segment'))
        videos = counted(self.num_videos, f'{subset}video')
        title = f'{self.protocol} protocol, {videos}: {", ".join(sizes)}'
        if self.supervision:
            title += f'; trained on {self.supervision}'
        return title

    def table(self, per_class: bool = False) -> str:
        """Percentages under a line that names the protocol, followed by :meth:`notes`."""
        rows = [('mAP (%)', [*self.mAP, self.average_mAP])]
        if self.interval is not None:
            rows += [('95% from', list(self.interval[:, 0])), ('95% to', list(self.interval[:, 1]))]
        cells = [('IoU', [*(f'{x:g}' for x in self.iou), 'average'])]
        cells += [(name, [f'{100 * x:.2f}' for x in values]) for name, values in rows]
        if per_class:
            cells[0][1].append('instances')
            cells[1:1] = [self._class_row(name) for name in self.per_class]
        width = max(len(name) for name, _ in cells)
        lines = [name.ljust(width) + ''.join(f' {x:>7}' for x in row) for name, row in cells]
        return '\n'.join([self.title(), *lines, *self.notes()])
