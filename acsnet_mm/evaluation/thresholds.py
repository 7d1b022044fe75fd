"""IoU thresholds, as typed on a command line."""

from collections.abc import Iterable
from decimal import Decimal

from ..errors import InputError
from ..formats.text import located, to_number

MAX_THRESHOLDS = 100


def _range(text: str) -> list[float]:
    # In decimal, so that 0.1:0.1:0.3 ends on the same float as 0.3.
    parts = [Decimal(repr(to_number(part, 'each part'))) for part in text.split(':')]
    if len(parts) == 1:
        return [float(parts[0])]
    if len(parts) != 3:
        raise InputError('write start:step:stop, as in 0.3:0.1:0.7, or a list, as in 0.5,0.75')
    start, step, stop = parts
    if step <= 0 or stop < start or (stop - start) / step >= MAX_THRESHOLDS:
        raise InputError(f'start:step:stop must rise, to at most {MAX_THRESHOLDS} thresholds')
    if (stop - start) % step:
        raise InputError(f'steps of {step} from {start} miss {stop}; the order is start:step:stop')
    return [float(start + i * step) for i in range(int((stop - start) / step) + 1)]


def parse_iou(iou: str | float | Iterable[float]) -> list[float]:
    """Checked thresholds, from numbers, ``start:step:stop`` (inclusive) or a comma list.

    Example:
        >>> parse_iou('0.3:0.1:0.7')
        [0.3, 0.4, 0.5, 0.6, 0.7]
    """
    with located(f'IoU thresholds {iou!r}'):
        if isinstance(iou, str):
            values = [value for part in iou.split(',') for value in _range(part)]
        else:
            values = [to_number(x, 'each') for x in (iou if isinstance(iou, Iterable) else [iou])]
        if not 0 < len(values) <= MAX_THRESHOLDS:
            raise InputError(f'give between 1 and {MAX_THRESHOLDS}')
        if not all(0 < value <= 1 for value in values):
            raise InputError('each must be above 0 and at most 1')
        if len(set(values)) < len(values):
            raise InputError('one of them is given twice')
    return values
