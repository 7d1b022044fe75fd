"""Predicting a long video in pieces, with the detections that the whole would give.

The network runs on overlapping pieces. Their class curves wait in a temporary file, from which the
decoder takes a few whole curves at a time, so that no event is cut, however long it is.
"""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO

import numpy as np

from ..decoding import Decoder
from ..models import WeakLocalizer
from ..models.standardizer import VideoInput
from ..progress import progress
from ..structures import Proposals, SnippetScores

#: The snippets of a piece, besides its overlap. A video of up to two is predicted whole.
PIECE = 2048
#: With many classes a piece is shorter, to have about this many values in its class curves.
PIECE_VALUES = 2**19
#: The decoder gets about this many values of the class curves at a time, and one curve at least.
DECODED_VALUES = 2**21


def _piece_length(model: WeakLocalizer) -> int:
    """No less than the reach, or most of the work would go into the overlaps."""
    return max(min(PIECE, PIECE_VALUES // model.num_classes), model.reach or 1)


def needs_pieces(model: WeakLocalizer, decoder: Decoder, length: int) -> bool:
    """Whether a video is long, and its scores depend on their surroundings only."""
    return length > 2 * _piece_length(model) and decoder.is_local and model.reach is not None


def _run_network(
    model: WeakLocalizer, read: Callable[[slice], VideoInput], length: int, curves: IO[bytes]
) -> SnippetScores:
    """Write the class curves as (N, T) float32, and return all that is small enough to hold."""
    reach, video = model.reach or 0, np.zeros(model.num_classes, np.float32)
    actionness = np.empty(length, np.float32)
    extras: dict[str, np.ndarray] = defaultdict(lambda: np.empty(length, np.float32))
    means: dict[str, np.ndarray] = {}
    size = _piece_length(model)
    for start in progress(range(0, length, size), 'Predicting', unit='piece', leave=False):
        end, first = min(start + size, length), max(start - reach, 0)
        piece = model.predict([read(slice(first, end + reach))])[0].snippet_scores
        own = slice(start - first, end - first)
        for label, curve in enumerate(piece.class_curves[own].T):
            curves.seek(4 * (label * length + start))
            curves.write(curve.tobytes())
        actionness[start:end] = piece.actionness[own]
        for name, curve in piece.extras.items():
            if curve.ndim == 1:
                extras[name][start:end] = curve[own]
        video = np.maximum(video, piece.video)
        for name, value in piece.video_extras.items():
            means[name] = means.get(name, 0) + value.astype(float) * (end - start) / length
    no_curves = np.zeros((length, 0), np.float32)
    return SnippetScores(model.classes, video, no_curves, actionness, dict(extras), means)


def _of_classes(scores: SnippetScores, labels: slice, curves: np.ndarray) -> SnippetScores:
    """The scores of some of the classes, given their curves."""
    extras = {
        name: values[labels] if values.shape[:1] == scores.video.shape else values
        for name, values in scores.video_extras.items()
    }
    classes, video = scores.classes[labels], scores.video[labels]
    return replace(scores, classes=classes, video=video, class_curves=curves, video_extras=extras)


def _decode(decoder: Decoder, scores: SnippetScores, curves: IO[bytes]) -> Iterator[Proposals]:
    count = max(DECODED_VALUES // len(scores), 1)
    likely = decoder.likely_labels(scores)
    curves.seek(0)
    for first in progress(range(0, len(scores.classes), count), 'Decoding', leave=False):
        block = np.frombuffer(curves.read(4 * count * len(scores)), np.float32)
        part = _of_classes(scores, slice(first, first + count), block.reshape(-1, len(scores)).T)
        found = decoder.decode(part, likely[(likely >= first) & (likely < first + count)] - first)
        yield replace(found, labels=found.labels + first)


def predict_in_pieces(
    model: WeakLocalizer,
    decoder: Decoder,
    read: Callable[[slice], VideoInput],
    length: int,
    least: float,
) -> tuple[SnippetScores, Proposals]:
    """A video's scores without their class curves, and its detections, best first.

    Args:
        read: Gives the streams of some of its ``length`` snippets.
        least: Detections that score less are dropped as they are found.
    """
    with tempfile.TemporaryFile() as curves:
        scores = _run_network(model, read, length, curves)
        parts = [found.select(found.scores >= least) for found in _decode(decoder, scores, curves)]
    found = Proposals.concatenate(parts)
    return scores, found.best_first()
