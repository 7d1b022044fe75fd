"""Reading and writing JSON, with faults named by file and line."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import orjson

from ..errors import InputError
from .atomic import atomic_write
from .text import expect, located, read_text


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        for key, value in pairs:
            if entries[key] is not value and entries[key] != value:
                raise InputError(f'{key!r} stands twice, with different contents: merge the two')
    return entries


def loads_checked(text: str) -> Any:
    """Parse JSON that people edit: a key may not be given two values, and NaN is a number."""
    return json.loads(text, object_pairs_hook=_without_repeats)


def parse_json(text: str, path: Path, loads: Callable[[str], Any]) -> dict[str, Any]:
    """The JSON object in the text of a file."""
    with located(path):
        try:
            return expect(loads(text), dict, 'the file')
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
    return parse_json(read_text(path), path, loads_checked)


def dumps(value: Any, indent: bool = False) -> bytes:
    """JSON in UTF-8, with every digit of each float."""
    layout = orjson.OPT_INDENT_2 if indent else 0
    try:
        return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY | layout)
    except orjson.JSONEncodeError as error:
        raise InputError(f'cannot be written as JSON ({error})') from None


def write_json(path: str | Path, value: Any) -> None:
    """Write a JSON file, whole or not at all."""
    with located(path), atomic_write(path) as stream:
        stream.write(dumps(value) + b'\n')
