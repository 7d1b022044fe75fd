"""Opening the checkpoints of earlier formats.

Format 1 (releases 0.1 and 0.2) had exactly two streams, no limit on standardised values, and each
stream's two latent modules in one set of tensors.
"""

import re
from collections.abc import Callable

import torch
from torch import Tensor

from ..structures import RGB_AND_FLOW

_LATENT = re.compile(r'(branches\.ac\.latent\.\d)\.(weight|bias)([12])')
#: From a tensor of format 1, the part for the positive (0) or the negative (1) module.
_HALVES: dict[str, Callable[[Tensor, int], Tensor]] = {
    'weight1': lambda both, half: both[:, half].permute(1, 2, 0),  # was (kernel, 2, out, in)
    'bias1': lambda both, half: both.chunk(2)[half],
    'weight2': lambda both, half: both[:, half].T[None],  # was (kernel, 2, in)
    'bias2': lambda both, half: both[half, None],
}


def _sources(names: list[str]) -> dict[str, tuple[str, int | None]]:
    """Today's names in today's order, each with its old name and which half of that it is."""
    sources: dict[str, tuple[str, int | None]] = {}
    for name in names:
        if not (latent := _LATENT.fullmatch(name)):
            sources[name] = name, None
        elif name.endswith('weight1'):
            for half, module in enumerate(('positive', 'negative')):
                for old in _HALVES:
                    new = f'{latent[1]}.{module}.conv{old[-1]}.{old[:-1]}'
                    sources[new] = f'{latent[1]}.{old}', half
    return sources


def _part(value: Tensor, name: str, half: int | None) -> Tensor:
    if half is not None and value.dim():
        value = _HALVES[name.rpartition('.')[2]](value, half)
    return value.clone(memory_format=torch.contiguous_format)


def _split_optimizer_state(checkpoint: dict) -> None:
    """The optimizer numbers its parameters: first those of the two branches, then any others."""
    optimizer = checkpoint['optimizer']
    groups = optimizer['param_groups']
    paper = ('branches.fb.', 'branches.ac.')
    names = [name for name in checkpoint['state_dict'] if name.startswith(paper)]
    names += map(str, range(len(names), sum(len(group['params']) for group in groups)))
    sources = [(names.index(old), old, half) for old, half in _sources(names).values()]
    optimizer['state'] = {
        new: {key: _part(value, name, half) for key, value in optimizer['state'][old].items()}
        for new, (old, name, half) in enumerate(sources)
        if old in optimizer['state']
    }
    # ResumeHook works out the groups' learning rates, and the schedulers' state, again.
    checkpoint.pop('param_schedulers', None)


def _from_format_1(checkpoint: dict) -> None:
    if 'optimizer' in checkpoint:
        _split_optimizer_state(checkpoint)
    old = checkpoint['state_dict']
    weights = {
        new: _part(old[name], name, half) for new, (name, half) in _sources(list(old)).items()
    }
    weights['standardizer.limit'] = torch.full_like(old['standardizer.std'], torch.finfo().max)
    checkpoint['state_dict'] = weights
    settings = checkpoint['meta']['acsnet']
    model = {key: value for key, value in settings['model'].items() if value is not None}
    settings.update(format_version=2, upgraded=True, supervision='video labels')
    settings.update(model=dict(model, streams=list(RGB_AND_FLOW)))


def upgrade(checkpoint: dict) -> dict:
    """Bring a loaded checkpoint to today's format, in place, and return it."""
    meta = checkpoint.get('meta')
    settings = meta.get('acsnet') if isinstance(meta, dict) else None
    if isinstance(settings, dict) and settings.get('format_version') == 1:
        _from_format_1(checkpoint)
    return checkpoint
