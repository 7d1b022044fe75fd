"""Arrays of features, and the two streams that they hold."""

import numpy as np

from ...errors import InputError

STREAMS = ('rgb', 'flow')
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


def as_streams(arrays: list[np.ndarray], origin: object) -> tuple[np.ndarray, np.ndarray]:
    """RGB and flow of equal length, from one array that holds both or from one for each."""
    if len(arrays) == 1:
        half, odd = divmod(arrays[0].shape[1], 2)
        if odd:
            raise InputError(f'{origin}: {2 * half + 1} channels cannot be two equal streams')
        return arrays[0][:, :half], arrays[0][:, half:]
    rgb, flow = arrays
    if abs(len(rgb) - len(flow)) > MAX_STREAM_GAP:
        raise InputError(
            f'{origin}: {len(rgb)} RGB snippets but {len(flow)} of flow; '
            f'the streams may differ by {MAX_STREAM_GAP} at most'
        )
    length = min(len(rgb), len(flow))
    return rgb[:length], flow[:length]
