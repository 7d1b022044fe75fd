"""Render a labelled set of H.264 videos in which appearance alone cannot time the actions.

The four actions differ only in motion. Each has its own scene, in which the same kind of figure
idles for longer than it acts. Between the scenes are shots of other places, with other figures
wandering about. The camera drifts or pans throughout, and every frame has sensor noise.

    python -m benchmarks.rendering FOLDER
"""

import argparse
import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

WIDTH, HEIGHT, FPS = 256, 144, 25
ACTIONS = ('bounce', 'shuttle', 'spin', 'pulse')
_SCENE_HUES = (15, 55, 105, 150)  # of 180
_MARGIN = 110  # pixels of backdrop around the picture, for the camera to move in


@dataclass(frozen=True)
class Shot:
    """Seconds of a shot, and for a scene its action's class and seconds."""

    start: float
    end: float
    label: str | None = None
    action: tuple[float, float] = (0, 0)


def plan(label: str, rng: np.random.Generator) -> list[Shot]:
    """One or two scenes between other shots. An action fills 25 to 45% of its scene."""
    shots = [Shot(0, round(rng.uniform(2, 6), 2))]
    for _ in range(rng.integers(1, 3)):
        start, length = shots[-1].end, rng.uniform(2, 5.5)
        idle = length / rng.uniform(0.25, 0.45) - length
        begin = start + idle * rng.uniform(0.15, 0.85)
        end = round(start + idle + length, 2)
        shots.append(Shot(start, end, label, (round(begin, 2), round(begin + length, 2))))
        shots.append(Shot(end, round(end + rng.uniform(2, 6), 2)))
    return shots


def _colour(rng: np.random.Generator, hue: float | None = None) -> list[int]:
    hue = rng.uniform(0, 180) if hue is None else (hue + rng.normal(0, 6)) % 180
    hsv = np.array([[[hue, rng.uniform(50, 170), rng.uniform(90, 220)]]], np.uint8)
    return cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)[0, 0].tolist()


def _backdrop(label: str | None, rng: np.random.Generator) -> np.ndarray:
    """A class's scenes share a hue and a kind of scenery; other places have any."""
    kind = ACTIONS.index(label) if label else len(ACTIONS)
    hue = _SCENE_HUES[kind] if label else None
    size = np.array([WIDTH, HEIGHT]) + 2 * _MARGIN
    image = np.full((size[1], size[0], 3), _colour(rng, hue), np.uint8)
    for _ in range(70):
        x, y = rng.integers(size).tolist()
        r, colour = int(rng.integers(8, 26)), _colour(rng, hue)
        if kind == 0:
            cv2.rectangle(image, (x, y), (x + 2 * r, y + r), colour, -1)
        elif kind == 1:
            cv2.fillPoly(image, [np.array([[x, y - 2 * r], [x - r, y], [x + r, y]])], colour)
        elif kind == 2:
            cv2.circle(image, (x, y), r, colour, 3, cv2.LINE_AA)
        elif kind == 3:
            cv2.line(image, (x, y), (x + 3 * r, y + 3 * r), colour, 4, cv2.LINE_AA)
        else:
            cv2.ellipse(image, (x, y), (2 * r, r), rng.uniform(0, 180), 0, 360, colour, -1)
    grain = cv2.GaussianBlur(rng.normal(0, 25, image.shape[:2]), (0, 0), 1.5)
    return (image + grain[..., None]).clip(0, 255).astype(np.uint8)


