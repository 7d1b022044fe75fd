"""Scoring a model in memory on a data root's held-out videos. All figures are in per cent."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch

from acsnet_mm import evaluation
from acsnet_mm.datasets import FeatureDataset
from acsnet_mm.decoding import Decoder
from acsnet_mm.models import WeakLocalizer
from acsnet_mm.models.assignment.regression import ridge_regression
from acsnet_mm.structures import Events, Proposals, SnippetScores, TimeGrid, Video

#: How many videos are joined into one, to see whether a video's length matters.
JOINED = 10


def _features(data: FeatureDataset, index: int) -> torch.Tensor:
    return torch.cat(list(data.streams(index).values()), dim=1).float()


def _figures(
    videos: Sequence[Video],
    predicted: Sequence[SnippetScores],
    grid: TimeGrid,
    decoder: Decoder,
    iou: str,
) -> dict[str, float]:
    def named(found: Sequence[Proposals]) -> dict[str, Events]:
        classes, pairs = predicted[0].classes, zip(videos, found, strict=True)
        return {video.name: each.to_events(classes, grid, video) for video, each in pairs}

    def clean_list(cutoff: float | None) -> evaluation.EventScores:
        return evaluation.event_scores(videos, named([decoder.clean(x, cutoff) for x in ranked]))

    ranked = [decoder(scores) for scores in predicted]
    clean = clean_list(None)
    return {
        'mAP': 100 * evaluation.evaluate(videos, named(ranked), iou).average_mAP,
        'precision': 100 * clean.precision,
        'recall': 100 * clean.recall,
        'F1': 100 * clean.f1,
        'best F1': 100 * max(clean.f1, *(clean_list(x).f1 for x in np.arange(0.05, 0.8, 0.05))),
    }


def score(model: WeakLocalizer, decoder: Decoder, data: FeatureDataset, iou: str) -> dict:
    """Average mAP, the clean list's figures at IoU 0.5, and its F1 at the best cut-off."""
    predicted = [model.predict([data.streams(i)])[0].snippet_scores for i in range(len(data))]
    return _figures(data.videos, predicted, data.time_grid, decoder, iou)


def score_joined(model: WeakLocalizer, decoder: Decoder, data: FeatureDataset, iou: str) -> dict:
    """The same with the videos shuffled and joined end to end, ``JOINED`` at a time."""
    order = np.random.default_rng(0).permutation(len(data)).tolist()
    videos, predicted = [], []
    for first in range(0, len(order), JOINED):
        group, start, parts = order[first : first + JOINED], 0, []
        for index in group:
            video = data.videos[index]
            events = video.known_events
            rows = data.time_grid.to_positions(events.segments, video.duration, video.fps)
            parts.append(replace(events, segments=rows + start))
            start += data.lengths[index]
        segments = np.concatenate([each.segments for each in parts])
        labels = [label for each in parts for label in each.labels]
        videos.append(Video(str(first), events=Events(segments, labels), duration=start))
        features = torch.cat([_features(data, index) for index in group])
        predicted.append(model.predict([features])[0].snippet_scores)
    return _figures(videos, predicted, TimeGrid(fps=1, stride=1), decoder, iou)


def no_localization(train: FeatureDataset, test: FeatureDataset, iou: str) -> dict[str, float]:
    """Ridge regression on each video's mean and deviation.

    It reports every class over the whole video or over its middle half, whichever scores better.
    """

    def describe(data: FeatureDataset) -> torch.Tensor:
        videos = (_features(data, index) for index in range(len(data)))
        return torch.stack([torch.cat(torch.std_mean(x, dim=0, correction=0)) for x in videos])

    seen, unseen = describe(train), describe(test)
    seen, unseen = ((x - seen.mean(dim=0)) / (seen.std(dim=0) + 1e-6) for x in (seen, unseen))
    labels = torch.zeros(len(train), len(train.classes))
    for index, row in enumerate(labels):
        row[train.labels(index)] = 1
    weights, _ = ridge_regression(seen, labels - labels.mean(dim=0), penalty=seen.shape[1])
    scores = (unseen @ weights + labels.mean(dim=0)).double().numpy()

    def average_map(shares: tuple[float, float]) -> float:
        found = {
            video.name: Events(np.tile(shares, (len(row), 1)) * video.duration, train.classes, row)
            for video, row in zip(test.videos, scores, strict=True)
        }
        return 100 * evaluation.evaluate(test.videos, found, iou).average_mAP

    return dict(mAP=max(average_map((0, 1)), average_map((0.25, 0.75))))
