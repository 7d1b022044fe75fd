"""Scores of detections, events, frames and videos. Needs numpy only."""

from .class_scores import label_proposals, read_class_scores, write_class_scores
from .detection import evaluate, evaluate_files, with_ambiguous
from .events import EventScores, event_scores
from .frames import FrameAUC, FrameCounts, count_frames, frame_auc
from .protocols import PROTOCOLS
from .recall import AverageRecall, average_recall
from .result import Evaluation
from .thresholds import parse_iou
from .video_level import VideoAccuracy, video_accuracy

__all__ = [
    'PROTOCOLS',
    'AverageRecall',
    'Evaluation',
    'EventScores',
    'FrameAUC',
    'FrameCounts',
    'VideoAccuracy',
    'average_recall',
    'count_frames',
    'evaluate',
    'evaluate_files',
    'event_scores',
    'frame_auc',
    'label_proposals',
    'parse_iou',
    'read_class_scores',
    'video_accuracy',
    'with_ambiguous',
    'write_class_scores',
]
