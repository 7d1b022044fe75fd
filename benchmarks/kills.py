"""kill -9 at random moments of training, then --resume: the final weights must never differ."""

import argparse
import contextlib
import io
import multiprocessing
import random
import tempfile
import time
from pathlib import Path

import torch

from acsnet_mm.cli import main
from acsnet_mm.engine.checkpoints import read_checkpoint
from acsnet_mm.simulation import make_timelines, write_simulated

from .common import print_rows


def train(root: Path, work_dir: Path) -> int:
    """Run ``acsnet train --resume``, saving every step."""
    command = ['train', 'acsnet_plus', '--data-root', root, '--work-dir', work_dir, '--seed', 0]
    command += ['--resume', '--no-validate', '--cfg-options', 'log_level=ERROR']
    command += ['train_cfg.max_iters=60', 'default_hooks.checkpoint.interval=1']
    with contextlib.redirect_stdout(io.StringIO()):
        return main(list(map(str, command)))


def start(root: Path, work_dir: Path) -> multiprocessing.process.BaseProcess:
    """Train in a forked process, so that the kills do not fall among the imports."""
    process = multiprocessing.get_context('fork').Process(target=train, args=(root, work_dir))
    process.start()
    return process


def finish(root: Path, work_dir: Path) -> dict[str, torch.Tensor]:
    if train(root, work_dir):
        raise SystemExit(f'the run in {work_dir} failed')
    return read_checkpoint(work_dir)[0]


def measure(scratch: Path, kills: int) -> bool:
    torch.set_num_threads(1)  # a forked process cannot use its parent's threads
    root, rng = scratch / 'data', random.Random(0)
    write_simulated(make_timelines(30, 0), root, dim=64)
    finish(root, scratch / 'imports')
    began = time.perf_counter()
    expected = finish(root, scratch / 'undisturbed')
    duration = time.perf_counter() - began

    killed = resumed = in_a_save = same = 0
    while killed < kills:
        work_dir = Path(tempfile.mkdtemp(dir=scratch))
        process = start(root, work_dir)
        time.sleep(rng.uniform(0, duration))
        process.kill()
        process.join()
        if process.exitcode == -9:  # and not finished already
            killed += 1
            resumed += (work_dir / 'last_checkpoint').exists()
            in_a_save += any(work_dir.glob('.*.partial'))
            same += all(
                value.equal(expected[name]) for name, value in finish(root, work_dir).items()
            )
    title = f'{kills} kills: {resumed} after a checkpoint, {in_a_save} amid a write'
    print_rows([(title, f'{same} with identical final weights', f'{kills}')])
    return same == kills


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--kills', type=int, default=50)
    with tempfile.TemporaryDirectory() as folder:
        raise SystemExit(not measure(Path(folder), parser.parse_args().kills))
