"""Localizing with a trained model: no config, data set or launcher."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from .. import extraction
from ..allocator import reuse_freed_memory
from ..datasets import as_tensor
from ..decoding import Decoder
from ..devices import choose_device
from ..engine.checkpoints import check_extractor
from ..errors import InputError
from ..formats.features import (
    VideoFeatures,
    as_streams,
    check_array,
    check_finite,
    stream_paths,
)
from ..formats.text import located
from ..models import ACSNet
from ..models.packing import batches_of
from ..structures import Localization, SnippetScores, TimeGrid, Video
from .restore import restore
from .sources import Source, find_sources

if TYPE_CHECKING:
    from ..extraction.extractor import Extractor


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
        return self.decode(self.snippet_scores(streams), video, grid, ranked, threshold)

    def decode(
        self,
        scores: SnippetScores,
        video: Video,
        grid: TimeGrid | None = None,
        ranked: bool = False,
        threshold: float | None = None,
    ) -> Localization:
        """The second half of :meth:`localize`."""
        grid = grid or self.grid
        found = self.decoder(scores)
        if not ranked:
            found = self.decoder.clean(found, threshold)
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

    @cached_property
    def video_extractor(self) -> 'Extractor':
        """The extractor of its training features, loaded when the first video comes."""
        if self.extractor is None:
            raise InputError(
                'this model was trained on features that "acsnet extract" did not make, so it '
                'cannot read videos. Give it feature files made as its training features were'
            )
        return extraction.build_extractor(self.extractor, self.model.standardizer.mean.device)

    def localize_file(
        self,
        source: Source,
        ranked: bool = False,
        threshold: float | None = None,
        duration: float | None = None,
        fps: float | None = None,
    ) -> Localization:
        """Read or extract one video's features and :meth:`localize` it."""
        video, grid = source.video, source.grid
        if not source.path.exists():
            raise InputError(f'{source.path}: no such file or folder')
        if source.is_features:
            check_extractor(source.extractor, self.extractor, source.path)
            streams = VideoFeatures.open(stream_paths(source.path)).read(check=True)
            video = replace(video, duration=duration or video.duration, fps=fps or video.fps)
        else:
            found = extraction.extract_video(source.path, self.video_extractor)
            streams, grid = (found.rgb, found.flow), found.grid
            video = replace(video, duration=found.duration)
        with located(source.path):
            return self.localize([as_tensor(s) for s in streams], video, grid, ranked, threshold)


def init_localizer(checkpoint: str | Path, device: str | torch.device | None = None) -> Localizer:
    """Load a checkpoint, or a work folder's last one, onto a GPU if there is one."""
    model, decoder, settings = restore(checkpoint)
    reuse_freed_memory()
    model.to(choose_device(device))
    grid = TimeGrid.from_dict(settings['time_grid'])
    return Localizer(model, decoder, grid, settings['extractor'], bool(settings['simulated']))


def _array_streams(source: Any) -> list[torch.Tensor]:
    arrays = [np.asarray(a) for a in (source if isinstance(source, tuple) else [source])]
    if len(arrays) > 2:
        raise InputError('a tuple holds the RGB and the flow of one video; use a list')
    for array in arrays:
        check_array(array, 'array')
    return [as_tensor(stream) for stream in as_streams(arrays, 'array')]


def _localize_arrays(
    model: Localizer, sources: list, video: Video, ranked: bool, threshold: float | None
) -> list[Localization]:
    """Predict short videos together, which shares the fixed cost of a forward pass."""
    videos = [_array_streams(source) for source in sources]
    found: list[Localization] = []
    for batch in batches_of([len(rgb) for rgb, _ in videos], snippets=2048):
        for sample in model.model([videos[i] for i in batch], mode='predict'):
            # Any such value reaches the class scores, which are cheaper to check than the input.
            check_finite(sample.snippet_scores.video, f'array {len(found)}')
            found.append(model.decode(sample.snippet_scores, video, None, ranked, threshold))
    return found


def inference_localizer(
    model: Localizer,
    source: Any,
    ranked: bool = False,
    threshold: float | None = None,
    duration: float | None = None,
    fps: float | None = None,
) -> Any:
    """Find the events in a video, a feature file, a (T, 2C) array or an (RGB, flow) tuple.

    Args:
        source: One of those, a folder of videos or feature files, or a list.
        ranked: Give all detections, as ``tools/test.py`` does, instead of the clean list.
        threshold: The least score to keep; by default the decoder's cut-off for the clean list.
        duration, fps: The video's, where features need them and no ``gt.json`` above them tells.

    Returns:
        A :class:`~acsnet_mm.formats.Localization`; a list of them for a folder or a list.
    """
    options = ranked, threshold, duration, fps
    several = source if isinstance(source, list) else [source]
    if all(isinstance(item, str | Path) for item in several):
        sources = find_sources(several, videos=model.extractor is not None)
        found = [model.localize_file(file, *options) for file in sources]
        return found if several is source or Path(source).expanduser().is_dir() else found[0]
    if any(isinstance(item, str | Path | list) for item in several):
        return [inference_localizer(model, item, *options) for item in several]
    video = Video('array', duration=duration, fps=fps)
    found = _localize_arrays(model, several, video, ranked, threshold)
    return found if several is source else found[0]
