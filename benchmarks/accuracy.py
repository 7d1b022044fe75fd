"""Accuracy over seeds: the paper's model with its two tables, and ACSNet+ with its ablations.

`ucf` needs a prepared UCF-Crime data root at FOLDER/ucf. The simulated sets are made on first use.
"""

import argparse
import contextlib
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from acsnet_mm.engine.self_training import fit_branches
from mmaction.registry import METRICS

from acsnet_mm import evaluation
from acsnet_mm.apis import load_config, train_localizer
from acsnet_mm.apis.experiments import analyze
from acsnet_mm.cli.tables import format_table
from acsnet_mm.structures import Events

from .common import add_folder_argument, simulated

CONFIGS = dict(ucf='i3d_ucf_crime', thumos='i3d_thumos', anet='i3d_anet12')
FIGURES = {
    'average_mAP': 'mAP',
    'frame_auc': 'pooled AUC',
    'frame_auc_within': 'AUC within',
    'event_precision': 'precision',
    'event_recall': 'recall',
    'event_f1': 'F1',
    'false_alarms_per_hour': 'alarms/h',
    'A1': 'A1',
    'R_z': 'R_z',
}
#: Each ablation's branches to drop, and its decoder.
ABLATIONS = {
    'without boundary fusion': ((), dict(fusion_iou=None)),
    'one threshold': ((), dict(levels=1)),
    'without the time scale': (('time_scale',), {}),
    'without the video classifier': (('classifier',), {}),
    'without the prototypes': (('prototypes',), {}),
    'the adaptive decoder alone': (('classifier', 'prototypes', 'time_scale'), {}),
    "the paper's decoder #4": (('classifier', 'prototypes', 'time_scale'), None),
}
Figures = Iterator[tuple[str, dict[str, Any]]]


def ablations(runner: Any) -> Figures:
    """Each part off in turn. They all follow gradient descent, so one training run serves all."""
    model, evaluator = runner.model, runner.test_evaluator
    whole = dict(model.branches)
    for row, (dropped, decoder) in ABLATIONS.items():
        model.branches = torch.nn.ModuleDict({k: v for k, v in whole.items() if k not in dropped})
        if dropped == ('prototypes',):  # the time scale was fitted on their evidence
            fit_branches(model, runner.train_dataloader.dataset)
        decoder = None if decoder is None else dict(decoder, type='AdaptiveDecoder')
        evaluator.metrics = [METRICS.build({**runner.cfg.test_evaluator, 'decoder': decoder})]
        runner.test_loop.run()
        yield row, evaluator.metrics[0].summary


def paper_tables(runner: Any) -> Figures:
    variants, sets, _ = analyze(runner.cfg, runner.work_dir)
    for row, scored in variants.items():
        yield f'variant {row}', dict(average_mAP=scored.average_mAP)
    for row, each in sets.items():
        figures = dict(A1=each.accuracy, R_z=each.proportion)
        yield f'set: {row}', dict(figures, average_mAP=each.localization.average_mAP)


def no_localization(runner: Any) -> Figures:
    """Logistic regression on a video's mean feature; every class over the video's middle half."""
    train, test = runner.train_dataloader.dataset, runner.test_dataloader.dataset
    x, unseen = (
        torch.stack([torch.cat(data.streams(i), dim=1).mean(dim=0) for i in range(len(data))])
        for data in (train, test)
    )
    x, unseen = ((each - x.mean(dim=0)) / x.std(dim=0) for each in (x, unseen))
    normal = len(train.classes)
    y = torch.tensor([(train.labels(i) or [normal])[0] for i in range(len(train))])
    classifier = torch.nn.Linear(x.shape[1], normal + 1)
    optimizer = torch.optim.Adam(classifier.parameters(), 1e-3, weight_decay=0.1)
    for _ in range(300):
        optimizer.zero_grad()
        F.cross_entropy(classifier(x), y).backward()
        optimizer.step()

    found, flat, humps = {}, [], []
    hump = np.hanning(test.lengths[0])
    for video, p in zip(test.videos, classifier(unseen).softmax(1).detach().numpy(), strict=True):
        middle = np.tile([0.25 * video.duration, 0.75 * video.duration], (normal, 1))
        found[video.name] = Events(middle, train.classes, p[:normal].astype(float))
        edges = np.linspace(0, video.duration, len(hump) + 1)
        flat.append(evaluation.count_frames(video, edges, np.full(len(hump), 1 - p[normal])))
        humps.append(evaluation.count_frames(video, edges, hump))
    scored = evaluation.evaluate(test.videos, found, runner.cfg.test_evaluator.iou)
    pooled, within = evaluation.frame_auc(flat).pooled, evaluation.frame_auc(humps).within
    figures = dict(average_mAP=scored.average_mAP, frame_auc=pooled, frame_auc_within=within)
    yield 'no localization', figures


def run_seed(args: argparse.Namespace, seed: int) -> Figures:
    root = args.folder / 'ucf' if args.data == 'ucf' else simulated(args.folder, args.data)
    options = {'model.in_channels': None, 'randomness.seed': seed, 'log_level': 'ERROR'}
    name = f'{args.model}_{CONFIGS[args.data]}'
    runner = train_localizer(load_config(name, root, args.folder / f'{name}_{seed}', options))
    yield name, runner.test_evaluator.metrics[0].summary
    if args.model == 'acsnet_plus':
        yield from ablations(runner)
    else:
        yield from no_localization(runner) if args.data == 'ucf' else paper_tables(runner)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model', choices=['acsnet', 'acsnet_plus'])
    parser.add_argument('data', choices=CONFIGS)
    parser.add_argument('--seeds', type=int, default=5)
    add_folder_argument(parser)
    args = parser.parse_args()

    runs = defaultdict(list)
    with contextlib.redirect_stdout(sys.stderr):
        for seed in range(args.seeds):
            for row, figures in run_seed(args, seed):
                runs[row].append(figures)
                print(f'seed {seed}, {row}: {100 * figures["average_mAP"]:.1f} mAP', flush=True)

    def cell(row: str, key: str) -> str | None:
        if runs[row][0].get(key) is None:
            return None
        values = np.array([run[key] for run in runs[row]]) * (1 if 'hour' in key else 100)
        return f'{values.mean():.1f} ± {values.std(ddof=min(args.seeds - 1, 1)):.1f}'

    keys = [key for key in FIGURES if any(cell(row, key) for row in runs)]
    kind = 'real' if args.data == 'ucf' else 'simulated'
    print(
        f'{args.data} ({kind} features), last checkpoint, activitynet protocol, {args.seeds} seeds'
    )
    rows = [[row, *(cell(row, key) for key in keys)] for row in runs]
    print(format_table(['%', *(FIGURES[key] for key in keys)], rows))


if __name__ == '__main__':
    main()
