"""Reading and writing JSON, with faults named by file and line.

msgspec writes everything, and reads detections, which run to millions. Annotations go through
Python's own parser, because it alone shows a repeated key, and reads the NaN that Python programs
write for a missing time.
"""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ..errors import InputError
from .atomic import atomic_write
from .text import expect, located, read_text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        for key, value in pairs:
            if entries[key] is not value and entries[key] != value:
                raise InputError(f'{key!r} is listed twice, with different contents: merge the two')
    return entries


def read_json_value(path: Path) -> Any:
    """Whatever a JSON file holds. A key may not be given two values, and NaN is a number."""
    text = read_text(path)
    with located(path):
        try:
            return json.loads(text, object_pairs_hook=_without_repeats)
        except InputError:
            raise
        except json.JSONDecodeError as error:
            near = text[max(error.pos - 20, 0) : error.pos + 20]
            raise InputError(
                f'line {error.lineno}, column {error.colno}: not valid JSON near {near!r} '
                f'({error.msg})'
            ) from None
        except (RecursionError, ValueError) as error:
            raise InputError(f'not readable as JSON ({error})') from None


def read_json(path: Path) -> dict[str, Any]:
    """The JSON object in a file."""
    return expect(read_json_value(path), dict, f'{path}: the file')


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f'it holds a {type(value).__name__}')


_ENCODER = msgspec.json.Encoder(enc_hook=_plain)


def dumps(value: Any, indent: bool = False) -> bytes:
    """JSON in UTF-8, with every digit of each float. NaN becomes null."""
    try:
        text = _ENCODER.encode(value)
    except (TypeError, UnicodeEncodeError) as error:
        raise InputError(f'cannot be written as JSON ({error})') from None
    return msgspec.json.format(text, indent=2) if indent else text


def write_json(path: str | Path, value: Any) -> None:
    """Write a JSON file, whole or not at all."""
    with located(path), atomic_write(path) as stream:
        stream.write(dumps(value) + b'\n')


def write_results_json(
    path: str | Path, header: Mapping[str, Any], results: Iterable[tuple[str, Any]]
) -> None:
    """Write the keys of ``header`` and then ``"results"``, holding one video's at a time."""
    with located(path), atomic_write(path) as stream:
        stream.write(dumps({**header, 'results': {}}).removesuffix(b'}}'))
        for index, (video, value) in enumerate(results):
            stream.write((b',\n' if index else b'\n') + dumps(video) + b':' + dumps(value))
        stream.write(b'\n}}\n')
