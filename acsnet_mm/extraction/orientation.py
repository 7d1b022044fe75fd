"""Turning and mirroring frames as a player does."""

from dataclasses import dataclass

import av
import numpy as np


@dataclass(frozen=True)
class Orientation:
    """What a video's display matrix does to its frames: first the transpose, then the flips."""

    transpose: bool
    flip_columns: bool
    flip_rows: bool

    @classmethod
    def of(cls, frame: av.VideoFrame) -> Orientation:
        """Read it from a frame. Angles are rounded to quarter turns."""
        if (stored := frame.side_data.get('DISPLAYMATRIX')) is None:
            return cls(False, False, False)
        (a, b), (c, d) = np.frombuffer(stored, np.int32).reshape(3, 3)[:2, :2]
        # The pixel at (x, y) is shown at (a x + c y, b x + d y).
        if abs(b) > abs(a):
            return cls(True, bool(c < 0), bool(b < 0))
        return cls(False, bool(a < 0), bool(d < 0))

    @property
    def is_mirrored(self) -> bool:
        """Whether no rotation alone does the same."""
        return self.transpose ^ self.flip_columns ^ self.flip_rows

    def apply(self, picture: np.ndarray) -> np.ndarray:
        """A decoded (H, W, 3) picture as it is shown."""
        if self.transpose:
            picture = picture.swapaxes(0, 1)
        if self.flip_columns:
            picture = picture[:, ::-1]
        if self.flip_rows:
            picture = picture[::-1]
        return np.ascontiguousarray(picture)
