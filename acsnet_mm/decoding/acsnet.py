"""The paper's decoder (Section 4)."""

from collections.abc import Sequence

import numpy as np

from ..errors import InputError
from ..structures import Proposals, SnippetScores
from ..temporal import runs
from ..temporal.suppression import nms
from .base import Decoder
from .contrast import outer_inner_contrast

#: The proposal sources and the scoring of each row of the paper's Table 4.
VARIANTS = {
    0: (('P1',), 'S1'),
    1: (('P2',), 'S1'),
    2: (('P2',), 'S2'),
    3: (('P3',), 'S2'),
    4: (('P2', 'P3'), 'S2'),
    5: (('P1', 'P2', 'P3'), 'S2'),
}


class ACSNetDecoder(Decoder):
    """Thresholds the attentions, scores each stretch by its contrast, and removes duplicates.

    Args:
        variant: The row of the paper's Table 4 that sets the next two.
        proposals: In place of the variant's: any of ``P1`` (foreground attention), ``P2``
            (action attention) and ``P3`` (positive action-context offset).
        scoring: In place of the variant's: ``S1`` (class probability) or ``S2`` (plus offset).
        attention_threshold: For P1 and P2.
        inflation: The margins of Eq. 28, as a share of the proposal's length.
        nms_threshold: Of two detections of a class with a higher IoU, the worse is dropped.
    """

    def __init__(
        self,
        variant: int = 4,
        proposals: Sequence[str] | None = None,
        scoring: str | None = None,
        attention_threshold: float = 0.5,
        inflation: float = 0.25,
        nms_threshold: float = 0.5,
        class_threshold: float = 0.1,
        cutoff: float = 0.3,
    ) -> None:
        super().__init__(class_threshold, cutoff)
        if variant not in VARIANTS:
            raise InputError(f'decoder variant {variant!r}: choose one of 0 to 5')
        proposals = [proposals] if isinstance(proposals, str) else proposals
        self.proposals = tuple(proposals or VARIANTS[variant][0])
        self.scoring = scoring or VARIANTS[variant][1]
        if not set(self.proposals) <= {'P1', 'P2', 'P3'} or self.scoring not in ('S1', 'S2'):
            raise InputError(
                f'decoder proposals {self.proposals} with scoring {self.scoring!r}: '
                'proposals are P1, P2 or P3, and scoring is S1 or S2'
            )
        self.attention_threshold = attention_threshold
        self.inflation = inflation
        self.nms_threshold = nms_threshold

    def scoring_curves(self, scores: SnippetScores, labels: np.ndarray) -> np.ndarray:
        """(L, T) class probability (S1, Eq. 5), or that plus the offset (S2, Eq. 29)."""
        curves = scores.extra('class_probability')[:, labels]
        if self.scoring == 'S2':
            curves = curves + scores.extra('offset')[:, labels]
        return curves.T

    def decode(self, scores: SnippetScores, labels: np.ndarray) -> Proposals:
        masks = {
            'P1': scores.extra('foreground') > self.attention_threshold,
            'P2': scores.extra('action') > self.attention_threshold,
            'P3': scores.extra('offset')[:, labels].T > 0,
        }
        return self.decode_masks(scores, labels, [masks[name] for name in self.proposals])

    def decode_masks(
        self, scores: SnippetScores, labels: np.ndarray, masks: Sequence[np.ndarray]
    ) -> Proposals:
        """Detections from the stretches of any masks: (T,) for all classes, or (L, T)."""
        shape = (len(labels), len(scores))
        rows, segments = runs(np.concatenate([np.broadcast_to(mask, shape) for mask in masks]))
        rows %= max(len(labels), 1)
        curves = self.scoring_curves(scores, labels)
        contrast = outer_inner_contrast(curves, rows, segments, self.inflation)
        found = Proposals(segments.astype(np.float64), labels[rows], contrast)
        return found.select(nms(found.segments, contrast, rows, self.nms_threshold))
