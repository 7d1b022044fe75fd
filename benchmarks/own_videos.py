"""From H.264 files and video-level labels to events, with the three commands of the guide.

The videos are rendered (see benchmarks/rendering.py), and the target is 60 mAP at IoU 0.5 on
unseen ones, where true scene extents and fixed windows each score under 30. A second run reuses
the videos and their features.

    python -m benchmarks.own_videos
"""

import argparse
import contextlib
import io
from pathlib import Path

import numpy as np

from acsnet_mm.cli import main
from acsnet_mm.evaluation import evaluate
from acsnet_mm.formats import read_detections, read_ground_truth, select_subset
from acsnet_mm.structures import Detections, Events

from .rendering import Shot, render_set

IOU = [0.3, 0.5, 0.7]


def acsnet(*arguments: object) -> None:
    with contextlib.redirect_stdout(io.StringIO()):
        if code := main([str(argument) for argument in arguments]):
            raise SystemExit(code)


def _guess(shots: list[Shot], segments: np.ndarray, rng: np.random.Generator) -> Events:
    """The segments under the video's true label, in random order."""
    label = next(shot.label for shot in shots if shot.label)
    return Events(segments, [label] * len(segments), rng.random(len(segments)))


def scene_extents(plans: dict[str, list[Shot]]) -> Detections:
    """What a model would find that sees scenes perfectly, and actions not at all."""
    rng = np.random.default_rng(0)
    return {
        name: _guess(shots, np.array([[s.start, s.end] for s in shots if s.label]), rng)
        for name, shots in plans.items()
    }


def fixed_windows(plans: dict[str, list[Shot]], seconds: float) -> Detections:
    """Windows of one length from the start of each video to its end."""
    rng = np.random.default_rng(0)
    return {
        name: _guess(shots, np.arange(0, shots[-1].end, seconds)[:, None] + [0, seconds], rng)
        for name, shots in plans.items()
    }


def run() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--folder', type=Path, default=Path('work_dirs/own_videos'))
    parser.add_argument('--data-root', type=Path, help='default: FOLDER/data')
    parser.add_argument('--config', default='acsnet_plus')
    parser.add_argument('--seeds', type=int, default=3)
    parser.add_argument('--rgb', nargs='+', help="acsnet extract's option")
    parser.add_argument('--cfg-options', nargs='+', default=[])
    parser.add_argument('--quick', action='store_true', help='predict from features on seed 0 too')
    args = parser.parse_args()
    folder, data = args.folder, args.data_root or args.folder / 'data'

    plans = render_set(folder)
    rgb = ['--rgb', *args.rgb] if args.rgb else []
    acsnet('extract', folder / 'videos', '--labels', folder / 'labels.csv', '--out', data, *rgb)
    videos = select_subset(read_ground_truth(data), 'test')

    def score(detections: Detections) -> np.ndarray:
        found = {f'test/{Path(name).name}': events for name, events in detections.items()}
        return 100 * evaluate(videos, found, IOU).mAP

    windows = [score(fixed_windows(plans, seconds)) for seconds in range(1, 11)]
    rows = {
        'true scene extents': [score(scene_extents(plans))],
        'fixed windows, best length': [np.max(windows, axis=0)],
        f'{args.config}, ranked': [],
        f'{args.config}, clean list': [],
    }
    for seed in range(args.seeds):
        work, features = folder / f'{Path(args.config).stem}-{seed}', data / 'features/rgb/test'
        where = '--data-root', data, '--work-dir', work, '--seed', seed
        acsnet('train', args.config, *where, '--cfg-options', 'log_level=ERROR', *args.cfg_options)
        # Video files give the same detections as their features, so once is enough.
        inputs = features if seed or args.quick else folder / 'videos/test'
        acsnet('predict', work, inputs, '--ranked', '--out', work / 'ranked.json')
        acsnet(
            'predict',
            work,
            features,
            '--out',
            work / 'clean.json',
            '--report',
            work / 'report.html',
        )
        rows[f'{args.config}, ranked'].append(score(read_detections(work / 'ranked.json')))
        rows[f'{args.config}, clean list'].append(score(read_detections(work / 'clean.json')))

    instances = sum(len(video.events or ()) for video in videos)
    print(f'Rendered videos: {len(videos)} unseen, {instances} actions; activitynet protocol')
    print(
        f'{f"mAP (%), {args.seeds} seeds, last checkpoint":38}', *(f'{f"IoU {x}":>12}' for x in IOU)
    )
    for name, scores in rows.items():
        cells = zip(np.mean(scores, 0), np.std(scores, 0, ddof=len(scores) > 1), strict=True)
        spread = len(scores) > 1
        print(
            f'{name:38}',
            *(f'{f"{m:.1f} +- {s:.1f}" if spread else f"{m:.1f}":>12}' for m, s in cells),
        )


if __name__ == '__main__':
    run()
