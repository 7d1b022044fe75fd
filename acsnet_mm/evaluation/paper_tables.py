"""The paper's two ablation tables, from one prediction for each video."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..decoding import ACSNetDecoder
from ..structures import Detections, Events, Proposals, SnippetScores, TimeGrid, Video
from .detection import evaluate
from .result import Evaluation

#: Table 4: each row's decoder variant and share of RGB (None: the model's own).
VARIANT_ROWS = {
    '#0 (alpha 0.5)': (0, 0.5),
    '#0 (alpha 0.4)': (0, 0.4),
    **{f'#{variant}': (variant, None) for variant in range(1, 6)},
}
#: The paper's average mAP on THUMOS14 with I3D, in percent (Table 4).
PAPER_VARIANTS = dict(zip(VARIANT_ROWS, (17.0, 22.4, 25.6, 29.8, 31.3, 32.0, 28.3), strict=True))
#: The paper's A1, R_z and average mAP on THUMOS14 with I3D, in percent (Table 3).
PAPER_SETS = {
    'ground truth': (91.4, 62.4, 100.0),
    'foreground': (88.6, 59.1, 22.4),
    'action': (91.0, 61.5, 25.6),
    'context': (81.0, 53.4, 0.2),
    'background': (26.7, 15.1, 0.0),
}


@dataclass(frozen=True)
class SetScores:
    """A row of Table 3, as fractions.

    Attributes:
        accuracy: A1, how often the class with the most probability in the set is a true one.
        proportion: R_z, the true classes' share of that probability (Eq. 30). Both are means
            over the labelled videos in which the set is not empty, and NaN if there is none.
    """

    accuracy: float
    proportion: float
    localization: Evaluation


def with_alpha(scores: SnippetScores, alpha: float) -> SnippetScores:
    """ACSNet's prediction, with this share of RGB when the FB branch's streams are fused."""

    def fuse(streams: np.ndarray) -> np.ndarray:
        others = streams[:, 1:] if streams.shape[1] > 1 else streams
        return alpha * streams[:, 0] + (1 - alpha) * others.max(axis=1)

    fused = dict(
        foreground=fuse(scores.extra('stream_foreground')),
        class_probability=fuse(scores.extra('stream_classes')),
    )
    return replace(scores, extras=scores.extras | fused)


def snippet_sets(scores: SnippetScores, video: Video, grid: TimeGrid) -> dict[str, np.ndarray]:
    """The five (T,) masks of Section 5.3. A snippet is ground truth if its centre is."""
    centres = grid.to_seconds(np.arange(len(scores)) + 0.5, video.duration, video.fps)
    starts, ends = (video.events or Events()).segments.T[:, :, None]
    foreground, action = scores.extra('foreground') > 0.5, scores.extra('action') > 0.5
    masks = (
        ((starts <= centres) & (centres < ends)).any(axis=0),
        foreground,
        foreground & action,
        foreground & ~action,
        ~foreground,
    )
    return dict(zip(PAPER_SETS, masks, strict=True))


def ablation_tables(
    predictions: Iterable[tuple[Video, SnippetScores]],
    grid: TimeGrid,
    iou: str | Sequence[float],
    protocol: str = 'activitynet',
) -> tuple[dict[str, Evaluation], dict[str, SetScores]]:
    """Table 4 and Table 3. Each prediction is dropped once it is decoded."""
    videos = []
    detections: dict[str, Detections] = defaultdict(dict)
    classified: dict[str, list[tuple[float, float]]] = defaultdict(list)
    plain = ACSNetDecoder(variant=0)  # scores by the class probability, which favours no set
    for video, scores in predictions:
        videos.append(video)
        found: dict[str, Proposals] = {
            row: ACSNetDecoder(variant)(with_alpha(scores, alpha) if alpha else scores)
            for row, (variant, alpha) in VARIANT_ROWS.items()
        }
        true = np.isin(scores.classes, video.labels or ())
        curves = scores.extra('class_probability').T
        for row, mask in snippet_sets(scores, video, grid).items():
            found[row] = plain.decode_masks(scores, plain.likely_labels(scores), [mask])
            if true.any() and (mass := curves @ mask).any():
                classified[row].append((true[mass.argmax()], mass[true].sum() / mass.sum()))
        for row, proposals in found.items():
            detections[row][video.name] = proposals.to_events(scores.classes, grid, video)

    scored = {
        row: evaluate(videos, found, iou, protocol, classes=scores.classes)
        for row, found in detections.items()
    }
    sets = {}
    for row in PAPER_SETS:
        accuracy, proportion = np.mean(classified[row] or [(np.nan, np.nan)], axis=0).tolist()
        sets[row] = SetScores(accuracy, proportion, scored[row])
    return {row: scored[row] for row in VARIANT_ROWS}, sets