class _Figure:
    """A five-armed figure of any colour and size, which wanders and sways a little."""

    def __init__(self, rng: np.random.Generator, roaming: float) -> None:
        self.home = rng.uniform(0.25, 0.75, 2) * (WIDTH, HEIGHT)
        self.radius, self.angle = rng.uniform(15, 26), rng.uniform(0, 2 * np.pi)
        self.colours = rng.integers(0, 256, (5, 3)).tolist()
        self.wander = roaming, rng.uniform(0.3, 0.9, 3), rng.uniform(0, 2 * np.pi, 3)
        self.pace = rng.uniform(4, 8) * rng.choice([-1, 1])  # radians a second

    def draw(self, image: np.ndarray, time: float, label: str | None, acted: float) -> None:
        """Draw it ``acted`` seconds into its action. It stays as the action leaves it."""
        reach, rates, phases = self.wander
        sway, phase = np.sin(rates * time + phases), self.pace * acted
        centre, radius, angle = (
            self.home + reach * sway[:2],
            self.radius,
            self.angle + 0.3 * sway[2],
        )
        if label == 'bounce':
            centre = centre + np.array([0, 0.8 * radius * np.sin(phase)])
        elif label == 'shuttle':
            centre = centre + np.array([radius * np.sin(phase), 0])
        elif label == 'spin':
            angle += 0.7 * phase
        elif label == 'pulse':
            radius *= 1 + 0.35 * np.sin(phase)
        for arm, colour in enumerate(self.colours):
            turns = angle + 2 * np.pi / 5 * (arm + np.array([0, -0.5, 0, 0.5]))
            corners = np.c_[np.cos(turns), np.sin(turns)] * radius * np.c_[[0, 0.6, 1.1, 0.6]]
            points = ((centre + corners) * 16).astype(np.int32)
            cv2.fillPoly(image, [points], colour, cv2.LINE_AA, shift=4)


def draw(shots: list[Shot], rng: np.random.Generator) -> Iterator[np.ndarray]:
    """The (HEIGHT, WIDTH, 3) frames of a video."""
    noise = rng.normal(0, 2, (16, HEIGHT, WIDTH, 3)).round().astype(np.int16)
    for shot in shots:
        backdrop = _backdrop(shot.label, rng)
        actor = _Figure(rng, 8 if shot.label else 35)
        others = [_Figure(rng, 25) for _ in range(rng.integers(2))]
        pan = rng.uniform(-1, 1, 2) * (_MARGIN - 10) * rng.choice([0.05, 1])
        for frame in range(round(shot.start * FPS), round(shot.end * FPS)):
            time = frame / FPS
            shift = _MARGIN + pan * np.sin(0.15 * (time - shot.start))
            image = cv2.warpAffine(backdrop, np.c_[np.eye(2), -shift], (WIDTH, HEIGHT))
            for other in others:
                other.draw(image, time, None, 0)
            actor.draw(image, time, shot.label, np.clip(time, *shot.action) - shot.action[0])
            yield (image + noise[rng.integers(len(noise))]).clip(0, 255).astype(np.uint8)


def encode(path: Path, frames: Iterable[np.ndarray], fps: int = FPS, crf: int = 23) -> None:
    """Write RGB frames as H.264."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), 'w') as output:
        options = {'crf': str(crf), 'preset': 'veryfast', 'threads': '1'}
        stream = output.add_stream('libx264', fps, options)
        for index, frame in enumerate(frames):
            if index == 0:
                stream.codec_context.height, stream.codec_context.width = frame.shape[:2]
            output.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format='rgb24')))
        output.mux(stream.encode())


def render_set(folder: Path, train: int = 40, test: int = 24) -> dict[str, list[Shot]]:
    """Write ``videos/`` and ``labels.csv``, which has times for the test videos only.

    Videos that are already there are kept. Returns each test video's shots.
    """
    rows: list[tuple] = [('video', 'labels', 'subset', 'start', 'end')]
    plans = {}
    for subset, count in ('train', train), ('test', test):
        for index in range(count):
            rng = np.random.default_rng([subset == 'test', index])
            name, label = f'{subset}/{index:03}', ACTIONS[index % len(ACTIONS)]
            shots, path = plan(label, rng), folder / 'videos' / f'{name}.mp4'
            if not path.exists():
                encode(folder / 'rendering.mp4', draw(shots, rng))
                path.parent.mkdir(parents=True, exist_ok=True)
                (folder / 'rendering.mp4').replace(path)
            if subset == 'test':
                plans[name] = shots
                rows += [(f'{name}.mp4', label, subset, *s.action) for s in shots if s.label]
            else:
                rows.append((f'{name}.mp4', label, subset, '', ''))
    with (folder / 'labels.csv').open('w', newline='') as sheet:
        csv.writer(sheet).writerows(rows)
    return plans


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('folder', type=Path)
    render_set(parser.parse_args().folder)
