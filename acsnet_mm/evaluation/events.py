"""Scores of a final list of events, as someone who reviews the list would count them."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..structures import Detections, Video
from .instances import align
from .protocols import activitynet
from .thresholds import parse_iou


@dataclass(frozen=True)
class EventScores:
    """Fractions, each 0 where there is nothing to divide by.

    Attributes:
        false_alarms_per_hour: Events in the videos where nothing happens, over their
            ``quiet_hours``. None if no such video has a known duration.
    """

    precision: float
    recall: float
    f1: float
    num_events: int
    num_instances: int
    false_alarms_per_hour: float | None
    quiet_hours: float


def event_scores(videos: Sequence[Video], events: Detections, iou: float = 0.5) -> EventScores:
    """Precision, recall and F1 of all the events, with no cut by score.

    An event is right if it has the class of a ground truth and at least this IoU with it. Each
    ground truth is found once, as under the ``activitynet`` protocol; every other event is wrong.
    """
    aligned = align(videos, events, known=[x for each in events.values() for x in set(each.labels)])
    found, truth = aligned.found, aligned.truth
    right = int(activitynet(found, truth, parse_iou(iou)).hit.sum())
    quiet = {i: v.duration for i, v in enumerate(videos) if not v.events and v.duration}
    hours = sum(quiet.values()) / 3600
    alarms = sum(index in quiet for index in found.video.tolist())
    return EventScores(
        precision=right / max(len(found), 1),
        recall=right / max(len(truth), 1),
        f1=2 * right / max(len(found) + len(truth), 1),
        num_events=len(found),
        num_instances=len(truth),
        false_alarms_per_hour=alarms / hours if hours else None,
        quiet_hours=hours,
    )
