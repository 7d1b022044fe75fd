"""Arrays of features, and what they must be like."""

from collections.abc import Mapping

import numpy as np

from ...errors import InputError
from ...structures import RGB_AND_FLOW

STREAMS = RGB_AND_FLOW
#: Flow needs a frame more than RGB, so real extractions may differ by this many snippets.
MAX_STREAM_GAP = 2
#: About a week of video at 0.64 s a snippet.
MAX_SNIPPETS = 1_000_000


def check_array(array: np.ndarray, origin: object) -> None:
    """Refuse anything but a (snippets, channels) table of numbers."""
    if array.ndim != 2 or array.dtype.kind not in 'fiu':
        raise InputError(
            f'{origin}: expected numbers of shape (snippets, channels), '
            f'found {array.dtype} of shape {array.shape}'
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
