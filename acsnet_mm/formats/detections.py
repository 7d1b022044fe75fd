"""Detection files: ActivityNet's result JSON, THUMOS14's text, and tables."""

import re
from collections.abc import Callable
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ..errors import InputError, listing
from ..structures import Detections, Events
from .json_files import read_json, write_results_json
from .outputs import is_own_output
from .sheets.options import WORKBOOK_SUFFIXES
from .text import located, read_text
from .thumos import parse_text_detections


class _Detection(msgspec.Struct, gc=False):
    segment: tuple[float, float]
    score: float
    label: str | int = ''


class _Key:
    """A key that equals no other, so that a video which is listed twice is seen twice."""

    def __init__(self, name: str) -> None:
        self.name = name


class _File(msgspec.Struct):
    """Videos are parsed one at a time, so that millions of objects are never held at once."""

    results: dict[_Key, msgspec.Raw]


class _Flags(msgspec.Struct):
    flags: dict[str, list[str]] = {}


_FILE = msgspec.json.Decoder(_File, dec_hook=lambda _, name: _Key(name))
_VIDEO = msgspec.json.Decoder(list[_Detection], strict=False)  # numbers may be in quotes


def _check_finite(events: Events) -> Events:
    if not (np.isfinite(events.scores).all() and np.isfinite(events.segments).all()):
        raise InputError('it has a score or a time that is not finite')
    return events


def _events(raw: msgspec.Raw, to_name: Callable[[str | int], str]) -> Events:
    try:
        items = _VIDEO.decode(raw)
    except msgspec.DecodeError as error:
        raise InputError(f'not a list of {{"label", "score", "segment"}}: {error}') from None
    times = np.fromiter(chain.from_iterable([x.segment for x in items]), np.float64, 2 * len(items))
    labels = [to_name(x.label) for x in items]
    return _check_finite(Events(times.reshape(-1, 2), labels, np.array([x.score for x in items])))


def _read_rows(path: Path, text: str | None = None) -> Detections:
    """A table if there is a header, or else THUMOS14's text."""
    from .sheets.detection_table import read_detection_table  # slow to import; JSON needs neither
    from .sheets.table import NoHeader

    try:
        return read_detection_table(path)
    except NoHeader:
        if text is None or re.match(r'\s*\S*[,;]', text):
            raise
    return parse_text_detections(text, path)


def read_detections(path: str | Path) -> Detections:
    """Read any method's detections, in the file's order.

    The file is ``{"results": {video: [{"label", "score", "segment": [start, end]}]}}``, lines of
    ``video start end class score``, a table with such columns, or an ELAN file. A proposal
    without a label gets the label ``''``.
    """
    path = Path(path)
    if path.suffix.lower() in ('.eaf', *WORKBOOK_SUFFIXES):
        return _read_rows(path)
    text = read_text(path)
    if not text or text.isspace():
        raise InputError(f'{path}: the file is empty')
    if path.suffix.lower() != '.json' and not re.match(r'\s*\{', text):
        return _read_rows(path, text)
    try:
        results = _FILE.decode(text).results
    except (msgspec.DecodeError, RecursionError) as error:
        document = read_json(path)  # names the line of a syntax error
        raise InputError(
            f'{path}: detections should be under "results", by video ({error}); the keys are: '
            f'{listing(map(repr, document)) or "none"}'
        ) from None
    detections, to_name = {}, cache(str)  # all detections of a class share one string
    for key, raw in results.items():
        with located(f'{path}: video {key.name!r}'):
            if key.name in detections:
                raise InputError('it is listed twice: merge the two lists')
            detections[key.name] = _events(raw, to_name)
    return detections


def read_flags(path: str | Path) -> dict[str, list[str]]:
    """By video, the flags in a result that ``acsnet predict`` wrote as JSON. Others have none."""
    if Path(path).suffix.lower() != '.json' or not is_own_output(path):
        return {}
    return msgspec.json.decode(Path(path).read_bytes(), type=_Flags).flags


def _items(video: str, events: Events) -> list[dict[str, Any]]:
    with located(f'video {video!r}'):
        _check_finite(events)
    rows = zip(events.labels, events.scores.tolist(), events.segments.tolist(), strict=True)
    return [{'label': label, 'score': score, 'segment': span} for label, score, span in rows]


def write_detections(path: str | Path, detections: Detections, **extras: Any) -> None:
    """Write ActivityNet's result JSON, one video at a time.

    Args:
        extras: More top-level keys. The toolkit's ``version`` and ``external_data`` have defaults.
    """
    header = {'version': 'VERSION 1.3', 'external_data': {}, **extras}
    write_results_json(path, header, ((x, _items(x, events)) for x, events in detections.items()))
