"""Train and test over several seeds, and print the mean and the deviation.

One config is shown beside the paper's row. Several configs, or the values of --vary, are compared
with the first, seed by seed. Finished seeds are not trained again.

Seed n runs in WORK_DIR/seed_n, or with several rows in WORK_DIR/ROW/seed_n. All figures are kept in
reproduce.json beside those folders.

examples:
  acsnet reproduce acsnet_i3d_thumos --data-root THUMOS14
  acsnet reproduce mil cola acsnet_plus --data-root data/ --seeds 3 --table table.md
  acsnet reproduce acsnet --data-root data/ --vary model.losses.guidance.loss_weight=1,0
"""

import argparse
import itertools
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..evaluation.seeds import deviation, paired_difference
from ..formats.outputs import check_outputs
from ..formats.safe_text import file_name
from .options import add_config_arguments, config_from
from .tables import TABLE_SUFFIXES, format_table, save_table

if TYPE_CHECKING:
    from mmengine import Config

Runs = list[dict[str, Any]]
OTHER_FIGURES = {
    'frame_auc': 'frame AUC, pooled',
    'frame_auc_within': 'frame AUC, within videos',
    'event_precision': 'clean list, precision@0.5',
    'event_recall': 'clean list, recall@0.5',
    'event_f1': 'clean list, F1@0.5',
    'false_alarms_per_hour': 'false alarms an hour',
    'video_top1': 'video-level top-1',
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser)
    add = parser.add_argument
    add('others', metavar='config', nargs='*', help='further configs, to compare with the first')
    add('--seeds', type=int, default=5, help='use seeds 0 to SEEDS - 1')
    add(
        '--vary',
        metavar='KEY=A,B',
        action='append',
        default=[],
        help='a row for each value of this setting; if repeated, for each combination',
    )
    add('--table', metavar='FILE', type=Path, help='save the comparison as .md, .csv or .tex')


def _variations(texts: list[str]) -> list[dict[str, Any]]:
    """Each combination of the values in ``KEY=A,B`` texts."""
    from mmengine import DictAction

    choices = []
    for text in texts:
        key, _, given = text.partition('=')
        values = DictAction._parse_iterable(given)
        if not isinstance(values, list | tuple):
            raise InputError(
                f'--vary takes a setting and two values or more, KEY=A,B, not {text!r}'
            )
        choices.append([(key, value) for value in values])
    return list(map(dict, itertools.product(*choices)))


def _configs(args: argparse.Namespace) -> dict[str, Config]:
    """The config of each row, by the row's name."""
    rows = list(itertools.product([args.config, *args.others], _variations(args.vary)))
    configs = {}
    for config, varied in rows:
        name = ' '.join([Path(config).stem, *(f'{key}={value}' for key, value in varied.items())])
        if name in configs:
            raise InputError(f'two rows would be called {name!r}: give each a name of its own')
        options = {**(args.cfg_options or {}), **varied}
        if 'randomness.seed' in options:
            raise InputError('randomness.seed would do nothing here: --seeds chooses the seeds')
        own = argparse.Namespace(**dict(vars(args), config=config, cfg_options=options))
        configs[name] = cfg = config_from(own)
        if len(rows) > 1 and (args.work_dir or varied):
            cfg.work_dir = str(Path(cfg.work_dir, file_name(name)))
    return configs


def _figures(summary: dict) -> dict[str, float]:
    """One run's figures by their printed names, the fractions as percentages."""
    by_iou = zip(summary.get('iou', ()), summary.get('mAP', ()), strict=True)
    figures = {f'mAP@{iou:g}': 100 * value for iou, value in by_iou}
    for key, name in {'average_mAP': 'average mAP', **OTHER_FIGURES}.items():
        if summary.get(key) is not None:
            figures[name] = summary[key] * (1 if key == 'false_alarms_per_hour' else 100)
    return figures


def _scope(run: dict[str, Any]) -> str:
    """What a run was scored on and trained on."""
    kind = f'simulated {run["subset"]}' if run['simulated'] else run['subset']
    scored = f'{run["protocol"]} protocol, {run["num_videos"]} ' if 'protocol' in run else ''
    trained = f'; trained on {run["supervision"]}' if run.get('supervision') else ''
    return f'{scored}{kind} videos{trained}'


def _print_beside_the_paper(runs: Runs, published: dict) -> None:
    paper = {f'mAP@{iou:g}': value for iou, value in published.get('mAP', ())}
    paper['average mAP'] = published.get('average')
    figures, rows = [_figures(run) for run in runs], []
    for name in figures[0]:
        values = [each[name] for each in figures]
        rows.append(
            [name, mean(values), deviation(values), min(values), max(values), paper.get(name)]
        )
    header = ['%', 'mean', 'deviation', 'lowest', 'highest', *(['paper'] if published else [])]
    print(f'Last checkpoint of {len(runs)} seeds, {_scope(runs[0])}')
    print(format_table(header, [row[: len(header)] for row in rows]))
    if published:
        print(
            f"The paper's row is on the real {published['features']} features of "
            f'{published["dataset"]}.'
        )


def _comparison(results: dict[str, Runs]) -> tuple[str, list[str], list[list]]:
    """The caption, header and rows of the table that compares each row with the first."""
    first = next(iter(results.values()))
    key = next((key for key in ('average_mAP', 'video_top1') if key in first[0]), None)
    if key is None or not all(key in runs[0] for runs in results.values()):
        raise InputError('these configs have no score in common: compare those that give mAP')
    scopes = {}
    for name, (run, *_) in results.items():
        iou = f'IoU {", ".join(f"{x:g}" for x in run["iou"])}, ' if key == 'average_mAP' else ''
        scopes[name] = iou + _scope(run)
    header = ['config', 'mean', 'deviation', 'difference', '95% from', '95% to', 'seconds']
    rows: list[list] = []
    for name, runs in results.items():
        values, baseline = ([100 * run[key] for run in each] for each in (runs, first))
        difference = [None] * 3 if runs is first else paired_difference(values, baseline)
        seconds = mean(run['seconds'] for run in runs)
        rows.append([name, mean(values), deviation(values), *difference, seconds])
    figure = 'Average mAP' if key == 'average_mAP' else 'Video-level top-1 accuracy'
    caption = f'{figure} in %, last checkpoint of {len(first)} seeds'
    if len(set(scopes.values())) == 1:
        return f'{caption}, {scopes[name]}', header, rows
    return caption, [*header, 'scoring'], [[*row, scopes[row[0]]] for row in rows]


def run(args: argparse.Namespace) -> None:
    from ..apis.experiments import reproduce

    if args.seeds < 1:
        raise InputError('--seeds must be at least 1')
    if args.table:
        if args.table.suffix.lower() not in TABLE_SUFFIXES:
            raise InputError(f'--table must end in {" or ".join(TABLE_SUFFIXES)}')
        check_outputs([args.table])
    configs = _configs(args)
    results = {name: reproduce(cfg, range(args.seeds)) for name, cfg in configs.items()}
    if len(results) == 1:
        (name,) = results
        _print_beside_the_paper(results[name], configs[name].get('published') or {})
    else:
        caption, header, rows = _comparison(results)
        print(caption, format_table(header, rows), sep='\n')
    if args.table:
        save_table(args.table, *_comparison(results))
