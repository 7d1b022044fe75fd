"""Detection files: ActivityNet's result JSON, and THUMOS14's text."""

import gc
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from ..errors import InputError, listing
from .atomic import atomic_write
from .json_files import dumps, parse_json
from .records import Detections, Events
from .text import expect, located, read_text, to_label, to_number, to_pair
from .thumos import parse_text_detections


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Parsing makes millions of objects and no cycle; looking for one would double its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _events(items: list[Any], names: dict[str, str]) -> Events:
    """One video's detections. ``names`` lets all detections of a class share one string."""
    with suppress(KeyError, TypeError):  # the usual file, in which nothing needs converting
        segments = [item['segment'] for item in items]
        numbers = [*chain.from_iterable(segments), *[item['score'] for item in items]]
        labels = [names[item.get('label', '')] for item in items]
        if set(map(type, numbers)) <= {float, int} and set(map(len, segments)) <= {2}:
            array, split = np.array(numbers, np.float64), 2 * len(items)
            return Events(array[:split].reshape(-1, 2), labels, array[split:])
    rows, labels = [], []
    for number, item in enumerate(items, 1):
        try:
            segment = to_pair(expect(item, dict, 'it').get('segment'))
            rows.append((*segment, to_number(item.get('score'), '"score"')))
            label = item.get('label', '')
            label = label if label == '' else to_label(label)
        except InputError as error:
            raise InputError(f'detection {number}: {error}') from None
        labels.append(names.setdefault(label, label))
    array = np.array(rows)
    return Events(array[:, :2], labels, array[:, 2])


def read_detections(path: str | Path) -> Detections:
    """Read any method's detections, in the file's order.

    The file is ``{"results": {video: [{"label", "score", "segment": [start, end]}]}}``, or lines
    of ``video start end class score``. A proposal without a label gets the label ``''``.
    """
    path = Path(path)
    text = read_text(path)
    if not text or text.isspace():
        raise InputError(f'{path}: the file is empty')
    with _collector_paused():
        if path.suffix.lower() != '.json' and not re.match(r'\s*\{', text):
            return parse_text_detections(text, path)
        document = parse_json(text, path, orjson.loads)
        del text
        if 'results' not in document:
            raise InputError(
                f'{path}: detections should stand under "results", but the keys are: '
                f'{listing(map(repr, document)) or "none"}'
            )
        results = expect(document['results'], dict, f'{path}: "results"')
        detections, names = {}, {'': ''}
        for video in list(results):
            with located(f'{path}: video {video!r}'):
                detections[video] = _events(expect(results.pop(video), list, 'its entry'), names)
        return detections


def write_detections(path: str | Path, detections: Detections, **extras: Any) -> None:
    """Write ActivityNet's result JSON, one video at a time.

    Args:
        extras: More top-level keys. The toolkit's ``version`` and ``external_data`` have defaults.
    """
    header = {'version': 'VERSION 1.3', 'external_data': {}, **extras}
    with located(path), atomic_write(path) as stream:
        stream.write(dumps(header)[:-1] + b',"results":{')
        for index, (video, events) in enumerate(detections.items()):
            if not (np.isfinite(events.scores).all() and np.isfinite(events.segments).all()):
                raise InputError(f'video {video!r} has a score or a time that is not finite')
            rows = zip(events.labels, events.scores.tolist(), events.segments.tolist(), strict=True)
            items = [{'label': x, 'score': score, 'segment': span} for x, score, span in rows]
            stream.write((b',\n' if index else b'\n') + dumps(video) + b':' + dumps(items))
        stream.write(b'\n}}\n')
