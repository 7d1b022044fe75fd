"""The timeline as a figure for a paper."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..errors import InputError
from ..formats import atomic_write
from ..formats.outputs import GENERATOR
from ..formats.safe_text import one_line
from ..structures import Events, Localization
from ..structures.localization import FLAGS
from .style import class_colours, curve_colours

FORMATS = ('png', 'svg', 'pdf')
MAX_VIDEOS = 12
MAX_CLASSES = 5  # lanes in one video's panel
MAX_EVENTS = 500
MAX_POINTS = 3000
#: Build a figure inside ``rc_context(STYLE)``.
STYLE = {
    'font.size': 8,
    'text.parse_math': False,  # a label may hold dollar signs
    'text.usetex': False,
    'svg.fonttype': 'none',
    'pdf.fonttype': 42,
}


def _draw_events(axes: Axes, row: int, events: Events, colours: dict[str, str]) -> None:
    """One lane for each class in ``colours``; the better an event, the more solid its bar."""
    events = events.select(np.argsort(events.scores, kind='stable')[-MAX_EVENTS:])
    height = 0.76 / max(len(colours), 1)
    for lane, (label, colour) in enumerate(colours.items()):
        own = events.select(np.array([name == label for name in events.labels], bool))
        if own:
            strengths = (own.scores / max(events.scores.max(), 1e-9)).clip(0, 1)
            axes.broken_barh(
                [(start, end - start) for start, end in own.segments],
                (row + 0.12 + lane * height, height * 0.92),
                facecolors=[to_rgba(colour, 0.2 + 0.8 * strength) for strength in strengths],
            )


def _draw_curve(axes: Axes, row: int, times: np.ndarray, curve: np.ndarray, colour: str) -> None:
    starts = np.arange(0, len(curve), -(-len(curve) // MAX_POINTS))
    line = row + 0.92 - 0.84 * np.maximum.reduceat(curve, starts)  # thinned, keeping the peaks
    axes.fill_between(times[starts], row + 0.92, line, color=colour, alpha=0.25, linewidth=0)
    axes.plot(times[starts], line, color=colour, linewidth=0.8)


def _draw_video(axes: Axes, video: Localization, palette: dict[str, str]) -> None:
    labels = dict.fromkeys([*(video.truth.labels if video.truth else ()), *video.events.labels])
    colours = {label: palette[label] for label in list(labels)[:MAX_CLASSES]}
    rows = []
    if video.truth is not None:
        _draw_events(axes, 0, video.truth, colours)
        rows.append('Ground truth')
    for name, colour in curve_colours([video]).items():
        _draw_curve(axes, len(rows), video.times, video.curves[name], colour)
        rows.append(one_line(name).replace('_', ' ').capitalize()[:24])
    _draw_events(axes, len(rows), video.events, colours)
    rows.append('Detections')

    for row in range(len(rows)):
        axes.axhspan(row + 0.06, row + 0.94, color='#f4f5f7', linewidth=0, zorder=0)
    axes.set(xlim=(0, video.duration), ylim=(len(rows), 0))
    axes.set_yticks(np.arange(len(rows)) + 0.5, rows)
    axes.tick_params(axis='y', length=0)
    axes.spines[['left', 'top', 'right']].set_visible(False)
    axes.set_title(one_line(video.name)[-80:], loc='left', size=9, weight='bold', pad=16)
    axes.legend(
        [Patch(color=colour) for colour in colours.values()],
        [one_line(label)[:24] for label in colours],
        loc='lower left',
        bbox_to_anchor=(0, 1),
        ncols=MAX_CLASSES,
        frameon=False,
        borderpad=0,
        borderaxespad=0.2,
        handlelength=1,
        columnspacing=1.2,
    )
    remarks = [FLAGS[flag].capitalize() for flag in video.flags]
    if len(labels) > MAX_CLASSES:
        remarks.append(f'{len(labels) - MAX_CLASSES} more classes not drawn')
    colour = '#b4400f' if video.flags else '#64748b'
    axes.set_title('\n'.join(remarks), loc='right', size=7, color=colour, pad=16)


def save_figure(figure: Figure, path: str | Path, dpi: int = 300) -> None:
    """Write a figure as PNG, SVG or PDF, marked as this package's so that it may be replaced."""
    kind = Path(path).suffix[1:].lower()
    if kind not in FORMATS:
        raise InputError(f"{path}: a figure's name must end in .{', .'.join(FORMATS)}")
    mark = {'Software' if kind == 'png' else 'Creator': GENERATOR}
    with rc_context(STYLE), atomic_write(path) as stream:
        figure.savefig(stream, format=kind, dpi=dpi, metadata=mark)


def save_timeline(
    path: str | Path, localizations: Sequence[Localization], note: str | None = None
) -> None:
    """Draw each video's ground truth, attention curves and detections, as PNG, SVG or PDF.

    Args:
        note: Printed under the figure, such as ``'Simulated data'``.
    """
    if len(localizations) > MAX_VIDEOS:
        logging.getLogger('acsnet_mm').warning(
            f'{path} shows the first {MAX_VIDEOS} of {len(localizations)} videos'
        )
    videos = localizations[:MAX_VIDEOS]
    palette = class_colours(videos)
    with rc_context(STYLE):
        figure = Figure(figsize=(8, 0.3 + 2.1 * len(videos)), layout='constrained')
        panels = figure.subplots(len(videos), squeeze=False)[:, 0]
        for axes, video in zip(panels, videos, strict=True):
            _draw_video(axes, video, palette)
        panels[-1].set_xlabel('Time (s)')
        if note:
            figure.text(
                0.995, 0.005, note, ha='right', va='bottom', color='#64748b', style='italic'
            )
    save_figure(figure, path, dpi=300 if len(videos) < 5 else 200)
