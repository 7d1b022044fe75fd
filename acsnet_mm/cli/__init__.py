"""The ``acsnet`` command.

Each command is a module with ``add_arguments(parser)`` and ``run(args)``. Only the chosen one
is imported, so that the commands which need no torch never load it.
"""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from ..errors import InputError, TrainingError, explain_missing_libgl
from ..version import __version__

COMMANDS = {
    'demo': 'train, test and draw a timeline on a small simulated data set',
    'extract': 'turn videos and a label sheet into a data root',
    'prepare': 'write gt.json for a downloaded data set or a label sheet',
    'simulate': 'write a simulated data root',
    'train': 'train a localizer',
    'test': 'score a checkpoint on the held-out videos',
    'predict': 'find the events in videos or feature files',
    'export': 'write a trained model as ONNX',
    'eval': "score any method's detections under a named protocol",
    'analyze': "compute the paper's Tables 3 and 4 for a checkpoint",
    'reproduce': 'train and test over several seeds, and compare configs',
    'rescore': "label and score another localizer's proposals",
    'pseudo-label': 'write detections on the training videos as annotations',
    'fuse': 'merge the detections of several models',
}


def _set_up_process() -> None:
    import logging  # a fifth of the time of "acsnet --help"

    # torch's threads would spin while they wait for each other. As soon as anything else uses
    # one of the cores, that makes training 4 to 40 times slower.
    if 'OMP_WAIT_POLICY' not in os.environ:
        os.environ.setdefault('GOMP_SPINCOUNT', '500')
    if isinstance(sys.stdout, io.TextIOWrapper):  # a label that the terminal cannot show
        sys.stdout.reconfigure(errors='backslashreplace')
    logger = logging.getLogger('acsnet_mm')
    if not logger.handlers:
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter('warning: %(message)s'))
        logger.addHandler(handler)
        logger.propagate = False


def run_command(
    name: str, argv: Sequence[str] | None = None, prog: str | None = None, quiet: bool = False
) -> int:
    """Run one command and return its exit code. Foreseen failures print their cause only.

    Args:
        quiet: Show a progress bar in place of MMEngine's log.
    """
    _set_up_process()
    try:
        command = importlib.import_module(f'{__name__}.{name.replace("-", "_")}')
        parser = argparse.ArgumentParser(
            prog=prog,
            description=command.__doc__,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        command.add_arguments(parser)
        parser.set_defaults(quiet=quiet)
        with explain_missing_libgl():
            return command.run(parser.parse_args(argv)) or 0
    except (InputError, TrainingError) as error:
        print(f'error: {error}', file=sys.stderr)
    except OSError as error:
        cause = f'{error.filename}: {error.strerror}' if error.filename else error.strerror or error
        print(f'error: {cause}', file=sys.stderr)
    except KeyboardInterrupt:
        print('interrupted', file=sys.stderr)
        return 130
    return 1


def _overview() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog='acsnet',
        description='Find when actions happen in long videos, from video-level labels only.',
        epilog='Run "acsnet COMMAND --help" for the options of a command.',
    )
    parser.add_argument('--version', action='version', version=f'acsnet {__version__}')
    commands = parser.add_subparsers(dest='command', metavar='COMMAND', required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary, add_help=False)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Entry point of ``acsnet``."""
    argv = sys.argv[1:] if argv is None else argv
    name = argv[0] if argv and argv[0] in COMMANDS else _overview().parse_args(argv[:1]).command
    return run_command(name, argv[1:], prog=f'acsnet {name}', quiet=True)
