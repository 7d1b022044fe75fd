"""What BaSNet, CoLA and DELU have in common."""

from torch import Tensor, nn

from ..packing import Packing

#: What ``WeakLocalizer.output_names`` calls the background's output. No class has this name.
BACKGROUND = ('background',)


class PackedSequential(nn.Sequential):
    """Layers on packed (T, C) rows, whose convolutions see each video alone."""

    def forward(self, values: Tensor, packing: Packing) -> Tensor:  # type: ignore[override]
        for layer in self:
            if isinstance(layer, nn.Conv1d):
                values = packing.convolve(layer, values)
            else:
                values = layer(values)
        return values


def min_max(values: Tensor, packing: Packing) -> Tensor:
    """(T, ...) values scaled to [0, 1] within each video. Negative ones count as 0.

    Example:
        >>> import torch
        >>> min_max(torch.tensor([1.0, 3, 5, -2, 4]), Packing([3, 2], 'cpu')).tolist()
        [0.0, 0.5, 1.0, 0.0, 1.0]
    """
    values = values.relu()
    low, high = -packing.max(-values)[packing.video], packing.max(values)[packing.video]
    return (values - low) / (high - low).clamp(min=1e-8)
