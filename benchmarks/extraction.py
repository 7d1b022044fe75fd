"""Feature extraction: its speed, its memory, and the choice of the default model.

python -m benchmarks.extraction speed     # on 720p and 1080p; --against compares another checkout
python -m benchmarks.extraction memory    # an hour takes no more than a minute, features aside
python -m benchmarks.extraction models    # needs the real clips in $ACSNET_TEST_DATA/videos
"""

import argparse
import itertools
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import av
import cv2
import numpy as np
import torch

from acsnet_mm.extraction import build_extractor, make_settings
from acsnet_mm.extraction.choices import DEFAULT_MODEL
from acsnet_mm.extraction.video import open_video

from .common import spread
from .rendering import draw, encode, plan

MODELS = (DEFAULT_MODEL, 'facebook/dinov2-small', 'microsoft/resnet-50')
ACTIVITIES = {
    'highjump': 'high jump',
    'v_GGSY1Qvo990': 'weightlifting',
    'v_ZNVhz7ctTq0': 'long jump',
    'women_long_jump': 'long jump',
}


def _footage(path: Path, seconds: int, size: tuple[int, int]) -> Path:
    """Rendered footage at 30 fps, with fresh grain at full size so that decoding costs as usual."""
    rng = np.random.default_rng(0)
    grain = rng.integers(0, 12, (7, size[1], size[0], 1), np.uint8).repeat(3, -1)
    frames = itertools.islice(itertools.cycle(draw(plan('spin', rng), rng)), 30 * seconds)
    encode(path, (cv2.add(cv2.resize(f, size), grain[i % 7]) for i, f in enumerate(frames)), 30)
    return path


def _repeated(source: Path, path: Path, times: int) -> Path:
    """A video played so many times over, without encoding it again."""
    with av.open(str(source)) as first, av.open(str(path), 'w') as output:
        stream = output.add_stream_from_template(first.streams.video[0])
        for turn in range(times):
            with av.open(str(source)) as part:
                for packet in (packet for packet in part.demux() if packet.size):
                    shift = turn * (packet.stream.duration or 0)
                    packet.pts, packet.dts = (packet.pts or 0) + shift, (packet.dts or 0) + shift
                    packet.stream = stream
                    output.mux(packet)
    return path


def _command(checkout: Path, video: Path, out: Path, rgb: list[str] | None) -> np.ndarray:
    """The wall and CPU seconds of a checkout's whole ``acsnet extract`` process."""

    def clocks() -> np.ndarray:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return np.array([time.perf_counter(), children.ru_utime + children.ru_stime])

    command = [sys.executable, '-m', 'acsnet_mm', 'extract', video.resolve(), '--out', out]
    if rgb:
        command += ['--rgb', *rgb]
    start = clocks()
    subprocess.run([*command, '--device', 'cpu'], cwd=checkout, check=True, capture_output=True)
    return clocks() - start


def _parts(video: Path, rgb: list[str] | None) -> dict[str, float]:
    """The CPU seconds of decoding with scaling, of the network, and of the flow, each alone."""
    torch.set_num_threads(1)  # a thread that waits for another counts as working
    streams = build_extractor(make_settings(rgb), 'cpu').streams
    seconds = dict(decoding=0.0, network=0.0, flow=0.0)

    def timed(part: str, work: Callable, argument: object) -> list:
        start = time.process_time()
        result = work(argument)
        seconds[part] += time.process_time() - start
        return result

    with open_video(video) as file:
        snippets = file.snippets(12.5, 8)
        while batch := timed('decoding', list, itertools.islice(snippets, 16)):
            timed('network', streams['rgb'], batch)
            timed('flow', streams['flow'], batch)
    return seconds


