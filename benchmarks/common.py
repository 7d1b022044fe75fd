"""What the benchmarks share: data sets, timing and the table."""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

#: What was measured, the result, and the target.
Row = tuple[str, str, str]
TIMELINES = dict(thumos=('thumos14', 1024), anet=('activitynet12', 128))


def add_folder_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        '--folder',
        type=Path,
        default=Path('work_dirs/benchmarks'),
        help='where data sets are kept between runs (default: %(default)s)',
    )


@dataclass(frozen=True, order=True)
class Usage:
    """What a process took."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f'{self.seconds:.2f} s, {self.megabytes:,.0f} MB'


def python(*arguments: object, **options: Any) -> Usage:
    """Run Python as a process of its own; stop the benchmark if it fails.

    A child's peak memory starts from its parent's, so call this before importing torch.
    """
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if process.returncode:
            output.seek(0)
            raise SystemExit(f'{output.read().decode()[-3000:]}\nfailed: {" ".join(command)}')
    return Usage(seconds, usage.ru_maxrss / 1024)


def acsnet(*arguments: object, **options: Any) -> Usage:
    """Run an ``acsnet`` command as a process of its own."""
    return python('-m', 'acsnet_mm', *arguments, **options)


def stopwatch(work: Callable[[], object], repeats: int = 3) -> float:
    """The least wall seconds of several calls."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)


def spread(values: Collection[float]) -> str:
    """The median and the range of several measurements."""
    return f'median {statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})'


def simulated(folder: Path, name: str) -> Path:
    """The data root of simulated features on a benchmark's real timelines, made on first use."""
    root, (timelines, dim) = folder / name, TIMELINES[name]
    if not root.exists():
        if 'ACSNET_TEST_DATA' not in os.environ:
            raise SystemExit(f'make {root} with "acsnet simulate", or set ACSNET_TEST_DATA')
        source = Path(os.environ['ACSNET_TEST_DATA'], 'timelines', f'{timelines}.json')
        acsnet(
            'simulate', partial := folder / f'{name}.partial', '--timelines', source, '--dim', dim
        )
        partial.rename(root)
    return root


def print_rows(rows: Iterable[Row]) -> None:
    """Print each row as soon as it is measured."""
    for name, result, target in rows:
        print(f'{name:<58} {result:<44} {target and "target: "}{target}', flush=True)
