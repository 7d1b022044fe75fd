"""Which files are sheets, and what the user may say about one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...errors import InputError

WORKBOOK_SUFFIXES = ('.xlsx', '.xlsm', '.xls', '.ods')
LIST_SUFFIXES = ('.txt', '.list')
SHEET_SUFFIXES = ('.csv', '.tsv', '.eaf', *LIST_SUFFIXES, *WORKBOOK_SUFFIXES)


@dataclass(frozen=True)
class SheetOptions:
    """What a sheet cannot say for itself.

    Attributes:
        columns: By role (``video``, ``label``, ``start``, ...), the title of its column. An empty
            title says that no column has this role.
        nothing: Labels that mean that nothing happens, such as ``Normal``.
        keep_labels: Labels that look like those, but are classes.
        frame_rate: If given, starts and ends are frame numbers at this rate.
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    nothing: Sequence[str] = ()
    keep_labels: Sequence[str] = ()
    frame_rate: float | None = None

    def __post_init__(self) -> None:
        if self.frame_rate is not None and not 0.001 <= self.frame_rate <= 100_000:
            raise InputError(f'--frame-rate must be a positive number, not {self.frame_rate}')

    def needed_frame_rate(self, what: str) -> float:
        """The frame rate, for a file in which ``what`` is given in frames."""
        if self.frame_rate is None:
            raise InputError(f'{what} frame numbers: give the rate, as in --frame-rate 30')
        return self.frame_rate
