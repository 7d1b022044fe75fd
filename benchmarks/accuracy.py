"""The accuracy of ACSNet+ over seeds, beside baselines, with parts off, and with times.

Each set is a data root FOLDER/NAME; docs/results.md describes them. One that is missing is
skipped, except that simulated and made-up ones are made on first use. A sibling NAME_long with the
same training videos is scored too. Results are saved as they come, so a stopped run can go on.
"""

import argparse
import contextlib
import json
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from acsnet_mm.apis import init_localizer, load_config, train_localizer
from acsnet_mm.datasets import FeatureDataset
from acsnet_mm.decoding import LevelDecoder
from acsnet_mm.models.branches import AssignmentBranch

from .baselines import markdown
from .common import TIMELINES, add_folder_argument, simulated
from .interpolated import interpolated
from .overlaid import overlaid
from .scoring import no_localization, score, score_joined

REAL = ('hapt', 'captaincook', 'ucf101', 'urfall', 'ucf')
SETS = (*REAL, 'hapt_overlaid', 'captaincook_overlaid', 'hapt_interpolated', *TIMELINES)
IOU = defaultdict(lambda: '0.1:0.1:0.5', thumos='0.3:0.1:0.7', anet='0.5:0.05:0.95')
#: The paper's own config for each of its benchmarks. Other sets get ``acsnet``.
PAPER = dict(thumos='acsnet_i3d_thumos', anet='acsnet_i3d_anet12', ucf='acsnet_i3d_ucf_crime')
#: The settings of the ``AssignmentBranch`` for each row.
ABLATIONS: dict[str, dict[str, Any]] = {
    'without assignment': dict(rounds=0),
    'without context subtraction': dict(context=0, first_context=0),
    'without the shared response': dict(shared=0),
    'without presence': dict(presence_power=0),
    'as if actions took turns': dict(rivalry=1),
    "without ACSNet's evidence": dict(acsnet_weight=0),
    'other random features and folds': dict(seed=1),
}
#: A row's name, the name of the data root that it was scored on, and its figures.
Results = Iterator[tuple[str, str, dict[str, float]]]


class Run:
    """One seed on one data root. Each of its public methods measures the rows of one table."""

    def __init__(self, root: Path, seed: int, work_dir: Path) -> None:
        self.root, self.seed, self.work_dir, self.iou = root, seed, work_dir, IOU[root.name]
        roots = [root, root.with_name(f'{root.name}_long')]
        self.tests = {x.name: FeatureDataset(str(x), test_mode=True) for x in roots if x.exists()}

    def _trained(self, config: str) -> Any:
        folder = self.work_dir / config
        if not (folder / 'last_checkpoint').exists():
            options = {
                'randomness.seed': self.seed,
                'log_level': 'ERROR',
                'model.in_channels': None,
            }
            train_localizer(load_config(config, self.root, folder, options), validate=False)
        return init_localizer(folder)

    def _scores(self, row: str, model: Any, decoder: Any) -> Results:
        for name, test in self.tests.items():
            yield row, name, score(model, decoder, test, self.iou)

    def _refitted(self, row: str, data: FeatureDataset, **settings: Any) -> Results:
        """Only the closed-form fit reads these settings and any times, so the steps are reused."""
        model = self._trained('acsnet_plus').model
        shape = model.num_classes, list(model.widths.values()), model.alpha
        branch = AssignmentBranch(*shape, **settings)
        model.branches['assignment'] = branch.to(model.standardizer.mean.device)
        model.finish(data)
        yield from self._scores(row, model, LevelDecoder())

    def acsnet_plus(self) -> Results:
        start = time.process_time()
        localizer = self._trained('acsnet_plus')
        yield 'ACSNet+', self.root.name, {'training, CPU seconds': time.process_time() - start}
        model, decoder, test = localizer.model, localizer.decoder, self.tests[self.root.name]
        yield from self._scores('ACSNet+', model, decoder)
        yield 'ACSNet+, videos joined', self.root.name, score_joined(model, decoder, test, self.iou)
        if self.seed == 0:  # it draws no random numbers
            train = FeatureDataset(str(self.root))
            for name, test in self.tests.items():
                yield 'no localization', name, no_localization(train, test, self.iou)

    def _baseline(self, config: str) -> Results:
        localizer = self._trained(config)
        return self._scores(config, localizer.model, localizer.decoder)

    def acsnet(self) -> Results:
        return self._baseline(PAPER.get(self.root.name, 'acsnet'))

    def mil(self) -> Results:
        return self._baseline('mil')

    def ablation(self) -> Results:
        for row, settings in ABLATIONS.items():
            yield from self._refitted(row, FeatureDataset(str(self.root)), **settings)

    def supervision(self) -> Results:
        """Clicks fall at random within each true instance. Nothing if training has no times."""
        for row in ('a tenth timed', 'clicks', 'all times'):
            rng = np.random.default_rng(self.seed)
            content = json.loads((self.root / 'gt.json').read_text())
            videos = content['database'].values()
            timed = [x for x in videos if x['subset'] == 'train' and x.get('annotations')]
            if not timed:
                return
            for place, video in zip(rng.permutation(len(timed)), timed, strict=True):
                if row == 'clicks':
                    for event in video['annotations']:
                        event['segment'] = [rng.uniform(*event['segment'])] * 2
                elif row == 'a tenth timed' and place >= len(timed) / 10:
                    video['labels'] = sorted({event['label'] for event in video.pop('annotations')})
            (file := self.work_dir.resolve() / 'times.json').write_text(json.dumps(content))
            data = FeatureDataset(str(self.root), ann_file=str(file), use_times=True)
            yield from self._refitted(row, data)


