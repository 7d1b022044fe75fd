"""Train a localizer, and score its last checkpoint on the held-out videos.

If none are held out, ACSNet+ reports cross-validated results for the training videos.
"""

import argparse
from pathlib import Path

from ..errors import InputError
from .options import add_config_arguments, add_launcher_arguments, add_reviews, config_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser)
    parser.add_argument(
        '--resume',
        nargs='?',
        const='auto',
        metavar='CHECKPOINT',
        help="continue from a checkpoint; by default the work folder's last, if it has one",
    )
    parser.add_argument('--seed', type=int, help='the random seed (default: a new one, logged)')
    add_reviews(parser, 'learn from')
    for flag, purpose in {
        '--use-times': "learn from the training videos' clicks and timed segments too",
        '--amp': 'train in mixed precision (bfloat16 on a CPU)',
        '--no-validate': 'only train: open no held-out file',
        '--auto-scale-lr': 'scale the learning rate by the total batch size',
        '--diff-rank-seed': 'give each rank its own seed',
        '--deterministic': "use CUDA's deterministic algorithms",
    }.items():
        parser.add_argument(flag, action='store_true', help=purpose)
    add_launcher_arguments(parser)


def run(args: argparse.Namespace) -> None:
    cfg = config_from(args)  # first, as it chooses what MMEngine imports
    from ..apis import train_localizer
    from ..engine.checkpoints import LAST_CHECKPOINT
    from ..engine.distributed import leave_process_group
    from ..engine.modules import runs_on_cpu

    if args.seed is not None and not 0 <= args.seed < 2**32:
        raise InputError(f'--seed must be from 0 to {2**32 - 1}')
    flags = {name: True for name in ('diff_rank_seed', 'deterministic') if getattr(args, name)}
    seed = {} if args.seed is None else dict(seed=args.seed)
    cfg.randomness = {'seed': None, **(cfg.get('randomness') or {}), **flags, **seed}
    if args.use_times:
        cfg.train_dataloader.dataset.use_times = True
    if args.review:
        cfg.train_dataloader.dataset.reviews = args.review
    if args.amp:
        if cfg.optim_wrapper.get('type', 'OptimWrapper') not in ('OptimWrapper', 'AmpOptimWrapper'):
            raise InputError(f'--amp cannot replace the optimizer wrapper {cfg.optim_wrapper.type}')
        cfg.optim_wrapper.type = 'CpuAmpOptimWrapper' if runs_on_cpu() else 'AmpOptimWrapper'
        for key in ('loss_scale', 'dtype') if runs_on_cpu() else ():
            cfg.optim_wrapper.pop(key, None)
    if args.resume not in (None, 'auto'):
        cfg.resume, cfg.load_from = True, args.resume
    elif args.resume and Path(cfg.work_dir, LAST_CHECKPOINT).exists():
        cfg.resume, cfg.load_from = True, None
    if args.auto_scale_lr:
        if 'auto_scale_lr' not in cfg:
            raise InputError('--auto-scale-lr needs auto_scale_lr.base_batch_size in the config')
        cfg.auto_scale_lr.enable = True
    train_localizer(cfg, validate=not args.no_validate)
    leave_process_group()
