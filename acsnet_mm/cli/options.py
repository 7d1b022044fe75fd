"""The options that the commands which take a config or a checkpoint share."""

import argparse
import importlib
import os
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from .garbage import skip_last_collection
from .lean_imports import import_for_training, import_mmengine_for_inference

if TYPE_CHECKING:
    from mmengine import Config

    from ..apis.inference import Localizer


def _cfg_options(parser: argparse.ArgumentParser) -> None:
    class Merge(argparse.Action):
        def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
            from mmengine import DictAction  # slow to import, and --help does not need it

            if wrong := [value for value in values if '=' not in value]:
                parser.error(f'--cfg-options takes KEY=VALUE, not {wrong[0]!r}')
            DictAction([], self.dest)(parser, namespace, values)

    parser.add_argument(
        '--cfg-options',
        nargs='+',
        action=Merge,
        metavar='KEY=VALUE',
        help='override settings of the config, as in train_cfg.max_iters=1200',
    )


def add_reviews(parser: argparse.ArgumentParser, use: str) -> None:
    """Add ``--review``, whose help begins with what the verdicts are used for."""
    parser.add_argument(
        '--review',
        metavar='FILE',
        action='append',
        default=[],
        help=f'{use} the verdicts that a report saved; may be repeated, and later ones win',
    )


def add_skip_missing(parser: argparse.ArgumentParser) -> None:
    """Add the option that a data set's error about missing features names."""
    parser.add_argument(
        '--skip-missing', action='store_true', help='leave out the videos that have no features'
    )


def add_config_arguments(parser: argparse.ArgumentParser, checkpoint: bool = False) -> None:
    """Add CONFIG, optionally CHECKPOINT, and the options that change the config."""
    parser.add_argument('config', help='a config file, or the name of a shipped config')
    if checkpoint:
        parser.add_argument('checkpoint', help='a checkpoint, or a work folder for its last one')
    parser.add_argument('--data-root', help='the folder with gt.json and the features')
    parser.add_argument('--work-dir', help='where to write (default: work_dirs/<config name>)')
    add_skip_missing(parser)
    _cfg_options(parser)


def add_checkpoint_arguments(parser: argparse.ArgumentParser) -> None:
    """Add CHECKPOINT, and the option for loading one that has the user's own parts."""
    add = parser.add_argument
    add('checkpoint', metavar='CHECKPOINT', help='a checkpoint, or a work folder for its last one')
    add(
        '--custom-imports',
        metavar='MODULE',
        action='append',
        default=[],
        help='a module that registers your own parts of the model; may be repeated',
    )


def add_localizer_arguments(parser: argparse.ArgumentParser) -> None:
    """Add what it takes to run a checkpoint without a config."""
    add_checkpoint_arguments(parser)
    parser.add_argument('--device', help='such as cpu or cuda:1 (default: a GPU if there is one)')


def import_custom_modules(args: argparse.Namespace) -> None:
    """Import the modules of ``--custom-imports``."""
    for module in args.custom_imports:
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise InputError(f'--custom-imports: {error}. Is its folder in PYTHONPATH?') from error


def localizer_from(args: argparse.Namespace) -> Localizer:
    """The trained model that the arguments describe."""
    import_mmengine_for_inference()
    if not args.custom_imports:
        skip_last_collection()
    from ..apis import init_localizer

    import_custom_modules(args)
    return init_localizer(args.checkpoint, args.device)


def add_launcher_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options that a distributed launcher passes."""
    parser.add_argument('--launcher', choices=['none', 'pytorch', 'slurm', 'mpi'], default='none')
    parser.add_argument('--local_rank', '--local-rank', type=int, default=0, help=argparse.SUPPRESS)


def config_from(args: argparse.Namespace) -> Config:
    """The config that the arguments describe."""
    import_for_training()
    from ..apis import load_config
    from ..engine.completion import datasets_of
    from ..engine.distributed import check_own_gpu

    launcher = getattr(args, 'launcher', 'none')
    if launcher != 'none':
        os.environ.setdefault('LOCAL_RANK', str(args.local_rank))
        check_own_gpu(launcher)
    cfg = load_config(args.config, args.data_root, args.work_dir, args.cfg_options)
    cfg.setdefault('quiet', args.quiet)
    for dataset in datasets_of(cfg) if args.skip_missing else ():
        dataset['skip_missing'] = True
    if launcher != 'none':
        cfg.launcher = launcher
    return cfg
