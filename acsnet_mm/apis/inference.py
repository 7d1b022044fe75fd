"""Localizing with a trained model: no config, data set or launcher."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from .. import extraction
from ..datasets import as_tensor
from ..decoding import Decoder
from ..decoding.questions import LEAST_SHARE, choose_questions
from ..devices import choose_device
from ..engine.checkpoints import check_extractor
from ..engine.restore import restore
from ..errors import InputError
from ..formats.features import (
    VideoFeatures,
    check_array,
    check_finite,
    common_length,
)
from ..formats.text import located
from ..models import WeakLocalizer
from ..models.localizers.base import PREDICTED_TOGETHER
from ..models.packing import batches_of
from ..models.standardizer import VideoInput
from ..structures import Localization, Proposals, SnippetScores, TimeGrid, Video
from .pieces import needs_pieces, predict_in_pieces
from .sources import Source, find_sources

if TYPE_CHECKING:
    from ..extraction.extractor import Extractor


def _read_rows(features: VideoFeatures, rows: slice) -> VideoInput:
    """The files are mapped anew each time, so that the rows before do not stay in memory."""
    arrays = {name: array[rows] for name, array in features.read().items()}
    for name, array in arrays.items():
        check_finite(array, f'stream {name!r}')
    return {name: as_tensor(array) for name, array in arrays.items()}


def _take_rows(streams: Sequence[torch.Tensor], rows: slice) -> VideoInput:
    return [stream[rows] for stream in streams]


@dataclass(frozen=True)
class Localizer:
    """A trained model with all that its checkpoint says of how to use it.

    Attributes:
        extractor: The settings of the extractor whose features it was trained on, if known.
        simulated: Whether it was trained on simulated data.
    """

    model: WeakLocalizer
    decoder: Decoder
    grid: TimeGrid
    extractor: dict[str, Any] | None = None
    simulated: bool = False

    def snippet_scores(self, streams: VideoInput) -> SnippetScores:
        """The model's prediction for one video's (T, C) streams."""
        return self.model([streams], mode='predict')[0].snippet_scores

    def localize(
        self,
        streams: VideoInput | VideoFeatures,
        video: Video,
        grid: TimeGrid | None = None,
        ranked: bool = False,
        threshold: float | None = None,
    ) -> Localization:
        """Predict and decode one video, on its own time grid or else the training set's."""
        if isinstance(streams, VideoFeatures):
            length, read = streams.length, partial(_read_rows, streams)
        else:
            tensors = self.model.standardizer.streams_of(streams)
            length, read = len(tensors[0]), partial(_take_rows, tensors)
        if needs_pieces(self.model, self.decoder, length):
            least = 0 if ranked else LEAST_SHARE * self.decoder.cutoff
            least = least if threshold is None else min(least, threshold)
            scores, found = predict_in_pieces(self.model, self.decoder, read, length, least)
        else:
            scores = self.snippet_scores(read(slice(None)))
            found = self.decoder(scores)
        return self.describe(scores, found, video, grid, ranked, threshold)

    def describe(
        self,
        scores: SnippetScores,
        found: Proposals,
        video: Video,
        grid: TimeGrid | None = None,
        ranked: bool = False,
        threshold: float | None = None,
    ) -> Localization:
        """The result for a video, given its scores and all of the decoder's detections."""
        grid = (grid or self.grid).for_length(len(scores))
        questions = choose_questions(self.decoder, scores, found, video.labels)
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
            curves=scores.attentions,
            class_scores=dict(zip(scores.classes, scores.video.tolist(), strict=True)),
            source=Path(video.source) if video.source else None,
            truth=video.events,
            flags=('unfamiliar',) if scores.video_extras.get('unfamiliar', 0) > 0.5 else (),
            questions=questions.to_events(scores.classes, grid, video),
        )

    @cached_property
    def video_extractor(self) -> Extractor:
        """The extractor of its training features, loaded when the first video comes."""
        if self.extractor is None:
            raise InputError(
                'this model was trained on features that "acsnet extract" did not make, so it '
                'cannot read videos. Give it feature files made as its training features were'
            )
        return extraction.build_extractor(self.extractor, self.model.standardizer.mean.device)

    def find_sources(self, inputs: Iterable[str | Path], truth: bool = True) -> list[Source]:
        """The videos or feature files in these files and folders that this model can read.

        Args:
            truth: Whether to read segments from the ``gt.json`` above a feature file.
        """
        return find_sources(inputs, list(self.model.widths), self.extractor is not None, truth)

    def localize_file(
        self,
        source: Source,
        ranked: bool = False,
        threshold: float | None = None,
        duration: float | None = None,
        fps: float | None = None,
        cache: str | Path | None = None,
    ) -> Localization:
        """Read or extract one video's features and :meth:`localize` it.

        A recording that is unfinished or cut short gives its readable part, flagged ``partial``.

        Args:
            cache: A folder in which a video file's features are kept for the next time.
        """
        video, grid, damage = source.video, source.grid, None
        if not source.path.exists():
            raise InputError(f'{source.path}: no such file or folder')
        if source.is_features:
            check_extractor(source.extractor, self.extractor, source.path)
            streams: Any = VideoFeatures.open(source.files)
            video = replace(video, duration=duration or video.duration, fps=fps or video.fps)
        else:
            if cache is None or self.extractor is None:
                found = extraction.extract_video(source.path, self.video_extractor, partial=True)
            else:
                found = extraction.extract_cached(
                    source.path, self.extractor, lambda: self.video_extractor, Path(cache)
                )
            streams = dict(rgb=as_tensor(found.rgb), flow=as_tensor(found.flow))
            grid, damage = found.grid, found.damage
            video = replace(video, duration=found.duration)
        with located(source.path):
            result = self.localize(streams, video, grid, ranked, threshold)
        if damage:
            logging.getLogger('acsnet_mm').warning(f'{damage}. The result covers the readable part')
            return replace(result, flags=(*result.flags, 'partial'))
        return result


