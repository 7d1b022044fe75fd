"""The linear model that learns, from an assignment, what the snippets of each class look like."""

from collections.abc import Collection, Sequence

import torch
from torch import Tensor

from .examples import FOLDS, Example

#: The ridge penalty, over the square root of the number of snippets.
PENALTY = 0.3
#: Times are less noisy than an assignment. With all of them, this share of the penalty is enough.
TIMED_PENALTY = 0.3
#: Snippets with times weigh more: together by this share of all snippets, but each by 20 at most.
TIMED_WEIGHT, MAX_TIMED_WEIGHT = 0.3, 20.0
#: The share for reviewed stretches of a labelled video, which are no fair sample of that video.
REVIEWED_WEIGHT = 0.1


def _weights(example: Example, snippets_per_judged: float) -> Tensor:
    """(R, 1) the weight of each of a video's snippets."""
    share = TIMED_WEIGHT if example.judged.all() or example.has_clicks else REVIEWED_WEIGHT
    return 1 + min(share * snippets_per_judged, MAX_TIMED_WEIGHT) * example.judged[:, None]


class SnippetRegression:
    """Ridge regression from descriptions to assignments, on any choice of the folds.

    The Gram matrices do not depend on the assignments, so a fit costs one pass over the snippets.
    """

    def __init__(self, examples: Sequence[Example], num_classes: int, between_videos: float):
        self.num_classes = num_classes
        self.width = examples[0].description.shape[1]
        self.centring = 1 - between_videos**0.5
        snippets = sum(len(each.judged) for each in examples)
        judged = sum(int(each.judged.sum()) for each in examples)
        self.weights = {each.index: _weights(each, snippets / max(judged, 1)) for each in examples}
        penalty = PENALTY * snippets**0.5 * float(torch.cat(list(self.weights.values())).mean())
        penalty *= TIMED_PENALTY ** (judged / snippets)
        self.penalties = torch.full([self.width], penalty)
        self.grams = [self._gram([x for x in examples if x.fold == k]) for k in range(FOLDS)]
        self._factors: dict[frozenset[int], Tensor] = {}

    def penalise(self, columns: slice, factor: float) -> None:
        """Make later fits rely less on some columns of the description."""
        self.penalties[columns] *= factor
        self._factors.clear()

    def _centred(self, values: Tensor) -> Tensor:
        return values.sub(values.mean(dim=0), alpha=self.centring)

    def _gram(self, examples: Sequence[Example]) -> Tensor:
        rows = torch.empty(sum(len(each.judged) for each in examples), self.width)
        for each, part in zip(
            examples, rows.split([len(x.judged) for x in examples]), strict=False
        ):
            torch.mul(self._centred(each.description), self.weights[each.index].sqrt(), out=part)
        return torch.from_numpy(rows.numpy().T @ rows.numpy())  # numpy uses the symmetry

    def moments(self, examples: Sequence[Example], assignments: Sequence[Tensor]) -> Tensor:
        """(folds, N, D) each fold's products of its assignments with its descriptions."""
        moments = torch.zeros(FOLDS, self.num_classes, self.width)
        for each, assignment in zip(examples, assignments, strict=True):
            target = self._centred(self.weights[each.index] * self._centred(assignment))
            moments[each.fold].index_add_(0, each.classes, target.T @ each.description)
        return moments

    def solve(self, moments: Tensor, folds: Collection[int]) -> Tensor:
        """(N + 1, D) filters for each class and for any action, fitted on the given folds."""
        key = frozenset(folds)
        if key not in self._factors:
            gram = sum((self.grams[fold] for fold in key), self.penalties.diag())
            self._factors[key] = torch.linalg.cholesky(gram)
        filters = torch.cholesky_solve(moments[sorted(key)].sum(dim=0).T, self._factors[key]).T
        return torch.cat([filters, filters.sum(dim=0, keepdim=True)])
