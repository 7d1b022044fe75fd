"""Short videos with many actions at once, made by adding up windows of a real set's videos."""

import json
from pathlib import Path

import numpy as np
import torch

from acsnet_mm.datasets import FeatureDataset

#: How many windows are added up, their least and greatest length, and an event's least, in rows.
LAYERS, LENGTHS, LEAST_EVENT = 5, (24, 48), 3


def _window(data: FeatureDataset, length: int, rng: np.random.Generator) -> tuple[np.ndarray, list]:
    """The features and the annotations, in rows, of a random stretch of a random video."""
    index = rng.choice(np.flatnonzero(np.array(data.lengths) > length))
    video, start = data.videos[index], rng.integers(data.lengths[index] - length)
    events = video.known_events
    segments = data.time_grid.to_positions(events.segments, video.duration, video.fps)
    annotations = [
        dict(label=label, segment=segment.tolist())
        for label, segment in zip(events.labels, (segments - start).clip(0, length), strict=True)
        if segment[1] - segment[0] >= LEAST_EVENT
    ]
    features = torch.cat(list(data.streams(index).values()), dim=1)[start : start + length]
    return features.float().numpy(), annotations


def overlaid(source: Path) -> Path:
    """The data root SOURCE_overlaid, made on first use. Each subset keeps to its own videos."""
    root = source.with_name(f'{source.name}_overlaid')
    if not source.exists() or (root / 'gt.json').exists():
        return root
    root.mkdir(exist_ok=True)
    rng, database = np.random.default_rng(0), {}
    subsets = dict(
        train=FeatureDataset(str(source), use_times=True),
        test=FeatureDataset(str(source), test_mode=True),
    )
    for subset, data in subsets.items():
        for number in range(2 * len(data)):
            name, length = f'{subset}_{number}', int(rng.integers(*LENGTHS))
            layers = [_window(data, length, rng) for _ in range(LAYERS)]
            np.save(root / f'{name}.npy', sum(features for features, _ in layers))
            annotations = [each for _, own in layers for each in own]
            database[name] = dict(subset=subset, duration=length, annotations=annotations)
    content = dict(time_grid=dict(fps=1, stride=1), simulated=True, database=database)
    (root / 'gt.json').write_text(json.dumps(content))
    return root
