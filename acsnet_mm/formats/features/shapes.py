"""Arrays of features, and what they must be like."""

from collections.abc import Mapping

import numpy as np

from ...errors import InputError

#: How many crops of each frame the usual downloads keep features for.
CROP_COUNTS = (5, 10)
#: Flow needs a frame more than RGB, so real extractions may differ by this many snippets.
MAX_STREAM_GAP = 2
#: About ten weeks of video at 0.64 s a snippet.
MAX_SNIPPETS = 10_000_000


def as_snippets(array: np.ndarray, origin: object) -> np.ndarray:
    """A (T, C) array, without axes of length 1, and with any crops of (T, crops, C) averaged."""
    while array.ndim > 2 and 1 in array.shape:
        first_last = [*range(1, array.ndim), 0]
        array = array.squeeze(next(axis for axis in first_last if array.shape[axis] == 1))
    if array.ndim == 3 and array.shape[1] in CROP_COUNTS and array.dtype.kind in 'fiu':
        array = np.asarray(array).mean(axis=1, dtype=np.float32)
    check_array(array, origin)
    return array


def check_array(array: np.ndarray, origin: object) -> None:
    """Refuse anything but a (snippets, channels) table of numbers."""
    if array.ndim != 2 or array.dtype.kind not in 'fiu':
        raise InputError(
            f'{origin}: expected numbers of shape (snippets, channels), found {array.dtype} of '
            f'shape {array.shape}. A file may also be (snippets, 5 or 10 crops, channels)'
        )
    if array.size == 0:
        raise InputError(f'{origin}: empty (shape {array.shape})')
    if len(array) > MAX_SNIPPETS:
        raise InputError(
            f'{origin}: {len(array):,} snippets is past the limit of {MAX_SNIPPETS:,}; '
            'split the video'
        )


def check_finite(array: np.ndarray, origin: object) -> None:
    """Refuse NaN and infinity, which spread through a maximum and a minimum."""
    if not (np.isfinite(array.max()) and np.isfinite(array.min())):
        raise InputError(f'{origin}: holds NaN or infinite values')


def common_length(lengths: Mapping[str, int], origin: object) -> int:
    """The number of snippets to which a video's streams, of these lengths by name, are cut."""
    if max(lengths.values()) - min(lengths.values()) > MAX_STREAM_GAP:
        found = ' but '.join(f'{length} {name}' for name, length in lengths.items())
        raise InputError(
            f'{origin}: {found} snippets; the streams may differ by {MAX_STREAM_GAP} at most. If '
            "these are different kinds of features, set the data set's feature_dir to one"
        )
    return min(lengths.values())
