"""ACSNet and a small BMN, alone and combined, on simulated ActivityNet 1.2 features.

Needs ACSNET_TEST_DATA, for the real timelines. A seed takes about four minutes on one core.
"""

import argparse
import json
import os
import sys
import tempfile
from contextlib import redirect_stdout
from pathlib import Path

import numpy as np

from acsnet_mm.cli import main as acsnet
from acsnet_mm.evaluation import evaluate_files
from acsnet_mm.simulation import write_simulated

IOU = '0.5:0.05:0.95'
CHANNELS = 128
TARGET = 0.8
#: Each row's name, and its detections in a seed's folder.
ROWS = {
    'ACSNet alone': 'acsnet/detections.json',
    'BMN on pseudo-labels': 'pseudo/detections.json',
    '... rescored': 'pseudo/rescored.json',
    '... rescored without the contrast (control)': 'pseudo/control.json',
    '... rescored, and fused with ACSNet': 'pseudo/fused.json',
    'BMN on true boundaries': 'true/detections.json',
    '... rescored ': 'true/rescored.json',
    '... rescored without the contrast (control) ': 'true/control.json',
    '... rescored, and fused with ACSNet ': 'true/fused.json',
}


def simulate(root: Path, every: int) -> str:
    """Write the videos of every n-th class, and describe them."""
    timelines = Path(os.environ['ACSNET_TEST_DATA'], 'timelines', 'activitynet12.json')
    videos = json.loads(timelines.read_text())['database']
    labels = {name: {each['label'] for each in v['annotations']} for name, v in videos.items()}
    classes = set(sorted(set().union(*labels.values()))[::every])
    videos = {name: video for name, video in videos.items() if labels[name] <= classes}
    write_simulated(videos, root, CHANNELS)
    train = sum(video['subset'] == 'train' for video in videos.values())
    return f'{len(classes)} classes, {train:,} training and {len(videos) - train:,} test videos'


def run(*arguments: object) -> None:
    with redirect_stdout(sys.stderr):
        if acsnet(list(map(str, arguments))):
            raise SystemExit(f'failed: acsnet {" ".join(map(str, arguments))}')


def run_seed(config: str, root: Path, out: Path, seed: int) -> None:
    data, teacher, labels = ('--data-root', root), out / 'acsnet', out / 'labels'

    def train(config: str, folder: Path, *options: str) -> None:
        settings = '--cfg-options', 'log_level=ERROR', *options
        run('train', config, *data, '--work-dir', folder, '--seed', seed, *settings)

    train(config, teacher, 'model.num_classes=None', 'model.in_channels=None')
    run('pseudo-label', teacher, *data, '--out', labels)
    scores = f'test_evaluator.class_scores={teacher}'
    segments = f'train_dataloader.dataset.pseudo_labels={labels}'
    train('bmn_small_pseudo_anet12', out / 'pseudo', scores, segments)
    train('bmn_small_anet12', out / 'true', scores)
    for bmn in out / 'pseudo', out / 'true':
        run('rescore', teacher, bmn, *data, '--out', bmn / 'rescored.json')
        run('rescore', teacher, bmn, *data, '--out', bmn / 'control.json', '--proposal-weight', 1)
        run('fuse', teacher, bmn / 'rescored.json', '--out', bmn / 'fused.json')


def spread(fractions: np.ndarray) -> str:
    deviation = f' ± {100 * fractions.std(ddof=1):.1f}' if len(fractions) > 1 else ''
    return f'{100 * fractions.mean():.1f}{deviation}'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add('--config', default='acsnet_plus_i3d_anet12', help="ACSNet's (default: %(default)s)")
    add('--seeds', type=int, default=3, help='how many (default: %(default)s)')
    add('--every', type=int, default=5, help='use every n-th class (default: %(default)s)')
    add('--work-dir', type=Path, help='keep the data and the runs there')
    args = parser.parse_args()
    if 'ACSNET_TEST_DATA' not in os.environ:
        raise SystemExit('set ACSNET_TEST_DATA to the folder that holds timelines/')

    with tempfile.TemporaryDirectory() as scratch:
        work = args.work_dir or Path(scratch)
        data = simulate(work / 'data', args.every)
        folders = [work / f'seed_{seed}' for seed in range(args.seeds)]
        for seed, folder in enumerate(folders):
            run_seed(args.config, work / 'data', folder, seed)
        scores = {  # (seeds, thresholds)
            name: np.array([evaluate_files(work / 'data', f / path, IOU).mAP for f in folders])
            for name, path in ROWS.items()
        }

    print(f'Simulated features on ActivityNet 1.2 timelines: {data}. ACSNet is {args.config}.')
    print(f'mAP in %, activitynet protocol, last checkpoint, over {args.seeds} seeds.\n')
    print('| Detections | IoU 0.5 | 0.75 | 0.95 | Average |\n|---|---|---|---|---|')
    for name, mAP in scores.items():
        print('|', ' | '.join([name.strip(), *map(spread, [*mAP.T[[0, 5, 9]], mAP.mean(1)])]), '|')
    share = scores['BMN on pseudo-labels'].mean(1) / scores['BMN on true boundaries'].mean(1)
    print(
        f'\nBMN on pseudo-labels reaches {spread(share)}% of BMN on true boundaries: the target '
        f'of {TARGET:.0%} is {"met" if share.mean() >= TARGET else "missed"}.'
    )


if __name__ == '__main__':
    main()
