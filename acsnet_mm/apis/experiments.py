"""Experiments: runs over several seeds, and the paper's ablation tables."""

import copy
import hashlib
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from mmaction.registry import DATASETS, METRICS
from mmengine import Config

from ..engine.checkpoints import check_extractor, find_checkpoint, metrics_of, to_plain
from ..engine.completion import complete_datasets, datasets_of
from ..evaluation import Evaluation, with_ambiguous
from ..evaluation.paper_tables import SetScores, ablation_tables
from ..formats.earlier_files import move_aside
from ..formats.json_files import read_json
from ..formats.outputs import is_own_output, write_result
from ..progress import progress
from ..version import __version__
from .inference import init_localizer
from .training import train_localizer

#: In each seed's work folder: its scores, and a digest of all that they depend on.
SEED_RESULT = 'seed_result.json'
RESULTS = 'reproduce.json'


def _with_data(cfg: Config) -> Config:
    cfg = copy.deepcopy(cfg)
    complete_datasets(cfg)
    return cfg


def _build(dataset: dict) -> Any:
    return DATASETS.build({**dataset, 'pipeline': ()})


def _digest(cfg: Config) -> str:
    """Changes with the config, the data, the first weights, our version or the user's modules."""
    settings = {
        k: v for k, v in cfg.to_dict().items() if k not in ('work_dir', 'log_level', 'quiet')
    }
    digest = hashlib.sha256(ascii([__version__, to_plain(settings)]).encode())
    for dataset in map(_build, datasets_of(_with_data(cfg))):  # fails now if there is no test set
        digest.update(dataset.ann_file.read_bytes() + ascii(dataset.fingerprint).encode())
    if cfg.get('load_from') and (weights := Path(find_checkpoint(cfg.load_from))).is_file():
        digest.update(weights.read_bytes())
    for name in (cfg.get('custom_imports') or {}).get('imports', ()):
        if file := getattr(sys.modules.get(name), '__file__', None):
            digest.update(Path(file).read_bytes())
    return digest.hexdigest()[:16]


def _result_of(path: Path, digest: str) -> dict[str, Any] | None:
    """What a file holds, if it is our result for these settings. Any other is moved aside."""
    if not path.is_file():
        return None
    if is_own_output(path) and (result := read_json(path)).get('settings') == digest:
        return result
    move_aside([path])
    return None


def _run_seed(cfg: Config, seed: int, digest: str) -> dict[str, Any]:
    work_dir = Path(cfg.work_dir, f'seed_{seed}')
    if finished := _result_of(work_dir / SEED_RESULT, digest):
        return finished['run']
    cfg, began = copy.deepcopy(cfg), time.perf_counter()
    cfg.merge_from_dict({'randomness.seed': seed, 'work_dir': str(work_dir), 'log_level': 'ERROR'})
    summary = train_localizer(cfg).test_evaluator.metrics[0].summary
    run = dict(summary, seed=seed, seconds=time.perf_counter() - began)
    write_result(work_dir / SEED_RESULT, dict(settings=digest, run=run))
    return read_json(work_dir / SEED_RESULT)['run']


def reproduce(cfg: Config, seeds: Iterable[int]) -> list[dict[str, Any]]:
    """Train and test once for each seed, and return what each run's ``metrics.json`` holds.

    A seed that has finished with the same settings and data is not trained again. The results
    are also written to ``reproduce.json``; one that was made with other settings is moved aside.
    """
    digest = _digest(cfg)
    runs = [_run_seed(cfg, seed, digest) for seed in progress(seeds, 'Seeds', leave=False)]
    _result_of(Path(cfg.work_dir, RESULTS), digest)
    write_result(Path(cfg.work_dir, RESULTS), dict(settings=digest, runs=runs))
    return runs


def analyze(
    cfg: Config, checkpoint: str | Path
) -> tuple[dict[str, Evaluation], dict[str, SetScores], dict[str, Any]]:
    """The paper's Table 4 and Table 3 on the held-out videos, and those videos' metainfo."""
    dataset, localizer = _build(_with_data(cfg).test_dataloader.dataset), init_localizer(checkpoint)
    check_extractor(dataset.extractor, localizer.extractor, dataset.data_root)
    metric, videos = METRICS.build(metrics_of(cfg)[0]), dataset.videos
    videos = with_ambiguous(videos, metric.ambiguous) if metric.ambiguous else videos
    predictions = (
        (video, localizer.snippet_scores(dataset.streams(i)))
        for i, video in enumerate(progress(videos, 'Analyzing'))
    )
    tables = ablation_tables(predictions, dataset.time_grid, metric.iou, metric.protocol)
    return *tables, dataset.metainfo
