"""From an exported model's outputs to events. Needs numpy only."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..errors import InputError
from ..structures import Events, SnippetScores, TimeGrid, Video
from . import DECODERS

#: In an exported model, the names of the extras' outputs start with these.
EXTRA, VIDEO_EXTRA = 'extras.', 'video_extras.'


def _named(outputs: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    return {name[len(prefix) :]: x for name, x in outputs.items() if name.startswith(prefix)}


def run_exported(
    session: Any,
    features: np.ndarray,
    ranked: bool = False,
    duration: float | None = None,
    fps: float | None = None,
) -> Events:
    """The events that ``acsnet predict`` would find in one video, best first.

    Args:
        session: An ``onnxruntime.InferenceSession`` of what ``acsnet export`` wrote.
        features: (T, C) as they are stored, the streams side by side.
        ranked: Give all detections instead of the clean list.
        duration, fps: The video's, where the time grid needs them.
    """
    metadata = session.get_modelmeta().custom_metadata_map
    classes, grid, settings = (json.loads(metadata[k]) for k in ('classes', 'time_grid', 'decoder'))
    kinds, name = {kind.__name__: kind for kind in DECODERS}, settings.pop('type')
    if name not in kinds:
        raise InputError(f'the model needs its own decoder {name}: run that on its outputs')
    decoder = kinds[name](**settings)

    arrays = session.run(None, dict(features=np.asarray(features, np.float32)))
    outputs = {x.name: array for x, array in zip(session.get_outputs(), arrays, strict=True)}
    scores = SnippetScores(
        classes,
        outputs['video'],
        outputs['class_curves'],
        outputs['actionness'],
        _named(outputs, EXTRA),
        _named(outputs, VIDEO_EXTRA),
    )
    found = decoder(scores) if ranked else decoder.clean(decoder(scores))
    own_grid = TimeGrid.from_dict(grid).for_length(len(scores))
    return found.to_events(classes, own_grid, Video('', duration=duration, fps=fps))
