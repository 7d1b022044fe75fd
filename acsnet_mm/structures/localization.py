"""The result of running a model on one video."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .records import Events

#: The reasons to distrust a video's result, each with the words that explain it to a reader.
FLAGS = {
    'unfamiliar': 'unlike the videos that the model was trained on',
    'partial': 'only a part of the video could be read',
}


@dataclass(frozen=True)
class Localization:
    """Everything that a model says of one video.

    Attributes:
        duration: Seconds.
        events: The detections, best first.
        times: (T,) second at the centre of each snippet.
        curves: The model's attentions by name, each (T,) in [0, 1]. ACSNet's are ``foreground``,
            ``action`` and ``context``; a model without any has ``actionness``.
        class_scores: The video-level probability of each class.
        source: The video file, if it is at hand.
        truth: The ground truth, if it is known.
        flags: Those keys of ``FLAGS`` that apply. Every output shows them.
        questions: Events, detected or not, that a person should judge. Their scores say how much
            a verdict would teach, and can be compared between videos.
    """

    name: str
    duration: float
    events: Events
    times: np.ndarray
    curves: dict[str, np.ndarray]
    class_scores: dict[str, float]
    source: Path | None = None
    truth: Events | None = None
    flags: tuple[str, ...] = ()
    questions: Events = field(default_factory=Events)
