"""Snippet-level labels that a model gives itself."""

from torch import Tensor

from ..packing import Packing


def soft_pseudo_labels(evidence: Tensor, present: Tensor, packing: Packing) -> Tensor:
    """Where each class that a video contains takes place: above half of its evidence's peak.

    Args:
        evidence: (T, N) in any unit, 0 where nothing speaks for the class.
        present: (B, N) 1 for the classes of each video.

    Returns:
        (T, N) in [0, 1]; 0 for the classes that are not present.
    """
    smoothed = packing.smooth(evidence.clamp(min=0), sigma=0.6)
    relative = smoothed / packing.max(smoothed).clamp(min=1e-6)[packing.video]
    return (10 * (relative - 0.5)).sigmoid() * present[packing.video]
