"""What kinds of errors a set of detections makes, after DETAD (Alwassel et al., 2018)."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np

from ..formats.safe_text import one_line
from .instances import Aligned
from .precision import class_ap
from .protocols import Verdicts, overlapping_pairs

#: The kinds of false positive, by the instance that each overlaps most.
KINDS = ('double detection', 'wrong label', 'localization', 'confusion', 'background')
_DOUBLE, _WRONG_LABEL, _LOCALIZATION, _CONFUSION, _BACKGROUND = range(len(KINDS))
#: Under this IoU with every instance, a detection lies on the background.
BACKGROUND_IOU = 0.1
#: The IoU of the lists: of the evaluated thresholds, the nearest to this.
LISTS_IOU = 0.5
LIST_LENGTH = 5


@dataclass(frozen=True)
class ErrorKind:
    """One kind of false positive, at H thresholds.

    Attributes:
        counts: (H,) detections of this kind.
        gain: (H,) by how much mAP would rise without them, as a fraction.
    """

    counts: list[int]
    gain: list[float]


@dataclass(frozen=True)
class Misses:
    """Of the ``instances`` from ``shortest`` to ``longest`` seconds, how many nothing matched."""

    shortest: float
    longest: float
    instances: int
    missed: int


@dataclass(frozen=True)
class Diagnosis:
    """The errors of a set of detections.

    Attributes:
        true_positives: (H,) at each threshold.
        kinds: By the names in ``KINDS``. At each threshold they add up to all false positives.
        iou: The threshold of what follows.
        misses: For the instances in up to five groups by length.
        confusions: The true class, the detected one, and how often; the commonest first.
        worst_videos: The name, missed instances and false positives; the most errors first.
        profile: (10, 1 + kinds) true positives and each kind among each class's G best
            detections, its next G and so on, where the class has G instances. Confusions and
            worst videos count the first row only: a ranked list's tail is all false.
    """

    true_positives: list[int]
    kinds: dict[str, ErrorKind]
    iou: float
    misses: list[Misses]
    confusions: list[tuple[str, str, int]]
    worst_videos: list[tuple[str, int, int]]
    profile: list[list[int]]

    def to_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        return asdict(self)

    def table(self) -> str:
        """The errors as text. Counts and gains are means over the thresholds."""
        total = sum(np.mean(kind.counts) for kind in self.kinds.values())
        lines = [
            f'{"False positives":18}{"count":>9}{"share":>8}  mAP gain if removed (means over IoU)'
        ]
        for name, kind in self.kinds.items():
            count, gain = np.mean(kind.counts), 100 * np.mean(kind.gain)
            lines.append(f'  {name:16}{count:9,.1f}{count / (total or 1):8.1%}{gain:+8.2f}')
        lines += ['', f'Missed at IoU {self.iou:g}, by length']
        for group in self.misses:
            lengths = f'{group.shortest:.1f} to {group.longest:.1f} s'
            share = group.missed / group.instances
            lines.append(f'  {lengths:19}{share:6.1%}  ({group.missed:,} of {group.instances:,})')
        scope = f"among each class's best detections, at IoU {self.iou:g}"
        if self.confusions:
            lines += ['', f'Commonest confusions {scope}']
        for true, found, times in self.confusions:
            lines.append(f'  {times:5,}  {one_line(true)} taken for {one_line(found)}')
        if self.worst_videos:
            lines += ['', f'Worst videos {scope}']
        for name, missed, false in self.worst_videos:
            lines.append(f'  {one_line(name)}: {missed:,} missed, {false:,} false')
        return '\n'.join(lines)


def _nearest(verdicts: Verdicts) -> tuple[np.ndarray, np.ndarray]:
    """(K,) each detection's highest IoU with an instance of any class, and that class."""
    found, truth = verdicts.found, verdicts.truth
    i, j, overlap = overlapping_pairs(found.classless(), truth.classless(), math.ulp(0))
    # The last of a detection's pairs is kept: the highest IoU, and on a tie its own class.
    order = np.lexsort((found.label[i] == truth.label[j], overlap, i))
    last = order[np.flatnonzero(np.diff(i[order], append=-1))]
    best, label = np.zeros(len(found)), np.full(len(found), -1)
    best[i[last]], label[i[last]] = overlap[last], truth.label[j[last]]
    return best, label


def _misses(lengths: np.ndarray, missed: np.ndarray) -> list[Misses]:
    groups = np.searchsorted(np.quantile(lengths, [0.2, 0.4, 0.6, 0.8]), lengths)
    members = [groups == group for group in np.unique(groups)]
    return [
        Misses(float(lengths[x].min()), float(lengths[x].max()), int(x.sum()), int(missed[x].sum()))
        for x in members
    ]


def diagnose(verdicts: Verdicts, thresholds: Sequence[float], aligned: Aligned) -> Diagnosis:
    """Sort a protocol's false positives into kinds, and list what it finds missing."""
    found, truth = verdicts.found, verdicts.truth
    best, nearest = _nearest(verdicts)
    own = nearest == found.label
    reached = best > np.c_[thresholds] if verdicts.strict else best >= np.c_[thresholds]
    near = np.where(best >= BACKGROUND_IOU, np.where(own, _LOCALIZATION, _CONFUSION), _BACKGROUND)
    kind = np.where(reached, np.where(own, _DOUBLE, _WRONG_LABEL), near)  # (H, K)
    kind[verdicts.hit | verdicts.excused] = -1

    def mean_ap(ignored: np.ndarray) -> np.ndarray:
        return np.mean(list(class_ap(replace(verdicts, excused=ignored)).values()), axis=0)

    score = mean_ap(verdicts.excused)
    kinds = {
        name: ErrorKind(
            (kind == code).sum(axis=1).tolist(),
            (mean_ap(verdicts.excused | (kind == code)) - score).tolist(),
        )
        for code, name in enumerate(KINDS)
    }

    level = int(np.abs(np.array(thresholds) - LISTS_IOU).argmin())
    kind, hit, missed = kind[level], verdicts.hit[level], ~verdicts.matched[level]
    rank = np.arange(len(found)) - np.searchsorted(found.label, found.label)
    tier = rank // np.bincount(truth.label)[found.label]
    counted = (tier < 10) & (hit | (kind >= 0))
    profile = np.zeros((10, 1 + len(KINDS)), int)
    np.add.at(profile, (tier[counted], kind[counted] + 1), 1)

    confused = (tier == 0) & np.isin(kind, (_WRONG_LABEL, _CONFUSION))
    pairs = Counter(zip(nearest[confused].tolist(), found.label[confused].tolist(), strict=True))
    misses = Counter(truth.video[missed].tolist())
    false = Counter(found.video[(tier == 0) & (kind >= 0)].tolist())
    classes, worst = aligned.classes, (misses + false).most_common(LIST_LENGTH)
    return Diagnosis(
        verdicts.hit.sum(axis=1).tolist(),
        kinds,
        thresholds[level],
        _misses(np.diff(aligned.truth.segments)[:, 0], missed),
        [(classes[a], classes[b], count) for (a, b), count in pairs.most_common(LIST_LENGTH)],
        [(aligned.names[video], misses[video], false[video]) for video, _ in worst],
        profile.tolist(),
    )
