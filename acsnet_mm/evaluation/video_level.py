"""Video-level scores, which need labels but no times."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError, listing
from ..formats import label_key
from ..formats.text import counted
from ..structures import Detections, Video

#: A model whose best class scores less than this says that nothing happens.
PRESENT = 0.5


@dataclass(frozen=True)
class VideoAccuracy:
    """How well whole videos are classified.

    Attributes:
        mAP: The mean over classes of the AP with which all videos are ranked; NaN if no video
            has a label.
        num_videos: All that were scored. In ``num_quiet`` of them nothing happens.
        num_right: Those whose answer is right, ``num_quiet_right`` quiet ones among them.
    """

    mAP: float
    num_videos: int
    num_right: int
    num_quiet: int
    num_quiet_right: int

    @property
    def top1(self) -> float:
        """The share of all videos whose answer is right; NaN if there are none."""
        return self.num_right / self.num_videos if self.num_videos else math.nan

    def sentence(self) -> str:
        """The scores and their counts, for printing."""
        text = (
            f'Video-level classification of {counted(self.num_videos, "video")}: '
            f'top-1 accuracy {self.top1:.1%}'
        )
        if self.num_quiet:
            text += (
                f' (right in {self.num_right - self.num_quiet_right:,} of '
                f'{self.num_videos - self.num_quiet:,} with an action, and in '
                f'{self.num_quiet_right:,} of {self.num_quiet:,} without)'
            )
        return text if math.isnan(self.mAP) else f'{text}, mAP {self.mAP:.1%}'


def _ranking_ap(scores: np.ndarray, positive: np.ndarray) -> float:
    """The mean precision at each positive's score, so that tied videos count together."""
    hits = np.sort(-scores[positive])
    at_least = np.searchsorted(np.sort(-scores), hits, 'right')
    return float((np.searchsorted(hits, hits, 'right') / at_least).mean())


def video_accuracy(
    videos: Sequence[Video],
    class_scores: Mapping[str, Mapping[str, float]],
    events: Detections | None = None,
) -> VideoAccuracy:
    """Score video-level predictions. Videos whose labels are not known are left out.

    A video's answer is its best class, and is right if that is one of its labels. Where some of
    the videos have no action, "nothing" is an answer too: right for those, and wrong for the rest.

    Args:
        class_scores: By video name, the score of each class. A missing class ranks last.
        events: Each video's clean list. The answer is "nothing" where it is empty or, without
            these lists, where no class scores 0.5.
    """
    videos = [video for video in videos if video.labels is not None]
    missing = [video.name for video in videos if not class_scores.get(video.name)]
    if missing:
        raise InputError(f'there are no class scores for {listing(missing)}')
    true = [{label_key(name) for name in video.labels or ()} for video in videos]
    classes = sorted(set().union(*true))
    table = np.empty((len(videos), len(classes)))
    num_quiet = sum(not labels for labels in true)
    right = quiet_right = 0
    for index, (video, labels) in enumerate(zip(videos, true, strict=True)):
        row = {label_key(name): score for name, score in class_scores[video.name].items()}
        table[index] = [row.get(name, -math.inf) for name in classes]
        best = max(row, key=row.__getitem__)
        finds_action = row[best] >= PRESENT if events is None else bool(events.get(video.name))
        if not labels:
            quiet_right += not finds_action
        elif finds_action or not num_quiet:
            right += best in labels
    ap = [
        _ranking_ap(scores, np.array([name in labels for labels in true]))
        for name, scores in zip(classes, table.T, strict=True)
    ]
    mean_ap = float(np.mean(ap or math.nan))
    return VideoAccuracy(mean_ap, len(videos), right + quiet_right, num_quiet, quiet_right)
