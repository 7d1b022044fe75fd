"""How far ACSNet's own evidence agrees with an assignment, and what follows from that."""

import numpy as np
import torch

from .solver import Solution, assign_freely

#: Between these agreements, the penalty on a snippet's neighbours rises by this factor.
AGREEMENTS, MAX_TEMPORAL_PENALTY = (0.7, 0.9), 10_000.0


def compare_with_acsnet(solution: Solution) -> tuple[float, float]:
    """How well ACSNet's own evidence fits an assignment.

    Returns:
        Their correlation, or 0 if it is negative; and the factor that gives the evidence a mean
        of 1 on the assigned snippets.
    """
    if not solution.examples:
        return 0.0, 0.0
    # Annotated boundaries differ from visible ones, which is no fault of ACSNet's.
    found = [
        assign_freely(curves, each) if each.judged.any() else assignment
        for each, curves, assignment in zip(
            solution.examples, solution.curves, solution.assignments, strict=True
        )
    ]
    assigned = torch.cat([each.flatten() for each in found])
    evidence = torch.cat([each.acsnet.flatten() for each in solution.examples]).clamp(min=0)
    correlation = torch.cosine_similarity(assigned - assigned.mean(), evidence - evidence.mean(), 0)
    return max(float(correlation), 0), float(assigned.sum() / (evidence @ assigned).clamp(min=1e-6))


def temporal_penalty(agreement: float) -> float:
    """The factor on the ridge penalty of the columns that describe a snippet's neighbours.

    ACSNet sees five snippets at a time. If that is enough to find the same actions, looking
    further only blurs their boundaries.
    """
    return MAX_TEMPORAL_PENALTY ** float(np.interp(agreement, AGREEMENTS, (0, 1)))
