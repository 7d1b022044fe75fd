"""What verdicts gain: mAP against their number, from the queue and at random.

The reviews are simulated from the training videos' true times. A question that overlaps an
instance of its class is marked correct and given that instance's boundaries; any other is wrong.
Only ACSNet+'s closed-form stage reads verdicts, so only that is run again.
"""

import argparse
import csv
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np

from acsnet_mm.apis import init_localizer, load_config, train_localizer
from acsnet_mm.cli.tables import format_table
from acsnet_mm.datasets import FeatureDataset
from acsnet_mm.decoding.questions import queue_by_turns
from acsnet_mm.formats import read_ground_truth
from acsnet_mm.structures import Events, Localization
from acsnet_mm.temporal import iou

#: The video, the label, the segment and the score.
Question = tuple[str, str, np.ndarray, float]


def listed(found: list[Localization], which: str) -> list[Question]:
    """The ``questions`` or the ``events`` of all videos, the highest score first."""
    rows = [
        (video.name, *row)
        for video in found
        for events in [getattr(video, which)]
        for row in zip(events.labels, events.segments, events.scores, strict=True)
    ]
    return sorted(rows, key=lambda row: -row[3])


def write_review(path: Path, questions: list[Question], truth: dict[str, Events]) -> None:
    with path.open('w', newline='') as file:
        sheet = csv.writer(file)
        sheet.writerow(['video', 'label', 'start', 'end', 'verdict'])
        for video, label, segment, _ in questions:
            own = truth[video].segments[np.isin(truth[video].labels, [label])]
            if (overlap := iou(own, segment)).any():
                sheet.writerow([video, label, *own[overlap.argmax()], 'correct'])
            else:
                sheet.writerow([video, label, *segment, 'wrong'])


def score_after(runner: Any, questions: list[Question], truth: dict[str, Events]) -> float:
    write_review(review := Path(runner.work_dir, 'review.csv'), questions, truth)
    runner.model.finish(FeatureDataset(runner.cfg.data_root, reviews=[review]))
    return 100 * runner.test()['localization/average_mAP']


def first_model(root: Path, work_dir: str, seed: int) -> tuple[Any, list[Localization]]:
    """A run on video-level labels, and its results on its own training videos."""
    options = {'randomness.seed': seed, 'log_level': 'ERROR', 'test_evaluator.iou': '0.1:0.1:0.5'}
    runner = train_localizer(load_config('acsnet_plus', root, work_dir, options))
    model, data = init_localizer(work_dir), runner.train_dataloader.dataset
    found = [model.localize(data.streams(i), video) for i, video in enumerate(data.videos)]
    return runner, queue_by_turns(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('root', type=Path, help='a data root whose training videos have times')
    parser.add_argument('--seeds', type=int, default=3)
    parser.add_argument('--verdicts', type=int, nargs='+', default=[100, 200, 400])
    args = parser.parse_args()
    truth = {k: v.known_events for k, v in read_ground_truth(args.root).videos.items()}

    scores: dict[tuple[int, str], list[float]] = defaultdict(list)
    for seed in range(args.seeds):
        with tempfile.TemporaryDirectory() as work_dir:
            runner, found = first_model(args.root, work_dir, seed)
            before = 100 * runner.test_evaluator.metrics[0].summary['average_mAP']
            events = listed(found, 'events')
            shuffled = [events[i] for i in np.random.default_rng(seed).permutation(len(events))]
            for order, questions in dict(queue=listed(found, 'questions'), random=shuffled).items():
                scores[0, order].append(before)
                for count in args.verdicts:
                    scores[count, order].append(score_after(runner, questions[:count], truth))
            print(f'seed {seed}:', {k: round(v[-1], 1) for k, v in scores.items()}, file=sys.stderr)

    def cell(values: list[float]) -> str:
        return f'{np.mean(values):.1f} ± {np.std(values, ddof=min(len(values) - 1, 1)):.1f}'

    print(f'{args.root}: average mAP at IoU 0.1:0.1:0.5, activitynet protocol, {args.seeds} seeds')
    rows = [
        [str(n), cell(scores[n, 'queue']), cell(scores[n, 'random'])] for n in [0, *args.verdicts]
    ]
    print(format_table(['simulated verdicts', 'from the queue', 'on random detections'], rows))


if __name__ == '__main__':
    main()
