"""The figure of ``acsnet eval --figure``: what the false positives are, and what is missed."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..evaluation.diagnosis import KINDS, Diagnosis
from .figure import STYLE, save_figure

#: True positives, and then each of ``KINDS``.
_COLOURS = ('#0d9467', '#e0b400', '#d6456b', '#2f6fde', '#8b5cd6', '#94a3b8')


def _draw_profile(axes: Axes, errors: Diagnosis) -> None:
    counts = np.array(errors.profile)
    shares = 100 * counts / counts.sum(axis=1, keepdims=True).clip(1)
    places = np.arange(1, len(shares) + 1)
    bottoms = shares.cumsum(axis=1) - shares
    for i, name in enumerate(['true positive', *KINDS]):
        axes.bar(places, shares[:, i], bottom=bottoms[:, i], color=_COLOURS[i], label=name)
    axes.set(title=f'Detections by rank, IoU {errors.iou:g}', xticks=places, ylim=(0, 100))
    axes.set(xlabel="Rank, in multiples of the class's instances", ylabel='Share (%)')


def _draw_gains(axes: Axes, errors: Diagnosis) -> None:
    gains = [100 * np.mean(kind.gain) for kind in errors.kinds.values()]
    axes.bar_label(axes.barh(KINDS, gains, color=_COLOURS[1:]), fmt='%.1f', padding=2)
    axes.set(title='Gain without each kind', xlabel='Points of average mAP')
    axes.set_xlim(0, 1.2 * max(*gains, 1))
    axes.invert_yaxis()


def _draw_misses(axes: Axes, errors: Diagnosis) -> None:
    shares = [100 * group.missed / group.instances for group in errors.misses]
    lengths = [f'{group.shortest:.1f}\nto\n{group.longest:.1f}' for group in errors.misses]
    bars = axes.bar(range(len(shares)), shares, tick_label=lengths, color='#475569')
    axes.bar_label(bars, fmt='%.0f', padding=2)
    axes.set(title=f'Missed instances, IoU {errors.iou:g}', ylim=(0, 108))
    axes.set(xlabel='Length (s)', ylabel='Missed (%)')


def save_errors(path: str | Path, errors: Diagnosis, title: str) -> None:
    """Draw the three panels as PNG, SVG or PDF."""
    with rc_context(STYLE):
        figure = Figure(figsize=(9.5, 3.4), layout='constrained')
        panels = figure.subplots(1, 3, width_ratios=(1.3, 1, 1))
        for draw, axes in zip((_draw_profile, _draw_gains, _draw_misses), panels, strict=True):
            draw(axes, errors)
            axes.spines[['top', 'right']].set_visible(False)
        figure.suptitle(title, fontsize=8, color='#475569', wrap=True)
        figure.legend(loc='outside lower center', ncols=len(_COLOURS), frameon=False)
        save_figure(figure, path)
