"""Sparing the decoder the frames that no snippet takes and no other frame is built from."""

import math
from collections import deque

import av


class FrameSkipper:
    """Tells an H.264 decoder, packet by packet, whether it may pass over a frame.

    A B-frame is stored after a frame that is shown later, so the packets seen so far tell by when
    it has left the screen. The decoder itself knows whether other frames refer to it.

    Args:
        origin: The stream's own time at second 0.
        fps: Samples are taken at the seconds ``(k + 0.5) / fps``. None skips nothing.
    """

    def __init__(self, stream: av.VideoStream, origin: float, fps: float | None) -> None:
        self.stream, self.origin = stream, origin
        # The times of other containers may be missing, or start again in the middle.
        exact_times = stream.container.format.name.startswith(('mov', 'matroska'))
        self.fps = fps if exact_times and stream.codec_context.name == 'h264' else None
        self.recent: deque[float] = deque(maxlen=16)

    def stop(self) -> None:
        """Skip no more, as the stream's times cannot be relied on."""
        self.fps = None

    def _is_unused(self, packet: av.Packet) -> bool:
        if self.fps is None or packet.pts is None or packet.time_base is None:
            return False
        start = float(packet.pts * packet.time_base) - self.origin
        end = min((time for time in self.recent if time > start), default=math.inf)
        self.recent.append(start)
        next_sample = (math.ceil(start * self.fps - 0.5 - 1e-6) + 0.5) / self.fps
        return start > 0 and end <= next_sample

    def prepare(self, packet: av.Packet) -> None:
        """Set the decoder up for this packet."""
        self.stream.codec_context.skip_frame = 'NONREF' if self._is_unused(packet) else 'DEFAULT'
