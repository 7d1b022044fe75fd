"""What every reader of labels gives."""

from collections.abc import Sequence
from dataclasses import dataclass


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
