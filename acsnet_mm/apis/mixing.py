"""Rescoring another localizer's proposals, and making pseudo-labels to train one on."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..datasets import FeatureDataset
from ..datasets.boundary_dataset import played_duration
from ..datasets.reviews import corrected
from ..decoding.known_labels import SMOOTHING, decode_known, smoothed
from ..decoding.rescoring import PROPOSAL_WEIGHT, rescore
from ..engine.checkpoints import check_extractor
from ..errors import InputError, listing
from ..formats import label_key
from ..formats.text import located
from ..progress import progress
from ..structures import Detections, Events, GroundTruth, Proposals, SnippetScores, Video
from .inference import Localizer

logger = logging.getLogger('acsnet_mm')

#: From about how many videos the typical length of an event is taken.
SAMPLED_VIDEOS = 300


def _open_dataset(model: Localizer, data_root: str | Path, **options: Any) -> FeatureDataset:
    """Videos of a data root that suit a model. No segment time is parsed."""
    dataset = FeatureDataset(data_root, time_grid=model.grid.to_dict(), **options)
    check_extractor(dataset.extractor, model.extractor, data_root)
    return dataset


def _predictions(
    model: Localizer, dataset: FeatureDataset, indices: Sequence[int]
) -> Iterator[tuple[Video, SnippetScores]]:
    for index in progress(indices, 'Predicting', unit='video'):
        streams = dataset.streams(index)
        with located(dataset.data_root):
            scores = model.snippet_scores(streams)
        yield dataset.videos[index], scores


def rescore_proposals(
    model: Localizer,
    proposals: Detections,
    data_root: str | Path,
    proposal_weight: float = PROPOSAL_WEIGHT,
    feature_dir: str = '',
) -> Detections:
    """Label and score any localizer's proposals, and keep their boundaries.

    Args:
        proposals: In seconds, on videos of the data root. Labels that they have are dropped.
        proposal_weight: See :func:`~acsnet_mm.decoding.rescoring.rescore`.
        feature_dir: Where to look for features, if the data root holds several kinds.
    """
    if not 0 <= proposal_weight <= 1:
        raise InputError(f'the proposal weight must be from 0 to 1, not {proposal_weight}')
    dataset = _open_dataset(model, data_root, names=list(proposals), feature_dir=feature_dir)
    predictions = _predictions(model, dataset, range(len(dataset)))
    detections = {}
    for (name, given), (video, scores) in zip(proposals.items(), predictions, strict=True):
        given = given.best_first()
        given = given.select(np.unique(given.segments, axis=0, return_index=True)[1])
        labels = model.decoder.likely_labels(scores)
        positions = dataset.time_grid.to_positions(given.segments, video.duration, video.fps)
        curves, probability = model.decoder.scoring_curves(scores, labels), scores.video[labels]
        found = rescore(positions, given.scores, curves, probability, proposal_weight).ravel()
        detections[name] = Events(
            np.tile(given.segments, (len(labels), 1)),
            [scores.classes[label] for label in labels for _ in range(len(given))],
            found,
        ).select(np.argsort(-found, kind='stable'))
    return detections


def pseudo_label(
    model: Localizer,
    data_root: str | Path,
    subset: str | None = None,
    threshold: float | None = None,
    smoothing: float = SMOOTHING,
    feature_dir: str = '',
    skip_missing: bool = False,
    reviews: Sequence[str | Path] = (),
) -> GroundTruth:
    """The training videos that have a label, with the model's detections of it as their events.

    Args:
        subset: By default the one that is trained on. A test subset is refused.
        threshold: The least score of an event besides a label's best; by default the decoder's.
        smoothing: The scores are first smoothed by a Gaussian of this share of the median event
            length, since a long action in fragments teaches boundaries that are not there.
        feature_dir: Where to look for features, if the data root holds several kinds.
        skip_missing: Leave out the videos that have no features.
        reviews: Files of verdicts. They correct the labels and the detections that they judge.
    """
    if not 0 <= smoothing <= 1:
        raise InputError(f'the smoothing must be from 0 to 1, not {smoothing}')
    dataset = _open_dataset(
        model,
        data_root,
        subset=subset,
        feature_dir=feature_dir,
        skip_missing=skip_missing,
        reviews=reviews,
    )
    dataset.check_reviews()
    wanted = [index for index, video in enumerate(dataset.videos) if video.labels]
    names = dataset.classes
    known = {label_key(name): index for index, name in enumerate(model.model.classes)}
    if unknown := [name for name in names if label_key(name) not in known]:
        raise InputError(
            f'the model was not trained on these labels of {data_root}: {listing(unknown)}'
        )
    index = {name: known[label_key(name)] for name in names}
    spelling = dict(zip(index.values(), index, strict=True))
    classes = [spelling.get(i, name) for i, name in enumerate(model.model.classes)]

    def decode(video: Video, scores: SnippetScores) -> Proposals:
        labels = np.array([index[name] for name in video.labels or ()])
        return decode_known(model.decoder, scores, labels, threshold)

    sample = _predictions(model, dataset, wanted[:: 1 + len(wanted) // SAMPLED_VIDEOS])
    lengths = np.diff(np.concatenate([decode(*each).segments for each in sample]))
    sigma = smoothing * float(np.median(lengths)) if len(lengths) else 0
    labelled = {}
    for video, scores in _predictions(model, dataset, wanted):
        found = decode(video, smoothed(scores, sigma))
        events = found.to_events(classes, dataset.time_grid, video)
        if review := dataset.supervision.reviews.get(video.name):
            events = corrected(events, review)
            events = events.select(np.diff(events.segments)[:, 0] > 0)  # a click is no segment
        labelled[video.name] = replace(
            video,
            events=events,
            duration=played_duration(video, len(scores), dataset.time_grid),
        )
    if empty := [name for name, video in labelled.items() if not video.events]:
        if len(empty) == len(labelled):
            raise InputError('the model localizes nothing in any video: its training has failed')
        logger.warning(
            f'{len(empty)} videos, in which nothing was found, are left out: {listing(empty)}'
        )
    videos = {name: video for name, video in labelled.items() if video.events}
    return replace(dataset.annotations, videos=videos, grid=dataset.time_grid)
