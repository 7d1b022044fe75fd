"""Writing pseudo-labels in the shapes that fully supervised localizers read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..datasets.boundary_dataset import PSEUDO_LABELS
from ..errors import InputError, listing
from ..formats import write_json
from ..formats.outputs import check_outputs
from ..structures import Events, GroundTruth, Video

#: Where neither a video nor its time grid states a frame rate.
DEFAULT_FPS = 25
#: MMAction2 turns its predictions into seconds as if a video held whole snippets of this size.
SNIPPET_FRAMES = 16


def _entry(video: Video, fps: float, classes: Sequence[str]) -> dict[str, Any]:
    events, fps = video.events or Events(), video.fps or fps
    rows = zip(events.labels, events.segments.tolist(), events.scores.tolist(), strict=True)
    return dict(
        subset=video.subset or 'train',
        duration=video.duration,
        fps=fps,
        frame=max(round((video.duration or 0) * fps), 1),
        annotations=[
            dict(label=label, label_id=classes.index(label), segment=segment, score=score)
            for label, segment, score in rows
        ],
    )


def _for_mmaction(entry: dict[str, Any]) -> dict[str, Any]:
    frames = max(entry['frame'], SNIPPET_FRAMES)
    return dict(
        duration_second=entry['duration'],
        duration_frame=frames,
        feature_frame=frames - frames % SNIPPET_FRAMES,
        annotations=entry['annotations'],
    )


def write_pseudo_labels(
    folder: str | Path, pseudo: GroundTruth, held_out: Sequence[Video] = (), prefix: str = ''
) -> list[Path]:
    """Write the annotation files, and return their paths.

    ``pseudo_labels.json`` is for ActionFormer, OpenTAD and :class:`BoundaryDataset`, and
    ``pseudo_labels_mmaction.json`` for MMAction2's ``ActivityNetDataset``.

    Args:
        held_out: Videos whose true segments are copied into the first file, which those
            programs also evaluate from, and into ``held_out_mmaction.json``.
        prefix: Goes before each name in MMAction2's files, which must be its feature file's.
    """
    if untimed := [v.name for v in held_out if v.events is None or not v.duration]:
        raise InputError(f'held-out videos lack segment times or a duration: {listing(untimed)}')
    groups = {'pseudo_labels': list(pseudo.videos.values()), 'held_out': held_out}
    videos = [video for group in groups.values() for video in group]
    classes = sorted({label for video in videos for label in video.labels or ()})
    fps = (pseudo.grid and pseudo.grid.fps) or DEFAULT_FPS
    database = {video.name: _entry(video, fps, classes) for video in videos}
    documents: dict[str, dict] = {
        PSEUDO_LABELS: dict(version='pseudo-labels', simulated=pseudo.simulated, database=database)
    }
    for name, group in groups.items():
        if group:  # MMAction2 fails on a video in which nothing happens
            documents[f'{name}_mmaction.json'] = {
                prefix + video.name: _for_mmaction(database[video.name])
                for video in group
                if video.events
            }
    check_outputs(Path(folder, name) for name in documents)
    for name, document in documents.items():
        write_json(Path(folder, name), document)
    return [Path(folder, name) for name in documents]
