"""The one rule for every command: replace only what is recognisably our own earlier output.

A file is recognised by what it holds, not by its name. The patterns are strict, so a result that
was saved again by a spreadsheet or an editor no longer fits: it is then the user's work.
"""

import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..errors import InputError
from .atomic import atomic_write
from .json_files import dumps
from .text import located

#: Names this package in the files that it writes, wherever their format has a place for it.
GENERATOR = 'acsnet_mm'

#: How much of each end of a file is searched for a mark.
_END_BYTES = 1 << 16

#: Patterns for how a file starts.
_STARTS = (
    rb'\{(\n  )?"generator": ?"acsnet_mm"',  # JSON
    rb'\{"version":"VERSION 1\.3","external_data":\{\},("simulated":\w+,)?"(results":\{\n|flags":)',
    rb'\{"version":"pseudo-labels","simulated":',
    rb'\{\n  "subset": [^\n]*,\n  "simulated": ',  # metrics.json of release 0.2.0
    rb'\{"runs":\[\{"subset":',  # reproduce.json of release 0.2.0
    rb'<!doctype html>.*?<meta name="generator" content="acsnet_mm',
    rb'<!doctype html>.*?<output id="score-value"></output>',  # the report of release 0.2.0
    rb'<\?xml[^>]*>\n<!-- acsnet_mm -->\n',  # ELAN
    rb'<!-- acsnet_mm -->\n|% acsnet_mm\n',  # Markdown and LaTeX
    rb'\x89PNG.*?Software\0acsnet_mm',
    rb'<\?xml[^>]*>\n<!DOCTYPE svg.*?<dc:title>acsnet_mm',
)
#: Patterns for a mark near a file's end.
_ENDS = (
    rb'/Creator \(acsnet_mm',  # PDF
    rb'\xa9cmt.{16}acsnet_mm',  # an MP4's comment
    rb'\n\tgenerator\x12\tacsnet_mm',  # ONNX's metadata
    rb'PK\x05\x06.{18}acsnet_mm$',  # a workbook's archive comment
)
#: Formats without a place for a mark: patterns for their first line, and for all that follows.
_QUOTED = rb'"[^"]*(?:""[^"]*)*"'
_RECORDS = (
    (
        rb'video,label,start,end,score(,flags)?\r\n',
        rb'%b,%b(?:,[-+.e\d]+){3}(?:,"[a-z;]*")?\r\n' % (_QUOTED, _QUOTED),
    ),
    (
        rb'(video,label,count,total_duration,[\w,]*,flags|config,.*)\r\n',
        rb'%b(?:,(?:%b|[-+.e\dnaif]+))+\r\n' % (_QUOTED, _QUOTED),
    ),
    (rb'WEBVTT\n(\nNOTE [a-z]+: .*\n)?', rb'\n[\d:.]+ --> [\d:.]+\n.* \(-?\d+\.\d\d\)\n'),
)


def _has_only_our_records(path: Path, start: bytes) -> bool:
    for header, record in _RECORDS:
        if found := re.match(header, start):
            return not re.sub(record, b'', path.read_bytes()[found.end() :])
    return False


def is_own_output(path: str | Path) -> bool:
    """Whether ``path`` is a result as this package wrote it. Labels and features never are."""
    path = Path(path)
    if not path.is_file():
        return False
    with path.open('rb') as file:
        start = file.read(_END_BYTES)
        file.seek(max(path.stat().st_size - _END_BYTES, 0))
        end = file.read()
    if path.name == 'class_scores.json' and re.match(rb'\{"results":\{"[^"]*":\{"', start):
        return True  # as release 0.2.0 wrote it
    if path.name in ('pseudo_labels_mmaction.json', 'held_out_mmaction.json'):
        # Every key of these is a video, so the file that is written with them carries the mark.
        return is_own_output(path.with_name('pseudo_labels.json'))
    return (
        any(re.match(pattern, start, re.DOTALL) for pattern in _STARTS)
        or any(re.search(pattern, end, re.DOTALL) for pattern in _ENDS)
        or _has_only_our_records(path, start)
    )


def check_writable(folder: Path) -> None:
    """Make a folder, and refuse one in which no file can be written."""
    folder.mkdir(parents=True, exist_ok=True)
    if not os.access(folder, os.W_OK):
        raise InputError(f'{folder}: the folder is read-only')


def check_outputs(outputs: Iterable[str | Path], inputs: Iterable[str | Path] = ()) -> None:
    """Refuse, before the work, an output that cannot be written or would replace someone's file.

    An empty file holds nothing to lose, and may be replaced.
    """
    taken = {Path(path).expanduser().resolve() for path in inputs}
    for out in map(Path, outputs):
        if out.is_dir() or out.resolve() in taken:
            raise InputError(f'{out} is a folder or an input: choose another name for the output')
        if out.is_file() and out.stat().st_size and not is_own_output(out):
            raise InputError(
                f'{out} exists, and acsnet did not write it or it has been edited since: '
                'choose another name, or move that file away'
            )
        if out.is_file() or not out.exists():  # and not /dev/stdout or a pipe
            check_writable(out.parent)


def write_result(path: str | Path, result: Mapping[str, Any]) -> None:
    """Write a result as indented JSON, with a first key ``generator`` that marks it as ours."""
    with located(path), atomic_write(path) as stream:
        stream.write(dumps({'generator': GENERATOR, **result}, indent=True) + b'\n')
