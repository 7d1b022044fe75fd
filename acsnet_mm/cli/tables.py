"""Tables of percentages, for the terminal and for files."""

import re
from collections.abc import Sequence
from pathlib import Path

from ..formats import atomic_write
from ..formats.outputs import GENERATOR
from ..formats.safe_text import one_line
from ..formats.table_writers import write_table

Rows = Sequence[Sequence[str | float | None]]
TABLE_SUFFIXES = ('.md', '.csv', '.tex')
_LATEX_ESCAPES = str.maketrans(
    {character: '\\' + character for character in '&%$#_{}'}
    | {'\\': r'\textbackslash{}', '~': r'\textasciitilde{}', '^': r'\textasciicircum{}'}
)


def _cells(header: Sequence[str], rows: Rows) -> list[list[str]]:
    return [
        [c if isinstance(c, str) else '-' if c is None else f'{c:.1f}' for c in row]
        for row in (header, *rows)
    ]


def format_table(header: Sequence[str], rows: Rows) -> str:
    """Align a table: names on the left, numbers with one decimal on the right, None as ``-``."""
    cells = _cells(header, rows)
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return '\n'.join(
        '  '.join([name.ljust(widths[0]), *map(str.rjust, rest, widths[1:], strict=True)])
        for name, *rest in cells
    )


def _markdown(caption: str, cells: list[list[str]]) -> str:
    def text(cell: str) -> str:
        return re.sub(r'([\\`*_\[\]<>|&])', r'\\\1', one_line(cell))

    header, *rows = ['| ' + ' | '.join(map(text, row)) + ' |' for row in cells]
    rule = '|---' + '|--:' * (len(cells[0]) - 1) + '|'
    return '\n'.join([f'<!-- {GENERATOR} -->', text(caption), '', header, rule, *rows, ''])


def _latex(caption: str, cells: list[list[str]]) -> str:
    def text(cell: str) -> str:
        return one_line(cell).translate(_LATEX_ESCAPES)

    header, *rows = [' & '.join(f'{{{text(cell)}}}' for cell in row) + r' \\' for row in cells]
    return '\n'.join(
        [
            f'% {GENERATOR}',
            r'\begin{table}',
            rf'\caption{{{text(caption)}}}',
            rf'\begin{{tabular}}{{l{"r" * (len(cells[0]) - 1)}}}',
            header,
            r'\hline',
            *rows,
            r'\end{tabular}',
            r'\end{table}',
            '',
        ]
    )


def save_table(path: Path, caption: str, header: Sequence[str], rows: Rows) -> None:
    """Write a table as Markdown, CSV or LaTeX, by the file's ending. Its text stays text."""
    suffix = path.suffix.lower()
    if suffix == '.csv':
        rounded = (
            [(x or '') if isinstance(x, str | None) else round(x, 2) for x in r] for r in rows
        )
        write_table(path, [*header, 'method'], ([*row, caption] for row in rounded))
        return
    text = (_latex if suffix == '.tex' else _markdown)(caption, _cells(header, rows))
    with atomic_write(path) as file:
        file.write(text.encode(errors='replace'))
