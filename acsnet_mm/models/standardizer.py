"""Per-channel standardisation, without which the attention falls to 0 and stays there."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..errors import InputError

#: A video's features: (T, C) RGB and flow, or one tensor that holds them side by side.
VideoInput = Tensor | Sequence[Tensor]


class Standardizer(nn.Module):
    """Packs videos end to end and standardises them, in one pass over their features.

    Args:
        widths: The channels of each stream.
    """

    mean: Tensor
    std: Tensor

    def __init__(self, widths: Sequence[int]) -> None:
        super().__init__()
        self.widths = list(widths)
        self.register_buffer('mean', torch.zeros(sum(widths)))
        self.register_buffer('std', torch.ones(sum(widths)))

    def fit(self, mean: Tensor, std: Tensor) -> None:
        """Adopt the training set's statistics.

        A channel that hardly varies in training would explode on the first video where it
        does, so no deviation counts as less than a hundredth of its stream's mean one.
        """
        floored = [
            part.clamp(min=part.mean() / 100) if part.any() else torch.ones_like(part)
            for part in std.split(self.widths)
        ]
        self.mean.copy_(mean)
        self.std.copy_(torch.cat(floored))

    def _streams(self, video: VideoInput) -> Sequence[Tensor]:
        if isinstance(video, Tensor):
            fits = video.dim() == 2 and video.shape[1] == sum(self.widths)
            video = video.split(self.widths, dim=1) if fits else [video]
        shapes = [tuple(stream.shape) for stream in video]
        if shapes != [(max(len(video[0]), 1), width) for width in self.widths]:
            raise InputError(
                f'the model takes (snippets, channels) features with {self.widths[0]} RGB and '
                f'{self.widths[1]} flow channels, but got {" and ".join(map(str, shapes))}'
            )
        return video

    @torch.no_grad()
    def forward(self, videos: Sequence[VideoInput] | Tensor) -> tuple[list[Tensor], list[int]]:
        """Return each packed (T, C) stream, and the videos' lengths."""
        streams = list(zip(*(self._streams(video) for video in videos), strict=True))
        lengths = [len(part) for part in streams[0]]
        scales = self.std.reciprocal()
        shifts = (-self.mean * scales).split(self.widths)
        packed = [self.mean.new_empty(sum(lengths), width) for width in self.widths]
        for parts, shift, scale, out in zip(
            streams, shifts, scales.split(self.widths), packed, strict=True
        ):
            for part, rows in zip(parts, out.split(lengths), strict=True):
                torch.addcmul(shift, part.to(out, non_blocking=True), scale, out=rows)
        return packed, lengths
