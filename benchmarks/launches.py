"""A whole training run in one process, with --amp, and on two nodes: the same accuracy each way.

The first two use a GPU if there is one. The nodes are two launchers on loopback, on the CPU.
"""

import argparse
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from .common import Row, acsnet, add_folder_argument, print_rows, simulated

LAUNCHER = Path(__file__).parents[1] / 'tools' / 'dist_train.sh'


def one_process(config: str, *options: object) -> None:
    acsnet('train', config, *options)


def amp(config: str, *options: object) -> None:
    acsnet('train', config, '--amp', *options)


def two_nodes(config: str, *options: object) -> None:
    with socket.create_server(('127.0.0.1', 0)) as probe:
        port = str(probe.getsockname()[1])
    cluster = dict(os.environ, NNODES='2', MASTER_ADDR='127.0.0.1', PORT=port)
    cluster.update(PYTHON=sys.executable, OMP_NUM_THREADS='1', CUDA_VISIBLE_DEVICES='')
    halved = '--cfg-options', 'train_dataloader.batch_size=4', 'log_level=ERROR'
    command = list(map(str, ['bash', LAUNCHER, config, 1, *options, *halved]))
    nodes = [subprocess.Popen(command, env=dict(cluster, NODE_RANK=rank)) for rank in '01']
    if [node.wait() for node in nodes] != [0, 0]:
        raise SystemExit(f'failed: {" ".join(command)}')


def measure(config: str, root: Path, seeds: int) -> Iterator[Row]:
    for launch, target in (one_process, ''), (amp, 'within 0.5'), (two_nodes, 'the same'):
        scores, began = [], time.perf_counter()
        for seed in range(seeds):
            with tempfile.TemporaryDirectory() as folder:
                launch(config, '--data-root', root, '--work-dir', folder, '--seed', seed)
                metrics = json.loads(Path(folder, 'metrics.json').read_text())
                scores.append(100 * metrics['average_mAP'])
        seconds = (time.perf_counter() - began) / seeds
        result = f'{statistics.mean(scores):.2f} ± {statistics.stdev(scores):.2f} mAP'
        yield f'{config}, {launch.__name__}', f'{result}, {seconds:.0f} s a run', target


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--seeds', type=int, default=3, help='at least 2')
    add_folder_argument(parser)
    args = parser.parse_args()
    print(f'Simulated THUMOS14, last checkpoint, activitynet protocol, {args.seeds} seeds')
    for name in ('acsnet_i3d_thumos', 'acsnet_plus_i3d_thumos'):
        print_rows(measure(name, simulated(args.folder, 'thumos'), args.seeds))
