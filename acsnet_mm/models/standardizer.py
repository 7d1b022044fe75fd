"""Per-channel standardisation, without which an attention falls to 0 and stays there."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from ..errors import InputError
from ..structures import UNNAMED, describe_streams

#: A video's (T, C) features: each stream by name or in order, or all side by side in one tensor.
VideoInput = Mapping[str, Tensor] | Sequence[Tensor] | Tensor
#: At each end of a channel's range, this share of the training values counts as outliers.
OUTLIER_SHARE = 0.001


class Standardizer(nn.Module):
    """Standardises videos, and lays them end to end.

    No single value can ruin a model or a video. The statistics leave out a channel's outliers,
    and a value is cut off at twice the distance from the mean that the others reached. So a
    channel that never changed in training is ignored. One that changes but rarely, as an indicator
    does, has only its most extreme value left out.

    Args:
        widths: The number of channels of each stream, by name.

    Attributes:
        mean, std: (C,) of the streams side by side.
        limit: (C,) the cut-off, in deviations.
        fitted: Whether these come from a training set or a checkpoint.
    """

    mean: Tensor
    std: Tensor
    limit: Tensor

    def __init__(self, widths: Mapping[str, int]) -> None:
        super().__init__()
        self.widths = dict(widths)
        self.fitted = False
        channels = sum(widths.values())
        self.register_buffer('mean', torch.zeros(channels))
        self.register_buffer('std', torch.ones(channels))
        self.register_buffer('limit', torch.full([channels], torch.finfo().max))

    def fit(self, rows: VideoInput) -> None:
        """Take the statistics of a sample of the training set's snippets."""
        values = torch.cat([stream.float().T for stream in self.streams_of(rows)])
        count = values.shape[1]
        kept = min(2 + int(OUTLIER_SHARE * count), (count + 1) // 2)
        lowest, highest = (values.topk(kept, largest=end)[0] for end in (False, True))
        rare, second = lowest[:, -1] == highest[:, -1], min(1, kept - 1)
        low, high = (ends[:, second].where(rare, ends[:, -1]) for ends in (lowest, highest))
        std, mean = torch.std_mean(values.clamp_(low[:, None], high[:, None]), 1, correction=0)
        std = std.maximum(rare * (high - low) * OUTLIER_SHARE**0.5)
        varies = high > low
        self.mean.copy_(mean)
        self.std.copy_(std.where(varies, 1))
        self.limit.copy_((2 * torch.maximum(high - mean, mean - low) / std).where(varies, 0))
        self.fitted = True

    def _load_from_state_dict(self, weights: dict, prefix: str, *args: Any) -> None:
        super()._load_from_state_dict(weights, prefix, *args)
        self.fitted = self.fitted or f'{prefix}mean' in weights

    def streams_of(self, video: VideoInput) -> Sequence[Tensor]:
        """The model's own streams of a video, in its order.

        One unnamed stream is split into the model's. A model of one unnamed stream takes all of
        the video's, side by side.
        """
        widths = list(self.widths.values())
        if isinstance(video, Mapping):
            if video.keys() >= self.widths.keys():
                video = [video[name] for name in self.widths]
            elif UNNAMED in (*video, *self.widths):
                video = list(video.values())
            else:
                raise self._refusal(describe_streams({k: v.shape[1] for k, v in video.items()}))
        streams = [video] if isinstance(video, Tensor) else list(video)
        shapes = [tuple(stream.shape) for stream in streams]
        length = shapes[0][0] if shapes[0] and shapes[0][0] != 0 else 1
        if shapes == [(length, width) for width in widths]:
            return streams
        if shapes == [(length, sum(widths))]:
            return streams[0].split(widths, dim=1)
        tables = all(len(shape) == 2 and shape[0] == length for shape in shapes)
        if tables and widths == [sum(shape[1] for shape in shapes)]:
            return [torch.cat(streams, dim=1)]
        raise self._refusal(' and '.join(map(str, shapes)))

    def _refusal(self, found: str) -> InputError:
        return InputError(
            f'the model takes (snippets, channels) features with {describe_streams(self.widths)}, '
            f'but got {found}'
        )

    @torch.no_grad()
    def forward(self, videos: Sequence[VideoInput] | Tensor) -> tuple[list[Tensor], list[int]]:
        """Return each packed (T, C) stream, and the videos' lengths."""
        by_stream = list(zip(*map(self.streams_of, videos), strict=True))
        statistics = (
            x.split(list(self.widths.values())) for x in (self.mean, self.std, self.limit)
        )
        packed = []
        for parts, mean, std, limit in zip(by_stream, *statistics, strict=True):
            rows = torch.cat([part.to(mean, non_blocking=True) for part in parts])
            packed.append(rows.sub_(mean).div_(std).clamp_(-limit, limit))
        return packed, [part.shape[0] for part in by_stream[0]]
