"""Smoothing a curve over time."""

import numpy as np
from scipy.ndimage import gaussian_filter1d


def smooth(curve: np.ndarray, sigma: float) -> np.ndarray:
    """A (T, ...) curve under a Gaussian. Its ends are repeated: zeros would favour the middle."""
    return gaussian_filter1d(curve, sigma, axis=0, mode='nearest') if sigma > 0.15 else curve
