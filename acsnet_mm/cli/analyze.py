"""Compute the paper's Table 4 (decoder variants) and Table 3 (snippet sets) for a checkpoint."""

import argparse
import json
from typing import TYPE_CHECKING

from .options import add_config_arguments, config_from
from .tables import format_table

if TYPE_CHECKING:
    from ..evaluation import Evaluation
    from ..evaluation.paper_tables import SetScores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser, checkpoint=True)
    parser.add_argument('--json', action='store_true', help='print fractions as JSON')


def _print_tables(
    variants: dict[str, Evaluation], sets: dict[str, SetScores], origin: str, paper: bool
) -> None:
    from ..evaluation.paper_tables import PAPER_SETS, PAPER_VARIANTS

    def percentages(scored: Evaluation) -> list[float]:
        return [*(100 * scored.mAP), 100 * scored.average_mAP]

    def show(header: list[str], published: list[str], rows: list[list]) -> None:
        header = header + published if paper else header
        print(format_table(header, [row[: len(header)] for row in rows]))

    first = next(iter(variants.values()))
    columns = [*(f'@{iou:g}' for iou in first.iou), 'average']
    origin = f'in %, {first.protocol} protocol, {first.num_videos} {origin}'
    print(f'Table 4: mAP of each decoder variant, {origin}')
    rows: list[list] = [[row, *percentages(v), PAPER_VARIANTS[row]] for row, v in variants.items()]
    show(['variant', *columns], ['paper'], rows)
    print(f'\nTable 3: classification and mAP of each snippet set, {origin}')
    rows = [
        [row, 100 * s.accuracy, 100 * s.proportion, *percentages(s.localization), *PAPER_SETS[row]]
        for row, s in sets.items()
    ]
    show(['set', 'A1', 'R_z', *columns], ['paper A1', 'paper R_z', 'paper mAP'], rows)
    if paper:
        print("\nThe paper's values are for the real I3D features of THUMOS14.")


def run(args: argparse.Namespace) -> None:
    from ..apis.experiments import analyze

    cfg = config_from(args)
    variants, sets, data = analyze(cfg, args.checkpoint)
    if args.json:
        table3 = {
            row: dict(A1=s.accuracy, R_z=s.proportion, **s.localization.to_dict())
            for row, s in sets.items()
        }
        table4 = {row: scored.to_dict() for row, scored in variants.items()}
        print(json.dumps(dict(table4=table4, table3=table3, simulated=data['simulated'])))
    else:
        origin = f'{"simulated " if data["simulated"] else ""}{data["subset"]} videos'
        on_thumos = cfg.get('published', {}).get('dataset') == 'THUMOS14'
        _print_tables(variants, sets, origin, on_thumos)
