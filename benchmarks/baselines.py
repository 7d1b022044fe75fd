"""Average mAP and training time of several configs on several data roots, over seeds.

Each result is saved as it comes, so a run that was stopped goes on where it was. If a data root
has a sibling NAME_long with the same training videos, the models are scored on that one too.
"""

import argparse
import contextlib
import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from acsnet_mm.apis import load_config, score_localizer, train_localizer
from acsnet_mm.datasets import FeatureDataset

from .common import add_folder_argument

CONFIGS = ['mil', 'acsnet', 'basnet', 'cola', 'delu']
IOU = '0.1:0.1:0.5'


def measure(config: str, root: Path, seed: int, work_dir: Path) -> dict[str, Any]:
    """The CPU seconds of one training run, and its average mAP in per cent by data root."""
    options = {'randomness.seed': seed, 'log_level': 'ERROR', 'test_evaluator.iou': IOU}
    if Path(config).stem == 'delu' and len(FeatureDataset(root).widths) == 1:
        options['model.streams'] = ['first_half', 'second_half']
    start = time.process_time()
    train_localizer(load_config(config, root, work_dir, options), validate=False)
    seconds, scores = time.process_time() - start, {}
    for test in root, root.with_name(f'{root.name}_long'):
        if test.exists():
            cfg = load_config(config, test, work_dir / test.name, options)
            summary = score_localizer(cfg, work_dir).test_evaluator.metrics[0].summary
            scores[test.name] = 100 * summary['average_mAP']
    return dict(seconds=seconds, mAP=scores)


def markdown(title: str, cells: dict[str, dict[str, str]]) -> str:
    """A table of cells, by row and then by column."""
    columns = list(next(iter(cells.values())))
    rows = [[title, *columns], ['---'] * (len(columns) + 1)]
    rows += [[name, *row.values()] for name, row in cells.items()]
    return '\n'.join(f'| {" | ".join(row)} |' for row in rows)


def tables(results: dict[str, dict[str, list[dict]]]) -> str:
    """The scores and the times, given each seed's result by config and then by data root."""
    scores: dict[str, dict[str, str]] = {config: {} for config in results}
    times: dict[str, dict[str, str]] = {config: {} for config in results}
    for config, by_root in results.items():
        for root, runs in by_root.items():
            times[config][root] = f'{np.median([run["seconds"] for run in runs]):.0f}'
            for test in runs[0]['mAP']:
                values = np.array([run['mAP'][test] for run in runs])
                deviation = f' ± {values.std(ddof=1):.1f}' if len(runs) > 1 else ''
                scores[config][test] = f'{values.mean():.1f}{deviation}'
    return f'{markdown("Average mAP, %", scores)}\n\n{markdown("Training, CPU seconds", times)}'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('roots', nargs='+', type=Path, metavar='DATA_ROOT')
    parser.add_argument('--configs', nargs='+', default=CONFIGS)
    parser.add_argument('--seeds', type=int, default=3)
    add_folder_argument(parser)
    args = parser.parse_args()

    results: dict = {config: {root.name: [] for root in args.roots} for config in args.configs}
    for seed in range(args.seeds):
        for root in args.roots:
            for config in args.configs:
                work_dir = args.folder / 'baselines' / root.name / f'{Path(config).stem}_{seed}'
                saved = work_dir / 'result.json'
                if not saved.exists():
                    with contextlib.redirect_stdout(sys.stderr):
                        saved.write_text(json.dumps(measure(config, root, seed, work_dir)))
                results[config][root.name].append(json.loads(saved.read_text()))
                print(f'{work_dir}: {saved.read_text()}', file=sys.stderr, flush=True)
        print(f'\nSeeds: {seed + 1}. Last checkpoint, IoU {IOU}, activitynet protocol.\n')
        print(tables(results), flush=True)


if __name__ == '__main__':
    main()
