import cv2
import numpy as np
import pytest

from acsnet_mm.extraction.flow import optical_flow
from acsnet_mm.extraction.motion import describe, remove_camera
from acsnet_mm.extraction.video import Snippet

SIZE, PIXELS = 256, 128 * 128


def texture(seed):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 400, (SIZE, SIZE)), (0, 0), 3)
    return np.dstack([(128 + noise).clip(0, 255).astype(np.uint8)] * 3)


def film(camera=(0, 0), thing=(0, 0), fps=12.5, seed=0):
    """A square before a backdrop; both move by so many pixels (x, y) a second."""
    times = np.floor(np.arange(8) / 12.5 * fps + 1e-9) / fps
    backdrop, square, frames = texture(seed), texture(seed + 1)[:64, :64], []
    for time in times:
        frame = np.roll(backdrop, np.round(time * np.array(camera)).astype(int), (1, 0))
        x, y = np.round(96 + (time - 0.3) * np.array(thing)).astype(int)
        frame[y : y + 64, x : x + 64] = square
        frames.append(frame)
    return Snippet(frames, times)


@pytest.mark.parametrize('fps', [12.5, 5])
def test_velocity_is_in_picture_sizes_a_second_at_any_frame_rate(fps):
    velocity, _ = optical_flow(film((50, -25), (50, -25), fps), PIXELS)
    assert velocity.shape == (7, 128, 128, 2)
    np.testing.assert_allclose(np.median(velocity, (1, 2)) * SIZE, [[50, -25]] * 7, atol=3)


def test_the_camera_is_told_from_what_moves_before_it():
    rest, camera = remove_camera(*optical_flow(film((50, 0), (50, 75)), PIXELS))
    np.testing.assert_allclose(camera[:, 0] * SIZE, [[50, 0]] * 7, atol=3)
    np.testing.assert_allclose(np.median(rest[3, 56:72, 56:72], (0, 1)) * SIZE, [0, 75], atol=5)
    assert np.abs(rest[:, 8:24, 8:120]).mean() * SIZE < 2


def test_stills_cuts_and_single_frames_are_no_motion():
    still = film()
    cut = Snippet(still.frames[:4] + film(seed=5).frames[4:], still.times)
    for snippet in still, cut, Snippet(still.frames, np.zeros(8)):
        assert describe(snippet).tolist() == [0] * 1132


def test_the_descriptor_follows_motion_and_not_appearance():
    motions = [(75, 0), (-75, 0), (0, 75), (25, 0)]
    first = np.array([describe(film(thing=motion)) for motion in motions])
    panned = [film((25, 25), np.add(motion, 25), seed=7) for motion in motions]
    second = np.array([describe(snippet) for snippet in panned])
    distances = np.linalg.norm(first[:, None] - second, axis=2)
    assert distances.argmin(1).tolist() == [0, 1, 2, 3]
