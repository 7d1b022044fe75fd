"""Train and test a config over several seeds, and print mean and deviation beside the paper's row.

Seed n runs in WORK_DIR/seed_n. All figures are kept in WORK_DIR/reproduce.json.
"""

import argparse
from pathlib import Path
from statistics import mean, stdev

from ..errors import InputError
from .options import add_config_arguments, config_from
from .tables import format_table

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
    parser.add_argument('--seeds', type=int, default=5, help='use seeds 0 to SEEDS - 1')


def _figures(summary: dict) -> dict[str, float]:
    """One run's figures by their printed names, the fractions as percentages."""
    by_iou = zip(summary.get('iou', ()), summary.get('mAP', ()), strict=True)
    figures = {f'mAP@{iou:g}': 100 * value for iou, value in by_iou}
    for key, name in {'average_mAP': 'average mAP', **OTHER_FIGURES}.items():
        if summary.get(key) is not None:
            figures[name] = summary[key] * (1 if key == 'false_alarms_per_hour' else 100)
    return figures


def run(args: argparse.Namespace) -> None:
    from ..apis.experiments import reproduce
    from ..formats import write_json

    if args.seeds < 1:
        raise InputError('--seeds must be at least 1')
    cfg = config_from(args)
    summaries = reproduce(cfg, range(args.seeds))
    write_json(Path(cfg.work_dir, 'reproduce.json'), dict(runs=summaries))

    published, first = cfg.get('published') or {}, summaries[0]
    paper = {f'mAP@{iou:g}': value for iou, value in published.get('mAP', ())}
    paper['average mAP'] = published.get('average')
    runs = [_figures(summary) for summary in summaries]
    rows = []
    for name in runs[0]:
        values = [figures[name] for figures in runs]
        spread = stdev(values) if len(values) > 1 else None
        rows.append([name, mean(values), spread, min(values), max(values), paper.get(name)])
    header = ['%', 'mean', 'deviation', 'lowest', 'highest', 'paper']
    width = len(header) - (not published)
    scope = f'{first["protocol"]} protocol, {first["num_videos"]} ' if 'protocol' in first else ''
    print(
        f'Last checkpoint of {args.seeds} seeds, {scope}'
        f'{"simulated " * first["simulated"]}{first["subset"]} videos'
    )
    print(format_table(header[:width], [row[:width] for row in rows]))
    if published:
        print(
            f"The paper's row is ACSNet on the real {published['features']} features of "
            f'{published["dataset"]}.'
        )
