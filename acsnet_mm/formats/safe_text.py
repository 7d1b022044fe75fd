"""Users' labels and video names, made fit for a line of text or a file's name."""

import hashlib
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
    return f'{plain or "x"}-{hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]}'
