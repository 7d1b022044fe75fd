"""ACSNet at the service of other localizers: labels for their proposals, and for their training."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..datasets import as_tensor
from ..datasets.boundary_dataset import played_duration
from ..decoding.known_labels import SMOOTHING, decode_known, smoothed
from ..decoding.rescoring import PROPOSAL_WEIGHT, rescore
from ..engine.checkpoints import check_extractor
from ..errors import InputError, listing
from ..formats import label_key, match_names, read_ground_truth, select_subset, split_subsets
from ..formats.features import FeatureIndex, VideoFeatures
from ..formats.text import located
from ..progress import progress
from ..structures import Detections, Events, GroundTruth, Proposals, SnippetScores, Video
from ..temporal.grid_check import Extent, check_grid
from .inference import Localizer

logger = logging.getLogger('acsnet_mm')

#: From about how many videos the typical length of an event is taken.
SAMPLED_VIDEOS = 300


class _DataRoot:
    """A data root as one model sees it. No segment time is parsed."""

    def __init__(self, model: Localizer, folder: str | Path, feature_dir: str) -> None:
        self.model, self.folder = model, Path(folder).expanduser()
        if not (self.folder / 'gt.json').is_file():
            raise InputError(f'{folder} is no data root: it lacks gt.json ("acsnet prepare")')
        self.gt = read_ground_truth(self.folder, times=False)
        self.grid = self.gt.grid or model.grid
        self.index = FeatureIndex(self.folder / feature_dir)
        check_extractor(self.gt.extractor, model.extractor, folder)

    def predict(self, videos: Sequence[Video]) -> Iterator[tuple[Video, SnippetScores]]:
        """Check all the videos' files and the time grid, and then run the model on each."""
        files = [VideoFeatures.open(self.index.find(v.name, v.subset)) for v in videos]
        pairs = list(zip(videos, files, strict=True))
        check_grid(
            self.grid,
            [Extent(video.name, file.length, video.duration, video.fps) for video, file in pairs],
            lambda right: f'write it as "time_grid" into {self.folder / "gt.json"}',
        )
        for video, file in progress(pairs, 'Predicting', unit='video'):
            streams = [as_tensor(stream) for stream in file.read(check=True)]
            with located(file.files[0].path):
                scores = self.model.snippet_scores(streams)
            yield video, scores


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
    root = _DataRoot(model, data_root, feature_dir)
    names = match_names(proposals, root.gt.videos)
    if unknown := [name for name in proposals if name not in names]:
        raise InputError(f'{data_root} lacks these videos of the proposals: {listing(unknown)}')
    videos = [root.gt.videos[names[name]] for name in proposals]
    detections = {}
    for (name, given), (video, scores) in zip(proposals.items(), root.predict(videos), strict=True):
        given = given.select(np.argsort(-given.scores, kind='stable'))
        given = given.select(np.unique(given.segments, axis=0, return_index=True)[1])
        labels = model.decoder.likely_labels(scores)
        positions = root.grid.to_positions(given.segments, video.duration, video.fps)
        found = rescore(positions, given.scores, scores, labels, proposal_weight).ravel()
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
) -> GroundTruth:
    """The training videos that have a label, with the model's detections of it as their events.

    Args:
        subset: By default the one that is trained on. A test subset is refused.
        threshold: The least score of an event besides a label's best; by default the decoder's.
        smoothing: The scores are first smoothed by a Gaussian of this share of the median event
            length, since a long action in fragments teaches boundaries that are not there.
        feature_dir: Where to look for features, if the data root holds several kinds.
    """
    if not 0 <= smoothing <= 1:
        raise InputError(f'the smoothing must be from 0 to 1, not {smoothing}')
    root = _DataRoot(model, data_root, feature_dir)
    subset = split_subsets(root.gt, train=subset)[0]
    videos = [v for v in select_subset(root.gt, subset) if v.labels] if subset else []
    if not videos:
        raise InputError(f'{data_root} has no labelled video to train on')
    names = sorted({label for video in videos for label in video.labels or ()})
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

    sample = root.predict(videos[:: 1 + len(videos) // SAMPLED_VIDEOS])
    lengths = np.diff(np.concatenate([decode(*each).segments for each in sample]))
    sigma = smoothing * float(np.median(lengths)) if len(lengths) else 0
    labelled = {}
    for video, scores in root.predict(videos):
        found = decode(video, smoothed(scores, sigma))
        labelled[video.name] = replace(
            video,
            events=found.to_events(classes, root.grid, video),
            duration=played_duration(video, len(scores), root.grid),
        )
    if empty := [name for name, video in labelled.items() if not video.events]:
        if len(empty) == len(labelled):
            raise InputError('the model localizes nothing in any video: its training has failed')
        logger.warning(
            f'{len(empty)} videos, in which nothing was found, are left out: {listing(empty)}'
        )
    return replace(root.gt, videos={k: v for k, v in labelled.items() if v.events}, grid=root.grid)
