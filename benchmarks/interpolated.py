"""A made-up set with a high frame rate: another set's rows, interpolated to six times as many."""

import json
from pathlib import Path

import numpy as np
from scipy.ndimage import zoom

FACTOR = 6


def interpolated(source: Path) -> Path:
    """The data root ``SOURCE_interpolated``, made on first use if the source is there."""
    root = source.with_name(f'{source.name}_interpolated')
    if root.exists() or not source.exists():
        return root
    partial = root.with_suffix('.partial')
    for file in source.glob('features/**/*.npy'):
        (out := partial / file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        np.save(out, zoom(np.load(file), (FACTOR, 1), order=1, mode='nearest', grid_mode=True))
    content = json.loads((source / 'gt.json').read_text())
    content['time_grid']['fps'] *= FACTOR
    content['simulated'] = True
    (partial / 'gt.json').write_text(json.dumps(content))
    return partial.rename(root)
