"""Tables of percentages for the terminal."""

from collections.abc import Sequence


def format_table(header: Sequence[str], rows: Sequence[Sequence[str | float | None]]) -> str:
    """Align a table: names on the left, numbers with one decimal on the right, None as ``-``."""
    cells = [
        [c if isinstance(c, str) else '-' if c is None else f'{c:.1f}' for c in row]
        for row in (header, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return '\n'.join(
        '  '.join([name.ljust(widths[0]), *map(str.rjust, rest, widths[1:])])
        for name, *rest in cells
    )
