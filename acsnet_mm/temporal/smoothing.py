"""Smoothing a curve over time."""

import numpy as np


def smooth(curve: np.ndarray, sigma: float) -> np.ndarray:
    """A (T, ...) curve under a Gaussian. Its ends are repeated: zeros would favour the middle.

    Example:
        >>> smooth(np.array([0.0, 0, 1, 1]), sigma=0.5).round(1).tolist()
        [0.0, 0.1, 0.9, 1.0]
    """
    if sigma <= 0.15:
        return curve
    reach = int(4 * sigma + 0.5)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    padded = curve.take(np.arange(-reach, len(curve) + reach), axis=0, mode='clip')
    columns = padded.reshape(len(padded), -1).T
    smoothed = [np.convolve(column, kernel / kernel.sum(), 'valid') for column in columns]
    return np.array(smoothed, curve.dtype).T.reshape(curve.shape)
