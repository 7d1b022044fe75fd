"""Scores of detections, events, frames and videos. Needs numpy only."""

from .classification import VideoAccuracy, video_accuracy
from .detection import evaluate, evaluate_files, with_ambiguous
from .events import EventScores, event_scores
from .frames import FrameAUC, FrameCounts, count_frames, frame_auc
from .protocols import PROTOCOLS
from .result import Evaluation
from .thresholds import parse_iou

__all__ = [
    'PROTOCOLS',
    'Evaluation',
    'EventScores',
    'FrameAUC',
    'FrameCounts',
    'VideoAccuracy',
    'count_frames',
    'evaluate',
    'evaluate_files',
    'event_scores',
    'frame_auc',
    'parse_iou',
    'video_accuracy',
    'with_ambiguous',
]
