"""Finding where each label lies in its video, in turns with a linear model of the snippets."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

import torch
import torch.nn.functional as F
from torch import Tensor

from .bursts import bursty_classes
from .clicks import joined_to_clicks
from .examples import Example, label_matrix
from .snippet_regression import SnippetRegression

#: A snippet goes to a label whose response exceeds this share of its peak in the video.
THRESHOLD = 0.43
#: How gradually it does so.
TEMPERATURE = 0.1
#: In the rounds, a class's typical response is blended with this many videos of the mean of all.
PRIOR_VIDEOS = 10
#: Keeps the filters finite where nothing carries over to a new video.
LEAST_STRENGTH = 0.02
#: A filter from a single video is partly noise, so a new event gives this share of its response.
LONELY_RESPONSE = 0.7
#: At a click the threshold falls by the first, and far from all clicks it rises by the second.
AT_CLICK, FAR_FROM_CLICK = 0.2, 0.2
#: It rises by this outside the stretches that hold a click. More would punish a forgotten click.
UNCLICKED = 0.3


@dataclass(frozen=True)
class Separation:
    """How actions are told from their context, which lasts longer and also speaks for the class.

    Attributes:
        between_videos: The regression's weight on differences between videos, against 1 on those
            within a video. The first are mostly scene and camera.
        context: The share of the surroundings' mean response that is subtracted.
        first_context: The same in the first half of the rounds. It is larger, since at the start
            a label covers its whole video.
        shared: The weight of the response to any action, which all classes learn together.
        rivalry: 1 where actions take turns, and towards 0 the more of them happen at once. It
            scales the last three, and how far one class's snippet is denied to the others.
    """

    between_videos: float = 0.3
    context: float = 0.6
    first_context: float = 0.7
    shared: float = 0.4
    rivalry: float | Tensor = 1.0

    def curves(self, responses: Tensor, mean: Callable[[Tensor], Tensor]) -> Tensor:
        """(T, K + 1) responses to K classes and to any action -> (T, K) curves of the classes.

        Each class gets a share of the action that none of them explains, and loses its context.

        Args:
            mean: Averages (T, K) values over each row's surroundings.
        """
        own, anything = responses[:, :-1], responses[:, -1:]
        joined = own + self.rivalry * self.shared * (anything - own.amax(dim=1, keepdim=True))
        return joined - self.rivalry * self.context * mean(joined)


def mean_of_video(values: Tensor) -> Tensor:
    """(T, K) -> (1, K). In training, a snippet's surroundings are its whole video."""
    return values.mean(dim=0, keepdim=True)


def _smoothed(curves: Tensor, radius: int) -> Tensor:
    if not radius:
        return curves
    return F.avg_pool1d(curves.T, 2 * radius + 1, 1, radius, count_include_pad=False).T


def _obey_times(assignment: Tensor, example: Example) -> Tensor:
    return assignment.where(example.known == 0, example.known > 0)


def first_assignment(example: Example, bursty: Tensor) -> Tensor:
    """(R, K) each label covers its whole video, or the surroundings of its clicks.

    Args:
        bursty: (N,) bool, the classes that start at their video's outliers instead.
    """
    cover = example.outliers[:, None].where(bursty[example.classes], 1)
    cover = cover.where(example.near_click.isnan(), example.near_click.square())
    return _obey_times(cover * example.labelled, example)


def _obey_clicks(margin: Tensor, example: Example) -> Tensor:
    """Favour each clicked class around its clicks, given (R, K) margins over the threshold."""
    if not example.has_clicks:
        return margin
    favoured = margin + (AT_CLICK + FAR_FROM_CLICK) * example.near_click - FAR_FROM_CLICK
    favoured -= UNCLICKED * ~joined_to_clicks(favoured > 0, example.clicks)
    return favoured.where(example.clicks.any(dim=0), margin)


def assign(curves: Tensor, example: Example, rivalry: float | Tensor = 1.0) -> Tensor:
    """Let a video's classes and the background compete for each snippet.

    Args:
        curves: (R, K) of which a typical action has 1. Each label is measured against its own
            peak, so it gets some snippets however weak it is.
        rivalry: At 0, each class competes with the background alone.

    Returns:
        (R, K) the share of each snippet that each class gets. The rest is background.
    """
    peak = curves.amax(dim=0).where(example.labelled, 1)
    margin = 1 - THRESHOLD + (curves - peak) / peak.clamp(min=0.1)
    margin = _obey_clicks(margin, example).where(example.known == 0, 2 * example.known)
    logits = margin / TEMPERATURE
    shares = F.pad(logits, (0, 1)).softmax(dim=1)[:, :-1]
    if rivalry < 1:
        shares = logits.lerp(shares.logit(eps=1e-7), rivalry).sigmoid()
    return _obey_times(shares, example)


def _on_outliers(assignment: Tensor, example: Example) -> Tensor:
    """Move an (R, K) assignment to the video's outliers, as far as it has any."""
    usual = example.outliers.min()
    standing_out = (example.outliers - usual)[:, None] * example.labelled
    return _obey_times(usual * assignment + standing_out, example)


def _typical_responses(
    responses: Sequence[Tensor], assignments: Sequence[Tensor], columns: Sequence[Tensor], n: int
) -> Tensor:
    """(N + 1,) the mean response to the snippets of each class, and of any action."""
    parts = []
    for response, assignment in zip(responses, assignments, strict=True):
        weights = torch.cat([assignment, assignment.sum(dim=1, keepdim=True)], dim=1)
        parts.append(torch.stack([response * weights, weights]).sum(dim=1))
    total, mass = torch.zeros(2, n + 1).index_add_(1, torch.cat(list(columns)), torch.cat(parts, 1))
    return total / mass.clamp(min=1e-6)


