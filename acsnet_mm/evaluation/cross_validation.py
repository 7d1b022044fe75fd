"""How good a model is, in plain words, when no video is held out and none is timed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..errors import listing

#: A class counts as found in a video from this probability on.
FOUND = 0.5
#: A label is doubted if it is wrong with more than this probability.
DOUBTED = 0.85
#: A model beats chance if its mean AUC lies this many of chance's deviations above one half.
SIGNIFICANT = 3.0
#: How many classes, confusions and videos the text shows. The file has them all.
SHOWN = 20


@dataclass(frozen=True)
class CrossValidation:
    """Each training video, as judged by a model that never saw its labels.

    Attributes:
        videos: V names.
        classes: N names.
        labels: (V, N) bool.
        probability: (V, N) that each video contains each class.
    """

    videos: Sequence[str]
    classes: Sequence[str]
    labels: np.ndarray
    probability: np.ndarray

    @property
    def found(self) -> np.ndarray:
        """(V, N) bool."""
        return self.probability >= FOUND

    def beats_chance(self) -> bool:
        """Whether videos with a class rank above those without it by more than luck explains."""
        excess, variance = 0.0, 0.0  # of Mann and Whitney's U, summed over the classes
        for has, scores in zip(self.labels.T, self.probability.T, strict=True):
            others = np.sort(scores[~has])
            beaten = (
                others.searchsorted(scores[has]) + others.searchsorted(scores[has], 'right')
            ) / 2
            pairs = has.sum() * len(others)
            excess += beaten.sum() - pairs / 2
            variance += pairs * (len(scores) + 1) / 12
        return bool(excess > SIGNIFICANT * variance**0.5)

    def confusions(self) -> list[tuple[str, str, int]]:
        """A missed class, one that was wrongly found instead, and how often: twice or more."""
        missed, wrong = self.labels & ~self.found, self.found & ~self.labels
        counts = Counter(
            (self.classes[true], self.classes[other])
            for video, true in np.argwhere(missed)
            for other in np.flatnonzero(wrong[video]).tolist()
        )
        return [(*pair, count) for pair, count in counts.most_common() if count > 1]

    def doubtful(self) -> list[dict[str, Any]]:
        """The videos that look mislabelled, the surest first.

        Only the classes that are found in most of their videos count. A weaker class says more
        about the model than about the labels.
        """
        reliable = (self.found & self.labels).sum(axis=0) > self.labels.sum(axis=0) / 2
        doubt = np.abs(self.labels - self.probability) * reliable
        listed = []
        for video in np.argsort(-doubt.max(axis=1), kind='stable'):
            doubted = doubt[video] > DOUBTED
            if doubted.any():
                names = np.array(self.classes)
                listed.append(
                    dict(
                        video=self.videos[video],
                        not_seen=names[doubted & self.labels[video]].tolist(),
                        seen=names[doubted & ~self.labels[video]].tolist(),
                    )
                )
        return listed

    def to_dict(self) -> dict[str, Any]:
        """Plain values, for JSON."""
        per_class = {
            name: dict(
                videos=int(has.sum()),
                found=int((found & has).sum()),
                others=int((~has).sum()),
                wrongly_found=int((found & ~has).sum()),
            )
            for name, has, found in zip(self.classes, self.labels.T, self.found.T, strict=True)
        }
        better = self.beats_chance()
        return dict(
            num_videos=len(self.videos),
            beats_chance=better,
            per_class=per_class,
            confusions=self.confusions() if better else [],
            doubtful_videos=self.doubtful() if better else [],
        )

    def text(self) -> str:
        """The verdict, for a person."""
        result, lines = self.to_dict(), []
        if not result['beats_chance']:
            lines.append(
                'The model is no better than chance. Check that the labels belong to these '
                'videos, or add more videos.'
            )
        lines.append(
            f'Cross-validation on {len(self.videos):,} training videos. Each was judged by a '
            'model that never saw its labels:'
        )
        worst = sorted(
            result['per_class'].items(), key=lambda x: x[1]['found'] / max(x[1]['videos'], 1)
        )
        for name, n in sorted(worst[:SHOWN]):
            lines.append(
                f'  {name}: found in {n["found"]} of its {n["videos"]} videos, and wrongly in '
                f'{n["wrongly_found"]} of the {n["others"]} others'
            )
        if len(worst) > SHOWN:
            lines.append(f'  and {len(worst) - SHOWN} classes that are found more often')
        for true, other, count in result['confusions'][:SHOWN]:
            lines.append(f'{true} was taken for {other} in {count} videos.')
        if doubtful := result['doubtful_videos']:
            lines.append(f'{len(doubtful)} videos may be mislabelled. The likeliest:')
        for each in doubtful[:SHOWN]:
            doubts = [f'shows no sign of {listing(each["not_seen"])}'] if each['not_seen'] else []
            doubts += [f'looks like {listing(each["seen"])}'] if each['seen'] else []
            lines.append(f'  {each["video"]} {", and ".join(doubts)}')
        lines.append(
            'This says which videos have a class. To measure its times, time a few videos.'
        )
        return '\n'.join(lines)
