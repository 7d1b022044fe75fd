"""Localizing with a trained model: no config, data set or launcher."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..datasets import as_tensor
from ..decoding import Decoder, SnippetScores
from ..errors import InputError
from ..formats import Localization, Video
from ..formats.features import (
    VideoFeatures,
    as_streams,
    check_array,
    check_finite,
    stream_paths,
    video_name,
)
from ..models import ACSNet
from ..temporal import TimeGrid
from .restore import restore


@dataclass(frozen=True)
class Localizer:
    """A trained model with all that its checkpoint says of how to use it.

    Attributes:
        extractor: The settings of the extractor whose features it was trained on, if known.
        simulated: Whether it was trained on simulated data.
    """

    model: ACSNet
    decoder: Decoder
    grid: TimeGrid
    extractor: dict[str, Any] | None = None
    simulated: bool = False

    def snippet_scores(self, streams: Sequence[torch.Tensor]) -> SnippetScores:
        """The model's prediction for one video's (T, C) RGB and flow features."""
        return self.model([streams], mode='predict')[0].snippet_scores

    def localize(
        self,
        streams: Sequence[torch.Tensor],
        video: Video,
        grid: TimeGrid | None = None,
        ranked: bool = False,
        threshold: float | None = None,
    ) -> Localization:
        """Predict and decode one video, on its own time grid or else the training set's."""
        scores, grid = self.snippet_scores(streams), grid or self.grid
        found = self.decoder(scores)
        if not ranked:
            found = self.decoder.clean(found, scores, threshold)
        elif threshold is not None:
            found = found.select(found.scores >= threshold)
        centres_and_end = np.append(np.arange(len(scores)) + 0.5, len(scores))
        times = grid.to_seconds(centres_and_end, video.duration, video.fps)
        return Localization(
            name=video.name,
            duration=max(video.duration or times[-1], times[-2]),
            events=found.to_events(scores.classes, grid, video),
            times=times[:-1],
            curves=dict(foreground=scores.foreground, action=scores.action, context=scores.context),
            class_scores=dict(zip(scores.classes, scores.video.tolist(), strict=True)),
            source=Path(video.source) if video.source else None,
            truth=video.events,
        )


def init_localizer(checkpoint: str | Path, device: str | torch.device | None = None) -> Localizer:
    """Load a checkpoint, or a work folder's last one, onto a GPU if there is one."""
    model, decoder, settings = restore(checkpoint)
    model.to(device or ('cuda' if torch.cuda.is_available() else 'cpu'))
    grid = TimeGrid.from_dict(settings['time_grid'])
    return Localizer(model, decoder, grid, settings['extractor'], bool(settings['simulated']))


def inference_localizer(
    model: Localizer,
    source: Any,
    ranked: bool = False,
    threshold: float | None = None,
    duration: float | None = None,
    fps: float | None = None,
) -> Any:
    """Find the events in a feature file, a (T, 2C) array or an (RGB, flow) tuple of arrays.

    Args:
        source: One of those, or a list of them.
        ranked: Give all detections, as ``tools/test.py`` does, instead of the clean list.
        threshold: The least score to keep; by default the decoder's cut-off for the clean list.
        duration, fps: The video's, where the model's time grid needs them.
    """
    if isinstance(source, list):
        return [inference_localizer(model, s, ranked, threshold, duration, fps) for s in source]
    video = Video('array', duration=duration, fps=fps)
    if isinstance(source, str | Path):
        streams = VideoFeatures.open(stream_paths(Path(source))).read(check=True)
        video = replace(video, name=video_name(Path(source)))
    else:
        arrays = [np.asarray(a) for a in (source if isinstance(source, tuple) else [source])]
        if len(arrays) > 2:
            raise InputError('a tuple holds the RGB and the flow of one video; use a list')
        for array in arrays:
            check_array(array, 'array')
            check_finite(array, 'array')
        streams = as_streams(arrays, 'array')
    return model.localize([as_tensor(s) for s in streams], video, None, ranked, threshold)
