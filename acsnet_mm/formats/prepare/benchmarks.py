"""THUMOS14 and ActivityNet, from any of the files in which they circulate."""

import logging
from dataclasses import replace
from pathlib import Path

from ...errors import InputError, listing
from ...structures import GroundTruth
from .. import read_ambiguous, read_ground_truth
from ..features import FeatureIndex
from ..thumos import class_files

#: Two are wrongly annotated and one has only Ambiguous segments, so downloads often lack them.
DISPUTED = ('video_test_0000270', 'video_test_0001292', 'video_test_0001496')


def read_benchmark(annotations: Path) -> GroundTruth:
    """Annotations that say which videos are held out."""
    gt = read_ground_truth(annotations)
    if not any(video.subset for video in gt.videos.values()):
        raise InputError(
            f"{annotations}: it names no subsets. MMAction2's file needs its table, "
            'video_info_new.csv, in the same folder'
        )
    return gt


def read_thumos14(annotations: Path, folder: Path) -> GroundTruth:
    """With the Ambiguous files in ``folder``, and without disputed videos that lack features."""
    gt = read_benchmark(annotations)
    videos = dict(gt.videos)
    has_files = any(label == 'Ambiguous' for _, label, _ in class_files(folder))
    if has_files and not any(len(video.ambiguous) for video in videos.values()):
        for name, segments in read_ambiguous(folder).items():
            if name in videos:
                videos[name] = replace(videos[name], ambiguous=segments)
    index = FeatureIndex(folder)
    has_features = any(name in index for name in videos if name.startswith('video_test_'))
    absent = [name for name in DISPUTED if has_features and name in videos and name not in index]
    if absent:
        logging.getLogger('acsnet_mm').warning(
            f'leaving out {listing(absent)}: their annotations are disputed, and {folder} has no '
            'features for them'
        )
    return replace(gt, videos={name: v for name, v in videos.items() if name not in absent})
