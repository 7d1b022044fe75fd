"""Whether a model's size suits some data or a checkpoint."""

from collections.abc import Mapping

from ..errors import InputError
from ..models import WeakLocalizer
from ..structures import UNNAMED, describe_streams


def check_fits(
    model: WeakLocalizer, num_classes: int | None, widths: Mapping[str, int], origin: object
) -> None:
    """Refuse a model that does not fit, and name the options to set.

    Args:
        num_classes: None if any number will do.
        widths: The number of channels of each stream.
    """
    options = []
    if num_classes not in (None, model.num_classes):
        options.append(f'model.num_classes={num_classes}')
    regrouped = UNNAMED in (*widths, *model.widths)
    if not (
        model.widths.items() <= widths.items()
        or (regrouped and sum(widths.values()) == sum(model.widths.values()))
    ):
        if widths.keys() != model.widths.keys():
            options.append(f'model.streams={",".join(widths)}')
        sizes = list(widths.values())
        sizes = sizes[:1] if len(set(sizes)) == 1 else sizes
        options.append(f'model.in_channels={",".join(map(str, sizes))}')
    if options:
        raise InputError(
            f"the config's model has {model.num_classes} classes and "
            f'{describe_streams(model.widths)}, which {origin} does not have. '
            f'Add: --cfg-options {" ".join(options)}'
        )
