"""A quiet terminal: our own messages and the warnings. The log file keeps everything."""

import logging
from pathlib import Path

from mmengine.logging import MMLogger

_PACKAGE = str(Path(__file__).parents[1])
#: MMEngine warns of its own deprecated internals, and of what our hooks check or avoid.
_NOISE = (
    '"FileClient" will be deprecated',
    '"HardDiskBackend" is the alias',
    'Advance dataloader',
    'The dataset metainfo from the resumed checkpoint',
)


def _is_for_the_user(record: logging.LogRecord) -> bool:
    if record.levelno < logging.WARNING:
        return record.pathname.startswith(_PACKAGE)
    return not record.getMessage().startswith(_NOISE)


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = '' if record.levelno < logging.WARNING else f'{record.levelname.lower()}: '
        return prefix + record.getMessage()


def quieten(logger: MMLogger) -> None:
    """Keep MMEngine's own chatter off the terminal."""
    for handler in logger.handlers:
        if not isinstance(handler, logging.FileHandler):
            handler.addFilter(_is_for_the_user)
            handler.setFormatter(_Plain())
