"""Labels as people keep them: CSV files, workbooks, lists, and the files of annotation tools.

Every reader gives the same :class:`~.rows.Row` records, and :mod:`.document` alone turns those
into annotations. So the rules for labels and times hold for all formats.
"""

from .document import sheet_document
from .reading import SHEET_SUFFIXES, find_sheets, read_sheets
from .rows import Sheet, SheetOptions

__all__ = [
    'SHEET_SUFFIXES',
    'Sheet',
    'SheetOptions',
    'find_sheets',
    'read_sheets',
    'sheet_document',
]
