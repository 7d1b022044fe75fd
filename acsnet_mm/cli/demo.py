"""Simulate a small data set, train on its video-level labels, test, and draw the result."""

import argparse
from pathlib import Path

NOTE = 'Simulated data'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--work-dir', type=Path, default=Path('work_dirs/demo'))
    parser.add_argument('--config', default='acsnet_plus', help='default: %(default)s')


def run(args: argparse.Namespace) -> None:
    from ..simulation import make_timelines, write_simulated

    data, timelines = args.work_dir / 'data', make_timelines()
    print(f'1/3 Simulating {len(timelines)} videos. The scores say nothing about real ones.')
    write_simulated(timelines, data, dim=64)

    from ..apis import init_localizer, load_config, train_localizer
    from ..decoding.questions import queue_by_turns
    from ..report.figure import save_timeline
    from ..report.html import write_report

    print('2/3 Training on which actions each video contains, without any times', flush=True)
    options = {'model.num_classes': None, 'model.in_channels': None, 'randomness.seed': 0}
    cfg = load_config(args.config, data, args.work_dir, {**options, 'log_level': 'ERROR'})
    runner = train_localizer(cfg)
    print(f'3/3 Testing the last checkpoint\n\n{runner.test_evaluator.metrics[0].report}\n')

    localizer, dataset = init_localizer(args.work_dir), runner.test_dataloader.dataset
    found = [localizer.localize(dataset.streams(i), v) for i, v in enumerate(dataset.videos)]
    save_timeline(args.work_dir / 'timeline.png', found[:3], note=NOTE)
    write_report(
        args.work_dir / 'report.html', queue_by_turns(found), title='ACSNet demo', note=NOTE
    )
    print(f'Timeline picture: {args.work_dir / "timeline.png"}')
    print(f'Clickable report: {args.work_dir / "report.html"}')
