"""Labels as people keep them: CSV files, workbooks, lists, and the files of annotation tools.

Every reader gives the same :class:`~.rows.Row` records, and :mod:`.document` alone turns those
into annotations. So the rules for labels and times hold for all formats.

The readers are not imported here, so that a command which meets no sheet starts without them.
"""

from .options import SHEET_SUFFIXES, SheetOptions

__all__ = ['SHEET_SUFFIXES', 'SheetOptions']