def init_localizer(checkpoint: str | Path, device: str | torch.device | None = None) -> Localizer:
    """Load a checkpoint, or a work folder's last one, onto a GPU if there is one."""
    model, decoder, settings = restore(checkpoint)
    model.to(choose_device(device))
    grid = TimeGrid.from_dict(settings['time_grid'])
    return Localizer(model, decoder, grid, settings['extractor'], bool(settings['simulated']))


def _array_streams(source: Any, origin: str) -> Any:
    """The checked tensors of an array, a tuple of streams or a dictionary of them."""
    if isinstance(source, Mapping):
        given = dict(source)
    else:
        parts = source if isinstance(source, tuple) else [source]
        given = {f'stream {number}': part for number, part in enumerate(parts, 1)}
    arrays = {name: np.asarray(part) for name, part in given.items()}
    for array in arrays.values():
        check_array(array, origin)
        check_finite(array, origin)
    length = common_length({name: len(array) for name, array in arrays.items()}, origin)
    tensors = {name: as_tensor(array[:length]) for name, array in arrays.items()}
    return tensors if isinstance(source, Mapping) else list(tensors.values())


def _localize_arrays(
    model: Localizer, sources: list, video: Video, ranked: bool, threshold: float | None
) -> list[Localization]:
    """Predict short videos together, which shares the fixed cost of a forward pass."""
    streams_of = model.model.standardizer.streams_of
    videos = [streams_of(_array_streams(each, f'array {i}')) for i, each in enumerate(sources)]
    results = []
    for batch in batches_of([len(streams[0]) for streams in videos], PREDICTED_TOGETHER):
        if len(batch) == 1:
            results.append(model.localize(videos[batch[0]], video, None, ranked, threshold))
            continue
        for sample in model.model([videos[i] for i in batch], mode='predict'):
            scores = sample.snippet_scores
            results.append(
                model.describe(scores, model.decoder(scores), video, None, ranked, threshold)
            )
    return results


def inference_localizer(
    model: Localizer,
    source: Any,
    ranked: bool = False,
    threshold: float | None = None,
    duration: float | None = None,
    fps: float | None = None,
) -> Any:
    """Find the events in a video, in a feature file, or in features that are in memory.

    Args:
        source: A file or a folder; a (T, C) array with the streams side by side; a tuple or a
            dictionary of one video's streams; or a list of any of these.
        ranked: Give all detections, as ``tools/test.py`` does, instead of the clean list.
        threshold: The least score to keep; by default the decoder's cut-off for the clean list.
        duration, fps: The video's, where features need them and no ``gt.json`` above them tells.

    Returns:
        A :class:`~acsnet_mm.formats.Localization`; a list of them for a folder or a list.
    """
    options = ranked, threshold, duration, fps
    several = source if isinstance(source, list) else [source]
    if all(isinstance(item, str | Path) for item in several):
        sources = model.find_sources(several)
        found = [model.localize_file(file, *options) for file in sources]
        return found if several is source or Path(source).expanduser().is_dir() else found[0]
    if any(isinstance(item, str | Path | list) for item in several):
        return [inference_localizer(model, item, *options) for item in several]
    video = Video('array', duration=duration, fps=fps)
    found = _localize_arrays(model, several, video, ranked, threshold)
    return found if several is source else found[0]
