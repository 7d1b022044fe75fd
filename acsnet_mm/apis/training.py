"""Training and testing, as ``tools/train.py`` and ``tools/test.py`` do."""

import copy
from pathlib import Path
from typing import Any

import numpy as np
from mmaction.registry import RUNNERS
from mmengine import Config
from mmengine.dist import master_only
from mmengine.runner import Runner

from .. import plugin  # noqa: F401
from ..datasets import NoHeldOutVideos
from ..engine.checkpoints import find_checkpoint
from ..engine.completion import datasets_of
from ..engine.config_checks import check_validation
from ..engine.hooks.work_folder import CROSS_VALIDATION
from ..engine.modules import unwrap
from ..engine.overrides import check_given_once, check_options, paths_as_text
from ..errors import InputError
from ..evaluation.cross_validation import CrossValidation
from ..formats.outputs import write_result
from ..shipped import find_config
from ..temporal.grid_check import TimeGridError

_TRAINING_KEYS = ('train_cfg', 'train_dataloader', 'optim_wrapper', 'param_scheduler')
_VALIDATION_KEYS = ('val_cfg', 'val_dataloader', 'val_evaluator')


def _reads_data_root(cfg: Config) -> bool:
    return any('data_root' in dataset for dataset in datasets_of(cfg))


def load_config(
    config: str | Path,
    data_root: str | Path | None = None,
    work_dir: str | Path | None = None,
    options: dict[str, Any] | None = None,
) -> Config:
    """Read a config.

    Args:
        config: A file, or the name of a shipped config.
        data_root: Replaces the config's, in every data set for which ``options`` names none.
        work_dir: By default the config's, or else ``work_dirs/<config name>``.
        options: Settings to override, by dotted key, as ``--cfg-options`` gives them.
    """
    path, options = find_config(config), paths_as_text(options or {})
    check_given_once(options, data_root=data_root, work_dir=work_dir)
    try:
        cfg = Config.fromfile(path)
        check_options(cfg, options)
        cfg.merge_from_dict(options)
    except (SyntaxError, NameError, KeyError, TypeError, ImportError, UnicodeError) as error:
        raise InputError(f'{path}: {type(error).__name__}: {error}') from error
    if 'model' not in cfg:
        raise InputError(f'{path}: the config has no model')
    cfg.setdefault('runner_type', 'ACSNetRunner')
    cfg.work_dir = str(work_dir or cfg.get('work_dir') or Path('work_dirs', path.stem))
    if data_root is not None:
        if not _reads_data_root(cfg):
            raise InputError(
                f"{path}: its data sets take no data root. Set each one's ann_file and "
                'data_prefix instead, in the config or with --cfg-options'
            )
        cfg.data_root = str(data_root)
        for dataset in datasets_of(cfg):
            if dataset.get('data_root') is not None:
                dataset['data_root'] = str(data_root)
        cfg.merge_from_dict({k: v for k, v in options.items() if k.endswith('.data_root')})
    return cfg


def _without(cfg: Config, *keys: str) -> Config:
    cfg = copy.deepcopy(cfg)
    cfg.merge_from_dict(dict.fromkeys(keys))
    return cfg


def _why_not_scored(runner: Runner) -> InputError | None:
    """Check the metric and the held-out files before training. Only a wrong grid stops it."""
    runner.build_evaluator(runner.cfg.test_evaluator)
    try:
        runner.test_dataloader  # noqa: B018 (builds the test set)
    except NoHeldOutVideos as reason:
        return reason
    except TimeGridError:
        raise  # the checkpoint would keep the wrong grid
    except InputError as reason:
        try:
            runner.train_dataloader  # noqa: B018 (builds the training set)
        except InputError as fault:
            raise InputError(f'{fault}\nAlso, {reason}') from None
        runner.logger.warning(f'The model will be trained, but not scored, because {reason}')
        return reason
    return None


@master_only
def _report_cross_validation(runner: Runner, probability: np.ndarray) -> None:
    dataset = runner.train_dataloader.dataset
    judged = [
        i for i, row in enumerate(probability) if np.isfinite(row).all() and dataset.labels_known(i)
    ]
    if not judged:
        runner.logger.info('There are too few training videos to cross-validate the model')
        return
    labels = np.array([np.isin(range(len(dataset.classes)), dataset.labels(i)) for i in judged])
    names = [dataset.videos[i].name for i in judged]
    verdict = CrossValidation(names, dataset.classes, labels, probability[judged])
    facts = dict(simulated=dataset.simulated, supervision=dataset.supervision.name)
    path = Path(runner.work_dir, CROSS_VALIDATION)
    write_result(path, facts | verdict.to_dict())
    note = 'Simulated data. ' if dataset.simulated else ''
    runner.logger.info(
        f'{verdict.text()}\n{note}Trained on {dataset.supervision.name}. All is in {path}'
    )


def train_localizer(cfg: Config, validate: bool = True) -> Runner:
    """Train, and return the runner.

    Args:
        validate: Run the config's validation loop, if it has one. Once the last checkpoint is
            saved, score it on the held-out videos, or cross-validate if there are none. With
            False, no held-out file is opened.
    """
    check_validation(cfg)
    runner = RUNNERS.build(cfg if validate else _without(cfg, *_VALIDATION_KEYS))
    wanted = validate and cfg.get('test_cfg') is not None and _reads_data_root(cfg)
    reason = _why_not_scored(runner) if wanted else None
    runner.train()
    probability = getattr(unwrap(runner.model), 'cross_validated', None)
    if isinstance(reason, NoHeldOutVideos) and probability is not None:
        _report_cross_validation(runner, probability)
    elif reason:
        runner.logger.info(f'The model was not scored, because {reason}')
    elif wanted:
        runner.test()
    runner.logger.info(f'The checkpoints are in {runner.work_dir}')
    return runner


def score_localizer(cfg: Config, checkpoint: str | Path) -> Runner:
    """Score a checkpoint, or a work folder's last one, and return the runner.

    ``detections.json`` and ``metrics.json`` are written into the config's ``work_dir``.
    """
    cfg = _without(cfg, *_TRAINING_KEYS, *_VALIDATION_KEYS)
    cfg.load_from, cfg.resume = find_checkpoint(checkpoint), False
    runner = RUNNERS.build(cfg)
    runner.test()
    return runner
