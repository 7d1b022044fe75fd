"""The paper's experiments: runs over several seeds, and the ablation tables."""

import copy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mmaction.registry import DATASETS, METRICS
from mmengine import Config
from mmengine.logging import MMLogger

from ..engine.completion import complete_datasets
from ..evaluation import Evaluation, with_ambiguous
from ..evaluation.paper_tables import SetScores, ablation_tables
from ..progress import progress
from .inference import init_localizer
from .training import train_localizer


def _held_out(cfg: Config) -> Any:
    cfg = copy.deepcopy(cfg)
    complete_datasets(cfg)
    MMLogger.get_instance('acsnet_mm.experiments').setLevel('ERROR')  # keeps stdout for results
    dataset = DATASETS.build({**cfg.test_dataloader.dataset, 'pipeline': ()})
    dataset.full_init()
    return dataset


def reproduce(cfg: Config, seeds: Iterable[int]) -> list[dict[str, Any]]:
    """Train and test once for each seed, and return what each run's ``metrics.json`` holds."""
    _held_out(cfg)  # fails now if there is nothing to score
    summaries = []
    for seed in progress(seeds, 'Seeds'):
        run = copy.deepcopy(cfg)
        work_dir = str(Path(cfg.work_dir, f'seed_{seed}'))
        run.merge_from_dict({'randomness.seed': seed, 'work_dir': work_dir, 'log_level': 'ERROR'})
        summaries.append(dict(train_localizer(run).test_evaluator.metrics[0].summary, seed=seed))
    return summaries


def analyze(
    cfg: Config, checkpoint: str | Path
) -> tuple[dict[str, Evaluation], dict[str, SetScores], dict[str, Any]]:
    """The paper's Table 4 and Table 3 on the held-out videos, and those videos' metainfo."""
    dataset, localizer = _held_out(cfg), init_localizer(checkpoint)
    evaluator = cfg.test_evaluator
    metric = METRICS.build(evaluator if isinstance(evaluator, dict) else evaluator[0])
    videos = dataset.videos
    videos = with_ambiguous(videos, metric.ambiguous) if metric.ambiguous else videos
    predictions = (
        (video, localizer.snippet_scores(dataset.streams(i)))
        for i, video in enumerate(progress(videos, 'Analyzing'))
    )
    tables = ablation_tables(predictions, dataset.time_grid, metric.iou, metric.protocol)
    return *tables, dataset.metainfo
