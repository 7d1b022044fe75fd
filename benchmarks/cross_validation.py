"""Whether the cross-validated verdict can be trusted.

It is compared with the held-out videos, and made again with shuffled and with planted labels.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from acsnet_mm.apis import load_config, train_localizer
from acsnet_mm.datasets import FeatureDataset
from acsnet_mm.evaluation.cross_validation import FOUND
from acsnet_mm.formats import read_ground_truth, select_subset, split_subsets

from .common import Row, print_rows

Labels = dict[str, list[str]]


def verdict(root: Path, labels: Labels, folder: Path) -> tuple[dict, Any]:
    """Train on these labels, with nothing held out."""
    document = json.loads((root / 'gt.json').read_text())
    document['database'] = {name: dict(labels=own) for name, own in labels.items()}
    (folder / 'gt.json').write_text(json.dumps(document))
    options = {'log_level': 'ERROR', 'train_dataloader.dataset.feature_dir': str(root.resolve())}
    cfg = load_config('acsnet_plus', folder, folder / 'run', {**options, 'randomness.seed': 0})
    model = train_localizer(cfg).model
    return json.loads((folder / 'run' / 'cross_validation.json').read_text()), model


def rates(result: dict) -> str:
    total = {
        k: sum(n[k] for n in result['per_class'].values())
        for k in next(iter(result['per_class'].values()))
    }
    found, wrong = total['found'] / total['videos'], total['wrongly_found'] / total['others']
    return f'found {found:.1%}, wrongly found {wrong:.1%}'


def held_out_rates(root: Path, model: Any) -> str:
    data = FeatureDataset(root, test_mode=True)
    samples = [model.predict([data.streams(i)])[0] for i in range(len(data))]
    found = np.array([sample.snippet_scores.video >= FOUND for sample in samples])
    has = np.array([np.isin(data.classes, video.labels) for video in data.videos])
    return f'found {found[has].mean():.1%}, wrongly found {found[~has].mean():.1%}'


def plant(labels: Labels, rng: np.random.Generator) -> Labels:
    """For a tenth of the videos, labels with a class that they lack in place of one they have."""
    classes, planted = sorted(set().union(*labels.values())), {}
    for name in rng.choice(list(labels), len(labels) // 10, replace=False).tolist():
        wrong = rng.choice([label for label in classes if label not in labels[name]])
        planted[name] = [str(wrong), *rng.permutation(labels[name])[1:].tolist()]
    return planted


def measure(root: Path, folder: Path) -> Iterator[Row]:
    truth, rng = read_ground_truth(root, times=False), np.random.default_rng(0)
    labels = {v.name: list(v.labels) for v in select_subset(truth, split_subsets(truth)[0])}
    result, model = verdict(root, labels, folder)
    yield f'{root.name}, cross-validated', rates(result), ''
    yield '  held out', held_out_rates(root, model.eval()), 'within 10 points'
    yield (
        '  videos listed with the true labels',
        f'{len(result["doubtful_videos"])} of {len(labels)}',
        '',
    )

    others = rng.permutation(list(labels))
    result, _ = verdict(root, {a: labels[b] for a, b in zip(labels, others, strict=True)}, folder)
    yield '  shuffled labels', f'{rates(result)}; beats chance: {result["beats_chance"]}', 'chance'

    planted = plant(labels, rng)
    listed = [
        each['video'] for each in verdict(root, labels | planted, folder)[0]['doubtful_videos']
    ]
    share = f'{len(planted.keys() & listed)} of {len(planted)}, among {len(listed)} listed'
    yield '  planted wrong labels that are listed', share, '80%'


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('roots', type=Path, nargs='+', help='data roots with held-out videos')
    for each in parser.parse_args().roots:
        with tempfile.TemporaryDirectory() as scratch:
            print_rows(measure(each, Path(scratch)))