def _mean_over_classes(values: Tensor, videos: Tensor) -> float:
    return float(values[:-1] @ videos / videos.sum().clamp(min=1))


def _strength(typical: Tensor, videos: Tensor) -> float:
    return max(_mean_over_classes(typical, videos), LEAST_STRENGTH)


def _blend(typical: Tensor, prior: Tensor | float, videos: Tensor, prior_videos: float) -> Tensor:
    """Each class's typical response, nearer to the prior the fewer videos it was measured on."""
    blended = (typical[:-1] * videos + prior * prior_videos) / (videos + prior_videos)
    return torch.cat([blended, typical[-1:]])


def assign_freely(curves: Tensor, example: Example) -> Tensor:
    """:func:`assign` as if the video had no clicks or times."""
    no_clicks = torch.full_like(example.near_click, torch.nan)
    return assign(curves, replace(example, known=0 * example.known, near_click=no_clicks))


@dataclass(frozen=True)
class Solution:
    """What the rounds end with.

    Attributes:
        filters: (N + 1, D) whose response to a typical action of a new video is 1.
        strength: From 0 to 1, how much of an assignment carries over to a new video.
        examples: Those that have any class.
        assignments: (R, K) for each of them, which the filters were fitted to.
        curves: (R, K) for each of them, from filters that were not fitted to its fold.
    """

    filters: Tensor
    strength: float
    examples: Sequence[Example]
    assignments: Sequence[Tensor]
    curves: Sequence[Tensor]


def _mean_assignments(solutions: Sequence[Solution], examples: Sequence[Example]) -> list[Tensor]:
    by_video = defaultdict(list)
    for solution in solutions:
        for each, assignment in zip(solution.examples, solution.assignments, strict=True):
            by_video[each.index].append(assignment)
    return [torch.stack(by_video[each.index]).mean(dim=0) for each in examples]


def solve(
    regression: SnippetRegression,
    examples: Sequence[Example],
    folds: Collection[int],
    separation: Separation,
    rounds: int,
    start: Sequence[Solution] = (),
    radius: int = 0,
) -> Solution:
    """Fit and assign in turn, on the given folds alone.

    A video is always assigned by filters that were fitted to the other folds. Its own would only
    confirm the assignment that they were fitted to.

    Args:
        start: Solutions that cover these folds between them, to go on from their mean.
        radius: Snippets are assigned by the curves' mean over this many rows on each side.
    """
    count = regression.num_classes
    used = [each for each in examples if each.fold in folds]
    examples = [each for each in used if len(each.classes)]
    if not examples:
        return Solution(torch.zeros(count + 1, regression.width), 1.0, [], [], [])
    columns = [F.pad(each.classes, (0, 1), value=count) for each in examples]
    labels = label_matrix(used, count)
    videos = labels.sum(dim=0)
    if start:
        assignments = _mean_assignments(start, examples)
    else:
        bursty = bursty_classes(torch.stack([each.burst for each in used]), labels)
        assignments = [first_assignment(each, bursty) for each in examples]
    # Of a class with a single video, the other folds teach nothing.
    lonely = [place for place, each in enumerate(examples) if (videos[each.classes] == 1).all()]
    early = replace(separation, context=separation.first_context)
    for done in range(rounds + 1):
        moments = regression.moments(examples, assignments)
        filters = {fold: regression.solve(moments, {*folds} - {fold}) for fold in folds}
        responses = [
            each.description @ filters[each.fold].index_select(0, own).T
            for each, own in zip(examples, columns, strict=True)
        ]
        measured = _typical_responses(responses, assignments, columns, count)
        strength = _strength(measured, videos)
        typical = _blend(measured, strength, videos, PRIOR_VIDEOS).clamp(min=strength / 5)
        current = early if done < rounds // 2 and not start else separation
        # Of a video without labels only the reviewed snippets are here, not their surroundings.
        curves = [
            current.curves(
                x / typical[own], mean_of_video if each.labels_known else torch.zeros_like
            )
            for each, x, own in zip(examples, responses, columns, strict=True)
        ]
        if done < rounds:
            assignments = [
                assign(_smoothed(own, radius), each, separation.rivalry)
                for own, each in zip(curves, examples, strict=True)
            ]
            for place in lonely:
                assignments[place] = _on_outliers(assignments[place], examples[place])

    final = regression.solve(moments, folds)
    if videos.max() <= 1:  # no class can be measured on a new video
        seen = [x.description @ final[own].T for x, own in zip(examples, columns, strict=True)]
        measured = _typical_responses(seen, assignments, columns, count)
        strength = _strength(measured, videos)
    # A rare class responds weakly, and can hardly be measured. Expect its response to be in
    # proportion to its filter's length, as the others' are. That gives it their level of noise.
    lengths = final.norm(dim=1)
    expected = strength * lengths[:-1] / max(_mean_over_classes(lengths, videos), 1e-9)
    expected[videos == 1] *= LONELY_RESPONSE
    typical = _blend(measured, expected, (videos - 1).clamp(min=0), PRIOR_VIDEOS / 2)
    typical = typical.clamp(min=strength / 50)
    return Solution(final / typical[:, None], strength, examples, assignments, curves)