TABLES = ('acsnet_plus', 'acsnet', 'mil', 'ablation', 'supervision')


def print_tables(results: list) -> None:
    """One table for each figure. A cell has the mean, the deviation, and the number of seeds."""
    values: dict = defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for row, name, figures in results:
        for figure, value in figures.items():
            values[figure][row][name].append(value)

    def cell(seeds: list[float]) -> str:
        deviation = f' ± {np.std(seeds, ddof=1):.1f}' if len(seeds) > 1 else ''
        return f'{np.mean(seeds):.1f}{deviation} ({len(seeds)})' if seeds else ''

    names = list(dict.fromkeys(name for _, name, _ in results))
    print('Last checkpoint, activitynet protocol. The features of thumos and anet are simulated.')
    for figure, rows in values.items():
        cells = {row: {name: cell(each[name]) for name in names} for row, each in rows.items()}
        print(f'\n{markdown(figure, cells)}')


def data_root(folder: Path, name: str) -> Path:
    if name in TIMELINES:
        return simulated(folder, name)
    if name.endswith('_overlaid'):
        return overlaid(folder / name.removesuffix('_overlaid'))
    if name.endswith('_interpolated'):
        return interpolated(folder / name.removesuffix('_interpolated'))
    return folder / name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('table', nargs='?', choices=['all', *TABLES], default='all')
    parser.add_argument('data', nargs='*', default=SETS, help='default: %(default)s')
    parser.add_argument('--seeds', type=int, default=5)
    add_folder_argument(parser)
    args = parser.parse_args()

    roots = [data_root(args.folder, name) for name in args.data]
    if missing := [str(root) for root in roots if not root.exists()]:
        print(f'Skipped, because they are missing: {", ".join(missing)}')
    results = []
    for table in TABLES if args.table == 'all' else [args.table]:
        for seed in range(args.seeds):
            for root in filter(Path.exists, roots):
                work_dir = args.folder / 'accuracy' / f'{root.name}_{seed}'
                if not (saved := work_dir / f'{table}.json').exists():
                    work_dir.mkdir(parents=True, exist_ok=True)
                    with contextlib.redirect_stdout(sys.stderr):
                        measured = getattr(Run(root, seed, work_dir), table)()
                        saved.write_text(json.dumps(list(measured)))
                results += json.loads(saved.read_text())
                print(f'{saved}: {saved.read_text()}', file=sys.stderr, flush=True)
    print_tables(results)


if __name__ == '__main__':
    main()
