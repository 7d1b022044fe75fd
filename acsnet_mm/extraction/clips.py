"""Cutting each event to a file of its own."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av

from ..errors import InputError, listing
from ..formats import atomic_write
from ..formats.event_lists import in_time_order
from ..formats.outputs import GENERATOR, check_outputs, is_own_output
from ..formats.safe_text import file_name
from ..structures import Localization
from .orientation import Orientation
from .video import VideoFile, open_video

_TICK = Fraction(1, 90_000)
_SOUND_RATE = 48_000


def _on_screen(video: VideoFile, start: float, end: float) -> Iterator[tuple[av.VideoFrame, float]]:
    """The frames shown in this time, or else the last one, and the second at which each appears."""
    video.seek(start)
    for frame, since, until in video.frames():
        if until > start:
            yield frame, since
        if until >= end:
            break
    if until <= start:
        yield frame, since


def _copy_pictures(video: VideoFile, output: Any, stream: Any, start: float, end: float) -> None:
    for frame, since in _on_screen(video, start, end):
        width, height = (2 * -(-round(x) // 2) for x in (video.display_width(frame), frame.height))
        first = not stream.codec_context.is_open
        if first:
            orientation = Orientation.of(frame)
        pixels = orientation.apply(frame.to_ndarray(width=width, height=height, format='rgb24'))
        if first:
            stream.codec_context.height, stream.codec_context.width = pixels.shape[:2]
        picture = av.VideoFrame.from_ndarray(pixels, format='rgb24')
        picture.time_base, picture.pts = _TICK, 0 if first else round((since - start) / _TICK) + 1
        output.mux(stream.encode(picture))
    output.mux(stream.encode())


def _readable_sound(video: VideoFile) -> Iterator[av.AudioFrame]:
    """The sound, up to where a recording that was cut short breaks off."""
    with suppress(av.error.InvalidDataError):
        yield from video.container.decode(audio=0)


def _copy_sound(video: VideoFile, output: Any, stream: Any, start: float, end: float) -> None:
    video.seek(start)
    resampler = av.AudioResampler('fltp', 'stereo', _SOUND_RATE)
    position = None
    for frame in _readable_sound(video):
        time = (frame.time or 0) - video.origin
        if time >= end:
            break
        if time >= start:
            position = round((time - start) * _SOUND_RATE) if position is None else position
            for part in resampler.resample(frame):
                part.time_base, part.pts = Fraction(1, _SOUND_RATE), position
                position += part.samples
                output.mux(stream.encode(part))
    output.mux(stream.encode())


def cut_clip(source: Path, start: float, end: float, path: Path) -> None:
    """Encode the seconds from ``start`` to ``end`` as an upright H.264 file, with their sound."""
    with (
        atomic_write(path) as file,
        open_video(source, partial=True) as video,
        av.open(file, 'w', 'mp4') as output,
    ):
        output.metadata['comment'] = GENERATOR
        pictures = output.add_stream('libx264', video.rate, {'crf': '20', 'preset': 'veryfast'})
        pictures.codec_context.time_base = _TICK
        sound = output.add_stream('aac', _SOUND_RATE) if video.container.streams.audio else None
        _copy_pictures(video, output, pictures, start, end)
        if sound:
            with open_video(source) as again:
                _copy_sound(again, output, sound, start, end)


def is_clip_in(folder: str | Path, path: Path) -> bool:
    """Whether :func:`cut_clips` wrote this file into that folder."""
    inside = path.resolve().parent.parent == Path(folder).resolve()
    return inside and is_own_output(path)


def cut_clips(folder: str | Path, video: Localization) -> list[Path]:
    """Write ``folder/VIDEO/NUMBER_LABEL_START-END.mp4`` for each event."""
    if video.source is None:
        raise InputError(f'{video.name}: no clips, because its video file is not known')
    own_folder, clips = Path(folder, file_name(video.name)), {}
    for number, (label, start, end, _) in enumerate(in_time_order(video.events), 1):
        name = f'{number:03}_{file_name(label)}_{start:.1f}-{end:.1f}.mp4'
        clips[own_folder / name] = start, end
    check_outputs(clips, [video.source])
    for path, (start, end) in clips.items():
        cut_clip(video.source, start, end, path)
    if left := [x.name for x in sorted(own_folder.glob('*.mp4')) if x not in clips]:
        logging.getLogger('acsnet_mm').warning(
            f'{own_folder} also holds clips that are not of this run: {listing(left, 3)}'
        )
    return list(clips)
