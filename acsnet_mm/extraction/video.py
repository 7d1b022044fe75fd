"""Decoding by timestamp. Second 0 is where the file starts, as in a player."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from ..errors import InputError
from ..formats.text import warn_once
from .orientation import Orientation
from .skipping import FrameSkipper

#: Playlists, which FFmpeg would follow to other files or hosts whatever their suffix, are absent.
_FORMATS = 'mov,matroska,avi,mpegts,mpeg,mpegvideo,m4v,flv,asf,ogg,mxf,gif,h264,hevc'
#: These state no length, so only a broken last frame shows that such a file was cut short.
_WITHOUT_LENGTH = ('mpegts', 'mpeg', 'mpegvideo', 'm4v', 'h264', 'hevc')
#: For a raw H.264 or H.265 stream that states no frame rate. It is a Raspberry Pi camera's default.
_RAW_RATE = 30
_PIXELS = 340 * 256  # of each frame in a snippet
_MAX_GAP = 3600  # seconds between two frames
_REPAIR = 'Copy it again, or keep what is readable with: ffmpeg -i FILE repaired.mp4'


@dataclass(frozen=True)
class Snippet:
    """The frames behind one row of features.

    Attributes:
        frames: F upright (H, W, 3) uint8 RGB pictures.
        times: (F,) second at which each first appears; repeated where the video has fewer frames.
    """

    frames: list[np.ndarray]
    times: np.ndarray


class VideoFile:
    """An open video; see :func:`open_video`.

    Attributes:
        duration: Seconds. The header's claim at first; exact once all frames have been read.
        damage: Why the frames ended early, if ``partial`` allowed them to.
    """

    def __init__(self, path: Path, container: av.container.InputContainer, partial: bool) -> None:
        cover = av.stream.Disposition.attached_pic
        streams = [s for s in container.streams.video if not s.disposition & cover]
        if not streams:
            raise InputError(f'{path}: holds no video, only sound or other data')
        if streams[0].codec_context is None:
            raise InputError(f'{path}: its codec is not known. Convert it to H.264')
        self.path, self.container, self.stream = path, container, streams[0]
        # While FFmpeg decodes several frames at once, it often forgets that the last was broken.
        one_by_one = container.format.name in _WITHOUT_LENGTH
        self.stream.codec_context.thread_type = 'NONE' if one_by_one else 'AUTO'
        self.origin = (container.start_time or 0) / av.time_base
        self.rate = self.stream.guessed_rate or self.stream.average_rate or 25
        self.duration = self._declared_duration()
        self.partial = partial
        self.damage: str | None = None
        self.is_raw = container.format.name in ('h264', 'hevc')  # frames without any times
        if self.is_raw and not self.stream.codec_context.framerate:
            warn_once(
                f'{path} states no frame rate, so it is read at {self.rate} frames a second. If '
                'it has another, convert it with: ffmpeg -r RATE -i FILE -c copy video.mp4'
            )
        # A recorder writes the length into these headers when it stops.
        if partial and not self.duration and path.suffix.lower() in ('.mkv', '.avi'):
            self.damage = f'{path}: the recording has not been finished, as it states no length'

    def _declared_duration(self) -> float:
        kind = self.container.format.name
        if kind == 'avi':  # FFmpeg shortens a cut AVI's duration to fit, but not its frame count
            return float(self.stream.frames * (self.stream.time_base or 0))
        duration = (self.container.duration or 0) / av.time_base
        counts_from_zero = kind in ('matroska,webm', 'flv', 'asf')
        return duration - self.origin if counts_from_zero else duration

    def _corrupt(self, seconds: float) -> InputError:
        return InputError(f'{self.path}: corrupt near {max(seconds, 0):.1f} s. {_REPAIR}')

    def _packets(self) -> Iterator[av.Packet]:
        """The video's packets. The other streams' count towards the length that the file has."""
        reached, block, position = 0.0, -1, math.inf
        for packet in self.container.demux():
            unread = 0.0  # bytes
            if packet.pos is not None and packet.pos != block:  # several may share one block
                unread, block, position = packet.pos - position, packet.pos, packet.pos
            position += packet.size
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is not None and packet.time_base:
                time = float((stamp + (packet.duration or 0)) * packet.time_base)
                # FFmpeg passes over a damaged part of a Matroska file without an error.
                skipped = unread > 4096 and time - reached > 0.25
                if skipped and self.container.format.name == 'matroska,webm':
                    raise self._corrupt(reached - self.origin)
                reached = max(reached, time)
            if packet.stream is self.stream:
                yield packet
        reached -= self.origin
        if reached < self.duration - max(0.5, 2 / self.rate):
            raise InputError(
                f'{self.path}: truncated after {reached:.1f} of {self.duration:.1f} s. {_REPAIR}'
            )

    def seek(self, seconds: float) -> None:
        """Go to a key frame at or before this time."""
        # MPEG streams have no index, so decoding starts only at the next key frame.
        seconds -= 20 if self.container.format.name in ('mpeg', 'mpegts') else 1
        if seconds > 0 and not self.is_raw:
            self.container.seek(round((self.origin + seconds) * av.time_base))

    def _decoded(self, fps: float | None) -> Iterator[tuple[av.VideoFrame, float, float]]:
        """Every frame, the second at which it appears, and its own length in seconds."""
        since, length = -math.inf, 0.0
        # AVI stores no presentation times: its frames are shown in the order of decoding times.
        in_order, stamps = self.container.format.name == 'avi', []
        skipper = FrameSkipper(self.stream, self.origin, fps)
        for packet in self._packets():
            skipper.prepare(packet)
            if in_order and packet.size:
                stamps.append(packet.dts)
            try:
                frames = self.stream.decode(packet)
            except av.error.InvalidDataError as error:
                raise self._corrupt(since) from error
            for frame in frames:
                stamp = stamps.pop(0) if stamps else frame.pts
                unit = self.stream.time_base or 0
                time = -math.inf if stamp is None else float(stamp * unit) - self.origin
                if time <= since:  # missing, or restarting where two recordings were joined
                    time = max(since + length, 0)
                    skipper.stop()
                if frame.is_corrupt or _MAX_GAP < time - since < math.inf:
                    raise self._corrupt(since)
                stated = 0 if self.is_raw else frame.duration * unit
                since, length = time, float(stated or 1 / self.rate)
                yield frame, since, length

    def frames(self, fps: float | None = None) -> Iterator[tuple[av.VideoFrame, float, float]]:
        """Every frame, the second at which it appears, and that at which the next one does.

        Args:
            fps: Allows leaving out frames that :meth:`snippets` at this rate would not take.
        """
        shown, since, until = None, 0.0, 0.0
        try:
            for frame, time, length in self._decoded(fps):
                if shown is not None:
                    yield shown, since, time
                shown, since, until = frame, time, time + length
        except (InputError, av.FFmpegError) as error:
            if shown is None or not self.partial:
                raise
            self.damage = str(error if isinstance(error, InputError) else self._corrupt(until))
        if shown is None:
            raise InputError(f'{self.path}: holds no frame that can be decoded. {_REPAIR}')
        self.duration = until
        yield shown, since, until

    def snippets(self, fps: float, stride: int) -> Iterator[Snippet]:
        """Cut the video into ``round(duration * fps / stride)`` snippets, and at least one.

        Sample ``k`` is the frame on screen at second ``(k + 0.5) / fps``.
        """
        scaler, taken = VideoReformatter(), 0
        frames, times = [], []
        for frame, start, end in self.frames(fps):
            if not taken:
                size, orientation = self._small_size(frame), Orientation.of(frame)
            picture = None
            while (taken + 0.5) / fps < end or not taken:
                if picture is None:
                    small = scaler.reformat(frame, *size, 'rgb24', interpolation='AREA')
                    picture = orientation.apply(small.to_ndarray())
                frames.append(picture)
                times.append(start)
                taken += 1
                if len(frames) == stride:
                    yield Snippet(frames, np.array(times))
                    frames, times = [], []
        if 2 * len(frames) >= stride or taken < stride:
            padding = stride - len(frames)
            yield Snippet(frames + frames[-1:] * padding, np.array(times + times[-1:] * padding))

    def display_width(self, frame: av.VideoFrame) -> float:
        """The frame's width in square pixels, before rotation."""
        return frame.width * float(self.stream.sample_aspect_ratio or 1)

    def _small_size(self, frame: av.VideoFrame) -> tuple[int, int]:
        aspect = min(max(self.display_width(frame) / frame.height, 1 / 6), 6)
        width, height = math.sqrt(_PIXELS * aspect), math.sqrt(_PIXELS / aspect)
        return 8 * round(width / 8), 8 * round(height / 8)


@contextmanager
def open_video(path: str | Path, partial: bool = False) -> Iterator[VideoFile]:
    """Open a local video. Whatever FFmpeg objects to inside the block becomes an InputError.

    Args:
        partial: End the frames where the file is damaged or cut short, instead of raising.
    """
    path = Path(path)
    options = {'protocol_whitelist': 'file', 'format_whitelist': _FORMATS}
    if path.suffix.lower() in ('.h264', '.h265', '.hevc'):
        options['framerate'] = str(_RAW_RATE)
    try:
        with av.open(f'file:{path}', 'r', container_options=options) as container:
            yield VideoFile(path, container, partial)
    except (av.error.FileNotFoundError, av.error.PermissionError) as error:
        raise InputError(f'{path}: {error.strerror}') from error
    except av.FFmpegError as error:
        raise InputError(
            f'{path}: corrupt, truncated or not a video ({error.strerror}). {_REPAIR}'
        ) from error


def is_mirrored(path: str | Path) -> bool:
    """Whether a player mirrors this video."""
    with open_video(path) as video:
        frame, _, _ = next(video.frames())
        return Orientation.of(frame).is_mirrored
