"""Features in CSV files, as MMAction2, pandas, numpy and spreadsheets write them."""

import re
from contextlib import suppress
from itertools import dropwhile
from pathlib import Path

import numpy as np

from ...errors import InputError
from ..text import read_text


def _is_header(cells: list[str]) -> bool:
    """Whether a first row names the columns: in words, or by counting them as pandas does."""
    numbers = []
    for cell in (cell.strip('" ') for cell in cells):
        if re.fullmatch(r'#[A-Z].*', cell):  # a spreadsheet's error, where a number should be
            return False
        with suppress(ValueError):
            numbers.append(float(cell))
    return any(numbers == list(range(first, first + len(numbers))) for first in (0, 1))


def read_csv_features(path: Path) -> np.ndarray:
    """A file's (T, C) numbers, without its header or an untitled first column of row numbers.

    No row among the numbers is ever skipped, since all later times would shift.
    """
    lines = list(dropwhile(lambda line: line.startswith('# '), read_text(path).split('\n')))
    lines = [line.strip(' ') for line in lines]
    while lines and not lines[-1].strip(',;\t '):
        lines.pop()
    separator = next((x for x in ';\t' if lines and x in lines[-1]), ',')
    if separator != ',':
        lines = [line.replace(',', '.') for line in lines]
    if all(line.endswith(separator) for line in lines):
        lines = [line[:-1] for line in lines]
    titles = lines[0].split(separator) if lines else []
    rows = lines[1:] if _is_header(titles) else lines
    if not rows:
        raise InputError(f'{path}: empty (it has no rows of numbers)')
    try:
        array = np.loadtxt(rows, np.float32, None, separator, quotechar='"', ndmin=2)
    except ValueError as error:
        cause = str(error).partition('; use')[0].rstrip('.')
        raise InputError(
            f'{path}: every row must hold the same count of numbers ({cause})'
        ) from None
    if len(array) < len(rows) and array.shape[1] == 1:
        raise InputError(f'{path}: it has empty rows among its numbers')
    return array[:, 1:] if titles[0].strip('"') in ('', 'Unnamed: 0') else array
