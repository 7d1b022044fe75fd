"""Users' labels and video names, made fit for a line of text, a file's name or a cell."""

import re
import unicodedata


def one_line(text: str) -> str:
    """Replace line breaks and terminal control codes with spaces."""
    return ''.join(' ' if unicodedata.category(c) in ('Cc', 'Cs', 'Zl', 'Zp') else c for c in text)


def file_name(text: str) -> str:
    """One plain path component. Text that had to change gets a digest, so none collide.

    Example:
        >>> file_name('long jump'), file_name('../up')
        ('long jump', 'up-8c722b8a')
    """
    plain = re.sub(r'[^\w .-]+', '_', text).encode()[:80].decode(errors='ignore').strip(' ._-')
    if plain and plain == text:
        return plain
    import hashlib  # slow to import, and seldom needed

    return f'{plain or "x"}-{hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]}'


def _needs_guard(text: str) -> bool:
    return text.startswith("'") or text.lstrip().startswith(('=', '+', '-', '@'))


def to_cell(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    return f"'{text}" if _needs_guard(text) else text


def from_cell(cell: str) -> str:
    """The inverse of :func:`to_cell`."""
    return cell[1:] if cell.startswith("'") and _needs_guard(cell[1:]) else cell
