"""Which column of a table has which role, by a short list of known titles or the user's word."""

import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ...errors import InputError, listing
from ..names import fold, label_key

_SECONDS = '(time)?(s|secs?|seconds?)?'
#: By role, patterns for a :func:`title_key`. A later pattern counts only if no earlier one fits.
TITLES = {
    'video': ('(video|file|clip|videofile)(s|name|id|path)?|path', 'mediafile(name|path)?'),
    'label': (
        '(label|class|action|event|tag)(s|es|names?)?|categor(y|ies)',
        '(event|action|class)labels?|behaviou?rs?|activit(y|ies)',
        'type',
        '(label|class)(id|idx|index)',
    ),
    'start': (
        f't?(start|begin){_SECONDS}|from',
        f'onset{_SECONDS}|tinit|starttimestamp',
        '(start|begin)frame|framestart',
    ),
    'end': (
        f't?(end|stop){_SECONDS}|to',
        f'offset{_SECONDS}|(stop|end)timestamp',
        '(end|stop)frame|frameend',
    ),
    'time': (f'time{_SECONDS}',),
    'subset': ('subset|split|set',),
    'duration': (f'(video)?duration{_SECONDS}',),
    'score': ('score', 'conf(idence)?(score)?|prob(ability)?'),
    'verdict': ('verdict',),
}
#: What an unknown title may contain, by which a refusal picks its example.
_HINTS = {
    'video': 'video|file|clip|name|id',
    'label': 'label|class|act|event|verb|categ|annot|code',
    'start': 'start|begin|min|in$',
    'end': 'end|stop|max|out$',
}


def title_key(title: str) -> str:
    """A title in lower case, without spaces, punctuation or what stands in brackets.

    Example:
        >>> title_key('Start time (s)')
        'starttime'
    """
    return re.sub(r'\(.*\)|\[.*\]|[\W_]', '', fold(title[:100]))


@dataclass(frozen=True)
class Columns:
    """The roles to look for in a header.

    Attributes:
        roles: Keys of ``TITLES``.
        required: The roles by which the header row is known.
        chosen: By role, the title that the user gave; ``''`` for none.
        takes_option: Whether the user can give ``--columns`` for this file.
    """

    roles: Sequence[str]
    required: Sequence[str]
    chosen: Mapping[str, str] = field(default_factory=dict)
    takes_option: bool = False

    def __post_init__(self) -> None:
        if unknown := [role for role in self.chosen if role not in self.roles]:
            raise InputError(f'--columns: {unknown[0]!r} is none of {", ".join(self.roles)}')

    def _candidates(self, role: str, titles: Sequence[str]) -> list[int]:
        lowered = [label_key(title) for title in titles]
        if role in self.chosen:
            wanted = label_key(self.chosen[role])
            return [i for i, title in enumerate(lowered) if wanted and title == wanted]
        taken = {label_key(title) for title in self.chosen.values()}
        keys = {i: title_key(title) for i, title in enumerate(lowered) if title not in taken}
        for pattern in TITLES[role]:
            if fits := [i for i, key in keys.items() if re.fullmatch(pattern, key)]:
                return [i for i in fits if lowered[i].rstrip('s') == role] or fits
        return []

    def missing(self, titles: Sequence[str]) -> list[str]:
        """The roles that are required or chosen, and that none of these titles has."""
        needed = [role for role in self.roles if role in self.required or self.chosen.get(role)]
        return [role for role in needed if not self._candidates(role, titles)]

    def places(self, titles: Sequence[str]) -> dict[str, int]:
        """The index of each role's column. Of two titles that fit, the role's own name wins."""
        places = {}
        for role in self.roles:
            fits = self._candidates(role, titles)
            if len(fits) > 1:
                first, second = titles[fits[0]], titles[fits[1]]
                remedy = 'merge them, or rename one'
                if self.takes_option and first.lower() != second.lower():
                    remedy += f', or choose with {self._option({role: first})}'
                raise InputError(
                    f'{first!r} and {second!r} could both be the {role} column: {remedy}'
                )
            if fits:
                places[role] = fits[0]
        return places

    def _option(self, more: Mapping[str, str]) -> str:
        pairs = {**self.chosen, **more}.items()
        return '--columns ' + shlex.quote(','.join(f'{role}={title}' for role, title in pairs))

    def refusal(self, titles: Sequence[str]) -> str:
        """Says which roles the likeliest header lacks, and how to give them."""
        missing = self.missing(titles)
        text = (
            f'no header row with a column for {" and ".join(missing)}. The titles found are '
            f'{listing((repr(title[:40]) for title in titles if title), 25)}'
        )
        used = {i for role in self.roles for i in self._candidates(role, titles)}
        free = [title for i, title in enumerate(titles) if title and i not in used]
        if not self.takes_option or len(free) < len(missing):
            return (
                f'{text}. Give each column its title, as in "{",".join(self.required)}", with '
                'commas, semicolons or tabs between the cells'
            )
        example = {}
        for role in missing:
            likely = [title for title in free if re.search(_HINTS.get(role, role), title.lower())]
            example[role] = (likely or free)[0]
            free.remove(example[role])
        return (
            f'{text}. Say which column is which, for example {self._option(example)}. If this '
            f'row is no header, put "{",".join(self.required)}" above it'
        )
