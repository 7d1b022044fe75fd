"""What every reader of labels gives, and what the user may tell it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...errors import InputError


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


@dataclass(slots=True)
class Row:
    """A video's labels, or one event. Times stay text until somebody asks for them.

    Attributes:
        where: Its place in the file, such as ``line 7``.
        labels: Empty if nothing happens.
        duration: The whole video's.
    """

    where: str
    video: str
    labels: Sequence[str] = ()
    start: str = ''
    end: str = ''
    subset: str = ''
    duration: str = ''


@dataclass(frozen=True)
class Sheet:
    """The rows of one file, or of one worksheet.

    Attributes:
        origin: Names it in messages.
        name: The file's or the worksheet's own name, which may tell its subset.
        decimal_mark: What ``1,234`` or ``1.234`` is read by, if no other time shows it.
        frame_rate: If given, starts and ends are frame numbers at this rate.
        published: Whether it has the layout of a public data set. Those have a few impossible
            events, which their users cannot be asked to mend.
        is_review: Whether the rows are the complete videos of a review.
    """

    origin: str
    name: str
    rows: Sequence[Row]
    decimal_mark: str = '.'
    frame_rate: float | None = None
    published: bool = False
    is_review: bool = False
