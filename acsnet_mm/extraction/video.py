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

#: Playlists, which FFmpeg would follow to other files or hosts whatever their suffix, are absent.
_FORMATS = 'mov,matroska,avi,mpegts,mpeg,mpegvideo,m4v,flv,asf,ogg,mxf,gif'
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
    """

    def __init__(self, path: Path, container: av.container.InputContainer) -> None:
        cover = av.stream.Disposition.attached_pic
        streams = [s for s in container.streams.video if not s.disposition & cover]
        if not streams:
            raise InputError(f'{path}: holds no video, only sound or other data')
        if streams[0].codec_context is None:
            raise InputError(f'{path}: its codec is not known. Convert it to H.264')
        self.path, self.container, self.stream = path, container, streams[0]
        self.stream.thread_type = 'AUTO'
        self.origin = (container.start_time or 0) / av.time_base
        self.rate = self.stream.guessed_rate or self.stream.average_rate or 25
        self.duration = self._declared_duration()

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
        if seconds > 0:
            self.container.seek(round((self.origin + seconds) * av.time_base))

    def frames(self) -> Iterator[tuple[av.VideoFrame, float, float]]:
        """Every frame, the second at which it appears, and that at which the next one does."""
        shown, since, length = None, -math.inf, 0.0
        # AVI stores no presentation times: its frames are shown in the order of decoding times.
        in_order, stamps = self.container.format.name == 'avi', []
        for packet in self._packets():
            if in_order and packet.size:
                stamps.append(packet.dts)
            for frame in self.stream.decode(packet):
                stamp = stamps.pop(0) if stamps else frame.pts
                unit = self.stream.time_base or 0
                time = -math.inf if stamp is None else float(stamp * unit) - self.origin
                if time <= since:  # missing, or restarting where two recordings were joined
                    time = max(since + length, 0)
                if frame.is_corrupt or _MAX_GAP < time - since < math.inf:
                    raise self._corrupt(since)
                if shown is not None:
                    yield shown, since, time
                shown, since = frame, time
                length = float(frame.duration * unit or 1 / self.rate)
        if shown is None:
            raise InputError(f'{self.path}: holds no frame that can be decoded. {_REPAIR}')
        self.duration = since + length
        yield shown, since, self.duration

    def snippets(self, fps: float, stride: int) -> Iterator[Snippet]:
        """Cut the video into ``round(duration * fps / stride)`` snippets, and at least one.

        Sample ``k`` is the frame on screen at second ``(k + 0.5) / fps``.
        """
        scaler, size, taken = VideoReformatter(), None, 0
        frames, times = [], []
        for frame, start, end in self.frames():
            picture = None
            while (taken + 0.5) / fps < end or not taken:
                if picture is None:
                    size = size or self._small_size(frame)
                    small = scaler.reformat(frame, *size, 'rgb24', interpolation='AREA')
                    picture = upright(small.to_ndarray(), frame)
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


def upright(picture: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
    """Turn a frame's (H, W, 3) picture as a player would."""
    return np.ascontiguousarray(np.rot90(picture, round(frame.rotation / 90)))


@contextmanager
def open_video(path: str | Path) -> Iterator[VideoFile]:
    """Open a local video. Whatever FFmpeg objects to inside the block becomes an InputError."""
    path = Path(path)
    try:
        with av.open(
            f'file:{path}',
            container_options={'protocol_whitelist': 'file', 'format_whitelist': _FORMATS},
            metadata_errors='replace',
        ) as container:
            yield VideoFile(path, container)
    except (av.error.FileNotFoundError, av.error.PermissionError) as error:
        raise InputError(f'{path}: {error.strerror}') from error
    except av.FFmpegError as error:
        raise InputError(
            f'{path}: corrupt, truncated or not a video ({error.strerror}). {_REPAIR}'
        ) from error
