"""Write simulated features on the timelines of an annotation file, or on made-up ones."""

import argparse

from ..errors import InputError

WORLD = ('signal', 'context_motion', 'context_snippets', 'boundary_jitter')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('out', help='the data root to write')
    parser.add_argument('--timelines', help='an annotation file with durations (default: made up)')
    parser.add_argument('--dim', type=int, default=1024, help='channels of each stream')
    parser.add_argument('--seed', type=int, default=0)
    for name in WORLD:
        parser.add_argument(f'--{name.replace("_", "-")}', type=float, help='see simulation.World')


def _read_timelines(path: str) -> dict[str, dict]:
    from ..formats import read_ground_truth

    videos = {
        video.name: dict(
            subset=video.subset or 'train',
            duration=video.duration,
            annotations=[
                dict(label=label, segment=segment)
                for label, segment in zip(events.labels, events.segments.tolist(), strict=True)
            ],
        )
        for video in read_ground_truth(path).videos.values()
        if video.duration and (events := video.events) is not None
    }
    if not any(video['annotations'] for video in videos.values()):
        raise InputError(f'{path}: no video has both a duration and segment times')
    return videos


def run(args: argparse.Namespace) -> None:
    from ..simulation import World, make_timelines, write_simulated

    world = {name: getattr(args, name) for name in WORLD if getattr(args, name) is not None}
    if args.dim < 1 or not all(value >= 0 for value in (args.seed, *world.values())):
        raise InputError('--dim must be at least 1, and no other number may be negative')
    videos = _read_timelines(args.timelines) if args.timelines else make_timelines(seed=args.seed)
    write_simulated(videos, args.out, args.dim, args.seed, World(**world))
    print(f'Wrote simulated features of {len(videos)} videos to {args.out}')