def speed(args: argparse.Namespace, folder: Path) -> None:
    videos = args.videos or [
        _repeated(_footage(folder / 'part.mp4', 10, size), folder / f'{size[1]}p.mp4', 12)
        for size in ((1280, 720), (1920, 1080))
    ]
    for video in videos:
        ours, theirs = [], []
        for _ in range(3 if args.against else 1):
            out = Path(tempfile.mkdtemp(dir=folder))
            ours.append(_command(Path(__file__).parents[1], video, out / 'a', args.rgb))
            if args.against:
                theirs.append(_command(args.against, video, out / 'b', args.rgb))
        with open_video(video) as file:
            length = file.duration
        wall, cpu = np.median(ours, axis=0)
        rate = 8 * video.stat().st_size / length / 1e6
        print(f'{video.name}: {length:.0f} s at {rate:.1f} Mbit/s, on {os.cpu_count()} cores')
        print(f'  whole process: {length / wall:.1f}x real time, {cpu:.1f} CPU seconds')
        parts = _parts(video, args.rgb)
        print('  CPU seconds alone:', ', '.join(f'{name} {x:.1f}' for name, x in parts.items()))
        if args.against:
            by_wall, by_cpu = np.divide(theirs, ours).T
            print(
                f'  times as fast as {args.against}: wall {spread(by_wall)}, CPU {spread(by_cpu)}'
            )
            for stream in 'rgb', 'flow':
                a, b = (np.load(out / x / 'features' / stream / f'{video.stem}.npy') for x in 'ab')
                print(f'  largest difference in {stream}: {np.abs(a - b).max():g}')


def memory(args: argparse.Namespace, folder: Path) -> None:
    part = _footage(folder / 'part.mp4', 20, (256, 144))
    print('minutes  peak MB  features MB')
    for minutes in 1, 1, 1, args.minutes:  # the peak varies from run to run
        video, out = (
            _repeated(part, folder / 'long.mp4', 3 * minutes),
            Path(tempfile.mkdtemp(dir=folder)),
        )
        command = [sys.executable, '-m', 'acsnet_mm', 'extract', str(video), '--out', str(out)]
        options = ['--rgb', *args.rgb] if args.rgb else []
        process = subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit('acsnet extract failed')
        features = sum(file.stat().st_size for file in out.rglob('*.npy'))
        print(f'{minutes:7}  {usage.ru_maxrss * 1024 / 1e6:7.0f}  {features / 1e6:11.1f}')


def _retrieval(features: np.ndarray, activity: np.ndarray, moment: np.ndarray) -> float:
    """mAP (%) of finding a snippet's activity among the snippets that are over 3 s away."""
    rows = (features - features.mean(0)) / (features.std(0) + 1e-6)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    precisions = []
    for query, similarity in enumerate(rows @ rows.T):
        order = np.argsort(-similarity)
        hits = activity[order[np.abs(moment[order] - moment[query]) > 3]] == activity[query]
        precisions.append((hits.cumsum() / np.arange(1, len(hits) + 1))[hits].mean())
    return 100 * float(np.mean(precisions))


def models(args: argparse.Namespace, folder: Path) -> None:
    snippets, labels, moments = [], [], []
    for index, (name, label) in enumerate(ACTIVITIES.items()):
        with open_video(Path(os.environ['ACSNET_TEST_DATA'], 'videos', f'{name}.mp4')) as video:
            for snippet in video.snippets(12.5, 8):
                snippets.append(snippet)
                labels.append(label)
                moments.append(1000 * index + snippet.times[0])
    truth = np.array(labels), np.array(moments)
    print(f'{len(snippets)} snippets of real video\n{"":30} retrieval mAP  CPU ms a snippet')
    for model, name in [*((model, 'rgb') for model in MODELS), (DEFAULT_MODEL, 'flow')]:
        stream = build_extractor(make_settings([model]), 'cpu').streams[name]
        stream(snippets[:2])
        start = time.process_time()
        features = np.vstack([stream(snippets[i : i + 16]) for i in range(0, len(snippets), 16)])
        cost = 1000 * (time.process_time() - start) / len(snippets)
        title = model if name == 'rgb' else 'flow descriptors'
        print(f'{title:30} {_retrieval(features, *truth):13.1f}  {cost:16.0f}')
    noise = np.random.default_rng(0).normal(size=(len(snippets), 64))
    print(f'{"random features":30} {_retrieval(noise, *truth):13.1f}')


if __name__ == '__main__':
    parts = {part.__name__: part for part in (speed, memory, models)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument('part', choices=parts, nargs='?', default='speed')
    parser.add_argument('--rgb', nargs='+', help="acsnet extract's option")
    parser.add_argument('--against', type=Path, help='a checkout of another release')
    parser.add_argument('--videos', type=Path, nargs='+', help='to time instead of rendered ones')
    parser.add_argument('--minutes', type=int, default=60, help='of the long video')
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        parts[arguments.part](arguments, Path(scratch))
