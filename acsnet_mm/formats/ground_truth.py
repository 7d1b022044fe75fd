"""Annotation files in every dialect, and our own ``gt.json``."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..structures import GroundTruth
from .database import Reader, add_times, parse_labels, to_document
from .json_files import read_json_value, write_json
from .sheets import SHEET_SUFFIXES, SheetOptions
from .subsets import select_subset, subset_role
from .text import located


def _open(path: Path, options: SheetOptions, more: Sequence[Path]) -> tuple[Reader, list[bool]]:
    """A file's or folder's reader and, for each sheet in it, whether that is a review."""
    is_json = not path.is_dir() and path.suffix.lower() not in SHEET_SUFFIXES
    value = read_json_value(path) if is_json else None
    if isinstance(value, dict) and 'database' in value:
        return lambda _: value, []
    from .other_annotations import open_annotations  # slow to import, and a gt.json needs none

    read, sheets = open_annotations(path, value, options, more)
    return read, [sheet.is_review for sheet in sheets]


class AnnotationFile:
    """Annotations whose ``labels`` are read at once, and whose times only when asked for.

    Args:
        path: As for :func:`read_ground_truth`.
        more: Further sheets, to be read with the first as one.

    Attributes:
        is_review: Whether these are the complete videos of a review.
    """

    def __init__(
        self, path: str | Path, options: SheetOptions | None = None, more: Sequence[Path] = ()
    ) -> None:
        path, options = Path(path).expanduser(), options or SheetOptions()
        self.path = path / 'gt.json' if (path / 'gt.json').is_file() else path
        self._read, reviews = _open(self.path, options, more)
        if not reviews and (more or options != SheetOptions()):
            raise InputError(
                f'{self.path} is no sheet: it is read alone, and without --columns, --nothing, '
                '--keep-label or --frame-rate'
            )
        self.is_review = bool(reviews) and all(reviews)
        self._document = self._read(lambda _: False)
        self.labels = parse_labels(self._document, self.path)

    def has_own_times(self, subset: str) -> bool:
        """Whether this subset has times that are the user's own. None of them is parsed.

        A benchmark's times and simulated ones do not count: those are known to be there.
        """
        videos = select_subset(self.labels, subset)
        if self.labels.simulated or videos[0].benchmark:
            return False
        entries = (self._document['database'][video.name] for video in videos)
        annotations = (x for entry in entries for x in entry.get('annotations') or ())
        return any(annotation.get('segment') is not None for annotation in annotations)

    def with_times(self, subset: str | None = None) -> GroundTruth:
        """``labels``, with the segments of this subset or of all."""
        with located(self.path):
            videos = None if subset is None else select_subset(self.labels, subset)
        document = self._read(
            lambda name: subset is None or subset_role(name) == subset_role(subset)
        )
        return add_times(self.labels, document, self.path, videos)


def read_ground_truth(
    path: str | Path,
    times: bool = True,
    subset: str | None = None,
    options: SheetOptions | None = None,
) -> GroundTruth:
    """Read annotations.

    Args:
        path: A JSON file in ActivityNet's or MMAction2's shape, a label sheet of any kind or a
            folder of them, THUMOS14's annotation folder, or a data root that holds ``gt.json``.
        times: If False, segments are not looked at, and every video's ``events`` is None.
        subset: Look at the segments of this subset only. All videos are still returned.
        options: For a sheet, what it cannot say for itself.
    """
    file = AnnotationFile(path, options)
    return file.with_times(subset) if times else file.labels


def write_ground_truth(path: str | Path, gt: GroundTruth) -> None:
    """Write a ``gt.json``."""
    write_json(path, to_document(gt))
