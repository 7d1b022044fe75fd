"""Score a checkpoint on the held-out videos; write detections.json and metrics.json."""

import argparse

from .options import add_config_arguments, add_launcher_arguments, config_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_config_arguments(parser, checkpoint=True)
    add_launcher_arguments(parser)


def run(args: argparse.Namespace) -> None:
    cfg = config_from(args)  # first, as it chooses what MMEngine imports
    from ..apis import score_localizer
    from ..engine.distributed import leave_process_group

    score_localizer(cfg, args.checkpoint)
    leave_process_group()
