"""The layers whose outputs stand for classes, and carrying them over to other classes."""

from collections.abc import Hashable, Sequence

from torch import Tensor, nn


def last_class_layer(
    module: nn.Module, num_classes: int, classes: Sequence[str]
) -> dict[str, list[Hashable]]:
    """``classes``, under the name of the last linear or convolutional layer with N outputs."""
    layers = [
        name
        for name, layer in module.named_modules()
        if isinstance(layer, nn.Linear | nn.Conv1d) and len(layer.weight) == num_classes
    ]
    return {name: list(classes) for name in layers[-1:]}


def carry_over(
    trained: Tensor, trained_names: Sequence[Hashable], fresh: Tensor, names: Sequence[Hashable]
) -> Tensor:
    """A layer's fresh weights, with each row replaced by the trained one of the same name.

    Example:
        >>> import torch
        >>> carry_over(torch.tensor([1.0, 2.0]), ['dive', 'jump'], torch.zeros(2), ['jump', 'run'])
        tensor([2., 0.])
    """
    rows = dict(zip(trained_names, trained, strict=True))
    result = fresh.clone()
    for index, name in enumerate(names):
        result[index] = rows.get(name, fresh[index])
    return result
